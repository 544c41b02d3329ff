"""Where an English acronym's letters are something else: a numeral, state, author or brand."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.acronyms.lemmas import words_at
from abbr_core.arrays import Bools, Ints, flags, is_any
from abbr_core.languages import get_language
from abbr_core.languages.english import singular_word
from abbr_core.text.cues import is_among, is_capitalised, tokens_among
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import Tokens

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
_FORMULATIONS = frozenset("ac ad cd cr dm ds er hc hct la pe pm sr".split())  # noqa: SIM905
_LONGEST_INITIALS, _LONGEST_LIST = 3, 10
_CREDITS = frozenset(
    """analysed analyzed assisted carried conceived conducted contributed coordinated designed
    drafted edited helped interpreted participated performed recruited revised supervised
    wrote""".split()  # noqa: SIM905
)
_BEFORE_NAMES, _CREDITS_REACH = frozenset({"(", "by", "dr"}), 160
_IN_CREDITS = (
    r"(guarantor|manuscript).*¤|¤.*(guarantor|manuscript)|competing interests\.\s[^¤]*¤|\bDr ¤"
    r"|(author|investigator|observer|researcher|reviewer)s? \(([A-Za-z-]{2,5},? )*¤"
)

_RATIO = r"[ =:,(\[]{0,3}\d[.·]\d+(?!\d| ?(%|±|\+/))"
_SPREAD = r"(±|\+/?-|(?i:means?) ?[(\[,]) ?¤|[\d%] ?[(\[]¤[ =:,]{0,3}\d"
_DOSE = r"\d ?¤(?! (case|model|patient|subject))"
# Phrases that allow one sense only, with ¤ for the short form, and a part of that sense's name.
_IDIOMS = {
    "CI": (r"% ?¤", "confiden|credib"),
    "HR": (f"¤{_RATIO}.{{0,12}}(95|CI|[Pp] ?[<=&])", "hazard"),
    "OR": (f"¤{_RATIO}", "odd"),
    "RR": (f"¤{_RATIO}.{{0,12}}(95|CI|[Pp] ?[<=&])", "risk|ratio|relative"),
    "SD": (_SPREAD, "standard"),
    "SE": (_SPREAD, "standard"),
    "SEM": (_SPREAD, "standard"),
    "NS": (r"\b[Pp] ?= ?¤", "signific"),
    "PT": (r"INR|PTT", "prothrombin"),
    "PR": (r"¤ (interval|segment)", "interval"),
    "RA": (r"% (on )?¤", "air"),
    "MG": (_DOSE, "gram"),
    "ML": (_DOSE, "lit"),
    "CA": (r"¤[ -](125|19-9|15-3)", "antigen"),
    "MS": (r"¤[ -](Access|Excel|Office|Windows|Word)", "microsoft"),
}
_IDIOM_REACH = 24


def are_namesakes(mentions: Mentions, lemmas: Sequence[str]) -> Bools:
    shorts = mentions.short.dictionary_encode()
    distinct, which = shorts.dictionary, shorts.indices.to_numpy()
    is_roman = flags(pc.match_substring_regex(distinct, rf"^{_ROMAN.pattern}\.?$"))[which]
    rows = np.flatnonzero(is_roman | is_among(distinct, _REGIONS)[which])
    asked, found = mentions.take(rows), _are_authors(mentions)
    around = words_at(mentions.tokens, asked.neighbours(2, 2))
    for place, (row, short) in enumerate(zip(rows.tolist(), asked.short.to_pylist(), strict=True)):
        words = around[4 * place : 4 * place + 4]
        found[row] |= (
            _is_numeral(*words) if is_roman[row] else _is_place(short, lemmas[row], *words)
        )
    rows = np.flatnonzero(is_among(distinct, _FORMULATIONS)[which])
    brands = words_at(mentions.tokens, mentions.take(rows).neighbours(1, 0))
    pairs = zip(brands, rows.tolist(), strict=True)
    found[rows] |= np.array([_ends_brand(brand, lemmas[row]) for brand, row in pairs], bool)
    rows = np.flatnonzero(flags(pc.is_in(distinct, pa.array(list(_IDIOMS))))[which])
    found[rows] |= _break_idioms(mentions.take(rows), [lemmas[row] for row in rows.tolist()])
    return found


def _ends_brand(previous: str, lemma: str) -> bool:
    """`Depakote ER` and `Robitussin DM`, unless the sense is a formulation's."""
    is_brand = len(previous) > 4 and previous.istitle() and not get_language("en").is_word(previous)
    return is_brand and not lemma.endswith(("acting", "release", "strength"))


def _break_idioms(mentions: Mentions, lemmas: Sequence[str]) -> Bools:
    """The `HR` of `HR 1.4, 95% CI` is no heart rate, whatever it is elsewhere in the note."""
    pairs = zip(mentions.short.to_pylist(), lemmas, strict=True)
    phrases = [_foreign_idiom(short, lemma) for short, lemma in pairs]
    broken = np.array([phrase is not None for phrase in phrases], bool)
    around = mentions.take(broken).surroundings(_IDIOM_REACH)
    places = zip(filter(None, phrases), around.to_pylist(), strict=True)
    broken[broken] = [bool(phrase.search(text)) for phrase, text in places]
    return broken


@lru_cache(maxsize=1 << 10)
def _foreign_idiom(short: str, lemma: str) -> re.Pattern[str] | None:
    phrase, sense = _IDIOMS[short]
    return None if re.search(sense, lemma.lower()) else re.compile(phrase)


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
    is_postcode = following.isdigit() and len(following) == 5
    ends_address = is_postcode or following in (")", ",", ";", ".")
    after_town = previous == "," and earlier.istitle()
    return short.isupper() and ((after_town and ends_address) or (following, later) == (",", "USA"))


def _are_authors(mentions: Mentions) -> Bools:
    """Initials in a paper's credits: `PT and SD drafted it`, `two reviewers (JK and OS)`."""
    tokens, authors = mentions.tokens, np.zeros(len(mentions), bool)
    rows = np.flatnonzero(mentions.end - mentions.start <= _LONGEST_INITIALS)
    last = mentions.take(rows).neighbours(1, 0)[:, 0]
    opens = is_any(tokens.initials(last), ".,;") | tokens.opens_line(mentions.first[rows])
    opens |= _are_and(tokens, last)
    named = rows[opens | tokens_among(tokens, last, _BEFORE_NAMES)]
    around = mentions.take(named).surroundings(_CREDITS_REACH)
    authors[named] = flags(pc.match_substring_regex(around, _IN_CREDITS))

    rows = rows[opens]
    after = mentions.take(rows).neighbours(0, _LONGEST_LIST)
    is_brief = tokens.end[after] - tokens.start[after] <= _LONGEST_INITIALS + 1
    listed = is_any(tokens.initials(after), ",") | (is_capitalised(tokens, after) & is_brief)
    verb = after[np.arange(len(rows)), (listed | _are_and(tokens, after)).argmin(axis=1)]
    authors[rows] |= is_among(tokens.spellings(verb), _CREDITS)
    return authors


def _are_and(tokens: Tokens, places: Ints) -> Bools:
    found: Bools = tokens.initials(places) == ord("a")
    found[found] = flags(pc.equal(tokens.spellings(places[found]), "and"))
    return found
