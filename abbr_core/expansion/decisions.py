"""What was decided about each mention of a batch."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from abbr_core.arrays import Bools, Floats, Ints
from abbr_core.models.protocol import VOTES
from abbr_core.text.mentions import Mentions

Objects = NDArray[Any]
"""Mostly strings, or None."""

_BLANKS: dict[str, tuple[Any, type]] = {
    "form": (None, object),
    "lemma": (None, object),
    "confidence": (0, np.float32),
    "method": ("unresolved", object),
    "evidence": (None, object),
    "leads": (False, bool),
    "takes_dot": (True, bool),
    "is_dotless": (False, bool),
    "is_symbol": (False, bool),
    "is_own": (False, bool),
    "form_chances": (None, object),
}


def objects(strings: pa.StringArray) -> Objects:
    array: Objects = strings.to_numpy(zero_copy_only=False, writable=True)
    return array


@dataclass(eq=False)
class Decisions:
    """One row a mention. Each source of decisions overwrites the rows that it outranks."""

    mentions: Mentions
    form: Objects
    lemma: Objects
    confidence: Floats
    method: Objects
    evidence: Objects
    leads: Bools
    """The sense stands before something, as a title does, so its dot ends no sentence."""
    takes_dot: Bools
    """A dot after it may be its own."""
    is_dotless: Bools
    """Such a dot would be a slip, so it is taken for one only before a word in lower case."""
    is_symbol: Bools
    """Its capital is part of its spelling, as in `Hb`, and so says nothing of the long form's."""
    is_own: Bools
    """Its form is open to a second look, as that of a site's or a clinician's sense is."""
    form_chances: Objects
    """The ranker's, for each form of a listed sense that it fitted; otherwise None."""
    votes: pa.RecordBatch

    @classmethod
    def unresolved(cls, mentions: Mentions) -> Decisions:
        columns = {name: np.full(len(mentions), *blank) for name, blank in _BLANKS.items()}
        return cls(mentions, votes=pa.RecordBatch.from_pylist([], VOTES), **columns)

    def __len__(self) -> int:
        return len(self.mentions)

    @property
    def has_guess(self) -> Bools:
        """A vetoed answer counts; one that its own model gave no confidence does not."""
        is_vetoed = self.evidence.astype(bool) & self.form.astype(bool)
        found: Bools = (self.confidence > 0) | is_vetoed
        return found

    def set(self, rows: Ints | Bools | slice, **columns: Any) -> None:
        for name, values in columns.items():
            getattr(self, name)[rows] = values

    def take(self, rows: Ints) -> Decisions:
        place = np.full(len(self), -1)
        place[rows] = np.arange(len(rows))
        voter = place[self.votes["mention"].to_numpy()]
        kept = np.flatnonzero(voter >= 0)
        votes = self.votes.set_column(0, "mention", pa.array(voter))
        columns = {name: getattr(self, name)[rows] for name in _BLANKS}
        return Decisions(
            self.mentions.take(rows),
            votes=votes.take(kept[np.argsort(voter[kept], stable=True)]),
            **columns,
        )

    def merged(self, other: Decisions) -> Decisions:
        """With other mentions of the batch, which have no votes, all in the order of the text."""
        if not len(other):
            return self
        first = np.append(self.mentions.first, other.mentions.first)
        mentions = replace(
            self.mentions, first=first, stop=np.append(self.mentions.stop, other.mentions.stop)
        )
        columns = {name: np.append(getattr(self, name), getattr(other, name)) for name in _BLANKS}
        return Decisions(mentions, votes=self.votes, **columns).take(np.argsort(first))
