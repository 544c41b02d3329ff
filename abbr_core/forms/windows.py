"""The words that the form network is shown around a mention."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, flags
from abbr_core.forms.network import AFTER, BEFORE
from abbr_core.forms.words import Word, as_written
from abbr_core.languages.polish_words import PREPOSITIONS
from abbr_core.text.cues import tokens_among
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import SYMBOL, Tokens

GAP, WIDTH = -1, BEFORE + 1 + AFTER

_BLANK = 0
_LEADING_ON = frozenset({*PREPOSITIONS, "i", "lub", "oraz"}) - {"ok"}
_WRAPPED_LINE = 45
"""Characters. A line this long may have been broken only for want of room."""


def places_around(mentions: Mentions, spare: int = 0) -> tuple[Ints, Ints]:
    """The tokens on each side, nearest first; -1 beyond a line that was not merely wrapped."""
    left = mentions.neighbours(BEFORE + spare, 0)[:, ::-1]
    right = mentions.neighbours(0, AFTER + spare)
    for side, openers in ((left, left + 1), (right, right)):
        side[np.logical_or.accumulate(_begin_anew(mentions.tokens, openers), axis=1)] = -1
    return left, right


def _begin_anew(tokens: Tokens, places: Ints) -> Bools:
    anew: Bools = tokens.opens_line(places) & (places > 0)
    first = places[anew]
    line = tokens.line_starts[np.searchsorted(tokens.line_starts, first) - 1]
    goes_on = tokens.end[first - 1] - tokens.start[line] >= _WRAPPED_LINE
    goes_on &= (tokens.kinds(first - 1) != SYMBOL) | (tokens.initials(first - 1) == ord(","))
    goes_on &= flags(pc.utf8_is_lower(tokens.spellings(first)))
    goes_on |= tokens_among(tokens, first - 1, _LEADING_ON)
    anew[anew] = ~goes_on
    return anew


class WordNumbers:
    """Numbers the words of a batch, so that its windows are put together as arrays."""

    def __init__(self) -> None:
        self.words = [as_written("")]
        self._numbers = {self.words[_BLANK]: _BLANK}
        self._of_phrase = cache(self._padded)

    def of_tokens(self, tokens: Tokens, places: Ints) -> Ints:
        spelt = tokens.spellings(places.ravel()).dictionary_encode()
        numbers = [self._number(as_written(word)) for word in spelt.dictionary.to_pylist()]
        found: Ints = np.array(numbers, np.int32)[spelt.indices.to_numpy()]
        return found.reshape(places.shape)

    def of_phrases(self, phrases: Iterable[tuple[Word, ...]]) -> Ints:
        """A row for each, filled up with `GAP`."""
        return np.array(list(map(self._of_phrase, phrases)), np.int32).reshape(-1, WIDTH)

    def _padded(self, words: tuple[Word, ...]) -> Ints:
        """No window reaches the middle of a long phrase."""
        shown = words[: 1 + AFTER] + words[1 + AFTER :][-BEFORE:]
        return np.array([*map(self._number, shown), *[GAP] * (WIDTH - len(shown))], np.int32)

    def _number(self, word: Word) -> int:
        if (number := self._numbers.setdefault(word, len(self.words))) == len(self.words):
            self.words.append(word)
        return number


def windows_of(leftwards: Ints, own: Ints, right: Ints) -> Ints:
    """From `WordNumbers`, a row for each mention, in which a `GAP` is passed over."""
    return np.hstack(
        [_first(leftwards, BEFORE)[:, ::-1], _first(np.hstack([own, right]), 1 + AFTER)]
    )


def _first(numbers: Ints, count: int) -> Ints:
    is_word = numbers != GAP
    place = is_word.cumsum(axis=1) - 1
    is_word &= place < count
    found = np.full((len(numbers), count), _BLANK, np.int32)
    found[is_word.nonzero()[0], place[is_word]] = numbers[is_word]
    return found
