"""Writes Parquet parts, and reads hash-bucketed ones a bucket at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from abbr_core.corpus.folder import Folder
from abbr_core.corpus.job import Output

FORMAT_VERSION = 1
_GROUP_BYTES = 8 << 20
_SORTED_BYTES = 16 << 20
_GROUPS_TO_A_SORT = 32
_MIN_SORTED_ROWS = 2048
_READ_ROWS = 8192
_UNREPEATED = {"id", "text", "expanded_text", "left", "right", "raw"}
_SEARCHED = {"id", "processed_at"}


class PartWriter:
    def __init__(self, path: Path, output: Output, fingerprint: str) -> None:
        stamp = {"unabbr.format_version": str(FORMAT_VERSION), "unabbr.fingerprint": fingerprint}
        self._schema = output.schema.with_metadata({**(output.schema.metadata or {}), **stamp})
        self._path, self._bucket_by = path, output.bucket_by
        self._writer: pq.ParquetWriter | None = None
        self._waiting: list[pa.RecordBatch] = []
        self._waiting_bytes = 0
        self.rows = 0

    def write(self, rows: pa.RecordBatch | pa.Table) -> None:
        if not len(rows):
            return
        if not rows.schema.equals(self._schema):
            rows = rows.select(self._schema.names).cast(self._schema)
        self._waiting += rows.to_batches() if isinstance(rows, pa.Table) else [rows]
        self._waiting_bytes += rows.nbytes
        self.rows += len(rows)
        if self._waiting_bytes >= (_SORTED_BYTES if self._bucket_by else _GROUP_BYTES):
            self.flush()

    def flush(self) -> None:
        if self._writer is None:
            settings = _encodings(self._schema, self._bucket_by)
            self._writer = pq.ParquetWriter(self._path, self._schema, **settings)
        table = pa.Table.from_batches(self._waiting, self._schema)
        self._waiting, self._waiting_bytes = [], 0
        if self._bucket_by and len(table):
            group = max(_MIN_SORTED_ROWS, len(table) // _GROUPS_TO_A_SORT + 1)
            order = np.argsort(table[self._bucket_by].to_numpy(), kind="stable")
            self._writer.write_table(table.take(order), group)
        elif len(table):
            self._writer.write_table(table)

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()


@contextmanager
def part_writer(
    folder: Folder, name: str, output: Output, fingerprint: str, *, even_empty: bool = True
) -> Iterator[PartWriter]:
    """Publishes the part only if the block ends well: a closed Parquet file always looks whole."""
    with folder.draft(name) as draft:
        writer = PartWriter(draft, output, fingerprint)
        try:
            yield writer
            if writer.rows or even_empty:
                writer.flush()
        finally:
            writer.close()


def _encodings(schema: pa.Schema, bucket_by: str | None) -> dict[str, Any]:
    """Offsets as deltas; dictionaries and statistics only where they pay."""
    leaves = [leaf for field in schema for leaf in _leaves(field.name, field.type)]
    return {
        "compression": "zstd",
        "compression_level": 1,
        "use_dictionary": [p for p, kind in leaves if kind == pa.string() and p not in _UNREPEATED],
        "column_encoding": {p: "DELTA_BINARY_PACKED" for p, kind in leaves if kind == pa.int32()},
        "write_statistics": [p for p, _ in leaves if p in _SEARCHED or p == bucket_by],
        "write_batch_size": 8192,
    }


def _leaves(path: str, kind: pa.DataType) -> Iterator[tuple[str, pa.DataType]]:
    if pa.types.is_struct(kind):
        for field in kind:
            yield from _leaves(f"{path}.{field.name}", field.type)
    elif pa.types.is_list(kind):
        yield from _leaves(f"{path}.list.element", kind.value_type)
    else:
        yield path, kind


@dataclass(frozen=True)
class Bucket:
    """One of `count` equal ranges of hashes, in rising order."""

    index: int
    count: int

    @property
    def bounds(self) -> tuple[int, int]:
        """The first hash and the last."""
        return (self.index << 64) // self.count, ((self.index + 1) << 64) // self.count - 1


@contextmanager
def open_part(folder: Folder, name: str) -> Iterator[pq.ParquetFile]:
    with folder.failing("read"), folder.fs.open(folder.path(name), "rb") as stream:
        yield pq.ParquetFile(stream)


def read_part(
    folder: Folder,
    name: str,
    columns: Sequence[str] | None = None,
    bucket: tuple[str, Bucket] | None = None,
) -> Iterator[pa.RecordBatch]:
    """All of a part, or the rows whose hash, in the named column, falls in a bucket."""
    with open_part(folder, name) as file:
        if bucket is None:
            for group in range(file.num_row_groups):
                yield from file.iter_batches(_READ_ROWS, [group], columns, use_threads=False)
            return
        column, (first, last) = bucket[0], bucket[1].bounds
        # Not `file.schema`: it ties the footer into a cycle, and those pile up between collections.
        place = file.reader.column_name_idx(column)
        wanted = list(columns or file.schema_arrow.names)
        for group in range(file.num_row_groups):
            known = file.metadata.row_group(group).column(place).statistics
            if known.max >= first and known.min <= last:
                rows = file.read_row_group(group, list({column, *wanted}), use_threads=False)
                hashes = rows[column].to_numpy()
                inside = (hashes >= np.uint64(first)) & (hashes <= np.uint64(last))
                yield from rows.select(wanted).filter(inside).to_batches()
