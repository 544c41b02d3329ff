"""Windows of text around a noun or an adjective whose form is hidden."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from abbr_core.arrays import Bools, Floats, Ints, flags, is_any
from abbr_core.forms.network import AFTER, BEFORE
from abbr_core.forms.words import NAME, NOUN, UNKNOWN_NOUN, Word, any_noun, as_open, as_written
from abbr_core.languages import get_language
from abbr_core.synth.exclusion import Exclusion
from abbr_core.synth.prose import Prose
from abbr_core.text.cues import is_capitalised

_WINDOW = np.arange(-BEFORE, AFTER + 1)
_BLANK, _UNKNOWN = 0, 1
_LEMMA, _LEAST_USE = 1, 0.3
_POLISH = get_language("pl")
_NOTES_AT_ONCE, _LONGEST_SHORT_FORM, _TRAITS_KEPT = 4000, 3, 22_000
_COMMON_SHARE = 2e-4
"""A lemma that is more frequent than this is drawn less than in proportion."""
_ANONYMOUS, _ANONYMOUS_NAMES = 0.12, 0.6
_OPENED, _UNREAD, _FORGOTTEN = 0.9, 0.06, 0.1
"""The first two are the most that a window gets; most get far fewer."""


class Source(NamedTuple):
    texts: Sequence[str]
    weight: float
    """How often each of its words is drawn, against another source's."""


class Lesson(NamedTuple):
    traits: Ints
    agreements: Floats
    windows: Ints
    allowed: Bools
    right: Bools


@dataclass(frozen=True, eq=False)
class Lessons:
    """Words are rows: each as written, then each with its form left open, and last any noun."""

    vocabulary: list[str]
    traits: Ints
    agreements: Bools
    role: Ints
    """-1 for a word that is neither a noun nor an adjective."""
    word: Ints
    """Of each token of the text."""
    line: Ints
    opens_name: Bools
    targets: Ints
    odds: Floats
    """Of drawing each target, summed up to it."""

    @classmethod
    def of(cls, sources: Iterable[Source], exclusion: Exclusion) -> Lessons:
        index = {"": _BLANK, UNKNOWN_NOUN: _UNKNOWN}
        parts = [
            _read(Prose.of(texts), source.weight, exclusion, index)
            for source in sources
            for texts in batched(source.texts, _NOTES_AT_ONCE, strict=False)
        ]
        word, opens_line, opens_name, weight = map(np.concatenate, zip(*parts, strict=True))
        written, opened = zip(*map(_both_ways, index), strict=True)
        words: list[Word] = [*written, *opened, any_noun(False)]
        role = np.array([-1 if each.role is None else each.role for each in words])
        is_nominal = role[: len(index)] >= 0
        # People's names stand in apposition, as no abbreviation does.
        is_common = np.array([_POLISH.lemma(spelling).islower() for spelling in index])
        weight *= (is_nominal & is_common)[word]

        spelt = np.array([each.traits for each in words], np.dtypes.StringDType())
        names, traits = np.unique(spelt, return_inverse=True)
        uses = np.bincount(word, np.maximum(weight, _LEAST_USE), len(index))
        vocabulary, rows = _most_used(names, traits, np.concatenate([uses, uses * is_nominal, [0]]))
        targets = np.flatnonzero(weight)
        odds = _summed_odds(traits[word[targets], _LEMMA], weight[targets].astype(np.float64))
        agreements = np.array([each.agreements for each in words])
        text = word, np.cumsum(opens_line, dtype=np.int32), opens_name, targets, odds
        return cls(vocabulary, rows[traits], agreements, role, *text)

    def draw(self, count: int, random: np.random.Generator) -> Lesson:
        """As in notes, some neighbours are abbreviations too, and some words are unknown."""
        targets = self.targets[np.searchsorted(self.odds, random.random(count) * self.odds[-1])]
        places = (targets + _WINDOW[:, None]).clip(0, len(self.word) - 1)
        words = np.where(self.line[places] == self.line[targets], self.word[places], _BLANK)
        own, to_open = words[BEFORE].copy(), len(self.role) // 2
        chance = random.random(words.shape) / (random.random(count) ** 3 + 1e-9)
        chance[self.role[words] < 0] = 1
        words = np.select([chance < _UNREAD, chance < _OPENED], [_UNKNOWN, words + to_open], words)
        is_name = self.opens_name[targets]
        is_anonymous = random.random(count) < np.where(is_name, _ANONYMOUS_NAMES, _ANONYMOUS)
        words[BEFORE] = np.where(is_anonymous & (self.role[own] == NOUN), -1, own + to_open)
        traits = self.traits[words]
        traits[
            (random.random(words.shape) < _FORGOTTEN) & (self.role[words] >= 0), : _LEMMA + 1
        ] = 0
        traits[BEFORE, :, 0] = self.traits[own + to_open, 0]
        traits[BEFORE, :, -1] = is_name * self.vocabulary.index(NAME)
        allowed, possible, shown = (
            self.agreements[rows, self.role[own]] for rows in (words[BEFORE], own + to_open, own)
        )
        # Each place has a word of its own, since a word's traits are forgotten place by place.
        described = (
            traits.reshape(words.size, -1),
            self.agreements[words.ravel()].astype(np.float32),
        )
        windows = np.arange(words.size).reshape(words.shape)
        return Lesson(*described, windows, allowed, possible & shown)


