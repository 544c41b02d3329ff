"""Finds known spellings in a batch, all of them at once."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import Tokens, tokenize


class Matcher:
    """A trie over tokens. Where a spelling has a space, any white space matches."""

    def __init__(self, spellings: Iterable[str]) -> None:
        patterns = tokenize(sorted(set(spellings)))
        self._vocabulary = patterns.types.unique()
        symbols = self._symbols(patterns).take(patterns.type_id) * 2 + patterns.glued[:-1]
        self._width = 2 * len(self._vocabulary) + 2
        edges: dict[int, int] = {}
        ends = set()
        for first, stop in pairwise(patterns.note_tokens.tolist()):
            state = 0
            for symbol in symbols[first:stop].tolist():
                state = edges.setdefault(state * self._width + symbol, len(edges) + 1)
            ends.add(state)
        self._edges = np.array([*sorted(edges), np.iinfo(np.int64).max])
        self._targets = np.array([*map(edges.get, sorted(edges)), 0])
        self._is_end = np.isin(np.arange(len(edges) + 1), list(ends - {0}))
        self._first_states = self._follow(np.arange(0, self._width, 2))

    def find(self, tokens: Tokens) -> Mentions:
        """The longest match at each place, in order. They may overlap."""
        symbol_of_type = self._symbols(tokens)
        state_of_type = self._first_states[symbol_of_type]
        first = np.flatnonzero((state_of_type > 0).take(tokens.type_id))
        note_end = tokens.note_tokens[np.searchsorted(tokens.note_tokens, first, "right")]
        state, stop = state_of_type[tokens.type_id[first]], np.zeros_like(first)
        alive, at = np.arange(len(first)), first + 1
        while len(alive):
            ends = self._is_end[state]
            stop[alive[ends]] = at[ends]
            inside = at < note_end[alive]
            alive, state, at = alive[inside], state[inside], at[inside]
            symbol = symbol_of_type[tokens.type_id[at]] * 2 + tokens.glued[at]
            state = self._follow(state * self._width + symbol)
            alive, state, at = alive[state > 0], state[state > 0], at[state > 0] + 1
        return Mentions(tokens, first[stop > 0], stop[stop > 0])

    def _symbols(self, tokens: Tokens) -> Ints:
        found = pc.index_in(tokens.types, self._vocabulary)
        symbols: Ints = found.fill_null(pa.scalar(len(self._vocabulary), pa.int32())).to_numpy()
        return symbols.astype(np.int64)

    def _follow(self, edges: Ints) -> Ints:
        places = np.searchsorted(self._edges, edges)
        return np.where(self._edges[places] == edges, self._targets[places], 0)


def leftmost(first: Ints, stop: Ints) -> Bools:
    """Of ranges in order, those that begin after all earlier ones have ended."""
    clear: Bools = first >= np.maximum.accumulate(np.append(0, stop))[:-1]
    return clear
