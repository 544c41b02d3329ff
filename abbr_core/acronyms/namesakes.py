"""Where an English acronym's letters are something else: a numeral, a state, an author."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from abbr_core.acronyms.lemmas import words_at
from abbr_core.arrays import Bools, flags, is_any
from abbr_core.languages.english import singular_word
from abbr_core.text.cues import is_among, is_capitalised
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import WORD

_ROMAN = re.compile(r"(?:I{1,3}|IV|VI{0,3}|IX|XI{0,2})[A-Ca-c]?")
_NUMBERED = frozenset(
    """axis class cn complex factor grade group lead level nerve part phase schedule stage table
    tier type zone""".split()  # noqa: SIM905
)
_JOINERS = frozenset({"/", "-", "–", ",", "and", "through", "to"})
# The states of the USA, and the provinces and states of Canada and Australia that papers cite.
_REGIONS = frozenset(
    """ak al ar az ca co ct dc de fl ga hi ia id il in ks ky la ma md me mi mn mo ms mt nc nd ne nh
    nj nm nv ny oh ok or pa ri sc sd tn tx us ut va vt wa wi wv wy ab bc mb ns on qc sk act sa
    vic""".split()  # noqa: SIM905
)
_AND, _LONGEST_LIST = frozenset({"and"}), 10
_CREDITS = frozenset(
    """analysed analyzed assisted carried conceived conducted contributed coordinated designed
    drafted edited helped interpreted participated performed recruited revised supervised
    wrote""".split()  # noqa: SIM905
)


def are_namesakes(mentions: Mentions, lemmas: Sequence[str]) -> Bools:
    may_be = flags(pc.match_substring_regex(mentions.short, rf"^{_ROMAN.pattern}\.?$"))
    rows = np.flatnonzero(may_be | is_among(mentions.short, _REGIONS))
    asked, found = mentions.take(rows), _are_authors(mentions)
    around = words_at(mentions.tokens, asked.neighbours(2, 2))
    for place, (row, short) in enumerate(zip(rows.tolist(), asked.short.to_pylist(), strict=True)):
        words = around[4 * place : 4 * place + 4]
        found[row] |= _is_numeral(*words) if may_be[row] else _is_place(short, lemmas[row], *words)
    return found


def joined_to(earlier: str, previous: str, following: str, later: str) -> list[str]:
    """Of the two tokens on each side, the far ones that make a list or a range with it."""
    return [far for near, far in ((previous, earlier), (following, later)) if near in _JOINERS]


def _is_numeral(earlier: str, previous: str, following: str, later: str) -> bool:
    joined = joined_to(earlier, previous, following, later)
    return singular_word(previous.lower()) in _NUMBERED or any(map(_ROMAN.fullmatch, joined))


def _is_place(
    short: str, lemma: str, earlier: str, previous: str, following: str, later: str
) -> bool:
    """`Cary, NC)`, `Cary NC, USA` and `the US`."""
    if short == "US":
        return "States" not in lemma and (previous.lower() == "the" or following == "$")
    ends_address = following in (")", ",", ";", ".") or (
        following.isdigit() and len(following) == 5
    )
    after_town = previous == "," and earlier.istitle()
    return short.isupper() and ((after_town and ends_address) or (following, later) == (",", "USA"))


def _are_authors(mentions: Mentions) -> Bools:
    """Initials in a paper's credits, whatever else they stand for: `PT and SD drafted it`."""
    tokens, last = mentions.tokens, mentions.neighbours(1, 0)[:, 0]
    opens = is_any(tokens.initials(last), ".,;") | tokens.opens_line(mentions.first)
    joined = is_among(tokens.spellings(last), _AND)
    rows = np.flatnonzero((opens | joined) & (mentions.end - mentions.start <= 3))
    after = mentions.take(rows).neighbours(0, _LONGEST_LIST)
    lower = (tokens.kinds(after) == WORD) & ~is_capitalised(tokens, after)
    lower[lower] = ~is_among(tokens.spellings(after[lower]), _AND)
    listed = is_any(tokens.initials(after), ",") | (
        (tokens.kinds(after) == WORD) & ~lower & (tokens.end[after] - tokens.start[after] <= 4)
    )
    verb = after[np.arange(len(rows)), listed.argmin(axis=1)]
    authors = np.zeros(len(mentions), bool)
    authors[rows] = is_among(tokens.spellings(verb), _CREDITS)
    return authors
