"""Polish long forms: their nominative, and their form in a given case.

Where the words around a use leave two forms open, the confidence says so.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from abbr_core.forms.cases import cases_of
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
from abbr_core.text.mentions import Mentions

_FOREIGN_LETTERS = re.compile("(?i)[qvx]")
_FOREIGN_LINKS = frozenset({"and", "de", "der", "for", "für", "of", "the", "und"})
# Such an adjective has no degrees, but leads its noun all the same: `Republika Południowej Afryki`.
_LEADING = frozenset({"podwójny", "południowy", "północny", "środkowy", "wschodni", "zachodni"})
_FOREIGN_STANDS = 0.95
_LONGEST_HEAD = 4


def inflected(
    places: Mentions, lemmas: Sequence[str], language: Language
) -> list[tuple[str, float]]:
    """The likeliest form of each nominative phrase in its place, and its probability."""
    found = [(lemma, _FOREIGN_STANDS) for lemma in lemmas]
    rows = [row for row, lemma in enumerate(lemmas) if not _is_foreign(lemma)]
    asked = places.take(np.array(rows, np.int64)), [lemmas[row] for row in rows]
    for row, cases in zip(rows, cases_of(*asked, are_lemmas=True), strict=True):
        found[row] = _inflect(lemmas[row], cases, language)
    return found


def _inflect(lemma: str, cases: Cases, language: Language) -> tuple[str, float]:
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
    if words and _is_bare_plural(words[0]) and long.isascii() and not all(map(_is_native, words)):
        return True  # `Central` and `Fast` are genitives by chance
    unknown = [not readings_of(word) and len(inflections(word)) == 1 for word in words]
    return bool(words) and (
        unknown[0] or 2 * sum(unknown) > len(words) or not _FOREIGN_LINKS.isdisjoint(words)
    )


def _is_bare_plural(word: str) -> bool:
    """A genitive plural with no ending, which cannot be a nominative as `Park` can."""
    is_genitive = any(":pl:gen:" in reading.tag for reading in readings_of(word))
    return is_genitive and word[-1] not in "iy" and not can_be_subject(word)


def nominatives(places: Mentions, longs: Sequence[str]) -> list[str]:
    """Only where a long form reads in two ways, as `Rady` does, is its place consulted."""
    options = list(map(_nominative_options, longs))
    found = [min(own) for own in options]
    rows = [row for row, own in enumerate(options) if len(own) > 1]
    asked = places.take(np.array(rows, np.int64)), [longs[row] for row in rows]
    for row, cases in zip(rows, cases_of(*asked, are_lemmas=False), strict=True):
        found[row] = nominative(longs[row], cases)
    return found


@lru_cache(maxsize=1 << 12)
def _nominative_options(long: str) -> set[str]:
    cases = {parse.case for parse in _native_parses(long)}
    return {nominative(long, {case: 1.0}) for case in cases} or {long}


def _native_parses(long: str) -> list[_Parse]:
    known = " ".join(stand_in_for(word).word for word in long.split())
    return [] if _is_foreign(known) else _parses(known)


def nominative(long: str, cases: Cases) -> str:
    """`Narodowego Funduszu Zdrowia` gives `Narodowy Fundusz Zdrowia`."""
    words = long.split()
    stand_ins = list(map(stand_in_for, words))
    if not (parses := _native_parses(long)):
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


def _is_native(word: str) -> bool:
    return any(not reading.is_name for reading in readings_of(word))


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
            letters = zip(form.form, written.ljust(len(form.form)), strict=False)
            return "".join(new.upper() if old.isupper() else new for new, old in letters)
    return reading.form
