"""How well each form of a Polish noun or adjective suits the words around it.

These are odds, to be multiplied with a network's. The network learnt from press words, so it misses
what rules see in the lists, chains and verbless lines of clinical notes.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from abbr_core.grammar.cases import Cases, cases_between
from abbr_core.languages.polish_stand_ins import stand_in_for
from abbr_core.languages.polish_words import BY_MEANS_OF, OCCASIONS, PREPOSITIONS
from abbr_core.languages.protocol import Language, Numeral
from abbr_core.languages.word_classes import agreement_tags, is_noun, is_personal_noun

type Agreements = frozenset[str]
"""Each as `sg:gen:f`."""

UNKNOWN_NOUN = "XX"
"""Stands for a short form that is not written out. Like an acronym, it governs a genitive."""

_AGREES, _SELDOM = 30.0, 0.01
_PLURAL, _PLURAL_TERM = 0.5, 0.05
_ITEM: Cases = {"nom": 0.92, "gen": 0.03, "acc": 0.04, "inst": 0.01}
_AFTER_NAME: Cases = {"gen": 0.8, "nom": 0.15, "acc": 0.05}
_ACCOMPANIED: Cases = {"inst": 0.99, "gen": 0.01}
_OBJECT: Cases = {"acc": 0.9, "gen": 0.05, "nom": 0.05}
_PREDICATE: Cases = {"nom": 0.5, "inst": 0.5}
_AIMS_AT = re.compile(
    "chor|cierp|czeka|narażon|przyjęt|skierowa|test|uczulon|wpływ|wskaz|zachor|zmar"
)
_JOINS = frozenset({"i", "oraz", "lub", "albo", "czy", "bądź", "ani", ","})
_ITEM_MARKS = frozenset({"", ".", ")", ";", "-", "–", "•"})
_HEADINGS = frozenset({"w wywiadzie", "badaniu fizykalnym", "badaniu przedmiotowym"})
_COPULAS = frozenset({"jest", "są", "być", "był", "była", "było", "były"})
# `pacjent lat 67 z NT`: whoever is with a disease does not come out of it.
_PEOPLE = frozenset({"chora", "chory", "dziecko", "dziewczynka", "kobieta", "osoba", "pacjentka"})


@lru_cache(maxsize=1 << 14)
def is_adjective(lemma: str, language: Language) -> bool:
    """Or a participle, or a phrase of either."""
    return any(tag.startswith("adj") for tag in language.inflections(lemma)[0].tags)


def suitability(
    lemma: str,
    is_acronym: bool,
    leftwards: Sequence[str],
    rightwards: Sequence[str],
    language: Language,
) -> list[float]:
    """For each of `language.inflections(lemma)`. Words come nearest first, and end in blanks."""
    previous, following, beyond = leftwards[0], *rightwards[:2]
    # A verb after a name makes that its subject. It says less of a test or a disease.
    is_dependent = lemma[0].islower() and _noun_tags(previous.lower(), language)
    cases = _cases_after(leftwards, "" if is_dependent else following, language)
    if is_adjective(lemma, language):
        partners = _nouns_beside(previous, following, beyond, language)
        cases = cases if not partners or previous.lower() in PREPOSITIONS else {}
    else:
        partners = _adjectives_beside(leftwards, following, beyond, language)
    plural = _PLURAL_TERM if is_acronym or " " in lemma else _PLURAL
    return _odds(lemma, tuple(cases.items()), plural, tuple(partners), language)


@lru_cache(maxsize=1 << 14)
def _odds(
    lemma: str,
    cases: tuple[tuple[str, float], ...],
    plural: float,
    partners: tuple[Agreements, ...],
    language: Language,
) -> list[float]:
    chances = dict(cases)

    def odds(tag: str) -> float:
        agreement = tag.partition(":")[2]
        number, case, *_ = [*agreement.split(":"), ""]
        usual = (chances.get(case, 0) + _SELDOM) * (plural if number == "pl" else 1)
        return usual * _AGREES ** sum(agreement in partner for partner in partners)

    return [max(map(odds, tags), default=0) for _, tags in language.inflections(lemma)]


def _cases_after(leftwards: Sequence[str], following: str, language: Language) -> Cases:
    previous, earlier, earliest = [*leftwards, "", ""][:3]
    word = previous.lower()
    if word in ("z", "ze") and _follows_a_person(leftwards[1:], language):
        return _ACCOMPANIED
    if word == "na" and _AIMS_AT.match(earlier.lower()):
        return _OBJECT
    is_result = word == "," and following.isdigit()  # `…, CRP 23 mg/l`
    shared = _cases_of_conjunct(leftwards[1:], language) if word in _JOINS else {}
    if shared and not is_result:
        return shared
    if word in _ITEM_MARKS or word == "," or f"{earlier.lower()} {word}" in _HEADINGS:
        return _ITEM
    if word in OCCASIONS and following.isdigit():
        return _ITEM
    if word in _COPULAS:
        return _PREDICATE
    if BY_MEANS_OF.match(word):
        return _ACCOMPANIED
    if word not in PREPOSITIONS and previous.isupper() and len(previous) > 1:
        return _AFTER_NAME
    verb = (earliest, earlier) if word == "się" else (earlier, previous)
    if word.isalpha() and language.governs_as(*verb) == Numeral.OBJECT:
        return _OBJECT
    if _adjective_tags(word, language) or language.part_of_speech(word) == "adv":
        return _cases_after(leftwards[1:], following, language)
    return cases_between((earlier, previous), following, language)


def _follows_a_person(leftwards: Sequence[str], language: Language) -> bool:
    """Past an age or an adjective."""
    words = (word.lower() for word in leftwards if word.isalpha() and word != "lat")
    nouns = (word for word in words if word in _PEOPLE or not _adjective_tags(word, language))
    return _is_person(next(nouns, ""), language)


def _cases_of_conjunct(leftwards: Sequence[str], language: Language) -> Cases:
    """That of the head of the phrase before, or else of a noun that depends on that head."""

    def is_nominal(word: str) -> bool:
        return word not in language.function_words and bool(language.tags(word))

    phrase = list(takewhile(is_nominal, map(str.lower, leftwards)))
    nouns = [word for word in phrase if is_noun(word, language)]
    if not nouns or leftwards[len(phrase)].isdigit():
        return {}
    context = _cases_after([*leftwards[len(phrase) :], ""], "", language)
    shown = _cases(_noun_tags(nouns[-1], language))
    weights = {case: context.get(case, 0) + _SELDOM for case in shown}
    total = sum(weights.values())
    cases = {case: weight / total for case, weight in weights.items()}
    return cases | {"gen": cases.get("gen", 0) + 0.25} if len(nouns) > 1 else cases


def _adjectives_beside(
    leftwards: Sequence[str], following: str, beyond: str, language: Language
) -> list[Agreements]:
    """Those that describe no other noun."""
    previous, earlier = (word.lower() for word in leftwards[:2])
    before = _adjective_tags(previous, language)
    after = _adjective_tags(following, language) if following.islower() else frozenset()
    is_anothers = _describes_last(previous, earlier, language) or BY_MEANS_OF.match(previous)
    partners = [before] * (not is_anothers)
    return partners + [after] * after.isdisjoint(_noun_tags(beyond, language))


def _nouns_beside(
    previous: str, following: str, beyond: str, language: Language
) -> list[Agreements]:
    """An adjective goes with one of them."""
    following = beyond if _adjective_tags(following, language) else following
    after = _noun_tags(following, language) if following.islower() else frozenset()
    before = _noun_tags(previous.lower(), language)
    return [after | before] if after or before else []


def _describes_last(adjective: str, noun: str, language: Language) -> bool:
    return not _adjective_tags(adjective, language).isdisjoint(_noun_tags(noun.lower(), language))


@lru_cache(maxsize=1 << 14)
def _noun_tags(word: str, language: Language) -> Agreements:
    known = stand_in_for(word).word if word.isalpha() else ""
    if not known or word in language.function_words or not is_noun(known, language):
        return frozenset()
    return _agreements(known, "subst", language)


@lru_cache(maxsize=1 << 14)
def _adjective_tags(word: str, language: Language) -> Agreements:
    known = stand_in_for(word).word if word.isalpha() else ""
    is_adjective = known and language.part_of_speech(known) in ("adj", "ppas", "pact")
    if not is_adjective or word in language.function_words:
        return frozenset()
    return _agreements(known, "adj", language)


def _agreements(word: str, kind: str, language: Language) -> Agreements:
    tags = (tag.partition(":") for tag in agreement_tags(word, language))
    return frozenset(agreement for own, _, agreement in tags if own == kind)


def _cases(agreements: Agreements) -> set[str]:
    return {agreement.split(":")[1] for agreement in agreements}


@lru_cache(maxsize=1 << 14)
def _is_person(word: str, language: Language) -> bool:
    lemma = language.lemma(word) if word.isalpha() else ""
    return bool(lemma) and (lemma in _PEOPLE or is_personal_noun(lemma, language))
