"""Finds where notes define their own short forms: `long form (SF)`, `SF (long form)` and more."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.acronyms.alignment import align
from abbr_core.acronyms.brackets import Sites, find_sites, used_again
from abbr_core.acronyms.conventional import conventional_sites
from abbr_core.acronyms.weights import Weights
from abbr_core.arrays import Bools, Floats, Ints, flags
from abbr_core.languages.protocol import Language
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import Tokens, compose

_WEIGHTS = Weights()
_CONVENTIONAL_SCORE = 3.0
# The locants and prefixes of a chemical name belong to it, though no letter stands for them.
_PLAIN_WORD = re.compile(
    r"(?i)(?<![^\W\d_])(?!(?:alpha|beta|gamma|delta|trans|cis|tert|bis)\b)[^\W\d_]{3,}"
)
_LOCANT = re.compile(r"(?:[\d,']+|[NOSDL])-")
_PLAIN_SHORT, _WORDS = re.compile(r"[A-Za-z][a-z]{2,}"), re.compile(r"\w+")
_PARTS = re.compile(r"[\s()\[\],]")
_NOT_A_PREFIX = re.compile(r"\.$|[A-Z]{2}s?\)")
_IN_WORDS = re.compile(r"[a-zß-ž]{3}|[^\W\d]{3}[\s-]+[^\W\d]{3}|[^\W\d]{8}")
_COUNTED_WORDS = ("type", "class", "group", "phase", "vitamin")
_IN_NAMES = frozenset({"all", "no", "not", "only", "very"})
_QUOTES = "\"'‘“„«"
_BRACKETS = re.compile(r"[()\[\]]")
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
    tokens: Tokens, language: Language, weights: Weights = _WEIGHTS, among: Mentions | None = None
) -> Definitions:
    """Given the other mentions of the batch, `among`, it may leave out what changes nothing.

    That is a definition whose short form is none of them, and is not used again.
    """
    sites = find_sites(tokens)
    again = used_again(tokens, sites)
    if among is not None and language.code != "en":  # in English, `SNPs` is used again as `SNP`
        matters = again | np.isin(sites.short_first, among.first)
        sites, again = sites.take(matters), again[matters]
    score: Floats = np.zeros(0)
    long_first = sites.long_floor
    if len(sites):
        function_words = language.function_words - _IN_NAMES
        score, long_first = align(tokens, sites, function_words, weights)
        again &= tokens.end[sites.short_stop - 1] - tokens.start[sites.short_first] > 1
        score = np.round(score + again * weights.used_again, 2)
        for site, first in conventional_sites(tokens, sites) if language.code == "en" else ():
            if score[site] < _CONVENTIONAL_SCORE or first < long_first[site]:
                score[site], long_first[site] = max(score[site], _CONVENTIONAL_SCORE), first
        likely = score > 0
        sites, score, long_first = sites.take(likely), score[likely], long_first[likely]
        long_first = _whole_words(tokens, sites, long_first)
    short = Mentions(tokens, sites.short_first, sites.short_stop)
    long = Mentions(tokens, long_first, sites.long_stop)
    found = Definitions(short, long, (1 / (1 + np.exp(-1.5 - score))).astype(np.float32))
    if not len(found):
        return found
    pairs = list(zip(*(compose(side.short).to_pylist() for side in (short, long)), strict=True))
    sound = np.flatnonzero([_says_more(*pair) for pair in pairs])
    if language.code == "pl":
        from abbr_core.acronyms.polish_names import is_definition

        sound = sound[[is_definition(pairs[i][0], pairs[i][1], language) for i in sound]]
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
        if chemical or _unclosed(tokens, at, stop):
            first[site] = start
    # `type 2 diabetes`: a lone letter or number needs the word that it counts.
    lone = np.flatnonzero(
        (tokens.end[first] - tokens.start[first] <= 2) & (first > sites.long_floor)
    )
    before = tokens.slices(tokens.start[first[lone] - 1], tokens.end[first[lone] - 1])
    first[lone] -= flags(pc.is_in(pc.utf8_lower(before), pa.array(_COUNTED_WORDS)))
    return first


def _unclosed(tokens: Tokens, first: int, stop: int) -> bool:
    return _is_unbalanced(tokens.text[tokens.start[first] : tokens.end[stop - 1]])


def _is_unbalanced(text: str) -> bool:
    brackets = _BRACKETS.findall(text)
    return bool(brackets) and 2 * (brackets.count("(") + brackets.count("[")) != len(brackets)


def _says_more(short: str, long: str) -> bool:
    """`BSA (BSA0.5)`, `DC vaccine (DC)` and `RAG1 (RAG2)` explain nothing."""
    if short.endswith(("&lt", "&gt")):  # `(P&lt;0.05)`, in text that came from HTML
        return False
    if len(long) <= len(short) + 1 or not _IN_WORDS.search(long) or _is_unbalanced(long):
        return False
    if _PLAIN_SHORT.fullmatch(short) and short.lower() in _WORDS.findall(long.lower()):
        return False  # `group (Group 2)`
    if short not in long or len(short) == 1:
        return True
    extends = long.startswith(short) and short.isupper() and " " not in long
    return not extends and short not in _PARTS.split(long)
