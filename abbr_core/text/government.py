"""What a mention's form must agree with: a number, a preposition, or the word that it describes."""

import numpy as np
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, is_any
from abbr_core.languages.protocol import Language, Numeral
from abbr_core.languages.word_classes import nominative_tags
from abbr_core.text.cues import OPENING_MARKS, are_acronyms, is_among, is_capitalised, is_roman
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER, WORD, Tokens

_ZERO = ord("0")
_REACH = 5
_REFLEXIVE = frozenset({"się"})
_INDEX_ENDS = "}⁰¹²³⁴⁵⁶⁷⁸⁹"
_RANGE_OPENERS, _YEAR = frozenset({"między", "pomiędzy"}), frozenset({"r"})
_LIST_JOINS = frozenset({"albo", "i", "lub", "oraz"})
_JOINS = _LIST_JOINS | {"a"}
_MONTHS = frozenset(
    """stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada
    grudnia""".split()  # noqa: SIM905
)


def government_of(mentions: Mentions, language: Language) -> tuple[list[int], list[str]]:
    """Each mention's `Numeral`, and the preposition before it or its number; empty if none."""
    tokens, numerals = mentions.tokens, _numerals_of(mentions, language)
    governor, is_approximate = _governors_of(mentions, numerals, language)
    words = pc.utf8_lower(tokens.spellings(governor))
    is_dotted = tokens.initials(governor + 1) == ord(".")
    is_abbreviation = ~is_among(words, language.function_words)  # `ok.`, but not `w.` or `o.`
    governs = is_among(words, language.prepositions) & (is_abbreviation | ~is_dotted)

    # Looking a word up is slow, and only matters where the number leaves the case open.
    is_open = ((numerals & (Numeral.ONE | Numeral.FEW)) != 0) | (numerals == Numeral.NUMBERED)
    is_reflexive = is_among(words, _REFLEXIVE) & (governor > tokens.note_tokens[mentions.note])
    is_open |= is_reflexive & (numerals == 0)  # `uchyla się lit. e`
    # A line that begins with a short form in lower case was only wrapped.
    is_wrapped = (governor + 1 == mentions.first) & ~is_capitalised(tokens, mentions.first)
    is_open &= ~governs & (is_wrapped | ~tokens.opens_line(governor + 1))
    is_open &= tokens.kinds(governor) == WORD
    governor -= is_reflexive
    counted = np.flatnonzero(is_open & (numerals & Numeral.NUMBERED == 0))
    is_open[counted] = ~_are_readings(mentions.take(counted), governor[counted], language)
    rows = np.flatnonzero(is_open)
    earlier = _token_before(tokens, governor[rows])
    written = Mentions(tokens, governor[rows], governor[rows] + 1 + is_dotted[rows]).short
    pairs = tokens.spellings(earlier).to_pylist(), written.to_pylist()
    numerals[rows] |= np.fromiter(
        map(language.governs_as, *pairs, strict=True), np.int64, len(rows)
    )

    rows = np.flatnonzero(governs & (numerals & (Numeral.FEW | Numeral.MANY) != 0))
    following = tokens.spellings(mentions.take(rows).neighbours(0, 1)[:, 0])
    numerals[rows[is_among(following, language.staged_spans)]] |= Numeral.STAGE
    numerals[rows[is_approximate[rows]]] |= Numeral.APPROXIMATE
    numerals[is_among(words, _MONTHS)] |= Numeral.DATED
    return numerals.tolist(), pc.if_else(governs, words, "").to_pylist()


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


def _numerals_of(mentions: Mentions, language: Language) -> Ints:
    tokens = mentions.tokens
    third, second, last, following, beyond, farther = mentions.neighbours(3, 3).T
    is_number, length = tokens.kinds(last) == NUMBER, tokens.end[last] - tokens.start[last]
    units = tokens.code_points[tokens.end[last] - 1] - _ZERO
    is_teen = (length > 1) & (tokens.code_points[tokens.end[last] - 2] == _ZERO + 1)
    is_tail = (
        is_number & tokens.glued[last] & tokens.glued[second] & (tokens.kinds(third) == NUMBER)
    )
    mark = tokens.initials(second)
    is_fraction = is_tail & ((mark == ord(",")) | ((mark == ord(".")) & (length != 3)))
    is_fraction &= (length != 2) | (units > 0) | (tokens.initials(last) != _ZERO)  # `5,00 zł`
    dotted = (tokens.initials(last) == ord(".")) & tokens.glued[last]
    word = tokens.spellings(np.where(dotted, second, last))
    after_slash = tokens.initials(last) == ord("/")
    numerator = np.where(mark == ord("."), third, second)
    is_same = tokens.type_id[numerator] == tokens.type_id[mentions.first]
    # `5 m/m` is a length, and `0,3% m/m` a change.
    is_same &= tokens.kinds(np.maximum(numerator - 1, -1)) != NUMBER
    kinds = {
        Numeral.COMPARED: after_slash & is_same & (numerator >= 0),
        Numeral.PER: after_slash,
        Numeral.FRACTION: is_fraction | is_any(tokens.initials(last), "½¼¾"),
        Numeral.THOUSANDS: is_among(word, language.magnitudes),
        Numeral.ORDINAL: (dotted & (tokens.kinds(second) == NUMBER)) | is_roman(word),
        Numeral.ONE: is_number & (length == 1) & (units == 1),
        Numeral.FEW: is_number & (units >= 2) & (units <= 4) & ~is_teen,
        Numeral.MANY: is_number,
    }
    numerals = np.select(list(kinds.values()), list(kinds), 0)
    numerals |= Numeral.UNCOUNTED * ((numerals == 0) & are_acronyms(mentions))
    is_year = (length > 2) | (tokens.initials(mentions.first) == ord("r"))  # `44 r.`, not `44 l.`
    numerals |= Numeral.LARGE * (is_number & is_year)
    is_blank = is_any(tokens.initials(following), ".…") & ~tokens.glued[following]  # `Nr ...`
    is_numbered = (tokens.kinds(following) == NUMBER) | is_blank
    # In a list of amounts (`15 pkt.`), the next line's number is not this one's.
    is_numbered &= ~(tokens.opens_line(following) & tokens.opens_line(last))
    is_lettered = tokens.glued[last] & (tokens.kinds(last) == WORD)  # `ust. 2a pkt 2`
    is_lettered |= is_any(tokens.initials(last), _INDEX_ENDS)  # `art. 62² ust. 1`
    numerals |= Numeral.ORDINAL * (is_numbered & is_lettered & (tokens.kinds(second) == NUMBER))
    numerals |= Numeral.NUMBERED * is_numbered
    has_letter = tokens.glued[beyond] & (tokens.kinds(beyond) == WORD)
    is_closed = is_numbered & (tokens.initials(np.where(has_letter, farther, beyond)) == ord("."))
    numerals |= Numeral.HEADING * (is_closed & is_capitalised(tokens, mentions.first))
    return numerals


