"""Tells a Polish definition from a pair of forms whose letters only happen to match."""

import re

from abbr_core.grammar.cases import (
    ADJECTIVES,
    NOUNS,
    readings_of,
)
from abbr_core.languages.polish_stand_ins import stand_in_for
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.index import lexicon_of

_COMPOUND_LENGTH = 11
_SAME_STEM = 6
_EUROPEAN_ACT = re.compile(r" (rozporządze|decyzj|dyrektyw)\w+$")


def is_definition(short: str, long: str, language: Language) -> bool:
    """False of what only looks like one: a gloss, a party after a name, a chance letter."""
    if _is_ordinary(short, long, language):
        return False
    if _EUROPEAN_ACT.search(long) or any(map(_is_verb, long.split())):
        return False  # `określa rozporządzenie (UE) nr 36/2010`
    if ("." in short or "/" in short) and lexicon_of(language).spelt(short):
        return False  # `o działalności ubezpieczeniowej (Dz.U. z 2003 r.`
    if long.split()[-1] in language.function_words or long.count("„") > long.count("”"):
        return False  # it stops in the middle of something
    if any(map(str.isdigit, short)) and (short[0].isdigit() or sum(map(str.isalpha, short)) < 3):
        return False  # `M30` and `4 TB` name a product
    if (
        _is_person(long)
        or _ends_in_person(long, language)
        or _runs_past_a_name(short, long, language)
    ):
        return False
    return _may_spell(short, long)


def _is_ordinary(short: str, long: str, language: Language) -> bool:
    """`w Opolu (woj. opolskie)` and `Hodgkina (Hodgkin's lymphoma)` are words with a gloss."""
    words = short.split()
    if len(words) > 1 and any(word.isalpha() and word.islower() for word in words):
        return True
    rewords = len(short) > _SAME_STEM and short.lower()[:_SAME_STEM] == long.lower()[:_SAME_STEM]
    return short[1:].islower() and (rewords or language.is_common(short) or _is_name(short))


def _runs_past_a_name(short: str, long: str, language: Language) -> bool:
    """`we wtorek Światowa Agencja (WADA)`: foreign letters are met by chance before the name."""
    words = [word for word in re.findall(r"\w+", long) if word not in language.function_words]
    is_name = len(words) > 2 and all(word.istitle() for word in words[-2:])
    is_spelt = [word[0].lower() for word in words] == list(short.lower())
    return is_name and long.split()[0].islower() and not is_spelt


def _is_verb(word: str) -> bool:
    """A finite one, by every reading. In a name it would have a capital."""
    kinds = {reading.part_of_speech for reading in readings_of(word)} if word.islower() else set()
    return bool(kinds) and kinds <= {"fin", "praet", "imps"}


def _may_spell(short: str, long: str) -> bool:
    """A capital stands for a word, or for a part of a compound noun: `erytropoetyna (EPO)`."""
    words = [word for word in long.replace("-", " ").split() if not word.isdigit()] or [long]
    if short.istitle() and len(short) == 2 and len(words) > 1 and long.islower():
        return False  # `zawartość cynku (Zn)`
    is_led = long.islower() and any(r.part_of_speech in NOUNS for r in readings_of(words[0]))
    if is_led and sorted(word[0] for word in words[1:]) == sorted(short.lower()):
        return False  # `metodą rezonansu magnetycznego (MR)` has a word too many
    if len(words) == 1:
        stand_in = stand_in_for(words[0])
        kinds = {reading.part_of_speech for reading in readings_of(stand_in.word)}
        # The adjective that stands in for an unknown one may be a noun as well.
        is_adjective = kinds & ADJECTIVES and (kinds <= ADJECTIVES or stand_in.stem)
        if is_adjective or short[0].lower() != long[0].lower():
            return False  # `czas protrombinowy (PT)` and `sztuczna inteligencja (AI)`, cut short
    compound = any(len(word) >= _COMPOUND_LENGTH and word.islower() for word in words)
    return compound or sum(map(str.isupper, short)) <= len(words)


def _ends_in_person(long: str, language: Language) -> bool:
    """`premier Beata Szydło (PiS)`, but not `Uniwersytet Adama Mickiewicza (UAM)`."""
    if len(words := long.split()) < 3:
        return False
    *before, first_name, surname = words
    if not (first_name.istitle() and surname.istitle()) or "im." in before:
        return False
    is_patron = any(r.is_first_name and ":sg:gen" in r.tag for r in readings_of(first_name))
    return language.is_first_name(first_name) and (not is_patron or before[-1].islower())


def _is_name(word: str) -> bool:
    """`Piłat (Pilatus)` translates one."""
    return len(word) > 3 and any(reading.is_name for reading in readings_of(word))


def _is_person(long: str) -> bool:
    """`Paweł Olszewski (PO)` gives a party or initials, whatever its letters."""
    words = [re.split("['’]", word)[0] for word in long.replace("-", " ").split()]  # `Kennedy'ego`
    if not 2 <= len(words) <= 3 or not all(word.istitle() for word in words):
        return False
    named = [any(r.is_name and r.tag.startswith("subst:sg") for r in readings_of(w)) for w in words]
    only_a_name = all(reading.is_name for reading in readings_of(words[0]))
    if named[0] and only_a_name and len(words) == 2:
        return True
    return named[0] and all(n or not readings_of(w) for n, w in zip(named, words, strict=True))