def _most_used(names: NDArray[Any], traits: Ints, uses: Floats) -> tuple[list[str], Ints]:
    """The vocabulary, and each name's row in it: 0 for one that is left out."""
    fixed = ["", NAME]
    kept = np.argsort(-np.bincount(traits.ravel(), np.repeat(uses, traits.shape[1])))
    kept = kept[names[kept] != ""][: _TRAITS_KEPT - len(fixed)]
    rows = np.zeros(len(names), np.int32)
    rows[kept] = np.arange(len(kept)) + len(fixed)
    return fixed + names[kept].tolist(), rows


def _summed_odds(lemmas: Ints, weights: Floats) -> Floats:
    shares = np.bincount(lemmas, weights)[lemmas] / weights.sum()
    return np.cumsum(weights * np.minimum(np.sqrt(_COMMON_SHARE / shares), 1))


def _both_ways(word: str) -> tuple[Word, Word]:
    """As written and as open. It keeps its role only if it can be an answer."""
    written = as_written(word)
    is_whole = len(word) > _LONGEST_SHORT_FORM or _POLISH.is_common(word)
    if is_whole and written.role is not None and (opened := as_open(word)).role == written.role:
        own, possible = (each.agreements[written.role] for each in (written, opened))
        if (own & possible).any() and word.lower() not in _POLISH.function_words:
            return written, opened
    return (plain := replace(written, role=None)), plain


def _read(
    prose: Prose, weight: float, exclusion: Exclusion, index: dict[str, int]
) -> tuple[Ints, Bools, Bools, Floats]:
    """Each token's row in `index`, whether it opens a line or a name, and its weight."""
    tokens, places = prose.tokens, np.arange(len(prose.tokens))
    rows = [index.setdefault(word, len(index)) for word in tokens.types.to_pylist()]
    opens_line = tokens.opens_line(places)
    is_lower = flags(pc.utf8_is_lower(tokens.types))[tokens.type_id]
    opens_sentence = opens_line | is_any(tokens.initials(places - 1), ".!?")
    opens_name = ~(is_lower | opens_sentence | is_capitalised(tokens, places - 1))
    # A line in lower case goes on from the one before, which has its first words' governor.
    goes_on = opens_line & is_lower
    is_target = (is_lower | opens_sentence | opens_name) & ~(goes_on | np.roll(goes_on, 1))
    is_target &= np.diff(exclusion.overlap(prose)) == 0
    weights = is_target * np.float32(weight)
    return np.array(rows, np.int32)[tokens.type_id], opens_line, opens_name, weights