def _governors_of(mentions: Mentions, numerals: Ints, language: Language) -> tuple[Ints, Bools]:
    """The token before each mention's number, and whether a word such as `ponad` hedges it."""
    tokens = mentions.tokens
    governors, counted = before_numbers(mentions)
    words = tokens.spellings(governors)

    hedged = np.flatnonzero(counted & is_among(words, language.approximators))
    earlier = _token_before(tokens, governors[hedged])
    # `około` takes the genitive itself, unless another preposition stands before it.
    yields = ~is_among(words.take(hedged), language.prepositions)
    yields |= is_among(tokens.spellings(earlier), language.prepositions)
    governors[hedged[yields]] = earlier[yields]

    # `między 13. a 18. r.ż.`, `na 2023 i 2024 r.`; an amount may take the verb's case instead.
    is_ordinal = (numerals & Numeral.ORDINAL != 0) | (tokens.initials(mentions.first) == ord("r"))
    joined = np.flatnonzero(counted & is_ordinal & is_among(words, _JOINS))
    unit = _token_before(tokens, _token_before(tokens, governors[joined]))
    end = np.where(is_among(tokens.spellings(unit), _YEAR), unit, governors[joined])
    opener, is_pair = before_numbers(Mentions(tokens, end, end + 1))
    is_pair &= is_among(words.take(joined), _LIST_JOINS)
    is_pair &= is_among(tokens.spellings(opener), language.prepositions)
    is_pair |= is_among(tokens.spellings(opener), _RANGE_OPENERS)
    governors[joined[is_pair]] = opener[is_pair]
    return governors, np.bincount(hedged, minlength=len(mentions)) > 0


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


def heads_of(mentions: Mentions) -> list[tuple[str, str]]:
    """The next word, past any initials, and a name after that: what a title agrees with."""
    tokens, after = mentions.tokens, mentions.neighbours(0, _REACH + 1)
    capitalised = is_capitalised(tokens, after)
    is_initial = capitalised & (tokens.end[after] - tokens.start[after] == 1)
    passed = is_initial | is_any(tokens.initials(after), OPENING_MARKS[:-2])
    passed[:, 1:] |= is_initial[:, :-1] & (tokens.initials(after[:, 1:]) == ord("."))
    passed[:, -2] = False
    rows, place = np.arange(len(after)), passed.argmin(axis=1)
    # In `b. prezydent Łotwy Vaira Vīķe`, the first name is the last word but one of the capitals.
    ends_run = capitalised[:, :-1] & capitalised[:, 1:]
    ends_run[:, :-1] &= ~capitalised[:, 2:]
    ends_run &= np.logical_and.accumulate(tokens.kinds(after[:, :-1]) == WORD, axis=1)
    name = np.where(ends_run.any(axis=1) & ~capitalised[:, 0], ends_run.argmax(axis=1), place + 1)
    first, second = after[rows, place], after[rows, name]
    first = np.where(tokens.kinds(first) == WORD, first, -1)
    second = np.where((first >= 0) & is_capitalised(tokens, second), second, -1)
    words = (tokens.spellings(places).to_pylist() for places in (first, second))
    return list(zip(*words, strict=True))


def words_before(mentions: Mentions, reach: int) -> list[list[str]]:
    """`reach` for each mention, the nearest first; empty beyond the start of its line."""
    tokens, before = mentions.tokens, mentions.neighbours(reach, 0)[:, ::-1]
    cut_off = np.logical_or.accumulate(tokens.opens_line(before + 1), axis=1)
    words = tokens.spellings(np.where(cut_off, -1, before).ravel()).to_pylist()
    return [words[start : start + reach] for start in range(0, len(words), reach)]


def follow_prepositions(mentions: Mentions, language: Language) -> Bools:
    last = mentions.neighbours(1, 0)[:, 0]
    return is_among(mentions.tokens.spellings(last), language.prepositions)


def names_before(mentions: Mentions) -> list[str]:
    """The capitalised word before each capitalised mention, as in `Korei Płd.`; empty if none."""
    tokens, last = mentions.tokens, mentions.neighbours(1, 0)[:, 0]
    joined = is_capitalised(tokens, last) & is_capitalised(tokens, mentions.first)
    words: list[str] = tokens.spellings(np.where(joined, last, -1)).to_pylist()
    return words
