"""Senses that share their letters in clinical notes, read from `languages/*.rivals`."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

from abbr_core.lexicon.variants import meaning_key

REACH = 70
"""Characters on each side of a short form in which cues count."""
_FOLDER = Path(__file__).parents[1] / "languages"
_TABLES = {"en": "english.rivals", "pl": "polish.rivals"}
_LETTER = r"[^\W\d_]"
_GAP, _HEADING = r"[ \t:=/-]{0,4}", r"(?:^|[\n.,]) *¤:"
_SIGN = re.compile(r"((?<!\d)9(?!\d)|\*|(?<=.)\+)")
_SIGNS = {"9": r"\d[\d.,]*", "*": r"\w*", "+": " ?"}
_STEM, _SHARED_WORDS = 0.55, 0.6


@dataclass(frozen=True)
class Rival:
    names: tuple[str, ...]
    cues: tuple[str, ...]

    def distance(self, around: str) -> float:
        """From the ¤ of lower-case `Mentions.surroundings` to its nearest cue."""
        beside, nearby = self._patterns
        if beside.search(around):
            return 0
        own = around.index("¤")
        gaps = (max(cue.start() - own, own - cue.end()) + 1 for cue in nearby.finditer(around))
        return min(gaps, default=float("inf"))

    def likeness(self, lemma: str) -> float:
        """The share of words that a dictionary's wording has in common with one of its names."""
        return max(_shared(_words_of(lemma), _words_of(name)) for name in self.names)

    @cached_property
    def _patterns(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        before = _any_of([cue[:-1] for cue in self.cues if cue.endswith("_")])
        after = _any_of([cue[1:] for cue in self.cues if cue.startswith("_")])
        beside = [f"{before}{_GAP}¤", f"¤{_GAP}{after}"] + [_HEADING] * (":" in self.cues)
        nearby = _any_of([cue for cue in self.cues if "_" not in cue and cue != ":"])
        return re.compile("|".join(beside)), re.compile(nearby)


@cache
def rivals_by_short(language: str) -> Mapping[str, Sequence[Rival]]:
    classes: dict[str, list[str]] = {}
    table: dict[str, list[Rival]] = defaultdict(list)
    for line in (_FOLDER / _TABLES[language]).read_text("utf-8").splitlines():
        if line.startswith("{"):
            name, _, *words = line.split()
            classes[name] = words
        elif line and not line.startswith("#"):
            spellings, names, written = line.split(" | ")
            pairs = ((cue, cue.strip("_")) for cue in written.split())
            cues = (
                cue.replace(core, word) for cue, core in pairs for word in classes.get(core, [core])
            )
            rival = Rival(tuple(names.split(" / ")), tuple(cues))
            for spelling in spellings.split(", "):
                table[spelling].append(rival)
    return dict(table)


@lru_cache(maxsize=1 << 12)
def own_and_others(short: str, lemma: str, language: str) -> tuple[Rival, list[Rival]]:
    """The listed sense that the lemma words, or else one with no cues; and the rest."""
    rivals = rivals_by_short(language)[short]
    own = max(rivals, key=lambda rival: rival.likeness(lemma))
    own = own if own.likeness(lemma) >= _SHARED_WORDS else Rival((lemma,), ())
    return own, [rival for rival in rivals if rival is not own]


def _any_of(cues: Sequence[str]) -> str:
    return f"(?:{'|'.join(map(_as_whole_word, cues)) or '(?!)'})"


def _as_whole_word(cue: str) -> str:
    pieces = enumerate(_SIGN.split(cue))
    pattern = "".join(_SIGNS[piece] if at % 2 else re.escape(piece) for at, piece in pieces)
    return f"(?<!{_LETTER})" * cue[0].isalpha() + pattern + f"(?!{_LETTER})" * cue[-1].isalpha()


def _words_of(name: str) -> set[str]:
    return set(map(meaning_key, re.findall(f"{_LETTER}+", name.lower()))) - {"", "and", "to"}


def _shared(some: set[str], others: set[str]) -> float:
    fewer, more = sorted((some, others), key=len)
    return sum(any(_are_akin(word, other) for other in more) for word in fewer) / max(len(fewer), 1)


def _are_akin(word: str, other: str) -> bool:
    """Whether most of each is one stem, as with `angiogram` and `angiography`."""
    length = math.ceil(_STEM * max(len(word), len(other)))
    return word[:length] == other[:length]
