"""Tokenises a batch of notes with no Python-level work per token.

A token is a run of letters, a run of digits, or one other visible character. Combining marks stay
with what they follow.
"""

import sys
import unicodedata
from collections.abc import Buffer, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, offsets_of, owners

SPACE, WORD, NUMBER, SYMBOL, _MARK, _UNSEEN = range(6)

# Filled in as characters turn up: classifying all of Unicode would slow every start.
_KINDS = np.full(sys.maxunicode + 1, _UNSEEN, np.uint8)


def _kind_of(character: str) -> int:
    category = unicodedata.category(character)
    if character.isspace() or character in "\u200b\ufeff":
        return SPACE
    if category[0] == "L":
        return WORD
    if category == "Nd":
        return NUMBER
    return _MARK if category[0] == "M" or category == "Cf" else SYMBOL


def _kinds_of(code_points: Ints) -> Ints:
    kinds = _KINDS.take(code_points)
    if kinds.max(initial=0) < _UNSEEN:
        return kinds
    unseen = np.flatnonzero(kinds == _UNSEEN)
    for code_point in np.flatnonzero(np.bincount(code_points[unseen])):
        _KINDS[code_point] = _kind_of(chr(code_point))
    kinds[unseen] = _KINDS.take(code_points[unseen])
    return kinds


