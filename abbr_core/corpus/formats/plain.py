"""Plain text: a note a file, a note a line, or CC100's notes between blank lines."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, flags
from abbr_core.corpus.files import shown
from abbr_core.corpus.formats.protocol import MAX_NOTE_BYTES, Piece, Records, Stage
from abbr_core.corpus.formats.streams import (
    NOT_UTF8,
    Block,
    TextFormat,
    as_utf8,
    chunks_of,
    is_utf8,
    line_bounds,
    rejects_of,
    slices_between,
)
from abbr_core.corpus.options import Reading
from abbr_core.errors import UnabbrError


class WholeFile:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading

    def cut(self, uri: str, size: int, stage: Stage) -> Iterator[Piece]:
        yield Piece(uri)

    def read(self, piece: Piece) -> Iterator[Records]:
        note = pa.array(
            [self.note(piece.uri, chunks_of(piece), self.reading.encoding)], pa.binary()
        )
        yield _records(np.ones(1, np.int64), note.view(pa.string()))

    @staticmethod
    def note(uri: str, chunks: Iterator[bytes], encoding: str | None) -> bytes:
        """The file as unchecked UTF-8."""
        note = b""
        for chunk in as_utf8(chunks, encoding, uri):
            if len(note := note + chunk) > MAX_NOTE_BYTES:
                raise UnabbrError(
                    f"{shown(uri)}: over {MAX_NOTE_BYTES >> 20} MB, the limit for one note. If it "
                    "holds many, pass --format lines (a note a line) or --format cc100 (blank "
                    "lines between notes)."
                )
        return note


class Lines(TextFormat):
    def parse(self, block: Block) -> Records:
        data, bounds = _without_returns(block)
        lines = np.flatnonzero(_filled(data, bounds))
        return _records(block.position + lines, _notes(data, bounds[lines], bounds[lines + 1]))


class Paragraphs(TextFormat):
    def bounds(self, data: bytes, context: str) -> Ints:
        bounds = line_bounds(data)
        return bounds[: np.flatnonzero(~_filled(data, bounds)).max(initial=-1) + 2]

    def parse(self, block: Block) -> Records:
        data, bounds = _without_returns(block)
        edges = np.flatnonzero(np.diff(_filled(data, bounds), prepend=False, append=False))
        first, after = edges[::2], edges[1::2]
        return _records(block.position + first, _notes(data, bounds[first], bounds[after]))


def _without_returns(block: Block) -> tuple[bytes, Ints]:
    if b"\r" not in block.data:
        return block.data, block.bounds
    data = block.data.replace(b"\r\n", b"\n")
    return data, line_bounds(data)


def _filled(data: bytes, bounds: Ints) -> Bools:
    return ~flags(pc.ascii_is_space(slices_between(data, bounds)))


def _notes(data: bytes, start: Ints, end: Ints) -> pa.StringArray:
    """`data[start:end]` for each pair, less the last line break."""
    bounds = np.append(np.column_stack([start, end - 1]).ravel(), len(data))
    return slices_between(data, bounds).take(np.arange(0, 2 * len(start), 2))


def _records(position: Ints, notes: pa.StringArray) -> Records:
    valid = is_utf8(notes)
    rejects = rejects_of(position, notes, ~valid, NOT_UTF8)
    return Records(position[valid], notes.filter(valid) if rejects else notes, rejects=rejects)
