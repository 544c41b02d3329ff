"""The words that the form network is shown around a mention."""

from collections.abc import Iterable, Iterator
from itertools import batched

import numpy as np
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, flags
from abbr_core.forms.network import AFTER, BEFORE
from abbr_core.forms.words import Word, as_written
from abbr_core.languages.polish_words import PREPOSITIONS
from abbr_core.text.cues import tokens_among
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import SYMBOL, Tokens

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


def spelt_at(tokens: Tokens, places: Ints) -> Iterator[tuple[str, ...]]:
    """For each row of places."""
    return batched(tokens.spellings(places.ravel()).to_pylist(), places.shape[1], strict=True)


def window_of(leftwards: Iterable[Word], own: Iterable[Word], right: Iterable[Word]) -> list[Word]:
    blanks = [as_written("")] * BEFORE
    return [*leftwards, *blanks][:BEFORE][::-1] + [*own, *right, *blanks][: 1 + AFTER]
