"""What a mention's form must agree with: a number, a preposition, a verb or a noun."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, flags, is_any
from abbr_core.grammar.governors import DOSES, governors_of, token_before
from abbr_core.grammar.numerals import look_up, numerals_of
from abbr_core.languages.polish_words import (
    BY_MEANS_OF,
    FINITE_VERBS,
    MONTHS,
    OCCASIONS,
    PHRASAL_PREPOSITIONS,
    SHORTS_OF_MEASURE,
    WITH,
)
from abbr_core.languages.protocol import Language, Numeral
from abbr_core.languages.word_classes import describes, nominative_tags
from abbr_core.text.cues import is_among, is_capitalised, tokens_among
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER, WORD, Tokens

_RANGE_REACH, _NEGATION_REACH, _CONJUNCT_REACH = 7, 3, 5
_REFLEXIVE, _NEGATION = frozenset({"się"}), frozenset({"nie"})
_DISTRIBUTIVE, _RANGE_END = frozenset({"po"}), frozenset({"do"})
_OF_TWO_CASES, _WITH = frozenset({"o", "z", "ze"}), frozenset({"z", "ze"})
_CLAUSE_OPENERS, _AND = frozenset({"a", "ale", "iż", "że"}), frozenset({"i", "oraz"})
_READINGS = frozenset({"ciśn", "stęż", "temp"})
_FINDINGS = _READINGS | {"niewyd", "przewl"}
_WEEKS, _WEEKS_REACH = frozenset({"tydz", "tyg"}), 48
_IN_PREGNANCY = r"(ciąż|ciężarn|por[oó]d|poroni|urodz|wcześniak)[^.;]* we? [1-4]\d ?$"
_WEIGHT_CHANGE = r"(schud|przyty|utrat|ubyt|przyrost)[^.;]* kg\.? we? \d+ ?$"
_PORTIONS = frozenset({"dawek", "dawkach", "dawki", "kaps", "porcjach", "porcje", "tabl", "x"})
_COMPLETING = "^(u|s|za)?kończ|^przekrocz|^osiągn"
_INSTRUMENTS = DOSES | _FINDINGS | {"roztw"}
_HOLDINGS = frozenset({"ha", "kg", "km", "m", "mld", "mln", "szt", "tys", "zł"})
_DISPOSING = "^(dyspon|zarządza[ćłj]|zarządza$|obraca|dowodzi|włada)"
_KINDS_OF_UNIT = frozenset({"bazowymi", "karnymi", "kwadratowymi", "procentowymi", "sześciennymi"})
_INSTRUMENTAL_END = "(em|ą|ami)$"
_BEFORE_FREE_YEARS = frozenset({"będzie", "był", "cały", "jest", "miniony", "nowy", "przyszły"})


def government_of(
    mentions: Mentions, may_be_object: Bools, language: Language
) -> tuple[list[int], list[str]]:
    """Each mention's `Numeral`, and the preposition before it or its number; empty if none."""
    tokens, numerals = mentions.tokens, numerals_of(mentions, language)
    amounts = np.flatnonzero(numerals & (Numeral.ONE | Numeral.FEW | Numeral.MANY))
    following = tokens.spellings(mentions.take(amounts).neighbours(0, 1)[:, 0])
    numerals[amounts] |= look_up(following, language.sequels)
    weeks = amounts[tokens_among(tokens, mentions.first[amounts], _WEEKS)]
    before = mentions.take(weeks).contexts(_WEEKS_REACH)[0]
    stages, spans = (
        weeks[flags(pc.match_substring_regex(before, pattern, ignore_case=True))]
        for pattern in (_IN_PREGNANCY, _WEIGHT_CHANGE)
    )
    numerals[stages] |= Numeral.STAGE
    governor, is_approximate, shown = governors_of(mentions, numerals, language)
    numerals |= shown
    numerals[spans] |= Numeral.DIRECT
    words = pc.utf8_lower(tokens.spellings(governor))
    is_dotted = tokens.initials(governor + 1) == ord(".")
    is_abbreviation = ~is_among(words, language.function_words)  # `ok.`, but not `w.` or `o.`
    governs = is_among(words, language.prepositions) & (is_abbreviation | ~is_dotted)
    numerals[is_among(words, MONTHS)] |= Numeral.DATED

    # Looking a word up is slow, and only matters where the number leaves the case open.
    is_open = (numerals & (Numeral.ONE | Numeral.FEW) != 0) | (numerals == Numeral.NUMBERED)
    is_open |= may_be_object & (numerals == 0)
    is_open |= flags(pc.match_substring_regex(words, _COMPLETING))  # `ukończył 18 r.ż.`
    is_open &= ~governs & (tokens.kinds(governor) == WORD) & (numerals & Numeral.DATED == 0)
    rows = np.flatnonzero(is_among(words, OCCASIONS) & (governor + 1 == mentions.first))
    numerals[rows[tokens_among(tokens, mentions.first[rows], _READINGS)]] |= Numeral.SUBJECT
    rows = np.flatnonzero(is_open & (numerals == Numeral.NUMBERED))
    governor[rows] -= _follow_described_nouns(mentions.take(rows), language)
    cases = np.zeros_like(numerals)
    cases[is_open] = _cases_governed(tokens, governor[is_open], language)
    # A line that begins with a short form in lower case was only wrapped.
    is_wrapped = (governor + 1 == mentions.first) & ~is_capitalised(tokens, mentions.first)
    cases[tokens.opens_line(governor + 1) & ~is_wrapped & (cases & Numeral.GENITIVE == 0)] = 0
    is_amount = (numerals & Numeral.NUMBERED == 0) & (numerals != 0)
    rows = np.flatnonzero(is_amount & (cases == Numeral.DEPENDENT))
    cases[rows[_are_readings(mentions.take(rows), governor[rows], language)]] = 0
    numerals |= cases

    numerals[amounts[(governs & is_approximate)[amounts]]] |= Numeral.APPROXIMATE
    dealt = amounts[is_among(words.take(amounts), _DISTRIBUTIVE)]
    numerals[dealt[_lead_to_doses(tokens, governor[dealt], language)]] |= Numeral.TIMED
    rows = np.flatnonzero(governs & (numerals == Numeral.NUMBERED))
    numerals[rows[_open_ranges(mentions.take(rows))]] |= Numeral.RANGED
    is_era = numerals & (Numeral.LARGE | Numeral.DATED) == Numeral.LARGE
    rows = np.flatnonzero(~governs & (is_era | (numerals == Numeral.ORDINAL)))
    numerals[rows[_are_free_years(mentions.take(rows), language)]] |= Numeral.SUBJECT
    prepositions = _prepositions(tokens, np.where(governs, governor, -1))
    for row in np.flatnonzero(_are_instrumental(mentions, governor, words)).tolist():
        prepositions[row] = WITH
    return numerals.tolist(), prepositions


