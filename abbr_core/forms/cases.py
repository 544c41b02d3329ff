"""The case that its place calls for, where a word shows none, as an acronym does."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import batched

import numpy as np
import pyarrow.compute as pc

from abbr_core.arrays import Bools
from abbr_core.forms.bundled import BATCH, bundled_network
from abbr_core.forms.phrases import phrase_of
from abbr_core.forms.windows import WordNumbers, places_around, windows_of
from abbr_core.forms.words import AGREEMENTS, NUMBERS, Word, any_noun
from abbr_core.grammar.cases import Cases
from abbr_core.languages.polish_inflection import inflections
from abbr_core.languages.polish_words import CASES, PREPOSITIONS
from abbr_core.text.mentions import Mentions

_SHAPE = len(NUMBERS), len(CASES), -1
_ANY_CASE: Cases = dict.fromkeys(CASES, 1 / len(CASES))


def cases_of(mentions: Mentions, phrases: Sequence[str], *, are_lemmas: bool) -> list[Cases]:
    """How likely each case is in each phrase's place. A lemma also shows its number and gender."""
    last = pc.utf8_lower(mentions.tokens.spellings(mentions.neighbours(1, 0)[:, 0])).to_pylist()
    cases = [PREPOSITIONS.get(word, _ANY_CASE) for word in last]
    undecided = [row for row, own in enumerate(cases) if len(own) > 1]
    for rows in batched(undecided, BATCH, strict=False):
        numbers, places = WordNumbers(), places_around(mentions.take(np.array(rows)))
        left, right = (numbers.of_tokens(mentions.tokens, side) for side in places)
        nouns = numbers.of_phrases(_words_of(phrases[row], are_lemmas) for row in rows)
        odds = bundled_network().odds(numbers.words, windows_of(left, nouns, right))
        odds = odds.reshape(len(rows), *_SHAPE)
        if are_lemmas:
            odds *= np.array([_number_and_gender(phrases[row]) for row in rows])
        shares = odds.sum(axis=(1, 3)) + np.finfo(float).tiny
        shares *= np.array([[case in cases[row] for case in CASES] for row in rows])
        for row, own in zip(rows, shares / shares.sum(axis=1, keepdims=True), strict=True):
            cases[row] = dict(zip(CASES, own.tolist(), strict=True))
    return cases


def _words_of(text: str, is_lemma: bool) -> tuple[Word, ...]:
    phrase = phrase_of(text, is_acronym=True) if is_lemma else None
    return phrase.words if phrase and phrase.is_noun else (any_noun(text[:1].isupper()),)


@lru_cache(maxsize=1 << 12)
def _number_and_gender(lemma: str) -> Bools:
    own = {tag.partition(":")[2] for tag in inflections(lemma)[0].tags}
    nominatives = np.reshape([each in own for each in AGREEMENTS], _SHAPE)[:, :1]
    allowed: Bools = nominatives | ~nominatives.any()
    return allowed
