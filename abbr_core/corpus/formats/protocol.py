"""What a format of notes supplies: how to cut a large file, and how to read a piece of one."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import pyarrow as pa

from abbr_core.arrays import Ints

BATCH_BYTES = 2 << 20
MAX_NOTE_BYTES = 16 << 20
MAX_RECORD_BYTES = 128 << 20
"""A line, row or item, decompressed. Past it a file is refused, since memory would follow it."""
MAX_NESTING = 200


@dataclass(frozen=True)
class Piece:
    """A file, or a run of whole records in it. Stored as JSON."""

    uri: str
    start: int = 0
    end: int | None = None
    """With `start`, the range of stored bytes that `open_piece` gives; by default all."""
    position: int = 1
    """Of the first record."""
    context: str = ""
    """What the format must remember from the start of the file, such as a header."""
    staged: str | None = None
    """Where `stage` put the piece's bytes, which `open_piece` then gives instead."""


@dataclass(frozen=True)
class Reject:
    position: int
    reason: str
    """Our own words, never the record's: reasons reach the manifest."""
    raw: bytes
    id: str | None = None


@dataclass(frozen=True)
class Records:
    """About `BATCH_BYTES` of a file. Null and oversized texts are rejected later."""

    position: Ints
    """Of each note: its line, row or page, counted the same however the file was cut."""
    text: pa.StringArray
    id: pa.StringArray | None = None
    """Where it is absent or null, an id is derived from the file and the position."""
    kept: Mapping[str, pa.Array] = field(default_factory=dict)
    rejects: Sequence[Reject] = ()


Stage = Callable[[bytes | Iterable[bytes]], str]
"""Stores bytes until the run ends, and returns the value for `Piece.staged`."""


class Format(Protocol):
    """Both methods raise `UnabbrError` for a file that cannot be read to its end."""

    def cut(self, uri: str, size: int, stage: Stage) -> Iterator[Piece]:
        """Pieces of about `size` decompressed bytes. Only large files are cut."""

    def read(self, piece: Piece) -> Iterator[Records]: ...