@dataclass(frozen=True, eq=False)
class Tokens:
    """The tokens of a batch. Offsets count code points in `text`: all notes, end to end."""

    notes: pa.StringArray
    text: str
    code_points: Ints
    note_offsets: Ints
    """Note `n` is `text[note_offsets[n]:note_offsets[n + 1]]`."""
    note_tokens: Ints
    """Note `n` has the tokens from `note_tokens[n]` up to `note_tokens[n + 1]`."""
    start: Ints
    end: Ints
    kind: Ints

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def note(self) -> Ints:
        """The note of each token."""
        return owners(np.diff(self.note_tokens))

    def count_by_note(self, places: Ints) -> Ints:
        """How many of the tokens at these places, which rise, each note has."""
        return np.diff(np.searchsorted(places, self.note_tokens))

    @cached_property
    def word_counts(self) -> Ints:
        """How many words each note has."""
        return np.diff(self.note_tokens) - self.count_by_note(np.flatnonzero(self.kind != WORD))

    @cached_property
    def glued(self) -> Bools:
        """Whether a token touches the one before it in its note. One more, false, ends it."""
        glued = np.zeros(len(self) + 1, bool)
        glued[1:-1] = self.start[1:] == self.end[:-1]
        glued[self.note_tokens] = False
        return glued

    @property
    def types(self) -> pa.StringArray:
        """The distinct spellings in the batch, with accents composed (so two may be equal)."""
        return self._interned[0]

    @property
    def type_id(self) -> Ints:
        """Each token's index into `types`."""
        return self._interned[1]

    @cached_property
    def lower_types(self) -> pa.StringArray:
        return pc.utf8_lower(self.types)

    def spellings(self, places: Ints) -> pa.StringArray:
        """The token at each place, as `types` has it; empty at -1."""
        types = self._types_and_blank
        return types.take(np.where(places < 0, len(types) - 1, self.type_id[places]))

    @cached_property
    def _types_and_blank(self) -> pa.StringArray:
        return pa.concat_arrays([self.types, pa.array([""])])

    def initials(self, places: Ints) -> Ints:
        """The first code point of the token at each place; 0 at -1."""
        return self.first_characters.take(places)

    def finals(self, places: Ints) -> Ints:
        """The last code point of the token at each place."""
        return self.code_points[self.end[places] - 1]

    @cached_property
    def first_characters(self) -> Ints:
        """The first code point of each token. One more, 0, ends it."""
        return np.append(self.code_points.take(self.start), np.int32(0))

    @cached_property
    def symbols(self) -> tuple[Ints, Ints]:
        """The places of the tokens that are neither words nor numbers, and their code points."""
        places = np.flatnonzero(self.kind == SYMBOL)
        return places, self.code_points.take(self.start.take(places))

    def kinds(self, places: Ints) -> Ints:
        """The kind of the token at each place; `SPACE` at -1."""
        return np.where(places < 0, SPACE, self.kind[places])

    def opens_line(self, places: Ints) -> Bools:
        """Whether the token at each place is the first of its line."""
        return self._line_openers[places]

    @cached_property
    def line_starts(self) -> Ints:
        """The place of each line's first token."""
        return np.flatnonzero(self._line_openers[:-1])

    @cached_property
    def _line_openers(self) -> Bools:
        openers = np.zeros(len(self) + 1, bool)
        breaks = np.flatnonzero((self.code_points == ord("\n")) | (self.code_points == ord("\r")))
        openers[np.searchsorted(self.start, breaks.astype(np.int32))] = True
        openers[self.note_tokens] = True
        return openers

    def slices(self, start: Ints, end: Ints) -> pa.StringArray:
        """`text[start:end]` for each pair."""
        return self._with_gaps(start, end).take(np.arange(0, 2 * len(start), 2, dtype=np.int32))

    def _with_gaps(self, start: Ints, end: Ints, valid: pa.Buffer | None = None) -> pa.StringArray:
        """Every second value is a wanted slice; the others must never be read."""
        data, byte_offsets = self._utf8
        bounds = np.empty(2 * len(start) + 1, np.int32)
        bounds[0:-1:2], bounds[1::2] = byte_offsets.take(start), byte_offsets.take(end)
        bounds[-1] = len(data)
        return pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), data, valid)

    @cached_property
    def _utf8(self) -> tuple[pa.Buffer, Ints]:
        data = _bytes_of(self.notes)
        return data, character_offsets(data)

    @cached_property
    def _interned(self) -> tuple[pa.StringArray, Ints]:
        # With the gaps marked null, no token is copied.
        alternate = pa.py_buffer(b"\x55" * (len(self) // 4 + 1))
        encoded = self._with_gaps(self.start, self.end, alternate).dictionary_encode()
        indices = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(encoded))
        return compose(encoded.dictionary), indices[::2].astype(np.intp)


def character_offsets(utf8: Buffer) -> Ints:
    """The byte at which each character begins, and the end."""
    data = np.frombuffer(utf8, np.int8)
    leads = np.ones(len(data) + 1, bool)
    np.greater_equal(data, -0x40, out=leads[:-1])
    return np.flatnonzero(leads)


def compose(strings: pa.StringArray) -> pa.StringArray:
    """The strings with each letter and its combining accents as one character (NFC)."""
    # Those accents begin with one of two bytes, which is far quicker to look for.
    if not (np.frombuffer(_bytes_of(strings), np.uint8) >> 1 == 0xCC >> 1).any():
        return strings
    decomposed = pc.match_substring_regex(strings, r"[\x{300}-\x{36f}]")
    composed = [unicodedata.normalize("NFC", s) for s in strings.filter(decomposed).to_pylist()]
    return pc.replace_with_mask(strings, decomposed, pa.array(composed, pa.string()))


def _bytes_of(notes: pa.StringArray) -> pa.Buffer:
    if not len(notes):
        return pa.py_buffer(b"")
    _, offsets, data = notes.buffers()
    bounds = np.frombuffer(offsets, np.int32)
    return data[bounds[notes.offset] : bounds[notes.offset + len(notes)]]


def tokenize(notes: pa.StringArray | Sequence[str], cuts: Ints | None = None) -> Tokens:
    """Tokenises notes (none null). No token crosses one of `cuts`, offsets into `Tokens.text`."""
    array = notes if isinstance(notes, pa.StringArray) else pa.array(notes, pa.string())
    text = str(_bytes_of(array), "utf-8")
    code_points = np.frombuffer(text.encode("utf-32-le"), np.int32)
    note_offsets = offsets_of(pc.utf8_length(array).to_numpy())
    kinds = _kinds_of(code_points)

    edges = np.ones(len(kinds) + 1, bool)
    edges[1:-1] = (kinds[1:] != kinds[:-1]) | (kinds[1:] == SYMBOL)
    if kinds.max(initial=0) == _MARK:
        _attach_marks(kinds, edges, note_offsets)
    edges[note_offsets] = True
    if cuts is not None:
        edges[cuts] = True

    bounds = np.flatnonzero(edges).astype(np.int32)
    run_kinds = kinds.take(bounds[:-1])
    visible = np.flatnonzero(run_kinds != SPACE)
    start, end = bounds.take(visible), bounds[1:].take(visible)
    note_tokens = np.searchsorted(start, note_offsets.astype(np.int32))
    return Tokens(
        array, text, code_points, note_offsets, note_tokens, start, end, run_kinds.take(visible)
    )


def _attach_marks(kinds: Ints, edges: Bools, note_offsets: Ints) -> None:
    """Gives each mark the kind of its base character; marks without one are a symbol."""
    marks = np.flatnonzero(kinds == _MARK)
    opens_note = np.isin(marks, note_offsets)
    opens_run = opens_note | (kinds[marks - 1] != _MARK)
    base = np.where(opens_note, SPACE, kinds[marks - 1])[opens_run][np.cumsum(opens_run) - 1]
    kinds[marks] = np.where(base == SPACE, SYMBOL, base)
    after = marks[marks + 1 < len(kinds)] + 1
    edges[after] = (kinds[after] != kinds[after - 1]) | (kinds[after] == SYMBOL)
    edges[marks] = opens_run & (base == SPACE)
