"""The cases that a Polish word's readings show."""

from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import product

from abbr_core.languages.morfeusz import Reading, analyse
from abbr_core.languages.polish import word_readings

Cases = Mapping[str, float]
"""How likely each is."""

NOUNS, ADJECTIVES = frozenset({"subst", "ger"}), frozenset({"adj", "ppas", "pact"})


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
