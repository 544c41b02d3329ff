"""A batch of notes as the generators see it: hashed tokens, whole words and windows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, flags, offsets_of
from abbr_core.corpus.hashing import Hashes, hash_strings
from abbr_core.synth.draws import between, chain, run_sums
from abbr_core.text.tokens import WORD, Tokens, compose, tokenize

_PUNCTUATION = ".,;:!?()[]\"'„”“‘’‚«»…¿¡।،"


@dataclass(frozen=True)
class Spans:
    """Span `i` is the tokens from `first[i]` up to `stop[i]`."""

    first: Ints
    stop: Ints

    def __len__(self) -> int:
        return len(self.first)

    def take(self, which: Ints | Bools) -> Spans:
        return Spans(self.first[which], self.stop[which])


@dataclass(frozen=True, eq=False)
class Prose:
    """A chunk is a run of tokens with no white space in it, such as `(roku),` or a URL."""

    tokens: Tokens

    @classmethod
    def of(cls, texts: pa.StringArray | Sequence[str]) -> Prose:
        return cls(tokenize(compose(pa.array(texts, pa.string()))))

    @cached_property
    def hashes(self) -> Hashes:
        """One for each token, whatever its case."""
        return hash_strings(self.tokens.lower_types)[self.tokens.type_id]

    def span_hashes(self, spans: Spans) -> Hashes:
        """Equal for equal text, case and white space aside."""
        inner = run_sums(self._pair_hashes, spans.first, spans.stop - 1)
        return chain(self.hashes[spans.first], inner)

    def matches(self, pattern: str) -> Bools:
        """Which of `tokens.types` match a regular expression."""
        return flags(pc.match_substring_regex(self.tokens.types, pattern))

    def texts(self, spans: Spans) -> pa.StringArray:
        return self.tokens.slices(self.tokens.start[spans.first], self.tokens.end[spans.stop - 1])

    def sides(self, spans: Spans, windows: Spans) -> tuple[pa.StringArray, pa.StringArray]:
        """The text of each window to the left, and to the right, of its span."""
        cut, start, end = self.tokens.slices, self.tokens.start, self.tokens.end
        left = cut(start[windows.first], start[spans.first])
        return left, cut(end[spans.stop - 1], end[windows.stop - 1])

    def place_hashes(self, spans: Spans, windows: Spans) -> Hashes:
        """Equal for the same span of equal windows."""
        place = (spans.first - windows.first) << 16 | (spans.stop - spans.first)
        return chain(self.span_hashes(windows), place)

    def stand_alone(self, spans: Spans) -> Bools:
        """Whether only punctuation touches a span, so that it is no part of a URL or a compound."""
        before = self._chunks[self._chunk[spans.first]]
        after = self._chunks[self._chunk[spans.stop - 1] + 1]
        solid = self._solid_before
        return np.asarray(
            (solid[before] == solid[spans.first]) & (solid[after] == solid[spans.stop])
        )

    def words(self, types: Bools) -> Ints:
        """The tokens of these types that are words and stand alone."""
        found = np.flatnonzero(types[self.tokens.type_id] & (self.tokens.kind == WORD))
        return found[self.stand_alone(Spans(found, found + 1))]

    def dot_follows(self, stop: Ints) -> Bools:
        """Whether the token at each `stop` is a dot that touches the one before it."""
        tokens = self.tokens
        start = tokens.start[np.minimum(stop, len(tokens) - 1)]
        return np.asarray(tokens.glued[stop] & (tokens.code_points[start] == ord(".")))

    def windows(self, shortest: int, longest: int, seed: int) -> Spans:
        """Cuts each note into runs of whole chunks. What is too short to fill one is left over."""
        first, stop = self._chunks[:-1], self._chunks[1:]
        start, end = self.tokens.start[first], self.tokens.end[stop - 1]
        note_chunks = np.searchsorted(self._chunks, self.tokens.note_tokens)
        # A window begins where the last one ended, so all notes advance together, a window a turn.
        at, limit = note_chunks[:-1], note_chunks[1:]
        sizes = between(self.hashes[first], f"window {seed}", shortest, longest).astype(end.dtype)
        firsts, stops = [first[:0]], [stop[:0]]
        while (unfinished := at < limit).any():
            at, limit = at[unfinished], limit[unfinished]
            begin = start[at]
            drawn = np.searchsorted(end, begin + sizes[at], side="right") - 1
            last = np.minimum(np.maximum(drawn, np.searchsorted(end, begin + shortest)), limit - 1)
            size = end[last] - begin
            fits = (size >= shortest) & (size <= longest)
            firsts.append(first[at[fits]])
            stops.append(stop[last[fits]])
            at = np.where(size > longest, np.maximum(last, at + 1), last + 1)
        return Spans(np.sort(np.concatenate(firsts)), np.sort(np.concatenate(stops)))

    def around(self, spans: Spans, width: int) -> Spans:
        """Each span with the whole chunks that lie within `width` characters of it in its note."""
        tokens, chunks = self.tokens, self._chunks
        note = tokens.note[spans.first]
        left = np.maximum(tokens.start[spans.first] - width, tokens.note_offsets[note])
        right = np.minimum(tokens.end[spans.stop - 1] + width, tokens.note_offsets[note + 1])
        first = chunks[np.searchsorted(tokens.start[chunks[:-1]], left)]
        stop = chunks[np.searchsorted(tokens.end[chunks[1:] - 1], right, side="right")]
        return Spans(np.minimum(first, spans.first), np.maximum(stop, spans.stop))

    @cached_property
    def _pair_hashes(self) -> Hashes:
        return chain(self.hashes[:-1], self.hashes[1:])

    @cached_property
    def _chunks(self) -> Ints:
        """The first token of each chunk, and one past the last token."""
        return np.flatnonzero(~self.tokens.glued)

    @cached_property
    def _chunk(self) -> Ints:
        return np.cumsum(~self.tokens.glued[:-1], dtype=np.int32) - 1

    @cached_property
    def _solid_before(self) -> Ints:
        """How many tokens other than punctuation come before each token."""
        solid = ~flags(pc.is_in(self.tokens.types, pa.array(list(_PUNCTUATION))))
        return offsets_of(solid.view(np.int8)[self.tokens.type_id])
