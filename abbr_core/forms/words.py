"""What the form network is told of each word: names for its traits, and what it agrees with."""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product

import numpy as np

from abbr_core.arrays import Bools
from abbr_core.grammar.cases import ADJECTIVES, NOUNS
from abbr_core.languages import get_language
from abbr_core.languages.polish import word_readings
from abbr_core.languages.polish_stand_ins import stand_in_for
from abbr_core.languages.polish_words import CASES, FINITE_VERBS

NUMBERS, _GENDERS = ("sg", "pl"), ("m1", "m2", "m3", "f", "n")
AGREEMENTS = [":".join(parts) for parts in product(NUMBERS, CASES, _GENDERS)]
NOUN, ADJECTIVE, SUBJECT, CASE = ROLES = range(4)
"""A word's agreements as a noun and as an adjective, its subject's, and all in its cases."""
NAME = "name"
"""The last trait of an open word that begins a name."""
UNKNOWN_NOUN = "XX"
"""Stands for a short form that is not written out, as an acronym does."""

_ROLE_OF = dict.fromkeys(NOUNS, NOUN) | dict.fromkeys(ADJECTIVES, ADJECTIVE)
_POLISH = get_language("pl")


@dataclass(frozen=True, eq=False, slots=True)
class Word:
    traits: tuple[str, ...]
    """Always five: its spelling, lemma, ending, likeliest class and all classes, or blanks."""
    agreements: Bools
    """For each of `ROLES`, each of `AGREEMENTS`."""
    role: int | None = None
    """`NOUN` or `ADJECTIVE`, by its likeliest reading."""


@lru_cache(maxsize=1 << 15)
def as_written(word: str) -> Word:
    """An empty word is the end of the line."""
    lower = word.lower()
    if not word.isalpha() or (word.isupper() and len(word) > 1):
        shape = _shape_of_number(word) if word.isdecimal() else "capitals" * word.isalpha()
        return Word((f"w {word}", f"s {shape}", "", "", ""), _agreements(frozenset()))
    known = stand_in_for(lower if lower in _POLISH.function_words else word).word
    kind, readings = _POLISH.part_of_speech(known), word_readings(known)
    lemma = _lemma_of(lower)
    if any(r.part_of_speech == "adj" and r.lemma == lemma for r in readings):
        kind = "adj"  # `lewy` and `pierwszy` are nouns too, in only some of their forms
    tags = _POLISH.tags(known)
    if kind in FINITE_VERBS:
        tags |= {reading.tag for reading in readings if reading.part_of_speech == kind}
    classes = " ".join(sorted({reading.part_of_speech for reading in readings}))
    traits = (
        f"w {lower}",
        f"l {lemma}",
        f"e {lower[-3:]}",
        f"p {kind} {word == lower}",
        f"c {classes}",
    )
    return Word(traits, _agreements(tags), _ROLE_OF.get(kind))


@lru_cache(maxsize=1 << 13)
def as_open(word: str, opens_name: bool = False) -> Word:
    """A noun or an adjective whose form is yet to be chosen.

    It must follow from the lemma alone, or training would learn to read the answer off it.
    """
    written = as_written(word.lower())
    _, lemma, _, kind, _ = written.traits
    if written.role == NOUN:
        tags = product(["subst"], NUMBERS, CASES, _genders_of(_lemma_of(word.lower())))
    else:
        tags = product(["adj"], NUMBERS, CASES, _GENDERS)
    traits = "open", lemma, f"o {lemma[-3:]}", kind, NAME * opens_name
    return Word(traits, _agreements(frozenset(map(":".join, tags))), written.role)


@cache
def any_noun(opens_name: bool) -> Word:
    """An open word of which nothing else is known."""
    tags = frozenset(f"subst:{agreement}" for agreement in AGREEMENTS)
    return Word(("open", "", "", "", NAME * opens_name), _agreements(tags), NOUN)


def _lemma_of(word: str) -> str:
    stand_in = stand_in_for(word)
    return stand_in.restored(_POLISH.lemma(stand_in.word))


def _genders_of(lemma: str) -> set[str]:
    """A gerund's lemma is a verb. A woman's title would fit any case, as it does not inflect."""
    tags = _POLISH.tags(stand_in_for(lemma).word)
    genders = {tag.rpartition(":")[2] for tag in tags if tag.startswith("subst") and ":nom:" in tag}
    return (genders - {"f"} if "m1" in genders else genders) or {"n"}


def _shape_of_number(digits: str) -> str:
    """Its noun agrees with its last digit, but for the teens."""
    is_few = digits[-1] in "234" and digits[-2:-1] != "1"
    return f"{min(len(digits), 5)} {is_few}"


@cache
def _agreements(tags: frozenset[str]) -> Bools:
    found = np.zeros((len(ROLES), len(NUMBERS), len(CASES), len(_GENDERS)), bool)
    for kind, *fields in (tag.split(":") for tag in tags):
        if kind in _ROLE_OF and fields[1] in CASES and fields[2] in _GENDERS:
            case = CASES.index(fields[1])
            found[_ROLE_OF[kind], NUMBERS.index(fields[0]), case, _GENDERS.index(fields[2])] = True
            found[CASE, :, case] = True
        elif kind in FINITE_VERBS and "pri" not in fields and "sec" not in fields:
            genders = [gender in fields[1].split(".") for gender in _GENDERS]
            found[SUBJECT, NUMBERS.index(fields[0]), 0] |= genders if any(genders) else True
    return found.reshape(len(ROLES), -1)
