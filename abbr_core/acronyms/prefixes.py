"""What belongs to the front of a long form, though no letter stands for it."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.acronyms.brackets import Sites
from abbr_core.arrays import Ints, flags
from abbr_core.text.tokens import Tokens

_PLAIN_WORD = re.compile(
    r"(?i)(?<![^\W\d_])(?!(?:alpha|beta|gamma|delta|trans|cis|tert|bis)\b)[^\W\d_]{3,}"
)
_LOCANT = re.compile(r"(?:[\d,']+|[NOSDLdl])-")
_SUBSTITUENTS = re.compile(rf"(?:{_LOCANT.pattern}(?:[a-zA-Z]+(?:yl|oxy|o)-)?)+")
# `in mice.3,4-` and `(DMBA)/12-O-` hold the end of something else.
_EARLIER_ITEM = re.compile(r".*(?:[^\W\d_]{2}\.|[A-Z]{2}s?\)[-/])(?=\w)")
# Markup, a table's rule or a bullet, with whatever stands before it.
_LAYOUT = re.compile(r"(?:.*[>*_`#|=→•·…\\@~%§†‡;—])?[-–+]*")
_NOT_A_PREFIX = re.compile(r"[.:{]$|[A-Z]{2}s?\)")
_COUNTED_WORDS = ("type", "class", "group", "phase", "vitamin")
_QUOTES = "\"'‘“„«"
_BRACKETS = re.compile(r"[()\[\]]")
_MAX_PREFIX_TOKENS = 24


def whole_words(tokens: Tokens, sites: Sites, first: Ints) -> Ints:
    """Moves a long form's start back over `2,6-`, `N-` and the like, and out of any bracket."""
    first = first.copy()
    for site in np.flatnonzero(tokens.glued[first] & (first > sites.long_floor)):
        start = at = first[site]
        floor = max(sites.long_floor[site], at - _MAX_PREFIX_TOKENS)
        while start > floor and tokens.glued[start]:
            start -= 1
        for pattern in (_LAYOUT, _EARLIER_ITEM):
            if other := pattern.match(tokens.text, tokens.start[start], tokens.start[at]):
                start += np.searchsorted(tokens.start[start:at], other.end())
        prefix = tokens.text[tokens.start[start] : tokens.start[at]]
        stop = sites.long_stop[site]
        while prefix and (
            prefix[0] in _QUOTES or (prefix[0] in "([" and _unclosed(tokens, start, stop))
        ):
            start, prefix = start + 1, prefix[1:]
        if _NOT_A_PREFIX.search(prefix):
            continue
        chemical = not _PLAIN_WORD.search(prefix) or (prefix[0].isdigit() and "," in prefix)
        # `N-nitroso-N-methylurea` has a locant on both sides of the cut.
        chemical |= all(_LOCANT.match(tokens.text, tokens.start[side]) for side in (start, at))
        if chemical or _SUBSTITUENTS.fullmatch(prefix) or _unclosed(tokens, at, stop):
            first[site] = start
    # `type 2 diabetes`: a lone letter or number needs the word that it counts.
    lone = np.flatnonzero(
        (tokens.end[first] - tokens.start[first] <= 2) & (first > sites.long_floor)
    )
    before = tokens.slices(tokens.start[first[lone] - 1], tokens.end[first[lone] - 1])
    first[lone] -= flags(pc.is_in(pc.utf8_lower(before), pa.array(_COUNTED_WORDS)))
    return first


def _unclosed(tokens: Tokens, first: int, stop: int) -> bool:
    return is_unbalanced(tokens.text[tokens.start[first] : tokens.end[stop - 1]])


def is_unbalanced(text: str) -> bool:
    brackets = _BRACKETS.findall(text)
    return bool(brackets) and 2 * (brackets.count("(") + brackets.count("[")) != len(brackets)
