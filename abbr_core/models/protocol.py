"""What every model answers: a batch of mentions in, a batch of scored answers out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Floats, flags
from abbr_core.text.mentions import Mentions

VOTES = pa.schema(
    [
        ("mention", pa.int64()),
        ("model", pa.string()),
        ("form", pa.string()),
        ("lemma", pa.string()),
        ("confidence", pa.float32()),
    ]
)


@dataclass(frozen=True, eq=False)
class Answers:
    """The best answer for each mention.

    A `form` equal to the mention's text means "not an abbreviation", as in PolEval. A null `form`
    and `lemma`, with confidence 0, mean that the model has no answer.
    """

    form: pa.StringArray
    lemma: pa.StringArray
    confidence: Floats
    """The probability that the lemma is right; 0 for an answer that must never be applied."""
    votes: pa.RecordBatch
    """Every vote cast, as `VOTES`, ordered by `mention`."""

    @classmethod
    def of_model(
        cls,
        name: str,
        form: pa.StringArray | Sequence[str | None],
        lemma: pa.StringArray | Sequence[str | None],
        confidence: Floats | Sequence[float],
    ) -> Answers:
        """One model's answers, each of which is also its vote."""
        forms, lemmas = pa.array(form, pa.string()), pa.array(lemma, pa.string())
        scores = np.asarray(confidence, np.float32)
        names = pa.repeat(name, len(forms))
        votes = pa.record_batch([np.arange(len(forms)), names, forms, lemmas, scores], VOTES)
        return cls(forms, lemmas, scores, votes.filter(forms.is_valid()))

    def leave_alone(self, mentions: Mentions) -> Bools:
        """Which of these answers are "not an abbreviation"."""
        bare = (pc.utf8_rtrim(side, ".") for side in (self.form, mentions.short))
        return flags(pc.equal(*bare).fill_null(False))


class Model(Protocol):
    @property
    def name(self) -> str:
        """What provenance calls it: never a whole path."""

    @property
    def language(self) -> str: ...

    @property
    def shorts(self) -> frozenset[str]:
        """The short forms it was taught, which `expand` looks for beside the lexicon's."""

    def answer(self, mentions: Mentions) -> Answers:
        """A mention may be a phrase (`dr hab. n. chem.`), and need not be in `shorts`."""
