"""Finds the word that governs each mention, past its number and whatever belongs to that."""

from itertools import product

import numpy as np
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, flags, is_any
from abbr_core.grammar.numerals import look_up
from abbr_core.languages.protocol import Language, Numeral
from abbr_core.text.cues import is_among, tokens_among
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER, WORD, Tokens

_REACH, _LONGEST_SERIES = 6, 4
_RANGE_OPENERS, _YEAR = frozenset({"między", "pomiędzy"}), frozenset({"r"})
_LIFE, _ONTO = frozenset({"ż"}), frozenset({"na"})
_TAKING = "^(bierze|bra[ćł]|otrzym|poda[ćjłnw]|przyjm|stos[ou]|zalec[ao]|zażyw)"
_SCHEDULE = frozenset(
    "codziennie dobę dziennie na noc rano raz razy wieczorem x ×".split()  # noqa: SIM905
)
_CONTRAST, _OPEN_HEDGES = frozenset({"a"}), frozenset({"co", "mniej"})
_JOINS = _CONTRAST | {"albo", "i", "lub", "oraz"}
_DOSE_JOINS, _DOSE_REACH = _JOINS - _CONTRAST, 4
DOSES = frozenset({"amp", "g", "j", "kaps", "mcg", "mg", "ml", "tabl", "µg", "μg"})
_UNIT_PAIRS = frozenset(
    f"{larger} {smaller}"
    for largers, smallers in [
        ("godz godziny godzin godzinach h", "min"),
        ("kg", "g"),
        ("km", "m"),
        ("lat latach roku", "mies"),
        ("m", "cm"),
        ("min", "s sek"),
        ("mld", "mln"),
        ("mln", "tys"),
        ("r", "r"),
        ("zł", "gr"),
    ]
    for larger, smaller in product(largers.split(), smallers.split())
)
_WITHIN_SERIES = _JOINS | {pair.split()[0] for pair in _UNIT_PAIRS}


def governors_of(
    mentions: Mentions, numerals: Ints, language: Language
) -> tuple[Ints, Bools, Ints]:
    """The token that governs each mention's number, and what stands between the two.

    That is whether a word such as `ponad` hedges it, and the case that a determiner shows.
    """
    tokens = mentions.tokens
    governors, counted = before_numbers(mentions)
    in_words = np.flatnonzero(numerals & (Numeral.DIRECT | Numeral.OBLIQUE))
    governors[in_words], counted[in_words] = token_before(tokens, governors[in_words]), True
    rows = np.flatnonzero(numerals & (Numeral.FEW | Numeral.MANY))
    shown = np.zeros(len(mentions), np.int64)
    shown[rows] = look_up(tokens.spellings(governors[rows]), language.determiners)
    governors[shown > 0] = token_before(tokens, governors[shown > 0])
    rows = np.flatnonzero(counted & is_among(tokens.spellings(governors), _WITHIN_SERIES))
    if len(rows):
        is_ordinal = numerals[rows] & (Numeral.ORDINAL | Numeral.STAGE) != 0
        governors[rows] = _before_series(mentions.take(rows), governors[rows], is_ordinal)

    rows = np.flatnonzero(counted & is_among(tokens.spellings(governors), _DOSE_JOINS))
    rows = rows[tokens_among(tokens, mentions.first[rows], DOSES)]
    if len(rows):
        governors[rows] = _before_first_dose(tokens, governors[rows])

    rows = np.flatnonzero(numerals & Numeral.ONE)
    rows = rows[tokens_among(tokens, mentions.first[rows], DOSES)]
    governors[rows] = _before_schedule(tokens, governors[rows])

    words = tokens.spellings(governors)
    hedged = np.flatnonzero(counted & is_among(words, language.approximators))
    earlier = token_before(tokens, governors[hedged])
    is_phrase = is_among(tokens.spellings(earlier), _OPEN_HEDGES)  # `co najmniej`
    earlier[is_phrase] = token_before(tokens, earlier[is_phrase])
    # `około` takes the genitive itself, unless another preposition stands before it.
    yields = ~is_among(words.take(hedged), language.prepositions)
    yields |= is_among(tokens.spellings(earlier), language.prepositions)
    governors[hedged[yields]] = earlier[yields]
    return governors, np.bincount(hedged, minlength=len(mentions)) > 0, shown


