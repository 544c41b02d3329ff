"""`unabbr discover` as a corpus job."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from abbr_core.corpus.counts import Counts
from abbr_core.corpus.job import Job, Output, Step
from abbr_core.discovery import steps
from abbr_core.discovery.counting import WORDS, count_words
from abbr_core.discovery.rounds import sheet_name
from abbr_core.discovery.settings import Discovery
from abbr_core.discovery.sheet import Label
from abbr_core.models.loading import ModelSettings
from abbr_core.synth.prose import Prose

_NOTES = pa.schema([("text", pa.string())])


@dataclass(frozen=True)
class DiscoverJob(Job):
    name = "discover"
    discovery: Discovery
    models: ModelSettings | None = None
    """What `expand` is tried with, to see what it leaves unresolved."""
    labels: tuple[Label, ...] = ()
    """Of the earlier rounds."""
    vectors: str | None = None
    """Another `discover` folder, whose word vectors are used instead of new ones."""

    def settings(self) -> Mapping[str, Any]:
        return {"language": self.discovery.language}

    def outputs(self) -> Mapping[str, Output]:
        return {steps.NOTES_TABLE: Output(_NOTES), steps.WORDS_TABLE: Output(WORDS)}

    def process(self, notes: pa.RecordBatch, counts: Counts) -> Mapping[str, pa.RecordBatch]:
        prose = Prose.of(notes["text"])
        counts.add("tokens", len(prose.tokens))
        texts = pa.record_batch([prose.tokens.notes], _NOTES)
        return {steps.NOTES_TABLE: texts, steps.WORDS_TABLE: count_words(prose)}

    def steps(self) -> Sequence[Step]:
        return [
            steps.RankCandidates(self.discovery),
            steps.SampleOccurrences(self.discovery, self.models, self.vectors),
            steps.WriteSheet(self.discovery, self.models is not None, self.labels),
        ]

    def summary(self, counts: Counts) -> Sequence[str]:
        total = counts.counters
        earlier = f", beside {total['labels']:,} labelled earlier" if total["labels"] else ""
        return [
            f"Candidates: {total['candidates']:,} in {total['tokens']:,} tokens; "
            f"{total['likely']:,} look like abbreviations (candidates.csv)",
            f"Expansion lists: AL {total['AL']:,}, SL {total['SL']:,}",
            f"To label: {total['sheet_rows']:,} rows of {total['sheet_shorts']:,} short forms in "
            f"{sheet_name(total['round'])}{earlier}",
        ]
