"""Cuts a phrase such as `dr hab. n. chem.` into the pieces that are decided one by one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, flags, offsets_of, owners
from abbr_core.lexicon.index import lexicon_of, outline_of, outlines_of
from abbr_core.ranker.candidates import Inventory
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import Tokens

_LONGEST_UNIT = 5
_WEB_ENDINGS = ("pl", "com", "eu", "org", "net")


@dataclass(frozen=True, eq=False)
class Pieces:
    phrases: Mentions
    pieces: Mentions
    offsets: Ints
    """Phrase `i` is the pieces from `offsets[i]` up to `offsets[i + 1]`."""

    def join(self, words: pa.StringArray, kept: Bools) -> pa.StringArray:
        """Each phrase from its pieces' words. One whose pieces are all kept stays as it is."""
        if len(self.pieces) == len(self.phrases):
            return words
        joined = pc.binary_join(pa.ListArray.from_arrays(self.offsets, words), " ")
        untouched = np.logical_and.reduceat(kept, self.offsets[:-1])
        return pc.if_else(untouched, self.phrases.short, joined)


class Splitter:
    def __init__(self, inventory: Inventory) -> None:
        self._lexicon, self._learnt = lexicon_of(inventory.language), inventory.learnt
        shorts = self._lexicon.shorts | {sense.short for sense in self._learnt.senses}
        self._units = set(map(outline_of, shorts))

    def split(self, phrases: Mentions) -> Pieces:
        compound = flags(pc.match_substring_regex(phrases.short, r"[\pZ\s]|\.."))
        which = np.flatnonzero(compound)
        cuts = {
            index: self._cuts(phrases.tokens, int(phrases.first[index]), int(phrases.stop[index]))
            for index, short in zip(which, phrases.short.take(which).to_pylist(), strict=True)
            if not self._is_unit(short)
        }
        counts = np.ones(len(phrases), np.int64)
        counts[list(cuts)] = [len(bounds) - 1 for bounds in cuts.values()]
        offsets, pieces = offsets_of(counts), phrases.take(owners(counts))
        for index, bounds in cuts.items():
            places = slice(offsets[index], offsets[index + 1])
            pieces.first[places], pieces.stop[places] = bounds[:-1], bounds[1:]
        return Pieces(phrases, pieces, offsets)

    def _is_unit(self, written: str) -> bool:
        return not self._units.isdisjoint(outlines_of(written))

    def _cuts(self, tokens: Tokens, first: int, stop: int) -> list[int]:
        """Cuts at spaces, and at the dots inside `kat.wag.`; then rejoins known short forms."""

        def text(start: int, end: int) -> str:
            return tokens.text[tokens.start[start] : tokens.end[end - 1]]

        spaces = [first, *(at for at in range(first + 1, stop) if not tokens.glued[at]), stop]
        bounds = [first]
        for start, end in pairwise(spaces):
            if self._has_parts(text(start, end)):
                bounds += [at for at in range(start + 1, end) if text(at - 1, at) == "."]
            bounds.append(end)
        cuts, at = [first], 0
        while at < len(bounds) - 1:
            longer = range(min(at + _LONGEST_UNIT, len(bounds) - 1), at + 1, -1)
            at = next((to for to in longer if self._is_unit(text(bounds[at], bounds[to]))), at + 1)
            cuts.append(bounds[at])
        return cuts

    def _has_parts(self, written: str) -> bool:
        parts: Sequence[str] = outline_of(written).split(".")
        known = self._lexicon.resembling(written) or self._learnt.resembling(written)
        return not (known or written.isupper() or parts[-1] in _WEB_ENDINGS)
