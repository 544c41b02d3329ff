"""JSON Lines, and JSON arrays. Arrow reads a clean block; one with a fault goes line by line."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from abbr_core.arrays import Ints, flags
from abbr_core.corpus.fields import ID, TEXT, Paths, find_paths, kept_fields, type_clash
from abbr_core.corpus.files import shown
from abbr_core.corpus.formats.json_structure import is_cut_short, items_as_lines, nests_too_deep
from abbr_core.corpus.formats.protocol import MAX_NESTING, MAX_NOTE_BYTES, Records, Reject
from abbr_core.corpus.formats.streams import (
    NOT_UTF8,
    Block,
    TextFormat,
    line_bounds,
    slices_between,
)
from abbr_core.errors import UnabbrError

_ARRAY = re.compile(rb"\s*+\[(?![^\n]*\]\s*\n\{)")  # Unless it is a stray line among objects.
_INDENTED_OBJECT = re.compile(rb"\s*+\{[ \t\r]*\n\s*+\"")
_SAMPLED_LINES = 100
_SCALARS = {bool: pa.bool_(), int: pa.int64(), float: pa.float64()}


class _BadRecord(Exception):
    """Holds the reason."""


class JsonLines(TextFormat):
    def begin(self, uri: str, chunks: Iterator[bytes]) -> tuple[Iterator[bytes], int, str]:
        head = next(chunks, b"")
        in_array = bool(_ARRAY.match(head))
        if in_array or _INDENTED_OBJECT.match(head):
            chunks = items_as_lines(chain([head], chunks), uri, in_array=in_array)
            head = next(chunks, b"")
        sample: dict[str, Any] = {}
        for line in head.split(b"\n", _SAMPLED_LINES)[:_SAMPLED_LINES]:
            with suppress(_BadRecord):
                sample |= {k: v for k, v in _object(line).items() if v or k not in sample}
        paths = find_paths(sample, self.reading, uri, complete=False)
        return chain([head], chunks), 1, json.dumps(paths)

    def last_bounds(self, uri: str, data: bytes, position: int, context: str) -> Ints:
        if is_cut_short(data):
            raise UnabbrError(
                f"{shown(uri)}, line {position}: truncated in the middle of a record. "
                "Copy or export the file again; if it is whole, end it with a line break."
            )
        return line_bounds(data)

    def parse(self, block: Block) -> Records:
        paths: Paths = json.loads(block.context)
        try:
            return self._all_at_once(block, paths)
        except _BadRecord, pa.ArrowInvalid:
            return self._line_by_line(block, paths)

    def _all_at_once(self, block: Block, paths: Paths) -> Records:
        if len(block.data) > MAX_NOTE_BYTES:
            raise _BadRecord  # A few long lines: the other way needs less memory.
        lines = slices_between(block.data, block.bounds)
        lines.validate(full=True)
        lines = pc.ascii_trim_whitespace(lines)
        filled = np.flatnonzero(pc.binary_length(lines).to_numpy())
        braced = flags(pc.and_(pc.starts_with(lines, "{"), pc.ends_with(lines, "}")))
        if not len(filled) or not braced[filled].all() or _any_too_deep(block.data, block.bounds):
            raise _BadRecord
        types = self._types(_object(lines[filled[0]].as_buffer().to_pybytes()), paths)
        table = pyarrow.json.read_json(
            pa.BufferReader(block.data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(block.data) + 1),
            pyarrow.json.ParseOptions(_schema(types), unexpected_field_behavior="ignore"),
        )
        table.validate(full=True)  # Half of a surrogate pair gets past the parser.
        rows = table.to_struct_array().combine_chunks()
        columns = {name: pc.struct_field(rows, path) for name, path in paths.items()}
        if len(rows) != len(filled) or columns[TEXT].null_count:
            raise _BadRecord
        text, ids = columns.pop(TEXT), columns.pop(ID).cast(pa.string())
        kept = {name: values for name, values in columns.items() if values.null_count < len(rows)}
        return Records(block.position + filled, text, ids, kept)

    def _types(self, first: Mapping[str, Any], paths: Paths) -> list[tuple[list[str], pa.DataType]]:
        """Guesses from the first record. Arrow refuses the block if another disagrees."""
        as_text = {TEXT} | self._kept_as_text()
        types = []
        for name, path in paths.items():
            value = _lookup(first, path)
            if isinstance(value, dict | list) or (name == ID and type(value) in (bool, float)):
                raise _BadRecord
            guess = pa.string() if name in as_text else _SCALARS.get(type(value), pa.string())
            types.append((path, guess))
        return types

    def _line_by_line(self, block: Block, paths: Paths) -> Records:
        as_text = {ID} | self._kept_as_text()
        positions, rows, rejects = [], [], []
        for position, line in enumerate(block.data.split(b"\n"), block.position):
            if not line or line.isspace():
                continue
            try:
                rows.append(self._row(line, paths, as_text))
                positions.append(position)
            except _BadRecord as error:
                rejects.append(Reject(position, str(error), line.removesuffix(b"\r")))
        columns = {}
        for name in paths:
            try:
                kind = pa.string() if name == TEXT or name in as_text else None
                columns[name] = pa.array([row[name] for row in rows], kind)
            except pa.ArrowException, OverflowError:
                raise type_clash(block.uri, name, "values of several types") from None
        text, ids = columns.pop(TEXT), columns.pop(ID)
        return Records(np.array(positions, np.int64), text, ids, columns, rejects)

    def _row(self, line: bytes, paths: Paths, as_text: set[str]) -> dict[str, Any]:
        record = _object(line)
        row = {name: _lookup(record, path) for name, path in paths.items()}
        if row[TEXT] is None:
            raise _BadRecord(f"no `{self.reading.text_field}` field (see --text-field)")
        if not isinstance(row[TEXT], str):
            raise _BadRecord(f"`{self.reading.text_field}` is not a string")
        for name in as_text:
            if not isinstance(row[name], str | None):
                row[name] = json.dumps(row[name], ensure_ascii=False)
        if b"\\ud" in line or b"\\uD" in line:
            try:
                json.dumps(row, ensure_ascii=False).encode()
            except UnicodeEncodeError:
                raise _BadRecord("half of a surrogate pair") from None
        return row

    def _kept_as_text(self) -> set[str]:
        return {name for name, kind in kept_fields(self.reading).items() if kind == pa.string()}


def _object(line: bytes) -> dict[str, Any]:
    if line.count(b"[") + line.count(b"{") > MAX_NESTING and nests_too_deep(line):
        raise _BadRecord(f"JSON nested deeper than {MAX_NESTING}")
    try:
        record = json.loads(line.decode().removeprefix("\ufeff"))
    except UnicodeDecodeError:
        raise _BadRecord(NOT_UTF8) from None
    except ValueError:
        raise _BadRecord("malformed JSON") from None
    if not isinstance(record, dict):
        raise _BadRecord("not a JSON object")
    return record


def _any_too_deep(data: bytes, bounds: Ints) -> bool:
    openers = np.flatnonzero(np.frombuffer(data, np.uint8) | 0x20 == ord("{"))
    suspects = np.flatnonzero(np.diff(np.searchsorted(openers, bounds)) > MAX_NESTING)
    return any(nests_too_deep(data[bounds[n] : bounds[n + 1]]) for n in suspects)


def _lookup(value: Any, path: Sequence[str]) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _schema(types: Sequence[tuple[list[str], pa.DataType]]) -> pa.Schema:
    fields = {path[0]: kind for path, kind in types if len(path) == 1}
    for parent in {path[0] for path, _ in types if len(path) > 1}:
        if parent in fields:
            raise _BadRecord
        children = [(path[1:], kind) for path, kind in types if path[0] == parent]
        fields[parent] = pa.struct(_schema(children))
    return pa.schema(fields)
