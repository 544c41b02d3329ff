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
    lemma: str
    tag: str
    part_of_speech: str
    is_name: bool
    is_first_name: bool
    is_marked: bool
    """Archaic, rare, dialectal or colloquial."""


_MARKS = frozenset(
    {"daw", "przest", "arch", "rzad", "gwar", "pot", "reg", "niepopr", "hom", "daw._dziś_gwar"}
)


class _Engine:
    """Calls the object under `morfeusz2.Morfeusz`, which would spell out each label afresh."""

    def __init__(self) -> None:
        self.native = morfeusz2.Morfeusz(praet="composite")._morfeusz_obj
        self._known: dict[tuple[int, int, int], tuple[str, str, bool, bool, bool]] = {}

    def reading(self, form: str, lexeme: str, found: Any) -> Reading:
        key = found.tagId, found.nameId, found.labelsId
        if key not in self._known:
            names, labels = found.getName(self.native), found.getLabels(self.native)
            marks = {mark.removesuffix(".") for label in labels for mark in label.split(",")}
            is_name = bool(names) and "nazwa_pospolita" not in names
            traits = is_name, "imię" in names, not marks.isdisjoint(_MARKS)
            tag = found.getTag(self.native)
            self._known[key] = tag, tag.partition(":")[0], *traits
        return Reading(form, lexeme, lexeme.partition(":")[0].replace("_", " "), *self._known[key])


_engine = cache(_Engine)


@lru_cache(maxsize=1 << 15)
def analyse(word: str) -> tuple[Reading, ...]:
    """The readings that cover the whole word, less a final dot."""
    if len(word) > 40 or "\0" in word or "\ufffd" in word:
        return ()
    bare = word.removesuffix(".")
    with _IN_USE:
        engine = _engine()
        found = engine.native.analyse(word)
        return tuple(engine.reading(bare, f.lemma, f) for f in found if f.orth == bare)


@lru_cache(maxsize=1 << 8)
def generate(lexeme: str) -> tuple[Reading, ...]:
    with _IN_USE:
        engine = _engine()
        found = engine.native.generate(lexeme, None)
        return tuple(engine.reading(f.orth, lexeme, f) for f in found if f.lemma == lexeme)