def _are_instrumental(mentions: Mentions, governors: Ints, words: pa.StringArray) -> Bools:
    """With no preposition of their own: `leczony 2 tabl.`, `z bólem gardła i temp. 38`."""
    tokens = mentions.tokens
    found = tokens_among(tokens, mentions.first, _INSTRUMENTS)
    found[found] = flags(pc.match_substring_regex(words.filter(found), BY_MEANS_OF.pattern))
    rows = np.flatnonzero(tokens_among(tokens, mentions.first, _HOLDINGS))
    found[rows] = flags(pc.match_substring_regex(words.take(rows), _DISPOSING))  # `dysponuje 2 mln`
    found &= tokens.initials(governors + 1) != ord(".")

    found |= tokens_among(tokens, mentions.neighbours(0, 1)[:, 0], _KINDS_OF_UNIT)

    rows = np.flatnonzero(is_among(words, _AND) & (governors + 1 == mentions.first))
    rows = rows[tokens_among(tokens, mentions.first[rows], _FINDINGS)]
    before = mentions.take(rows).neighbours(_CONJUNCT_REACH, 0)[:, -2::-1]
    is_with = tokens_among(tokens, before, _WITH)
    is_with &= np.logical_and.accumulate(tokens.kinds(before) == WORD, axis=1)
    conjuncts = tokens.spellings(before[np.arange(len(rows)), is_with.argmax(axis=1)] + 1)
    is_instrumental = flags(pc.match_substring_regex(conjuncts, _INSTRUMENTAL_END))
    found[rows] = is_with.any(axis=1) & is_instrumental
    return found


def _follow_described_nouns(mentions: Mentions, language: Language) -> Bools:
    """In `rana cięta dł. 3 cm`, it is the noun that governs the dimension."""
    found = tokens_among(mentions.tokens, mentions.first, SHORTS_OF_MEASURE)
    nouns, words = map(mentions.tokens.spellings, mentions.take(found).neighbours(2, 0).T)
    pairs = zip(words.to_pylist(), nouns.to_pylist(), strict=True)
    found[found] = [describes(word, noun.lower(), language) for word, noun in pairs]
    return found


def _prepositions(tokens: Tokens, places: Ints) -> list[str]:
    words = pc.utf8_lower(tokens.spellings(places))
    rows = np.flatnonzero(is_among(words, _OF_TWO_CASES))
    earlier = pc.utf8_lower(tokens.spellings(token_before(tokens, places[rows])))
    pairs = pc.binary_join_element_wise(earlier, words.take(rows), " ")
    prepositions: list[str] = words.to_pylist()
    for phrase, pattern in PHRASAL_PREPOSITIONS.items():
        for row in rows[flags(pc.match_substring_regex(pairs, f"^{pattern}$"))].tolist():
            prepositions[row] = phrase
    return prepositions


