"""The `mine` job: definitions from each split, then senses and examples from them all."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.acronyms import mining
from abbr_core.corpus.counts import Counts
from abbr_core.corpus.job import ROWS, Job, Output, Step
from abbr_core.languages import get_language
from abbr_core.lexicon.variants import singular_short
from abbr_core.training.examples import EXAMPLES, MINED

if TYPE_CHECKING:
    from abbr_core.corpus.workspace import Bucket, Workspace

SENSES = "_senses"
_NOTES, _SIGHTINGS = "_defining_notes", "_sightings"


@dataclass(frozen=True)
class MineJob(Job):
    name: ClassVar[str] = "mine"
    language: str = "en"

    def settings(self) -> Mapping[str, Any]:
        return {"language": self.language}

    def outputs(self) -> Mapping[str, Output]:
        return {
            _NOTES: Output(mining.DEFINING_NOTES),
            _SIGHTINGS: Output(mining.SIGHTINGS, bucket_by="hash"),
        }

    def load(self) -> None:
        get_language(self.language)

    def process(self, notes: pa.RecordBatch, counts: Counts) -> Mapping[str, pa.RecordBatch]:
        defining, sightings = mining.mine_notes(notes, get_language(self.language))
        counts.add("defining_notes", len(defining))
        counts.add("definitions", len(defining["definitions"].flatten()))
        return {_NOTES: defining, _SIGHTINGS: sightings}

    def steps(self) -> Sequence[Step]:
        return MergeSenses(), WriteExamples(self.language)

    def summary(self, counts: Counts) -> Sequence[str]:
        n = counts.counters
        return [
            f"{n['definitions']:,} definitions in {n['defining_notes']:,} notes",
            f"{n['senses']:,} senses of {n['short_forms']:,} short forms, "
            f"{n['ambiguous']:,} of them ambiguous",
            f"{n['examples']:,} examples",
        ]


@dataclass(frozen=True)
class MergeSenses:
    label: str = "Merge senses"

    def tasks(self, workspace: Workspace) -> Sequence[Bucket]:
        return workspace.buckets(_SIGHTINGS)

    def run(self, task: Bucket, workspace: Workspace, counts: Counts) -> None:
        senses = mining.merge_senses(workspace.read_all(_SIGHTINGS, bucket=task))
        workspace.write(SENSES, f"senses-{task.index:05}", mining.SENSES, senses.to_batches())
        per_short = pc.value_counts(senses["short"]).field("counts").to_numpy()
        counts.add("senses", len(senses))
        counts.add("short_forms", len(per_short))
        counts.add("ambiguous", (per_short > 1).sum())


@dataclass(frozen=True)
class WriteExamples:
    language: str
    label: str = "Write definitions and examples"

    def tasks(self, workspace: Workspace) -> Sequence[str]:
        return workspace.parts(_NOTES)

    def run(self, task: str, workspace: Workspace, counts: Counts) -> None:
        notes = workspace.read_all(_NOTES, parts=[task])
        written = pc.unique(pc.struct_field(pc.list_flatten(notes["definitions"]), "short"))
        wanted = pa.array(map(singular_short, written.to_pylist()), pa.string())
        names: dict[tuple[str, str], str] = {}
        for senses in workspace.read(SENSES, ["short", "sense"]):
            names |= mining.sense_names(senses.filter(pc.is_in(senses["short"], wanted)))

        name, batches = posixpath.splitext(posixpath.basename(task))[0], notes.to_batches(256)
        definitions = (mining.definition_rows(batch, names) for batch in batches)
        workspace.write(ROWS, name, mining.DEFINITIONS, definitions)

        def examples() -> Iterator[pa.RecordBatch]:
            for batch in mining.example_rows(batches, names, self.language):
                counts.add("examples", len(batch))
                yield batch

        workspace.write(MINED, name, EXAMPLES, examples())
