"""The case that the words around a name call for, where the name shows none, as an acronym."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import product

from abbr_core.languages.morfeusz import Reading, analyse
from abbr_core.languages.polish import word_readings
from abbr_core.languages.polish_words import (
    FINITE_VERBS,
    PHRASAL_PREPOSITIONS,
    PREPOSITIONS,
    TIME_NOUNS,
    WITH,
)
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.index import lexicon_of

Cases = Mapping[str, float]

_OPEN: Cases = {"nom": 0.4, "gen": 0.3, "acc": 0.12, "loc": 0.08, "inst": 0.05, "dat": 0.05}
_SUBJECT: Cases = {"nom": 0.95, "acc": 0.04, "gen": 0.01}
_AFTER_NOUN: Cases = {"gen": 0.96, "nom": 0.03, "acc": 0.01}
_AFTER_VERB: Cases = {"nom": 0.5, "acc": 0.25, "gen": 0.1, "dat": 0.1, "inst": 0.05}
_AFTER_REPORTING: Cases = {"nom": 0.9, "acc": 0.09, "dat": 0.01}
_CLAUSE_OPENERS = frozenset(
    ["", ".", "!", "?", ":", "że", "iż", "ale", "gdy", "jeśli", "jeżeli", "ponieważ", "bo", "aby"]
)
_LIST_MARKS = frozenset({"", ",", ";", ":", "("})
_WHOSE = frozenset({"którego", "której", "których"})
_ASIDES = frozenset({("na", "przykład"), ("z", "kolei"), ("w", "końcu"), ("od", "razu")})
# These nouns and verbs may take a dative or an instrumental: `zapobieganie HIV`, `leczenie NLPZ`.
_TAKE_OTHER_CASES = re.compile(
    "kierowani|lecz[eyo]|podziękowa|przeciwdziała|przekazani|przekazywani|sprzyja"
    "|sterowani|zagroż|zainteresowani|zaka[zż][ei]|zapobie|zara[zż][ei]|zarządzani|zatru"
)
_AIM_INTO = frozenset(
    """angażować celować ingerencja ingerować inwestować inwestowanie inwestycja przekształcenie
    przekształcić uderzać uderzenie uderzyć wgląd wiara wierzyć wpisać wymierzyć wyposażyć włożyć
    zaangażować zaangażowanie zainwestować zaopatrzenie""".split()  # noqa: SIM905
)
_REPORTING = frozenset(
    """podać podawać poinformować informować przekazać podkreślić podkreślać ocenić oceniać
    zaznaczyć wskazać wskazywać dodać dodawać napisać pisać ostrzegać ogłosić wyjaśnić wyjaśniać
    przypomnieć przypominać szacować prognozować stwierdzić twierdzić zauważyć
    donosić""".split()  # noqa: SIM905
)
NOUNS, ADJECTIVES = frozenset({"subst", "ger"}), frozenset({"adj", "ppas", "pact"})
_ANIMATE = ("m1", "m2")


def cases_between(before: Sequence[str], after: str, language: Language) -> Cases:
    """How likely each case is for a name, given the two tokens before it and the one after."""
    earlier, previous = (word.lower() for word in before)
    if previous in ("w", "we") and language.lemma(earlier) in _AIM_INTO:
        return _OPEN  # `inwestycje w OZE`, but `inwestycje w UE`
    if previous in PREPOSITIONS:
        agreed = re.fullmatch(PHRASAL_PREPOSITIONS[WITH], f"{earlier} {previous}")
        return PREPOSITIONS[WITH if agreed else previous]
    if previous in _LIST_MARKS and (after.isdigit() or after in ("=", "<", ">")):
        return _SUBJECT  # a result: `…, CRP 23 mg/l`
    verb_next = after.islower() and language.part_of_speech(after) in FINITE_VERBS
    if previous in _CLAUSE_OPENERS:
        abbreviated = previous == "." and earlier.isalpha() and _is_cut_short(earlier, language)
        return _SUBJECT if (verb_next or after == ":") and not abbreviated else _OPEN
    if previous in _WHOSE or (earlier, previous) in _ASIDES or _TAKE_OTHER_CASES.match(previous):
        return _OPEN
    kind = language.part_of_speech(previous) if previous.isalpha() else ""
    if kind in FINITE_VERBS:
        return _AFTER_REPORTING if language.lemma(previous) in _REPORTING else _AFTER_VERB
    if kind in NOUNS and language.lemma(previous) not in TIME_NOUNS:
        # `W tej sprawie NIK orzekła`: after a preposition's noun, a subject may follow.
        opening = verb_next and (earlier in PREPOSITIONS or not can_be_subject(previous))
        return _OPEN if opening else _AFTER_NOUN
    if kind == "adj" and previous == "dane":
        return _AFTER_NOUN  # nearly always the noun
    if kind == "adj":
        # It describes the name (`nowego NFZ`), or a noun before it (`dyrektor generalny NFZ`).
        follows_noun = earlier.isalpha() and language.part_of_speech(earlier) in NOUNS
        return _after_adjective(previous, 0.5 if follows_noun else 0.95)
    return _OPEN


def _is_cut_short(word: str, language: Language) -> bool:
    """`proc.` is, though `proc` is a word too."""
    is_listed = any(sense.short == f"{word}." for sense in lexicon_of(language).spelt(f"{word}."))
    return not (language.is_common(word) if is_listed else language.is_word(word))


@lru_cache(maxsize=1 << 12)
def _after_adjective(adjective: str, describes_it: float) -> Cases:
    agreeing = {
        case: _OPEN[case]
        for reading in readings_of(adjective)
        for _, case, gender in agreements_in(reading.tag)
        if case in _OPEN and gender not in _ANIMATE
    }
    share = describes_it / max(sum(agreeing.values()), 1e-9)
    return {
        case: agreeing.get(case, 0) * share + _AFTER_NOUN.get(case, 0) * (1 - describes_it)
        for case in _OPEN
    }


def can_be_subject(word: str) -> bool:
    return any(
        case == "nom" for reading in analyse(word) for _, case, _ in agreements_in(reading.tag)
    )


@lru_cache(maxsize=1 << 12)
def readings_of(word: str) -> list[Reading]:
    return word_readings(word)


@cache
def agreements_in(tag: str) -> list[tuple[str, ...]]:
    """Each (number, case, gender) in a noun's or an adjective's tag."""
    kind, *fields = tag.split(":")
    if kind not in NOUNS | ADJECTIVES:
        return []
    return list(product(*(field.split(".") for field in fields[:3])))
