"""`unabbr synth` as a corpus job."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pyarrow as pa

from abbr_core.corpus.counts import Counts
from abbr_core.corpus.job import Job, Output, Step
from abbr_core.models.loading import ModelSettings
from abbr_core.synth.card import WriteCard, dropped
from abbr_core.synth.export import ExportPolEval
from abbr_core.synth.generator import CANDIDATES, Materials, generator_for
from abbr_core.synth.settings import Recipe, Sampling
from abbr_core.synth.steps import (
    CANDIDATES_TABLE,
    CountAvailable,
    FindCutoffs,
    KeepDictionaries,
    WriteExamples,
)


@dataclass(frozen=True)
class SynthJob(Job):
    name = "synth"
    materials: Materials
    recipe: Recipe
    sampling: Sampling
    poleval: str | None = None
    """Where to export to."""
    teacher: ModelSettings | None = None

    def settings(self) -> Mapping[str, Any]:
        materials = self.materials
        return {
            "methods": list(materials.methods),
            **json.loads(json.dumps(asdict(self.recipe))),
            "senses": _fingerprint((s.short, s.lemma, s.form) for s in materials.senses),
            "expansions": _fingerprint(materials.expansions),
            "excluded": _fingerprint(materials.excluded),
        }

    def outputs(self) -> Mapping[str, Output]:
        return {CANDIDATES_TABLE: Output(CANDIDATES, bucket_by="hash")}

    def load(self) -> None:
        generator_for(self.materials, self.recipe)

    def process(self, notes: pa.RecordBatch, counts: Counts) -> Mapping[str, pa.RecordBatch]:
        generator = generator_for(self.materials, self.recipe)
        return {CANDIDATES_TABLE: generator.candidates(notes["id"], notes["text"], counts)}

    def steps(self) -> Sequence[Step]:
        teacher = {"teacher": self.teacher.fingerprint()} if self.teacher else {}
        return [
            FindCutoffs(self.sampling),
            CountAvailable(),
            WriteExamples(self.sampling, self.teacher),
            *([KeepDictionaries(kept)] if (kept := self.materials.site_dictionaries) else []),
            WriteCard({**self.settings(), **asdict(self.sampling), **teacher}),
            *([ExportPolEval(self.poleval)] if self.poleval else []),
        ]

    def summary(self, counts: Counts) -> Sequence[str]:
        return [
            f"Examples: {_listed(counts.tallies.get('splits', {}))}",
            f"Strategies: {_listed(counts.tallies.get('strategies', {}))}",
            f"Dropped: {_listed(dropped(counts))}",
        ]


def _fingerprint(items: Iterable[Any]) -> str | None:
    listed = list(items)
    digest = hashlib.sha256(json.dumps(listed).encode()).hexdigest()[:16]
    return f"{len(listed)} entries, {digest}" if listed else None


def _listed(amounts: Mapping[str, int]) -> str:
    return ", ".join(f"{n:,} {name}" for name, n in amounts.items() if n) or "none"
