"""Which candidates are kept. Each choice goes by hash, so it is the same in any order of work."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Floats, Ints, offsets_of, owners
from abbr_core.corpus.hashing import Hashes
from abbr_core.synth.draws import salted
from abbr_core.synth.settings import Sampling

KEYS = pa.schema(
    [("hash", pa.uint64()), ("group", pa.uint64()), ("method", pa.int8()), ("negative", pa.bool_())]
)
"""Equal examples have equal hashes. Those of one group share a cap; group 0 has none."""
CUTOFFS = pa.schema([("group", pa.uint64()), ("rank", pa.uint64())])
"""For each group that fills its cap, in order, the largest rank that it keeps."""

_MERGE_ROWS = 500_000


def distinct(candidates: pa.Table) -> pa.Table:
    """In order of hash, and one row for each: that of the first source."""
    names = [name for name in ("hash", "method", "source_id") if name in candidates.column_names]
    rows = pc.sort_indices(candidates, [(name, "ascending") for name in names]).to_numpy()
    return candidates.take(rows[_opens_run(candidates["hash"].to_numpy()[rows])])


def find_cutoffs(keys: Iterable[pa.RecordBatch], sampling: Sampling) -> pa.Table:
    """One pass that holds no more than the rows that are within their caps so far."""
    kept, cutoffs = KEYS.empty_table(), CUTOFFS.empty_table()
    waiting: list[pa.Table] = []
    waiting_rows = 0
    for batch in keys:
        table = pa.Table.from_batches([batch.select(KEYS.names)], KEYS)
        waiting.append(within_cutoffs(table.filter(_caps(table, sampling) > 0), cutoffs))
        waiting_rows += len(waiting[-1])
        if waiting_rows > max(len(kept), _MERGE_ROWS):
            kept, cutoffs = _within_caps(pa.concat_tables([kept, *waiting]), sampling)
            waiting, waiting_rows = [], 0
    return _within_caps(pa.concat_tables([kept, *waiting]), sampling)[1]


def within_cutoffs(candidates: pa.Table, cutoffs: pa.Table) -> pa.Table:
    if not len(cutoffs):
        return candidates
    groups, full = candidates["group"].to_numpy(), cutoffs["group"].to_numpy()
    at = np.minimum(np.searchsorted(full, groups), len(full) - 1)
    within = _ranks(candidates) <= cutoffs["rank"].to_numpy()[at]
    return candidates.filter((full[at] != groups) | within)


def quotas(available: Ints, weights: Sequence[float] | None, limit: int | None) -> Ints:
    """How many rows to take, from a table of how many each bucket holds of each method.

    With weights, the methods get those shares of as many rows as the scarcest allows. Any bucket
    is an even sample of the corpus, so no more of them are used than it takes.
    """
    totals = available.sum(axis=0)
    size, shares = int(totals.sum()), totals.astype(float)
    if weights is not None:
        shares = np.array(weights, float)
        size = int(np.min(totals[shares > 0] * shares.sum() / shares[shares > 0]) + 1e-6)
    wanted = np.minimum(_apportion(min(size, limit or size), shares), totals)
    used = available.copy()
    used[np.argmax((available.cumsum(axis=0) >= wanted).all(axis=1)) + 1 :] = 0
    return np.stack(list(map(_apportion, wanted, used.T, strict=True)), axis=1)


def within_quota(candidates: pa.Table, quota: Sequence[int]) -> pa.Table:
    """The first rows of each method."""
    methods = candidates["method"].to_numpy()
    keep = np.zeros(len(candidates), bool)
    for method, count in enumerate(quota):
        keep[np.flatnonzero(methods == method)[:count]] = True
    return candidates.filter(keep)


def _within_caps(keys: pa.Table, sampling: Sampling) -> tuple[pa.Table, pa.Table]:
    keys = distinct(keys)
    keys = keys.take(np.lexsort((_ranks(keys), keys["group"].to_numpy())))
    groups = keys["group"].to_numpy()
    sizes = np.diff(np.flatnonzero(_opens_run(groups)), append=len(groups))
    room = _caps(keys, sampling) - (np.arange(len(keys)) - offsets_of(sizes)[owners(sizes)])
    return keys.filter(room > 0), pa.table([groups[room == 1], _ranks(keys)[room == 1]], CUTOFFS)


def _caps(keys: pa.Table, sampling: Sampling) -> Ints:
    caps = np.where(keys["negative"].to_numpy(), sampling.negative_cap, sampling.cap)
    return np.where(keys["group"].to_numpy() == 0, 0, caps)


def _apportion(total: int, shares: Ints | Floats) -> Ints:
    """Whole numbers in proportion to `shares` that add up to `total`."""
    bounds = np.cumsum(shares, dtype=float)
    if not bounds[-1]:
        return np.zeros(len(shares), np.int64)
    rounded: Ints = np.floor(bounds * total / bounds[-1] + 0.5).astype(np.int64)
    return np.diff(rounded, prepend=0)


def _ranks(candidates: pa.Table) -> Hashes:
    # Were the rank the hash itself, a frequent sense's survivors would all fall in the first part.
    return salted(candidates["hash"].to_numpy(), "rank")


def _opens_run(values: Hashes) -> Bools:
    opens = np.ones(len(values), bool)
    opens[1:] = values[1:] != values[:-1]
    return opens
