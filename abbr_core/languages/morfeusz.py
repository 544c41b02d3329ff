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


_MARKS = frozenset(
    {"daw", "przest", "arch", "rzad", "gwar", "pot", "reg", "niepopr", "hom", "daw._dziś_gwar"}
)


class _Engine:
    """Calls the object under `morfeusz2.Morfeusz`, which would spell out each label afresh."""

    def __init__(self) -> None:
        self.native = morfeusz2.Morfeusz(praet="composite")._morfeusz_obj
        self._known: dict[tuple[int, int, int], tuple[str, bool, bool, bool]] = {}

    def reading(self, form: str, found: Any) -> Reading:
        key = found.tagId, found.nameId, found.labelsId
        if key not in self._known:
            names, labels = found.getName(self.native), found.getLabels(self.native)
            marks = {mark.removesuffix(".") for label in labels for mark in label.split(",")}
            is_name = bool(names) and "nazwa_pospolita" not in names
            traits = is_name, "imię" in names, not marks.isdisjoint(_MARKS)
            self._known[key] = found.getTag(self.native), *traits
        return Reading(form, found.lemma, *self._known[key])


_engine = cache(_Engine)


@lru_cache(maxsize=1 << 15)
def analyse(word: str) -> tuple[Reading, ...]:
    """The readings that cover the whole word, less a final dot."""
    if len(word) > 40 or "\0" in word or "\ufffd" in word:
        return ()
    bare = word.removesuffix(".")
    with _IN_USE:
        engine = _engine()
        return tuple(engine.reading(bare, f) for f in engine.native.analyse(word) if f.orth == bare)


@lru_cache(maxsize=1 << 8)
def generate(lexeme: str) -> tuple[Reading, ...]:
    with _IN_USE:
        engine = _engine()
        forms = engine.native.generate(lexeme, None)
        return tuple(engine.reading(form.orth, form) for form in forms if form.lemma == lexeme)
