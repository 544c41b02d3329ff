"""The corpus-wide work of `synth`: caps, duplicates, quotas and the parts themselves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.corpus.counts import Counts
from abbr_core.corpus.hashing import hash_strings
from abbr_core.corpus.job import ROWS
from abbr_core.corpus.workspace import Bucket, Workspace
from abbr_core.errors import UnabbrError
from abbr_core.lexicon.senses import Sense
from abbr_core.lexicon.stored import DICTIONARIES, IN_SET, table_of
from abbr_core.models.loading import ModelSettings
from abbr_core.synth import selection
from abbr_core.synth.draws import choose, hexadecimal
from abbr_core.synth.settings import METHODS, SPLITS, Sampling
from abbr_core.synth.teacher import labelled
from abbr_core.training.examples import EXAMPLES

CANDIDATES_TABLE = "_candidates"
_CUTOFFS_TABLE = "_cutoffs"
_AVAILABLE_TABLE = "_available"
_AVAILABLE = pa.schema([(name, pa.int64()) for name in ("bucket", *METHODS)])


@dataclass(frozen=True)
class FindCutoffs:
    sampling: Sampling
    label = "Cap each sense and form"

    def tasks(self, workspace: Workspace) -> Sequence[Any]:
        return ["all"]

    def run(self, task: str, workspace: Workspace, counts: Counts) -> None:
        keys = workspace.read(CANDIDATES_TABLE, selection.KEYS.names)
        cutoffs = selection.find_cutoffs(keys, self.sampling)
        workspace.write(_CUTOFFS_TABLE, task, cutoffs.schema, cutoffs.to_batches(), scratch=True)


@dataclass(frozen=True)
class CountAvailable:
    label = "Count distinct examples"

    def tasks(self, workspace: Workspace) -> Sequence[Bucket]:
        return workspace.buckets(CANDIDATES_TABLE)

    def run(self, task: Bucket, workspace: Workspace, counts: Counts) -> None:
        keys = workspace.read_all(CANDIDATES_TABLE, selection.KEYS.names, bucket=task)
        distinct = selection.distinct(keys)
        kept = selection.within_cutoffs(distinct, workspace.read_all(_CUTOFFS_TABLE))
        dropped = {"duplicate": len(keys) - len(distinct), "over cap": len(distinct) - len(kept)}
        counts.tally("dropped", dropped)
        counts.add("available", len(kept))
        sizes = np.bincount(kept["method"].to_numpy(), minlength=len(METHODS))
        row = pa.record_batch([[number] for number in (task.index, *sizes.tolist())], _AVAILABLE)
        workspace.write(_AVAILABLE_TABLE, f"{task.index:05}", _AVAILABLE, [row], scratch=True)


@dataclass(frozen=True)
class WriteExamples:
    sampling: Sampling
    teacher: ModelSettings | None
    label = "Write examples"

    def tasks(self, workspace: Workspace) -> Sequence[tuple[Bucket, list[int]]]:
        if not workspace.counts.counters["available"]:
            raise UnabbrError(_nothing_made(workspace.counts))
        table = workspace.read_all(_AVAILABLE_TABLE).sort_by("bucket")
        available = np.stack([table[method].to_numpy() for method in METHODS], axis=1)
        weights = self.sampling.method_weights
        for method, weight, total in zip(METHODS, weights or (), available.sum(0), strict=False):
            if weight and not total:
                raise UnabbrError(f"--method {method} made no examples to mix in. Leave it out.")
        quotas = selection.quotas(available, weights, self.sampling.limit).tolist()
        pairs = zip(workspace.buckets(CANDIDATES_TABLE), quotas, strict=True)
        return [(bucket, quota) for bucket, quota in pairs if any(quota)]

    def run(self, task: tuple[Bucket, list[int]], workspace: Workspace, counts: Counts) -> None:
        bucket, quota = task
        candidates = workspace.read_all(CANDIDATES_TABLE, bucket=bucket)
        # Most are dropped, so their text is not moved about.
        keys = candidates.select([*selection.KEYS.names, "source_id"])
        keys = selection.distinct(keys.append_column("row", [np.arange(len(keys))]))
        keys = selection.within_cutoffs(keys, workspace.read_all(_CUTOFFS_TABLE))
        rows = candidates.take(selection.within_quota(keys, quota)["row"])
        rows = labelled(rows, self.teacher, counts) if self.teacher else rows
        examples = finished(rows, self.sampling)
        strategies = pc.list_flatten(pc.split_pattern(examples["strategy"], "+"))
        counts.add("examples", len(examples))
        counts.tally("methods", _tally(pa.array(METHODS).take(rows["method"])))
        counts.tally("strategies", _tally(strategies))
        counts.tally("splits", _tally(examples["split"]))
        for split, part in _by_split(examples):
            workspace.write(ROWS, f"{split}-{bucket.index:05}", EXAMPLES, part.to_batches(1 << 16))


def finished(candidates: pa.Table, sampling: Sampling) -> pa.Table:
    """Adds `id` and `split`. The seed has no say in the split, so any two runs can be combined."""
    sources = hash_strings(candidates["source_id"].combine_chunks())
    splits = pa.array(SPLITS).take(choose(sources, "split", sampling.split_weights))
    examples = candidates.append_column("id", hexadecimal(candidates["hash"].to_numpy()))
    return examples.append_column("split", splits).select(EXAMPLES.names)


def _by_split(examples: pa.Table) -> Iterator[tuple[str, pa.Table]]:
    for split in SPLITS:
        if len(part := examples.filter(pc.equal(examples["split"], split))):
            yield split, part


def _tally(values: pa.ChunkedArray) -> dict[str, int]:
    return {row["values"]: row["counts"] for row in pc.value_counts(values).to_pylist()}


def _nothing_made(counts: Counts) -> str:
    if counts.flat().get("dropped.excluded"):
        return "No examples are left: all of them overlap --exclude. Give other notes."
    if counts.counters["short_notes"] and not counts.counters["windows"]:
        return "No examples were made: every note is shorter than a window. Lower --window."
    return "No examples were made: no word in the notes suits the method. Check --language."


@dataclass(frozen=True)
class KeepDictionaries:
    """Only they can tell a model of the senses that no note spells out."""

    dictionaries: Sequence[Sequence[Sense]]
    label = "Keep the dictionaries"

    def tasks(self, workspace: Workspace) -> Sequence[str]:
        return ["entries"]

    def run(self, task: str, workspace: Workspace, counts: Counts) -> None:
        workspace.write(IN_SET, task, DICTIONARIES, table_of(self.dictionaries))
