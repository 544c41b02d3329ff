"""Parquet. Only the wanted columns are read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from abbr_core.corpus.fields import ID, TEXT, Paths, find_paths, plain_type
from abbr_core.corpus.files import open_bytes, shown
from abbr_core.corpus.formats.protocol import BATCH_BYTES, Piece, Records, Stage
from abbr_core.corpus.formats.streams import is_utf8, open_piece, rejects_of
from abbr_core.corpus.options import Reading
from abbr_core.errors import UnabbrError

_FIRST_ROWS = 8
_MAX_ROWS = 16_384


class Parquet:
    """A piece is a range of row groups, or else an Arrow stream staged from a large one."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading

    def cut(self, uri: str, size: int, stage: Stage) -> Iterator[Piece]:
        with self._open(uri) as (file, paths):
            position, first, rows, room = 1, 0, 0, size
            for index in range(file.num_row_groups):
                group = file.metadata.row_group(index)
                if group.total_byte_size > 2 * size:
                    if rows:
                        yield Piece(uri, first, index, position)
                    yield from _staged(
                        uri, _batches(file, paths, [index]), position + rows, size, stage
                    )
                rows, room = rows + group.num_rows, room - group.total_byte_size
                if room <= 0 or index + 1 == file.num_row_groups:
                    if group.total_byte_size <= 2 * size:
                        yield Piece(uri, first, index + 1, position)
                    position, first, rows, room = position + rows, index + 1, 0, size

    def read(self, piece: Piece) -> Iterator[Records]:
        position = piece.position
        for batch in self._read(piece):
            columns = dict(zip(batch.schema.names, batch.columns, strict=True))
            at = position + np.arange(len(batch))
            position += len(batch)
            text = columns.pop(TEXT)
            valid = is_utf8(text)
            rejects = rejects_of(at, text, ~valid, "not UTF-8")
            if rejects:
                columns = {name: values.filter(valid) for name, values in columns.items()}
                text = text.filter(valid)
            yield Records(at[valid], text, columns.pop(ID, None), columns, rejects)

    def _read(self, piece: Piece) -> Iterator[pa.RecordBatch]:
        if piece.staged:
            with open_piece(piece) as stream:
                yield from pa.ipc.open_stream(stream)
        else:
            with self._open(piece.uri) as (file, paths):
                groups = range(piece.start, piece.end or file.num_row_groups)
                yield from _batches(file, paths, groups)

    @contextmanager
    def _open(self, uri: str) -> Iterator[tuple[pq.ParquetFile, Paths]]:
        with open_bytes(uri) as stream:
            try:
                file = pq.ParquetFile(stream, buffer_size=BATCH_BYTES, pre_buffer=False)
                fields = _tree(pa.struct(file.schema_arrow))
                paths = find_paths(fields, self.reading, uri, complete=True)
                self._check_types(
                    uri, _select(pa.RecordBatch.from_pylist([], file.schema_arrow), paths)
                )
                yield file, paths
            except (pa.ArrowException, UnicodeError) as error:
                raise UnabbrError(
                    f"{shown(uri)}: truncated, or not Parquet. Copy or export the file again."
                ) from error

    def _check_types(self, uri: str, columns: dict[str, pa.Array]) -> None:
        if columns[TEXT].type not in (pa.string(), pa.binary(), pa.null()):
            raise UnabbrError(
                f"{shown(uri)}: `{self.reading.text_field}` is not a column of strings. "
                "Name the one that holds the notes with --text-field."
            )
        if ID in columns and pa.types.is_nested(columns[ID].type):
            raise UnabbrError(f"{shown(uri)}: the id is nested. Name a plain one with --id-field.")


def _tree(kind: pa.DataType) -> Any:
    return {field.name: _tree(field.type) for field in kind} if pa.types.is_struct(kind) else None


def _select(batch: pa.RecordBatch, paths: Paths) -> dict[str, pa.Array]:
    columns = {name: pc.struct_field(batch.to_struct_array(), path) for name, path in paths.items()}
    return {name: _plain(values) for name, values in columns.items()}


def _plain(values: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(values.type):
        return _plain(values.dictionary).take(values.indices)
    return values.cast(plain_type(values.type))


def _batches(file: pq.ParquetFile, paths: Paths, groups: Sequence[int]) -> Iterator[pa.RecordBatch]:
    names = sorted({".".join(path) for path in paths.values()})
    # Sizes in the footer say nothing of dictionary-encoded text, so each batch sizes the next.
    for batch in file.iter_batches(_FIRST_ROWS, list(groups), names, use_threads=False):
        columns = _select(batch, paths)
        columns[TEXT] = columns[TEXT].cast(pa.binary()).view(pa.string())
        if ID in columns:
            columns[ID] = _as_ids(columns[ID])
        notes = pa.record_batch(columns)
        fitting = len(notes) * BATCH_BYTES // max(notes.nbytes, 1)
        file.reader.set_batch_size(max(1, min(fitting, 8 * len(notes), _MAX_ROWS)))
        yield notes


def _as_ids(values: pa.Array) -> pa.StringArray:
    if isinstance(values.type, pa.UuidType):
        return pa.array([value and str(value) for value in values.to_pylist()], pa.string())
    return values.cast(pa.string())


def _staged(
    uri: str, batches: Iterator[pa.RecordBatch], position: int, size: int, stage: Stage
) -> Iterator[Piece]:
    after = position

    def fill(first: pa.RecordBatch) -> Iterator[bytes]:
        nonlocal after
        yield first.schema.serialize().to_pybytes()
        room = size
        for batch in chain([first], batches):
            after += len(batch)
            yield batch.serialize().to_pybytes()
            if (room := room - batch.nbytes) <= 0:
                return

    for first in batches:
        position = after
        yield Piece(uri, position=position, staged=stage(fill(first)))
