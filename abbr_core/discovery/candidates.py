"""Which of the frequent words are abbreviations, and which of those need labels most."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.discovery.settings import Discovery
from abbr_core.errors import UnabbrError
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.senses import VOWELS, key_of

LIKELY = 0.5
_VOWEL = re.compile(f"[{VOWELS}]", re.IGNORECASE)
_ROMAN = re.compile("X{0,3}(IX|IV|V?I{0,3})", re.IGNORECASE)

CANDIDATES = pa.schema(
    [
        ("short", pa.string()),
        ("word", pa.string()),
        ("dotted_only", pa.bool_()),
        ("count", pa.int64()),
        ("likelihood", pa.float64()),
        ("unresolved", pa.float64()),
    ]
)


@dataclass(frozen=True)
class Candidate:
    short: str
    """As it is usually written."""
    word: str
    dotted_only: bool
    """Without its dot, it is an ordinary word."""
    count: int
    likelihood: float
    """Of being an abbreviation: a score from 0 to 1, and no calibrated probability."""
    unresolved: float | None = None
    """The share of its occurrences that `expand` left as they were, if that was tried."""

    @property
    def priority(self) -> tuple[bool, float]:
        left = self.count * (1 if self.unresolved is None else self.unresolved)
        likely = self.likelihood >= LIKELY
        return likely, self.likelihood * left if likely else self.likelihood


def ranked(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: candidate.priority, reverse=True)


def find_candidates(words: pa.Table, language: Language, settings: Discovery) -> list[Candidate]:
    if settings.abbreviations:
        named = (c for short in settings.abbreviations for c in _named(words, short))
        return ranked(list({candidate.word: candidate for candidate in named}.values()))
    listed = {key_of(sense.short) for sense in language.senses}
    frequent = words.filter(pc.field("count") >= settings.min_count).to_pylist()
    candidates = [
        _judged(signs, language, key_of(signs["word"]) in listed)
        for signs in frequent
        if len(signs["word"]) <= settings.max_letters or not _is_known(signs["word"], language)
    ]
    return ranked(candidates)


def _named(words: pa.Table, short: str) -> Iterator[Candidate]:
    word, dotted_only = short.removesuffix("."), short.endswith(".")
    if not all(part.isalpha() for part in word.split(".")):
        raise UnabbrError(f"--abbreviation {short}: give letters and dots only, as in op or p.o.")
    column = "dotted" if dotted_only else "count"
    found = words.filter(pc.equal(pc.utf8_lower(words["word"]), word.lower()))
    if not len(found := found.filter(pc.field(column) > 0)):
        raise UnabbrError(f"--abbreviation {short} is not in the notes. Check its spelling.")
    for signs in found.to_pylist():
        yield Candidate(_written(signs, dotted_only), signs["word"], dotted_only, signs[column], 1)


def _is_known(word: str, language: Language) -> bool:
    return language.is_word(word.lower()) or language.is_word(word.capitalize())


def _written(signs: Mapping[str, Any], dotted_only: bool) -> str:
    usually_dotted = signs["word"].islower() and signs["dotted"] > 0.6 * signs["count"]
    return str(signs["word"]) + "." * (dotted_only or usually_dotted)


def _judged(signs: Mapping[str, Any], language: Language, listed: bool) -> Candidate:
    """Adds up log-odds. The weights say how much each sign tells a reader; none was fitted."""
    word, count, dotted = signs["word"], signs["count"], signs["dotted"]
    lower = word.lower()
    grammatical = lower in language.function_words
    common = language.is_common(lower) or grammatical or len(word) == 1
    listed = listed or bool(language.dictionary_senses(lower))
    is_unit = listed and not grammatical and signs["after_number"] > 0.3 * count
    # A dot that the sentence goes on after is the surest sign; careless lists make a few.
    inside = signs["dotted_inside"] / (dotted + 3)
    dotted_only = common and word.islower() and not is_unit
    odds = 1.5 * listed - 0.8 * max(len(word) - 5, 0)
    if "." in word:
        odds += 3 - 5 * (not word.islower() and not listed)  # or else initials
    elif not word.islower():
        odds += 2.5 - 3 * (common and len(word) > 2) - 3 * grammatical
        odds -= 5 * bool(_ROMAN.fullmatch(word))
    elif dotted_only:
        odds += -3 + 4 * min(inside, 0.5) * (len(word) <= 3) + 6 * signs["dotted_inside"] / count
        odds += 3 * (len(word) == 1) * (inside - signs["titled"] / count)
    else:
        odds += -0.5 if _is_known(word, language) else 1.5
        odds += 2 * (not _VOWEL.search(word)) + 6 * signs["dotted_inside"] / count
        odds += 2 * signs["after_number"] / count - 4 * signs["titled"] / count * (not listed)
        odds -= 1.5 * (len(word) > 3) * (1 - dotted / count)
    likelihood = 1 / (1 + math.exp(-odds))
    dotted_only = dotted_only and dotted > 0 and likelihood >= LIKELY
    size = dotted if dotted_only else count
    return Candidate(_written(signs, dotted_only), word, dotted_only, size, likelihood)
