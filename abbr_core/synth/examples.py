"""The rows that `synth` writes.

Both `left + short + right` and `left + form + right` read as natural text, so a dot that also ends
the sentence stays in `right`.
"""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.corpus.hashing import Hashes
from abbr_core.synth.prose import Spans


@dataclass(frozen=True, eq=False)
class Drafts:
    """Examples whose text has not been cut out of their batch yet."""

    window: Spans
    span: Spans
    short: pa.StringArray
    lemma: pa.StringArray
    strategy: pa.StringArray
    group: Hashes | None = None
    """Examples of one group share a cap."""


def with_sentence_dots(examples: pa.Table | pa.RecordBatch) -> pa.Table | pa.RecordBatch:
    """Moves a dot that follows a short form into it, as PolEval marks its phrases."""
    short, right = examples["short"], examples["right"]
    moves = pc.and_not(pc.starts_with(right, "."), pc.ends_with(short, "."))
    columns = {name: examples[name] for name in examples.column_names}
    columns["short"] = pc.if_else(moves, pc.binary_join_element_wise(short, ".", ""), short)
    columns["right"] = pc.if_else(moves, pc.utf8_slice_codeunits(right, 1), right)
    return examples.from_pydict(columns, examples.schema)
