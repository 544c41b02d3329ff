"""Polish long forms: which are real, their nominative, and their form in a given case.

Where the words around a use leave two forms open, the confidence says so.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from abbr_core.grammar.cases import (
    ADJECTIVES,
    NOUNS,
    Cases,
    agreements_in,
    can_be_subject,
    readings_of,
)
from abbr_core.languages import get_language
from abbr_core.languages.morfeusz import Reading, generate
from abbr_core.languages.polish_inflection import inflections
from abbr_core.languages.polish_stand_ins import stand_in_for
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.index import lexicon_of

_FOREIGN_LETTERS = re.compile("(?i)[qvx]")
_FOREIGN_LINKS = frozenset({"and", "de", "der", "for", "für", "of", "the", "und"})
# Such an adjective has no degrees, but leads its noun all the same: `Republika Południowej Afryki`.
_LEADING = frozenset({"podwójny", "południowy", "północny", "środkowy", "wschodni", "zachodni"})
_FOREIGN_STANDS = 0.95
_LONGEST_HEAD = 4
_COMPOUND_LENGTH = 11


def inflect(lemma: str, cases: Cases, language: Language) -> tuple[str, float]:
    """The likeliest form of a nominative phrase, and its probability."""
    if _is_foreign(lemma):
        return lemma, _FOREIGN_STANDS
    forms = language.inflections(lemma)
    own = [tag.split(":") for tag in forms[0].tags if ":nom:" in tag]
    if not own:
        first = lemma.split()[0]
        is_oblique = language.tags(first) and not can_be_subject(first)
        return lemma, 0.0 if is_oblique else cases.get("nom", 0.0)
    kind, number, _, gender = own[0]
    chances: dict[str, float] = defaultdict(float)
    for form, tags in forms:
        for case, chance in cases.items():
            chances[form] += chance * (f"{kind}:{number}:{case}:{gender}" in tags)
    return max(chances.items(), key=lambda item: item[1])


@lru_cache(maxsize=1 << 12)
def _is_foreign(long: str) -> bool:
    """Such a name is the same in every case, though `Center` and `for` are Polish words too."""
    words = [word for word in long.split() if word.isalpha() and not word.isupper()]
    if _FOREIGN_LETTERS.search(" ".join(words[:1])):
        return True  # `Vertical Launch System`
    if len(words) > 2 and all(r.is_name for word in words for r in readings_of(word)):
        return True  # `New York Times`
    unknown = [not readings_of(word) and len(inflections(word)) == 1 for word in words]
    return bool(words) and (
        unknown[0] or 2 * sum(unknown) > len(words) or not _FOREIGN_LINKS.isdisjoint(words)
    )


def is_definition(short: str, long: str, language: Language) -> bool:
    """False of what only looks like one: a gloss, a party after a name, a chance letter."""
    if short[1:].islower() and (language.is_common(short) or _is_name(short)):
        return False
    if "." in short and lexicon_of(language).spelt(short):
        return False  # `o działalności ubezpieczeniowej (Dz.U. z 2003 r.`
    if long.split()[-1] in language.function_words or long.count("„") > long.count("”"):
        return False  # it stops in the middle of something
    if any(map(str.isdigit, short)) and (short[0].isdigit() or sum(map(str.isalpha, short)) < 3):
        return False  # `M30` and `4 TB` name a product
    return _may_spell(short, long) and not (_is_person(long) or _ends_in_person(long, language))


def _may_spell(short: str, long: str) -> bool:
    """A capital stands for a word, or for a part of a compound noun: `erytropoetyna (EPO)`."""
    words = long.replace("-", " ").split()
    if short.istitle() and len(short) == 2 and len(words) > 1 and long.islower():
        return False  # `zawartość cynku (Zn)`
    is_led = long.islower() and any(r.part_of_speech in NOUNS for r in readings_of(words[0]))
    if is_led and sorted(word[0] for word in words[1:]) == sorted(short.lower()):
        return False  # `metodą rezonansu magnetycznego (MR)` has a word too many
    if len(words) == 1:
        kinds = {reading.part_of_speech for reading in readings_of(stand_in_for(long).word)}
        if (kinds and kinds <= ADJECTIVES) or short[0].lower() != long[0].lower():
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


def nominative(long: str, cases: Cases) -> str:
    """`Narodowego Funduszu Zdrowia` gives `Narodowy Fundusz Zdrowia`."""
    words = long.split()
    stand_ins = list(map(stand_in_for, words))
    known = " ".join(stand_in.word for stand_in in stand_ins)
    if _is_foreign(known) or not (parses := _parses(known)):
        return long
    best = max(parses, key=lambda parse: parse.weight * (cases.get(parse.case, 0) + 0.05))
    if best.case == "nom":
        return long
    for index, reading in best.inflecting.items():
        words[index] = stand_ins[index].restored(_as_nominative(reading, best.number, best.gender))
    rest = max(best.inflecting) + 2
    if words[rest - 1 : rest] == ["i"] and words[rest:]:  # a second head: `Prawa i Sprawiedliwości`
        words[rest:] = [nominative(" ".join(words[rest:]), {best.case: 1.0})]
    return " ".join(words)


class _Parse(NamedTuple):
    weight: float
    number: str
    case: str
    gender: str
    inflecting: Mapping[int, Reading]


@lru_cache(maxsize=1 << 12)
def _parses(long: str) -> list[_Parse]:
    """Each way to read the phrase as a noun with its adjectives; the more of them, the better."""
    words, counts = long.split(), get_language("pl").lemma_counts
    parses = []
    for head, word in enumerate(words[:_LONGEST_HEAD]):
        for noun in readings_of(word):
            for agreement in agreements_in(noun.tag) if noun.part_of_speech in NOUNS else ():
                if inflecting := _agreeing(words, head, noun, agreement):
                    number, case, gender = agreement
                    odd = (number == "pl") + noun.is_marked + (noun.part_of_speech == "ger")
                    odd += 2 * noun.is_name
                    usual = (1 + counts.get(noun.lemma, 0)) ** 0.3  # `rada`, not the name `Rado`
                    weight = 100.0 ** len(inflecting) * 0.25**odd * usual
                    parses.append(_Parse(weight, number, case, gender, inflecting))
    return parses


def _agreeing(
    words: Sequence[str], head: int, noun: Reading, agreement: tuple[str, ...]
) -> dict[int, Reading]:
    """The head and the adjectives that go with it; empty if a word before it is not one."""
    found = {head: noun}
    for index, word in enumerate(words):
        if index == head or (word == "i" and index):
            continue
        fitting = [
            reading
            for reading in readings_of(word)
            if reading.part_of_speech in ADJECTIVES and agreement in agreements_in(reading.tag)
        ]
        if fitting and not (index > head and _leads_next(fitting, words[index + 1 :], agreement)):
            # As a participle, `otwartego` would give `otworzony`.
            found[index] = min(fitting, key=lambda reading: reading.part_of_speech != "adj")
        elif index < head:
            return {}
        else:
            break
    return found


def _leads_next(adjective: list[Reading], rest: Sequence[str], agreement: tuple[str, ...]) -> bool:
    """An adjective that has degrees precedes its noun: `Komitetu Czerwonego Krzyża`."""
    if not rest or agreement[1] != "gen" or not adjective[0].tag.endswith(":pos"):
        return False
    nouns = (reading for reading in readings_of(rest[0]) if reading.part_of_speech in NOUNS)
    own = {fit for reading in adjective for fit in agreements_in(reading.tag) if fit[1] == "gen"}
    agrees = any(not own.isdisjoint(agreements_in(noun.tag)) for noun in nouns)
    if not agrees or adjective[0].lemma in _LEADING:
        return agrees
    return any(form.tag.endswith(":com") for form in generate(adjective[0].lexeme))


@lru_cache(maxsize=1 << 12)
def _as_nominative(reading: Reading, number: str, gender: str) -> str:
    kind, *fields = reading.tag.split(":")
    for form in sorted(generate(reading.lexeme), key=lambda form: form.is_marked):
        alike = form.part_of_speech == kind and form.tag.split(":")[4:] == fields[3:]
        if alike and (number, "nom", gender) in agreements_in(form.tag):
            written = reading.form
            if written.isupper():
                return form.form.upper()
            return form.form[0].upper() + form.form[1:] if written[0].isupper() else form.form
    return reading.form
