"""Finds the text that overlaps an evaluation set."""

from collections.abc import Sequence

import numpy as np

from abbr_core.arrays import Bools, Ints, offsets_of, ranges
from abbr_core.synth.phrases import Phrases
from abbr_core.synth.prose import Prose, Spans
from abbr_core.text.tokens import SYMBOL

RUN = 8
SHORTEST_TEXT = 4


class Exclusion:
    """Text overlaps where it shares `RUN` words in a row, case and punctuation aside.

    An evaluation text with fewer words than that must occur whole.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        prose = Prose.of(texts)
        words = _words(prose)
        bounds = np.searchsorted(words, prose.tokens.note_tokens)
        sizes = np.diff(bounds)
        runs = np.where(sizes >= SHORTEST_TEXT, np.maximum(sizes - RUN + 1, 1), 0)
        first = ranges(bounds[:-1], runs)
        stop = first + np.repeat(np.minimum(sizes, RUN), runs)
        self._runs = Phrases(prose.hashes[words], Spans(first, stop))

    def overlap(self, prose: Prose) -> Ints:
        """How many overlapping tokens come before each token, for `touches`."""
        words = _words(prose)
        found, _ = self._runs.find(prose.hashes[words], prose.tokens.note[words])
        shared = np.zeros(len(prose.tokens), np.int8)
        shared[words[ranges(found.first, found.stop - found.first)]] = 1
        return offsets_of(shared)


def touches(overlap: Ints, windows: Spans) -> Bools:
    return overlap[windows.stop] > overlap[windows.first]


def _words(prose: Prose) -> Ints:
    return np.flatnonzero(prose.tokens.kind != SYMBOL)
