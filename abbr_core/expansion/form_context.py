"""The words around mentions whose form is open, with the other mentions written out."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, flags, ranges
from abbr_core.expansion.decisions import Decisions
from abbr_core.forms.windows import GAP, WIDTH, WordNumbers, places_around, windows_of
from abbr_core.forms.words import UNKNOWN_NOUN, Word, as_written

SPARE_TOKENS = 4
"""An abbreviation and its dot make only one word of a window."""
_AMONG_OTHERS = "między innymi"
"""Written out, it would offer a case to agree with."""


class FormContext:
    """Rows are those of the decisions, and `opened` is in their order."""

    def __init__(self, decisions: Decisions, opened: Mapping[int, tuple[Word, ...]]) -> None:
        self._numbers, self._rows = WordNumbers(), np.array(list(opened))
        self.words = self._numbers.words
        owners, tokens = _owners(decisions), decisions.mentions.tokens
        self._sides = []
        for places in places_around(decisions.mentions.take(self._rows), SPARE_TOKENS):
            owner = owners[places]
            numbers = self._numbers.of_tokens(tokens, np.where(owner < 0, places, -1))
            numbers[owner >= 0] = GAP
            is_nearest = np.diff(owner, prepend=-1) != 0  # of its mention's tokens
            self._sides.append((numbers, np.where(is_nearest, owner, -1)))

        # Its last row, all gaps, is for the tokens of no mention.
        self._open = np.full((len(decisions) + 1, WIDTH), GAP, np.int32)
        near = np.setdiff1d(np.hstack([owner for _, owner in self._sides]), [-1, *opened])
        # A vetoed guess still shows a word's class.
        guesses = np.where(decisions.has_guess, decisions.form, UNKNOWN_NOUN)[near]
        self._open[near] = self._numbers.of_phrases(map(_words_of, guesses))
        self._open[self._rows] = self._numbers.of_phrases(opened.values())
        self._written = self._open.copy()

    def windows(self, rows: Ints, *, sees_later_forms: bool) -> Ints:
        """Earlier mentions stand as last written, and later ones open unless it sees them."""
        at = np.searchsorted(self._rows, rows)
        phrases = self._written[:, ::-1], self._written if sees_later_forms else self._open
        left, right = (
            np.dstack([numbers[at], words[owner[at]]]).reshape(len(rows), -1)
            for (numbers, owner), words in zip(self._sides, phrases, strict=True)
        )
        return windows_of(left, self._open[rows], right)

    def write(self, rows: Ints, forms: Iterable[str]) -> Bools:
        """Whether each row's words changed."""
        written = self._numbers.of_phrases(map(_words_of, forms))
        changed: Bools = np.any(written != self._written[rows], axis=1)
        self._written[rows] = written
        return changed


def _owners(decisions: Decisions) -> Ints:
    """For each token, its mention; -1 for none, at -1, and for a dot that may end a sentence."""
    mentions, tokens = decisions.mentions, decisions.mentions.tokens
    before_title = flags(pc.utf8_is_title(tokens.spellings(mentions.neighbours(0, 1)[:, 0])))
    may_end = (~decisions.takes_dot | before_title) & ~decisions.leads
    may_end &= tokens.initials(mentions.stop - 1) == ord(".")
    owners, lengths = np.full(len(tokens) + 1, -1), mentions.stop - mentions.first - may_end
    lengths[decisions.lemma == _AMONG_OTHERS] = 0
    owners[ranges(mentions.first, lengths)] = np.repeat(np.arange(len(mentions)), lengths)
    return owners


@lru_cache(maxsize=1 << 13)
def _words_of(form: str) -> tuple[Word, ...]:
    return tuple(map(as_written, form.split()))
