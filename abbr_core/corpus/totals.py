"""Adds up the counts that lie beside the parts."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack

import numpy as np

from abbr_core.corpus.counts import Counts
from abbr_core.corpus.folder import RECEIPTS, Folder, OutputError
from abbr_core.corpus.manifest import Group
from abbr_core.corpus.splits import Receipt

_IDS_IN_MEMORY = 500_000
_MAX_SPILL_FILES = 200


def receipts(folder: Folder, groups: Sequence[Group]) -> Iterator[Receipt]:
    for name, data in _beside_parts(folder, groups, "json"):
        yield folder.decode(name, data, Receipt)


def total_counts(folder: Folder, groups: Sequence[Group]) -> Counts:
    counts = Counts()
    for receipt in receipts(folder, groups):
        counts.merge(Counts.from_json(receipt.counts))
    return counts


def repeated_ids(folder: Folder, groups: Sequence[Group]) -> int:
    """How many notes have the id of another, the first of each aside."""
    notes = sum(group.counters.get("rows", 0) for group in groups)
    with folder.failing("count ids"), ExitStack() as stack:
        count = min(notes // _IDS_IN_MEMORY + 1, _MAX_SPILL_FILES)
        spills = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(count)]
        bounds = np.array([(n << 64) // count for n in range(1, count)], np.uint64)
        for _, data in _beside_parts(folder, groups, "ids"):
            hashes = np.sort(np.frombuffer(data, "<u8"))
            shares = np.split(hashes, np.searchsorted(hashes, bounds))
            for spill, share in zip(spills, shares, strict=True):
                spill.write(share.tobytes())
        repeated = 0
        for spill in spills:
            spill.seek(0)
            hashes = np.sort(np.frombuffer(spill.read(), "<u8"))
            repeated += int(np.count_nonzero(hashes[1:] == hashes[:-1]))
    return repeated


def _beside_parts(
    folder: Folder, groups: Sequence[Group], suffix: str
) -> Iterator[tuple[str, bytes]]:
    names = [f"{RECEIPTS}/{part}.{suffix}" for group in groups for part in group.part_names]
    for name, data in zip(names, folder.read_each(names), strict=True):
        if data is None:
            raise OutputError(f"{folder}/{name} is missing. Run the same command again.")
        yield name, data
