"""What the text formats share: UTF-8 blocks of whole records, and cutting files into them."""

import codecs
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from abbr_core.arrays import Bools, Ints
from abbr_core.corpus.files import encoding_of, open_bytes, shown
from abbr_core.corpus.formats.protocol import (
    BATCH_BYTES,
    MAX_RECORD_BYTES,
    Piece,
    Records,
    Reject,
    Stage,
)
from abbr_core.corpus.options import Reading
from abbr_core.errors import UnabbrError

NOT_UTF8 = "not UTF-8 (name the encoding, as in --encoding cp1250)"


def open_piece(piece: Piece) -> AbstractContextManager[BinaryIO]:
    """The piece's decompressed bytes."""
    if piece.staged:
        return open_bytes(piece.staged)
    return open_bytes(piece.uri, piece.start, piece.end)


def chunks_of(piece: Piece) -> Iterator[bytes]:
    with open_piece(piece) as stream:
        yield from iter(partial(stream.read, BATCH_BYTES), b"")


def as_utf8(chunks: Iterator[bytes], encoding: str | None, uri: str) -> Iterator[bytes]:
    """Drops a byte-order mark. UTF-8 is not checked here, so that a bad record fails alone."""
    head = next(chunks, b"")
    codec = encoding_of(head[:65536], encoding, uri)
    chunks = chain([head], chunks)
    if codec.name not in ("utf-8", "utf-8-sig"):
        chunks = (text.encode() for text in codecs.iterdecode(chunks, codec.name))
    try:
        yield next(chunks, b"").removeprefix(codecs.BOM_UTF8)
        yield from chunks
    except UnicodeError:
        raise UnabbrError(
            f"{shown(uri)}: truncated, or not {codec.name.upper()}. Check --encoding."
        ) from None


@dataclass(frozen=True)
class Block:
    """Whole records, ending with a line break."""

    uri: str
    data: bytes
    bounds: Ints
    """Line or row `n` is `data[bounds[n]:bounds[n + 1]]`."""
    position: int
    context: str


class TextFormat(ABC):
    """A format that must be read from its start, so a large file is staged in pieces."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading

    def begin(self, uri: str, chunks: Iterator[bytes]) -> tuple[Iterator[bytes], int, str]:
        """Reads the start of a file: the rest of it, its first position and the context."""
        return chunks, 1, ""

    def bounds(self, data: bytes, context: str) -> Ints:
        """The bounds of the lines or rows that make up whole records at the start of `data`."""
        return line_bounds(data)

    def last_bounds(self, uri: str, data: bytes, position: int, context: str) -> Ints:
        """`bounds` for what is left at the end of a file. Raises if the file is cut short."""
        return line_bounds(data)

    @abstractmethod
    def parse(self, block: Block) -> Records: ...

    def read(self, piece: Piece) -> Iterator[Records]:
        return map(self.parse, self._blocks(piece))

    def cut(self, uri: str, size: int, stage: Stage) -> Iterator[Piece]:
        blocks = self._blocks(Piece(uri), min(size, BATCH_BYTES // 8))

        def fill(first: Block) -> Iterator[bytes]:
            room = size
            for block in chain([first], blocks):
                yield block.data
                if (room := room - len(block.data)) <= 0:
                    return

        for first in blocks:
            staged = stage(fill(first))
            yield Piece(uri, position=first.position, context=first.context, staged=staged)

    def _blocks(self, piece: Piece, size: int = BATCH_BYTES) -> Iterator[Block]:
        chunks, position, context = chunks_of(piece), piece.position, piece.context
        if not piece.staged:
            chunks = _with_line_feeds(as_utf8(chunks, self.reading.encoding, piece.uri))
            chunks, position, context = self.begin(piece.uri, chunks)
        waiting: list[bytes] = []
        held = tried = 0
        sized = (c[at : at + size] for c in chunks for at in range(0, len(c), size))
        for chunk in chain(sized, [b""]):
            waiting.append(chunk)
            held += len(chunk)
            if chunk and held < 2 * tried and held <= MAX_RECORD_BYTES:
                continue  # Doubling keeps one long record from being scanned again and again.
            data = b"".join(waiting)
            bounds = self.bounds(data, context)
            if end := int(bounds[-1]):
                yield Block(piece.uri, data[:end], bounds, position, context)
                position += len(bounds) - 1
            waiting = [data[end:]]
            held = tried = len(data) - end
            if held > MAX_RECORD_BYTES:
                raise UnabbrError(
                    f"{shown(piece.uri)}, position {position}: a record of over "
                    f"{MAX_RECORD_BYTES >> 20} MB. Check --format, or split the record."
                )
        if held:
            rest = waiting[0].removesuffix(b"\n") + b"\n"
            bounds = self.last_bounds(piece.uri, rest, position, context)
            yield Block(piece.uri, rest, bounds, position, context)


def _with_line_feeds(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Turns the lone carriage returns of a classic Mac file into line feeds."""
    head = next(chunks, b"")
    mac = b"\r" in head and b"\r\n" not in head and head.count(b"\r") > head.count(b"\n")
    for chunk in chain([head], chunks):
        yield chunk.replace(b"\r", b"\n") if mac else chunk


def line_bounds(data: bytes) -> Ints:
    """Line `n` is `data[bounds[n]:bounds[n + 1]]`, with its line break."""
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1
    return np.concatenate([[0], ends]).astype(np.int32)


def slices_between(data: bytes, bounds: Ints) -> pa.StringArray:
    """Consecutive slices, with no copy and no check that they are UTF-8."""
    offsets = pa.py_buffer(np.ascontiguousarray(bounds, np.int32))
    return pa.StringArray.from_buffers(len(bounds) - 1, offsets, pa.py_buffer(data))


def is_utf8(strings: pa.StringArray) -> Bools:
    """Which of the strings, made from unchecked bytes, are valid."""
    try:
        strings.validate(full=True)
    except pa.ArrowInvalid:
        values = strings.view(pa.binary()).fill_null(b"").to_pylist()
        return np.array([value.decode(errors="ignore").encode() == value for value in values])
    return np.ones(len(strings), bool)


def rejects_of(position: Ints, raw: pa.StringArray, which: Bools, reason: str) -> list[Reject]:
    if not which.any():
        return []
    values: Iterable[bytes] = raw.view(pa.binary()).filter(which).to_pylist()
    return [Reject(at, reason, v) for at, v in zip(position[which].tolist(), values, strict=True)]
