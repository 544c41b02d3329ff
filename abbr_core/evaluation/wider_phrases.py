"""A question may mark one part of a longer short form, such as the `p.` of `k. p.`."""

import re
from dataclasses import dataclass
from itertools import product

from abbr_core.evaluation.poleval import Question
from abbr_core.evaluation.scores import Pair
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.index import lexicon_of
from abbr_core.lexicon.senses import key_of

_PART = re.compile(r"([^\W\d_]+)\.?")
_REACH, _NEARBY_PARTS = 24, 3


@dataclass(frozen=True)
class WiderPhrase:
    question: Question
    """It marks the whole short form."""
    place: int
    """Which of its parts was marked."""

    @classmethod
    def around(cls, question: Question, language: Language) -> WiderPhrase | None:
        """The longest short form of the lexicon that has the marked part and others."""
        left, short, right = question
        if not _PART.fullmatch(short):
            return None
        before = list(_PART.finditer(left, max(len(left) - _REACH, 0)))[-_NEARBY_PARTS:]
        starts = [*(part.start() for part in before), len(left)]
        ends = [0, *(part.end() for part in _PART.finditer(right, 0, _REACH))][: _NEARBY_PARTS + 1]
        for (passed, start), end in product(enumerate(starts), reversed(ends)):
            whole = left[start:] + short + right[:end]
            senses = lexicon_of(language).spelt(whole) if whole != short else []
            # `w w.` is not `w.w.`, though the lexicon would forgive the dot.
            if any(_squeezed(sense.short) == _squeezed(whole) for sense in senses):
                return cls(Question(left[:start], whole, right[end:]), len(before) - passed)
        return None

    def corrected(self, own: Pair, whole: Pair, language: Language) -> Pair:
        """The answer to the marked part, given the model's to it alone and to the whole."""
        forms, lemmas = (side.split() for side in whole)
        parts, words = _PART.findall(self.question.short.lower()), iter(enumerate(forms))
        places = [next((i for i, w in words if w[0].lower() == part[0]), None) for part in parts]
        at = places[self.place]
        if at is None or None in places or len(forms) != len(lemmas):
            return own
        if key_of(forms[at]) == parts[self.place]:
            return own
        # A phrase's lemma has inflected words, as in `kodeks pracy`; a participle stays one.
        is_base = lemmas[at] in {sense.lemma for sense in language.senses}
        lemma = lemmas[at] if is_base else language.lemma(lemmas[at])
        return own if lemma == own[1] else (forms[at], lemma)


def _squeezed(short: str) -> str:
    return "".join(short.lower().split()).rstrip(".")