def _are_free_years(mentions: Mentions, language: Language) -> Bools:
    """Or centuries."""
    tokens = mentions.tokens
    earlier, before, year, following = mentions.neighbours(3, 1).T
    is_year = tokens.initials(mentions.first) == ord("r")
    is_year &= tokens.end[year] - tokens.start[year] == 4
    is_year |= (tokens.initials(mentions.first) == ord("w")) & is_any(tokens.initials(year), "IVX")
    # The dot of `I kw. 2023 r.` ends nothing.
    is_word = (tokens.kinds(earlier) == WORD) & (tokens.end[earlier] - tokens.start[earlier] > 4)
    opens = is_any(tokens.initials(before), "!?:") | tokens_among(tokens, before, _CLAUSE_OPENERS)
    opens |= (before < 0) | (is_word & (tokens.initials(before) == ord(".")))
    rows = np.flatnonzero(is_year & opens)
    words = tokens.spellings(following[rows]).to_pylist()
    opens[rows] = [
        word.islower() and language.part_of_speech(word) in FINITE_VERBS for word in words
    ]
    free: Bools = is_year & (opens | tokens_among(tokens, before, _BEFORE_FREE_YEARS))
    return free


def _cases_governed(tokens: Tokens, places: Ints, language: Language) -> Ints:
    """`governs_as` for the word at each place, or for its verb if it is `się`."""
    is_reflexive = is_among(tokens.spellings(places), _REFLEXIVE)
    is_reflexive &= (token_before(tokens, places) >= 0) & (tokens.initials(places + 1) != ord("."))
    places = places - is_reflexive
    is_dotted = tokens.initials(places + 1) == ord(".")
    written = Mentions(tokens, places, places + 1 + is_dotted).short
    pairs = tokens.spellings(token_before(tokens, places)).to_pylist(), written.to_pylist()
    cases = np.fromiter(map(language.governs_as, *pairs, strict=True), np.int64, len(places))
    # `skreśla się` has an object, but `spodziewać się` and `zajmował się` have none.
    cases[is_reflexive & ~is_any(tokens.finals(places), "ae")] &= ~Numeral.OBJECT
    rows = np.flatnonzero(cases == Numeral.OBJECT)
    cases[rows[_are_negated(tokens, places[rows])]] = Numeral.DEPENDENT
    return cases


def _lead_to_doses(tokens: Tokens, prepositions: Ints, language: Language) -> Bools:
    """Whether `po` follows a schedule or a transitive verb: `dziennie po`, `podano po`."""
    before = token_before(tokens, prepositions)
    word = np.where(tokens.initials(before) == ord("."), token_before(tokens, before), before)
    found = look_up(tokens.spellings(word), language.sequels) & Numeral.TIMED != 0
    found |= tokens_among(tokens, word, _PORTIONS)
    rows = np.flatnonzero(tokens.kinds(before) == WORD)
    found[rows] |= _cases_governed(tokens, before[rows], language) == Numeral.OBJECT
    leads: Bools = found & ~is_capitalised(tokens, prepositions)
    return leads


def _open_ranges(mentions: Mentions) -> Bools:
    ahead = mentions.neighbours(0, _RANGE_REACH)
    is_end = tokens_among(mentions.tokens, ahead[:, :-1], _RANGE_END)
    return np.any(is_end & (mentions.tokens.kinds(ahead[:, 1:]) == NUMBER), axis=1)


def _are_negated(tokens: Tokens, verbs: Ints) -> Bools:
    """`nie udało się zmierzyć`: negation reaches on to an infinitive, and makes a genitive."""
    before = Mentions(tokens, verbs, verbs + 1).neighbours(_NEGATION_REACH, 0)[:, ::-1]
    in_clause = np.logical_and.accumulate(tokens.kinds(before) == WORD, axis=1)
    negates = tokens_among(tokens, before, _NEGATION)
    is_infinitive = is_any(tokens.finals(verbs), "ćc")
    return is_infinitive & np.any(negates & in_clause, axis=1)


def _are_readings(mentions: Mentions, labels: Ints, language: Language) -> Bools:
    """`Wzrost 174 cm, masa ciała 72 kg.`: a label of a word or two governs nothing."""
    tokens, following = mentions.tokens, mentions.neighbours(0, 1)[:, 0]
    found = is_any(tokens.initials(following), ",.;/") | (following < 0)
    earlier = token_before(tokens, labels)
    first = np.where((tokens.kinds(earlier) == WORD) & ~tokens.opens_line(labels), earlier, labels)
    found &= tokens.opens_line(first) | is_any(tokens.initials(first - 1), ",.;:")
    words = tokens.spellings(first[found]).to_pylist()
    found[found] = [_is_nominative(word.lower(), language) for word in words]
    return found


def _is_nominative(word: str, language: Language) -> bool:
    is_noun = word not in language.function_words and language.part_of_speech(word) == "subst"
    return is_noun and bool(nominative_tags(word, language))
