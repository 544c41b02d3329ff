"""A batch of possible abbreviations, each a run of tokens in its note."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, offsets_of
from abbr_core.text.tokens import Tokens, tokenize

type Strings = pa.StringArray | Sequence[str]


@dataclass(frozen=True, eq=False)
class Mentions:
    """Mention `i` is the tokens from `first[i]` up to `stop[i]`, its dot included."""

    tokens: Tokens
    first: Ints
    stop: Ints

    @classmethod
    def from_contexts(cls, left: Strings, short: Strings, right: Strings) -> Mentions:
        """One mention in each note `left + short + right`. No `short` may be blank."""
        parts = [pa.array(part, pa.string()) for part in (left, short, right)]
        lengths = np.stack([pc.utf8_length(part).to_numpy() for part in parts], axis=1)
        cuts = offsets_of(lengths.ravel())
        tokens = tokenize(pc.binary_join_element_wise(*parts, ""), cuts)
        first, stop = (np.searchsorted(tokens.start, cuts[side::3]) for side in (1, 2))
        return cls(tokens, first, stop)

    def __len__(self) -> int:
        return len(self.first)

    def take(self, which: Ints | Bools | slice) -> Mentions:
        return Mentions(self.tokens, self.first[which], self.stop[which])

    @cached_property
    def note(self) -> Ints:
        return np.searchsorted(self.tokens.note_tokens, self.first, side="right") - 1

    @cached_property
    def start(self) -> Ints:
        """Offsets into `tokens.text`, as `end` is."""
        return self.tokens.start[self.first]

    @cached_property
    def end(self) -> Ints:
        return self.tokens.end[self.stop - 1]

    @cached_property
    def short(self) -> pa.StringArray:
        """Each mention as it is written."""
        return self.tokens.slices(self.start, self.end)

    def contexts(self, width: int) -> tuple[pa.StringArray, pa.StringArray]:
        """Up to `width` characters of the note to the left, and to the right, of each mention."""
        offsets = self.tokens.note_offsets
        left = np.maximum(self.start - width, offsets[self.note])
        right = np.minimum(self.end + width, offsets[self.note + 1])
        return self.tokens.slices(left, self.start), self.tokens.slices(self.end, right)

    def surroundings(self, width: int, mark: str = "¤") -> pa.StringArray:
        """Both `contexts` of each mention, with `mark` in its place, for a pattern to search."""
        return pc.binary_join_element_wise(*self.contexts(width), mark)

    def neighbours(self, before: int, after: int) -> Ints:
        """A row of token indices around each mention, left to right; -1 outside its note."""
        bounds = self.tokens.note_tokens
        left = self.first[:, None] + np.arange(-before, 0)
        right = self.stop[:, None] + np.arange(after)
        left[left < bounds[self.note, None]] = -1
        right[right >= bounds[self.note + 1, None]] = -1
        return np.concatenate([left, right], axis=1)
