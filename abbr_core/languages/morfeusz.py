"""Morfeusz, the Polish analyser and generator, one word at a time."""

import threading
from functools import cache, lru_cache
from typing import Any, NamedTuple

import morfeusz2

NOT_WORDS = frozenset({"ign", "brev", "romandig", "dig", "interp", "frag", "sp", "emo"})

# One instance serves the process, and it keeps its results in shared state.
_IN_USE = threading.Lock()


class Reading(NamedTuple):
    form: str
    lexeme: str
    """The lemma with Morfeusz's mark that tells homonyms apart, as in `rok:Sm3~lata`."""
    tag: str
    is_name: bool
    is_first_name: bool
    is_marked: bool
    """Archaic, rare, dialectal or colloquial."""

    @property
    def lemma(self) -> str:
        return self.lexeme.partition(":")[0].replace("_", " ")

    @property
    def part_of_speech(self) -> str:
        return self.tag.partition(":")[0]


@cache
def _morfeusz() -> Any:
    return morfeusz2.Morfeusz(praet="composite")


@cache
def _is_marked(labels: tuple[str, ...]) -> bool:
    marks = {mark.removesuffix(".") for label in labels for mark in label.split(",")}
    return not marks.isdisjoint(
        {"daw", "przest", "arch", "rzad", "gwar", "pot", "reg", "niepopr", "hom", "daw._dziś_gwar"}
    )


def _reading(form: str, lexeme: str, tag: str, names: list[str], labels: list[str]) -> Reading:
    is_name = bool(names) and "nazwa_pospolita" not in names
    return Reading(form, lexeme, tag, is_name, "imię" in names, _is_marked(tuple(labels)))


@lru_cache(maxsize=1 << 15)
def analyse(word: str) -> tuple[Reading, ...]:
    """The readings that cover the whole word, less a final dot."""
    if len(word) > 40 or "\0" in word or "\ufffd" in word:
        return ()
    with _IN_USE:
        edges = _morfeusz().analyse(word)
    bare = word.removesuffix(".")
    return tuple(_reading(*edge[2]) for edge in edges if edge[2][0] == bare)


@lru_cache(maxsize=1 << 8)
def generate(lexeme: str) -> tuple[Reading, ...]:
    with _IN_USE:
        forms = _morfeusz().generate(lexeme)
    return tuple(_reading(*form) for form in forms if form[1] == lexeme)
