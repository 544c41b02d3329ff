"""What a mention's form must agree with: a number, a preposition, or the word that it describes."""

from itertools import product

import numpy as np
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, is_any
from abbr_core.languages.protocol import Language, Numeral
from abbr_core.languages.word_classes import nominative_tags
from abbr_core.text.cues import is_among, is_capitalised
from abbr_core.text.mentions import Mentions
from abbr_core.text.numerals import look_up, numerals_of
from abbr_core.text.tokens import NUMBER, WORD, Tokens

_REACH, _NEGATION_REACH, _LONGEST_SERIES = 5, 3, 4
_REFLEXIVE, _NEGATION = frozenset({"się"}), frozenset({"nie"})
_DISTRIBUTIVE, _RANGE_END = frozenset({"po"}), frozenset({"do"})
_RANGE_OPENERS, _YEAR = frozenset({"między", "pomiędzy"}), frozenset({"r"})
_CONTRAST, _OPEN_HEDGES = frozenset({"a"}), frozenset({"co", "mniej"})
_JOINS = _CONTRAST | {"albo", "i", "lub", "oraz"}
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
_MONTHS = frozenset(
    """stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada
    grudnia""".split()  # noqa: SIM905
)


def government_of(mentions: Mentions, language: Language) -> tuple[list[int], list[str]]:
    """Each mention's `Numeral`, and the preposition before it or its number; empty if none."""
    tokens, numerals = mentions.tokens, numerals_of(mentions, language)
    governor, is_approximate, shown = _governors_of(mentions, numerals, language)
    numerals |= shown
    words = pc.utf8_lower(tokens.spellings(governor))
    is_dotted = tokens.initials(governor + 1) == ord(".")
    is_abbreviation = ~is_among(words, language.function_words)  # `ok.`, but not `w.` or `o.`
    governs = is_among(words, language.prepositions) & (is_abbreviation | ~is_dotted)

    # Looking a word up is slow, and only matters where the number leaves the case open.
    is_open = (numerals & (Numeral.ONE | Numeral.FEW) != 0) | (numerals & ~Numeral.NUMBERED == 0)
    # A line that begins with a short form in lower case was only wrapped.
    is_wrapped = (governor + 1 == mentions.first) & ~is_capitalised(tokens, mentions.first)
    is_open &= ~governs & (is_wrapped | ~tokens.opens_line(governor + 1))
    is_open &= tokens.kinds(governor) == WORD
    cases = np.zeros_like(numerals)
    cases[is_open] = _cases_governed(tokens, governor[is_open], language)
    is_amount = (numerals & Numeral.NUMBERED == 0) & (numerals != 0)
    rows = np.flatnonzero(is_amount & (cases != 0) & (cases & Numeral.GENITIVE == 0))
    cases[rows[_are_readings(mentions.take(rows), governor[rows], language)]] = 0
    numerals |= cases

    amounts = np.flatnonzero(numerals & (Numeral.ONE | Numeral.FEW | Numeral.MANY))
    following = tokens.spellings(mentions.take(amounts).neighbours(0, 1)[:, 0])
    numerals[amounts] |= look_up(following, language.sequels)
    numerals[amounts[(governs & is_approximate)[amounts]]] |= Numeral.APPROXIMATE
    dealt = amounts[is_among(words.take(amounts), _DISTRIBUTIVE)]
    numerals[dealt[_lead_to_doses(tokens, governor[dealt], language)]] |= Numeral.TIMED
    rows = np.flatnonzero(governs & (numerals == Numeral.NUMBERED))
    ahead = tokens.spellings(mentions.take(rows).neighbours(0, _REACH).ravel())
    numerals[rows[is_among(ahead, _RANGE_END).reshape(-1, _REACH).any(axis=1)]] |= Numeral.RANGED
    numerals[is_among(words, _MONTHS)] |= Numeral.DATED
    return numerals.tolist(), pc.if_else(governs, words, "").to_pylist()


def _cases_governed(tokens: Tokens, places: Ints, language: Language) -> Ints:
    """`governs_as` for the word at each place, or for its verb if it is `się`."""
    is_reflexive = is_among(tokens.spellings(places), _REFLEXIVE)
    is_reflexive &= (_token_before(tokens, places) >= 0) & (tokens.initials(places + 1) != ord("."))
    places = places - is_reflexive
    is_dotted = tokens.initials(places + 1) == ord(".")
    written = Mentions(tokens, places, places + 1 + is_dotted).short
    pairs = tokens.spellings(_token_before(tokens, places)).to_pylist(), written.to_pylist()
    cases = np.fromiter(map(language.governs_as, *pairs, strict=True), np.int64, len(places))
    # `skreśla się` has an object, but `spodziewać się` and `zajmował się` have none.
    cases[is_reflexive & ~is_any(tokens.finals(places), "ae")] &= ~Numeral.OBJECT
    rows = np.flatnonzero(cases == Numeral.OBJECT)
    cases[rows[_are_negated(tokens, places[rows])]] = Numeral.DEPENDENT
    return cases