def _before_series(mentions: Mentions, governors: Ints, is_ordinal: Bools) -> Ints:
    """One word governs every number of `po 3, 6 i 12 mies.` and of `po 2 godz. i 30 min`."""
    tokens, governors = mentions.tokens, governors.copy()
    own = pc.utf8_lower(tokens.spellings(mentions.first))
    is_ordinal = is_ordinal | is_among(own, _YEAR) | tokens_among(tokens, mentions.stop - 2, _LIFE)
    rows = np.arange(len(mentions))
    for step in range(_LONGEST_SERIES):
        words = tokens.spellings(governors[rows])
        joins = is_among(words, _JOINS | {","} if step else _JOINS)
        last = np.where(joins, token_before(tokens, governors[rows]), governors[rows])
        unit = np.where(tokens.initials(last) == ord("."), token_before(tokens, last), last)
        pair = pc.binary_join_element_wise(tokens.spellings(unit), own.take(rows), " ")
        has_unit = is_among(pair, _UNIT_PAIRS)
        # In `5 mln w 2020 i 3 mln`, the year is no amount.
        is_like = is_ordinal[rows] | (tokens.end[last] - tokens.start[last] < 4)
        goes_on = has_unit | (joins & is_like)
        rows, end = rows[goes_on], np.where(has_unit, unit, governors[rows])[goes_on]
        opener, is_pair = before_numbers(Mentions(tokens, end, end + 1))
        is_range = is_among(tokens.spellings(opener), _RANGE_OPENERS) & is_ordinal[rows]
        is_pair &= ~is_among(tokens.spellings(governors[rows]), _CONTRAST)
        is_pair |= is_range
        rows = rows[is_pair]
        if not len(rows):
            break
        governors[rows] = opener[is_pair]
    return governors


def _before_first_dose(tokens: Tokens, joins: Ints) -> Ints:
    """One word governs both of `po podaniu 1 g paracetamolu i 2 mg morfiny`."""
    before = Mentions(tokens, joins, joins + 1).neighbours(_DOSE_REACH, 0)[:, ::-1]
    is_plain = (tokens.kinds(before) == WORD) | (tokens.initials(before) == ord("."))
    is_unit = np.logical_and.accumulate(is_plain, axis=1) & tokens_among(tokens, before, DOSES)
    unit = before[np.arange(len(joins)), is_unit.argmax(axis=1)]
    governors, is_counted = before_numbers(Mentions(tokens, unit, unit + 1))
    return np.where(is_unit.any(axis=1) & is_counted, governors, joins)


def _before_schedule(tokens: Tokens, governors: Ints) -> Ints:
    """The verb of `stosować 2 x 1 tabl.` and of `bierze na noc 1 tabl.`."""
    before = Mentions(tokens, governors + 1, governors + 2).neighbours(_REACH, 0)[:, ::-1]
    passed = tokens_among(tokens, before, _SCHEDULE) | (tokens.kinds(before) == NUMBER)
    passed[:, 0] &= ~tokens_among(tokens, governors, _ONTO) & (governors >= 0)
    verbs = before[np.arange(len(before)), passed.argmin(axis=1)]
    is_verb = flags(pc.match_substring_regex(tokens.spellings(verbs), _TAKING, ignore_case=True))
    return np.where(passed[:, 0] & is_verb, verbs, governors)


def token_before(tokens: Tokens, places: Ints) -> Ints:
    """-1 at the start of a note, and before -1."""
    opens_note = tokens.note_tokens[np.searchsorted(tokens.note_tokens, places)] == places
    return np.where(opens_note | (places < 0), -1, places - 1)


def before_numbers(mentions: Mentions) -> tuple[Ints, Bools]:
    """The token before each mention, past its number; and whether it has one."""
    tokens, before = mentions.tokens, mentions.neighbours(_REACH, 0)[:, ::-1]
    is_number = tokens.kinds(before) == NUMBER
    is_number[:, :2] |= is_any(tokens.initials(before[:, :2]), "IVX") & (
        tokens.end[before[:, :2]] - tokens.start[before[:, :2]] <= 5
    )
    passed = is_number | (is_any(tokens.initials(before), ".-–") & tokens.glued[before])
    passed[:, -1] = False
    rows, place = np.arange(len(before)), passed.argmin(axis=1)
    return before[rows, place], (is_number & (np.arange(_REACH) < place[:, None])).any(axis=1)
