"""Finds the senses of a short form, however it is spaced, dotted or capitalised."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from abbr_core.languages.protocol import Language
from abbr_core.lexicon.senses import Sense, key_of


def outline_of(short: str) -> str:
    """A short form without regard to spaces or a last dot: `m. in.` gives `m.in`."""
    return ".".join(short.replace(".", " ").split())


def outlines_of(written: str) -> tuple[str, ...]:
    """The outlines that text may be a spelling of: its own, and as if it opened a sentence."""
    outline = outline_of(written)
    first = outline.partition(".")[0]
    if first.istitle() and (len(first) > 1 or written[1:2] == "."):
        return outline, outline[0].lower() + outline[1:]
    return (outline,)


def spells(written: str, short: str) -> bool:
    """Whether text is this short form. It may have a dot too many, but not one too few."""
    return outline_of(short) in outlines_of(written) and written.endswith(".") >= short.endswith(
        "."
    )


_PLAIN = str.maketrans("ąćęłńóśźż", "acelnoszz")


def rough_outline(short: str) -> str:
    """The outline, also without case or accents, which careless typing loses."""
    return outline_of(short).lower().translate(_PLAIN)


class SenseIndex:
    def __init__(self, senses: Iterable[Sense]) -> None:
        self._by_key: dict[str, list[Sense]] = defaultdict(list)
        for sense in senses:
            self._by_key[key_of(sense.short).translate(_PLAIN)].append(sense)
        self.spelt = lru_cache(maxsize=1 << 14)(self._spelt)

    @property
    def shorts(self) -> set[str]:
        return {sense.short for senses in self._by_key.values() for sense in senses}

    def resembling(self, written: str) -> Sequence[Sense]:
        """The senses of every short form with the same letters, accents aside."""
        return self._by_key.get(key_of(written).translate(_PLAIN), ())

    def _spelt(self, written: str) -> list[Sense]:
        return [sense for sense in self.resembling(written) if spells(written, sense.short)]


@cache
def lexicon_of(language: Language) -> SenseIndex:
    return SenseIndex(language.senses)
