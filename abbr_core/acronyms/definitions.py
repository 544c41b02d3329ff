"""Finds where notes define their own short forms: `long form (SF)`, `SF (long form)` and more."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.acronyms.alignment import align
from abbr_core.acronyms.brackets import Sites, find_sites
from abbr_core.acronyms.weights import Weights
from abbr_core.arrays import Bools, Floats, Ints
from abbr_core.languages.protocol import Language
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import Tokens, compose

_WEIGHTS = Weights()
# The locants and prefixes of a chemical name belong to it, though no letter stands for them.
_PLAIN_WORD = re.compile(
    r"(?<![^\W\d_])(?!(?:alpha|beta|gamma|delta|trans|cis|tert|bis)\b)[^\W\d_]{3,}"
)
_PARTS = re.compile(r"[\s()\[\],]")
_NOT_A_PREFIX = re.compile(r"\.$|[A-Z]{2}s?\)")
_MAX_PREFIX_TOKENS = 24


@dataclass(frozen=True, eq=False)
class Definitions:
    """Definition `i` says that `short[i]` stands for `long[i]`; in the order of `short`."""

    short: Mentions
    long: Mentions
    confidence: Floats

    def __len__(self) -> int:
        return len(self.short)

    def take(self, which: Ints | Bools) -> "Definitions":
        return Definitions(self.short.take(which), self.long.take(which), self.confidence[which])


def find_definitions(
    tokens: Tokens, language: Language, weights: Weights = _WEIGHTS
) -> Definitions:
    sites = find_sites(tokens)
    score, long_first = np.zeros(0), sites.long_floor
    if len(sites):
        function_words = pa.array(list(language.function_words), pa.string())
        score, long_first = align(tokens, sites, function_words, weights)
        likely = score > 0
        sites, score, long_first = sites.take(likely), score[likely], long_first[likely]
        long_first = _whole_words(tokens, sites, long_first)
    short = Mentions(tokens, sites.short_first, sites.short_stop)
    long = Mentions(tokens, long_first, sites.long_stop)
    found = Definitions(short, long, (1 / (1 + np.exp(-1.5 - score))).astype(np.float32))
    if not len(found):
        return found
    sound = np.flatnonzero(_says_more(found))
    if language.code == "pl":
        from abbr_core.acronyms.polish_names import is_definition

        texts = (compose(side.take(sound).short).to_pylist() for side in (short, long))
        sound = sound[[is_definition(*pair, language) for pair in zip(*texts, strict=True)]]
    by_bracket = sound[np.lexsort((-score[sound], sites.bracket[sound]))]
    best = by_bracket[np.unique(sites.bracket[by_bracket], return_index=True)[1]]
    return found.take(best[np.unique(sites.short_first[best], return_index=True)[1]])


def _whole_words(tokens: Tokens, sites: Sites, first: Ints) -> Ints:
    """Moves a long form's start back over `2,6-`, `N-` and the like, and out of any bracket."""
    first = first.copy()
    for site in np.flatnonzero(tokens.glued[first] & (first > sites.long_floor)):
        start = at = first[site]
        floor = max(sites.long_floor[site], at - _MAX_PREFIX_TOKENS)
        while start > floor and tokens.glued[start]:
            start -= 1
        prefix = tokens.text[tokens.start[start] : tokens.start[at]]
        if prefix[0] in "\"'‘“„«" or (
            prefix[0] in "([" and _unclosed(tokens, start, sites.long_stop[site])
        ):
            start, prefix = start + 1, prefix[1:]
        if _NOT_A_PREFIX.search(prefix):
            continue
        chemical = not _PLAIN_WORD.search(prefix) or (prefix[0].isdigit() and "," in prefix)
        if chemical or _unclosed(tokens, at, sites.long_stop[site]):
            first[site] = start
    return first


def _unclosed(tokens: Tokens, first: int, stop: int) -> bool:
    text = tokens.text[tokens.start[first] : tokens.end[stop - 1]]
    return text.count("(") + text.count("[") != text.count(")") + text.count("]")


def _says_more(found: Definitions) -> Bools:
    """Whether a long form is longer than its short form, has its brackets whole and is in words."""
    short, long = found.short, found.long
    longer = long.end - long.start > short.end - short.start + 2
    opened, closed = (pc.count_substring_regex(long.short, p) for p in (r"[(\[]", r"[)\]]"))
    whole = pc.and_(pc.equal(opened, closed), pc.match_substring_regex(long.short, r"\pL{3}"))
    pairs = zip(short.short.to_pylist(), long.short.to_pylist(), strict=True)
    repeats = [s in text and len(s) > 1 and _repeats(s, text) for s, text in pairs]
    return longer & whole.to_numpy(zero_copy_only=False) & ~np.array(repeats)  # type: ignore[no-any-return]


def _repeats(short: str, long: str) -> bool:
    """`BSA (BSA0.5)` and `DC vaccine (DC)` explain nothing."""
    return short in _PARTS.split(long) or (
        long.startswith(short) and short.isupper() and " " not in long
    )
