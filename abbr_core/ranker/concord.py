"""Makes a Polish adjective or participle agree with the word beside it, which it describes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from abbr_core.arrays import Bools
from abbr_core.languages.protocol import Language
from abbr_core.languages.word_classes import agreement_tags
from abbr_core.ranker.paradigms import Paradigms
from abbr_core.text.mentions import Mentions
from abbr_core.text.neighbours import names_before
from abbr_core.text.tokens import WORD


@dataclass(frozen=True, eq=False)
class Concord:
    """Each method changes `forms`, which has one for each piece, in place."""

    pieces: Mentions
    lemmas: NDArray[Any]
    forms: NDArray[Any]
    paradigms: Paradigms
    language: Language

    def with_nouns_before(self, trails: Bools, inflects: Bools, places: Mentions) -> None:
        """For the adjectives that lead into nothing: `j. ang.`, `w Korei Płd.`."""
        pieces = self.pieces
        joined = np.zeros(len(pieces), bool)
        joined[1:] = inflects[:-1] & (pieces.first[1:] == pieces.stop[:-1])
        joined[1:] &= pieces.note[1:] == pieces.note[:-1]
        for at in np.flatnonzero(trails & joined & (places.first != np.roll(places.first, 1))):
            self._agree(at, self.language.tags(self.forms[at - 1]))
        rows = np.flatnonzero(trails & ~joined)
        for at, name in zip(rows, names_before(pieces.take(rows)), strict=True):
            if name and self.language.lemma(name).istitle():
                self._agree(at, self._as_place(name))

    def with_nouns_after(self, is_adjective: Bools, inflects: Bools) -> None:
        """`Przewl. niewyd. nerek`, where the network saw no ending to agree with."""
        pieces, is_noun = self.pieces, inflects & ~is_adjective
        joined = is_noun[1:] & (pieces.first[1:] == pieces.stop[:-1])
        joined &= ~pieces.tokens.opens_line(pieces.first[1:])
        rows = np.flatnonzero(is_adjective[:-1] & joined)
        opens = pieces.tokens.kinds(pieces.take(rows).neighbours(1, 0)[:, 0]) != WORD
        for at, is_subject in zip(rows, opens, strict=True):
            if not self.paradigms.is_title(self.lemmas[at + 1]):
                tags = _singular_if_any(self.language.tags(self.forms[at + 1]))
                nominatives = frozenset(tag for tag in tags if is_subject and ":nom:" in tag)
                self._agree(at, nominatives or tags)

    def _as_place(self, name: str) -> frozenset[str]:
        """`Korei` is one Korea, and `Tomaszowie` a town rather than several men."""
        tags = agreement_tags(name, self.language)
        return _singular_if_any(frozenset(tag for tag in tags if not tag.endswith(":m1")))

    def _agree(self, at: np.integer[Any], readings: frozenset[str]) -> None:
        """Keeps the form, unless only others agree with a word that has these readings."""
        paradigm = self.paradigms.of(self.lemmas[at])
        agrees = self.paradigms.agreeing(self.lemmas[at], readings)
        options = [paradigm.forms[index] for index in paradigm.form_of_tag[agrees]]
        if options and self.forms[at] not in options:
            self.forms[at] = max(options, key=options.count)


def _singular_if_any(tags: frozenset[str]) -> frozenset[str]:
    return frozenset(tag for tag in tags if ":sg:" in tag) or tags
