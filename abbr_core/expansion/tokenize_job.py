"""The `tokenize` job: the tokens of `expand`, with no model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from abbr_core.corpus.counts import Counts
from abbr_core.corpus.job import ROWS, Job, Output
from abbr_core.expansion.rows import token_column
from abbr_core.expansion.schema import PLAIN_TOKENS
from abbr_core.text.tokens import tokenize


@dataclass(frozen=True)
class TokenizeJob(Job):
    name = "tokenize"
    row_per_note = True

    def settings(self) -> Mapping[str, Any]:
        return {}

    def outputs(self) -> Mapping[str, Output]:
        return {ROWS: Output(pa.schema({"tokens": PLAIN_TOKENS}))}

    def process(self, notes: pa.RecordBatch, counts: Counts) -> Mapping[str, pa.RecordBatch]:
        tokens = tokenize(notes["text"])
        counts.add("tokens", len(tokens))
        return {ROWS: pa.record_batch({"tokens": token_column(tokens)})}

    def summary(self, counts: Counts) -> Sequence[str]:
        return [f"{counts.counters['tokens']:,} tokens"]
