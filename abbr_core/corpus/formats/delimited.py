"""CSV and TSV. A pattern finds where records end and which are sound; Arrow reads those."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from abbr_core.arrays import Ints, flags, offsets_of
from abbr_core.corpus.fields import ID, TEXT, find_paths
from abbr_core.corpus.files import shown
from abbr_core.corpus.formats.protocol import MAX_RECORD_BYTES, Records
from abbr_core.corpus.formats.streams import (
    NOT_UTF8,
    Block,
    TextFormat,
    is_utf8,
    line_bounds,
    rejects_of,
    slices_between,
)
from abbr_core.corpus.options import Reading
from abbr_core.corpus.tables import HEADER_ROWS, SEPARATORS, find_header
from abbr_core.errors import UnabbrError

_QUOTED = rb'"[^"]*+(?:""[^"]*+)*+'
_NO_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class _Grammar:
    record: re.Pattern[bytes]
    """A well-formed record, or one whose quote is open to the end, or else a line."""
    unclosed: re.Pattern[bytes]
    sound: str
    """For RE2: a record with as many cells as the header."""
    blank: str
    padding: re.Pattern[bytes]
    """A cell and what ends it, as groups, and outside them the spaces after a separator."""

    @classmethod
    @cache
    def of(cls, separator: str, quoted: bool, width: int, padded: bool) -> Self:
        sep, spaces = f"\\x{ord(separator):02x}".encode(), b" *+" * padded
        cell = rb'(?:%s"|(?!")[^%s\n]*+)' % (_QUOTED, sep)
        closed = rb"%s(?:%s%s)*+\r?\n" % (cell, sep + spaces, cell)
        unclosed = rb"(?:%s%s)*+%s\Z" % (cell, sep + spaces, _QUOTED) if quoted else b"(?!)"
        line = rb"[^\n]*+\n"
        s, space = sep.decode(), " " * padded
        sound = rf'(?:"(?:[^"]|"")*"|[^"{space}{s}\r\n][^{s}\r\n]*|)'
        sound = (" *" * padded + sound) if quoted else rf"[^{s}\r\n]*"
        return cls(
            re.compile(b"|".join([closed, unclosed, line]) if quoted else line),
            re.compile(unclosed),
            rf"\A{sound}{f'{s}{sound}' * (width - 1)}\r?\n\z",
            rf"\A(?:[\s{s}]*|\"\"(?:{s}\"\")+\s*)\z",
            re.compile(rb"(%s)(?:(%s) *+|(\r?\n))" % (cell, sep)),
        )

    def bounds(self, data: bytes) -> Ints:
        records = self.record.findall(data, 0, data.rfind(b"\n") + 1)
        if records and self.unclosed.fullmatch(records[-1]):
            records.pop()
        return offsets_of(np.fromiter(map(len, records), np.int64, len(records)))


class Delimited(TextFormat):
    def __init__(self, reading: Reading, usual_separator: str) -> None:
        super().__init__(reading)
        self._separators = sorted(SEPARATORS, key=lambda other: other != usual_separator)

    def begin(self, uri: str, chunks: Iterator[bytes]) -> tuple[Iterator[bytes], int, str]:
        head = next(chunks, b"")
        if not head.strip():
            return iter(()), 1, ""
        csv.field_size_limit(MAX_RECORD_BYTES)
        top = head[:65536].decode(errors="replace")
        text, named = self.reading.text_field, self.reading.id_field or ID
        grids = (csv.reader(io.StringIO(top, newline=None), delimiter=s) for s in self._separators)
        header = find_header(grids, {text: (), named: ()}, [text], shown(uri))
        if header is None:
            cure = "Name the one that holds the notes with --text-field"
            if "\ufffd" in top:
                cure += ", and the file's encoding with --encoding"
            raise UnabbrError(
                f"{shown(uri)}: no column `{text}` in the first {HEADER_ROWS} rows. {cure}."
            )
        separator, width = self._separators[header.grid], len(header.cells)
        quoted = separator != "\t" or _quotes_its_cells(head)
        separator = separator if width > 1 else _NO_SEPARATOR
        # A header typed as `id, text` says that a space after a separator is not part of a cell.
        padded = quoted and width > 1 and all(cell[:1] == " " for cell in header.cells[1:])
        layout = separator, quoted, width, padded
        paths = find_paths(dict.fromkeys(header.cells), self.reading, uri, complete=True)
        columns = {name: str(header.cells.index(path[0])) for name, path in paths.items()}
        found = _Grammar.of(*layout).record.finditer(head + b"\n")
        above = [record[0] for record in islice(found, header.row)]
        if len(above) < header.row or re.search(b"\r(?!\n)", b"".join(above)):
            raise UnabbrError(
                f"{shown(uri)}: mixed line ends, or a stray quote above the header. "
                "Save the file again, with the header as its first row."
            )
        start = sum(map(len, above))
        context = json.dumps([layout, columns])
        return chain([head[start:]], chunks), header.row + 1, context

    def bounds(self, data: bytes, context: str) -> Ints:
        return _Grammar.of(*json.loads(context)[0]).bounds(data) if context else line_bounds(b"")

    def last_bounds(self, uri: str, data: bytes, position: int, context: str) -> Ints:
        bounds = self.bounds(data, context)
        if bounds[-1] < len(data):
            raise UnabbrError(
                f"{shown(uri)}, row {position + len(bounds) - 1}: a quote is never closed. "
                "If the file is truncated, copy or export it again."
            )
        return bounds

    def parse(self, block: Block) -> Records:
        (separator, quoted, width, padded), columns = json.loads(block.context)
        grammar = _Grammar.of(separator, quoted, width, padded)
        raw = slices_between(block.data, block.bounds).view(pa.binary())
        position = block.position + np.arange(len(raw))
        filled = ~flags(pc.match_substring_regex(raw, grammar.blank))
        sound = filled & flags(pc.match_substring_regex(raw, grammar.sound))
        valid = is_utf8(raw.view(pa.string()))
        reason = "a stray quote, or not as many cells as the header"
        rejects = rejects_of(position, raw, filled & ~sound, reason)
        rejects += rejects_of(position, raw, sound & ~valid, NOT_UTF8)
        good = sound & valid
        if not good.any():
            return Records(position[good], pa.array([], pa.string()), rejects=rejects)
        # The line break in front keeps Arrow from taking a note's first character for a mark.
        data = b"\n" + (block.data if good.all() else b"".join(raw.filter(good).to_pylist()))
        if padded:
            data = grammar.padding.sub(rb"\1\2\3", data)
        wanted = sorted(set(columns.values()))
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=len(data) + 1,
                column_names=[str(place) for place in range(width)],
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, quote_char='"' if quoted else False, newlines_in_values=True
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(wanted, pa.string()),
                include_columns=wanted,
            ),
        )
        cells = {name: table[place].combine_chunks() for name, place in columns.items()}
        return Records(position[good], cells.pop(TEXT), cells.pop(ID, None), cells, rejects)


def _quotes_its_cells(head: bytes) -> bool:
    """Databases write TSV with no quoting, where a quote is text; spreadsheets quote."""
    cells = re.findall(rb'(?<![^\t\n])(?:(%s")(?![^\t\r\n])|[^\t\n"]*+")' % _QUOTED, head)
    return not cells or 2 * sum(map(bool, cells)) > len(cells)