def _lead_to_doses(tokens: Tokens, prepositions: Ints, language: Language) -> Bools:
    """Whether `po` follows a schedule or a transitive verb: `dziennie po`, `podano po`."""
    before = _token_before(tokens, prepositions)
    word = np.where(tokens.initials(before) == ord("."), _token_before(tokens, before), before)
    found = look_up(tokens.spellings(word), language.sequels) == Numeral.TIMED
    rows = np.flatnonzero(tokens.kinds(before) == WORD)
    found[rows] |= _cases_governed(tokens, before[rows], language) == Numeral.OBJECT
    leads: Bools = found & ~is_capitalised(tokens, prepositions)
    return leads


def _are_negated(tokens: Tokens, verbs: Ints) -> Bools:
    """`nie udało się zmierzyć`: negation reaches on to an infinitive, and makes a genitive."""
    before = Mentions(tokens, verbs, verbs + 1).neighbours(_NEGATION_REACH, 0)[:, ::-1]
    in_clause = np.logical_and.accumulate(tokens.kinds(before) == WORD, axis=1)
    negates = is_among(tokens.spellings(before.ravel()), _NEGATION).reshape(before.shape)
    is_infinitive = is_any(tokens.finals(verbs), "ćc")
    return is_infinitive & np.any(negates & in_clause, axis=1)


def _are_readings(mentions: Mentions, labels: Ints, language: Language) -> Bools:
    """`Wzrost 174 cm, masa ciała 72 kg.`: a label of a word or two governs nothing."""
    tokens, following = mentions.tokens, mentions.neighbours(0, 1)[:, 0]
    found = is_any(tokens.initials(following), ",.;/") | (following < 0)
    earlier = _token_before(tokens, labels)
    first = np.where((tokens.kinds(earlier) == WORD) & ~tokens.opens_line(labels), earlier, labels)
    found &= tokens.opens_line(first) | is_any(tokens.initials(first - 1), ",.;:")
    words = tokens.spellings(first[found]).to_pylist()
    found[found] = [_is_nominative(word.lower(), language) for word in words]
    return found


def _is_nominative(word: str, language: Language) -> bool:
    is_noun = word not in language.function_words and language.part_of_speech(word) == "subst"
    return is_noun and bool(nominative_tags(word, language))


def _governors_of(
    mentions: Mentions, numerals: Ints, language: Language
) -> tuple[Ints, Bools, Ints]:
    """The token that governs each mention's number, and what stands between the two.

    That is whether a word such as `ponad` hedges it, and the case that a determiner shows.
    """
    tokens = mentions.tokens
    governors, counted = before_numbers(mentions)
    in_words = np.flatnonzero(numerals & (Numeral.DIRECT | Numeral.OBLIQUE))
    governors[in_words], counted[in_words] = _token_before(tokens, governors[in_words]), True
    rows = np.flatnonzero(numerals & (Numeral.FEW | Numeral.MANY))
    shown = np.zeros(len(mentions), np.int64)
    shown[rows] = look_up(tokens.spellings(governors[rows]), language.determiners)
    governors[shown > 0] = _token_before(tokens, governors[shown > 0])
    rows = np.flatnonzero(counted)
    is_ordinal = numerals[rows] & Numeral.ORDINAL != 0
    governors[rows] = _before_series(mentions.take(rows), governors[rows], is_ordinal)

    words = tokens.spellings(governors)
    hedged = np.flatnonzero(counted & is_among(words, language.approximators))
    earlier = _token_before(tokens, governors[hedged])
    is_phrase = is_among(tokens.spellings(earlier), _OPEN_HEDGES)  # `co najmniej`
    earlier[is_phrase] = _token_before(tokens, earlier[is_phrase])
    # `około` takes the genitive itself, unless another preposition stands before it.
    yields = ~is_among(words.take(hedged), language.prepositions)
    yields |= is_among(tokens.spellings(earlier), language.prepositions)
    governors[hedged[yields]] = earlier[yields]
    return governors, np.bincount(hedged, minlength=len(mentions)) > 0, shown


def _before_series(mentions: Mentions, governors: Ints, is_ordinal: Bools) -> Ints:
    """One word governs every number of `po 3, 6 i 12 mies.` and of `po 2 godz. i 30 min`."""
    tokens, governors = mentions.tokens, governors.copy()
    own = pc.utf8_lower(tokens.spellings(mentions.first))
    is_ordinal = is_ordinal | is_among(own, _YEAR)
    rows = np.arange(len(mentions))
    for step in range(_LONGEST_SERIES):
        words = tokens.spellings(governors[rows])
        joins = is_among(words, _JOINS | {","} if step else _JOINS)
        last = np.where(joins, _token_before(tokens, governors[rows]), governors[rows])
        unit = np.where(tokens.initials(last) == ord("."), _token_before(tokens, last), last)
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


def _token_before(tokens: Tokens, places: Ints) -> Ints:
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
