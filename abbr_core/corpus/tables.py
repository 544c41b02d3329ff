"""Reads the small files that people save by hand: dictionaries, sheets, rules."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from abbr_core.corpus.files import Location, encoding_of, open_bytes, shown, suffixes
from abbr_core.errors import UnabbrError

MAX_FILE_BYTES = 256 << 20
HEADER_ROWS = 30
"""How far down a header may stand, below titles and empty rows."""
SEPARATORS = ",\t;|"
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


@dataclass(frozen=True)
class Row:
    number: int
    """As a spreadsheet shows it."""
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        """The cell; empty where the row is short or the table lacks the column."""
        return self.cells.get(column, "")


@dataclass(frozen=True)
class Table:
    name: str
    """The file, for messages."""
    columns: tuple[str, ...]
    """Those of the wanted columns that the file has."""
    rows: Sequence[Row]


def read_text(location: Location, encoding: str | None = None) -> str:
    """A small file with `\\n` line ends, composed accents and no byte-order mark."""
    data = _read_bytes(location)
    codec = encoding_of(data[:65536], encoding, location)
    try:
        text = data.decode(codec.name)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnabbrError(
            f"{shown(location)}, line {line}: not {codec.name.upper()}. Save the file as UTF-8, "
            "or name its encoding, as in --encoding cp1250."
        ) from None
    return unicodedata.normalize("NFC", re.sub("\r\n?", "\n", text.removeprefix("\ufeff")))


def read_table(
    location: Location,
    columns: Mapping[str, Sequence[str]],
    required: Collection[str],
    encoding: str | None = None,
    *,
    strip: bool = True,
) -> Table:
    """The rows, empty ones aside, of a CSV or TSV file or a workbook.

    `columns` maps each wanted column to its other names, best first. Case, spaces and punctuation
    in a header do not matter.
    """
    name = shown(location)
    grids: Sequence[Iterable[list[str]]]
    if suffixes(location)[0] in _WORKBOOKS:
        grids = _sheets(location)
    else:
        text = read_text(location, encoding)
        grids = [_Split(text, separator, name, strip) for separator in SEPARATORS]
    header = find_header(grids, columns, required, name)
    if header is None:
        wanted = " and ".join(" or ".join(f"`{n}`" for n in [c, *columns[c][:3]]) for c in required)
        raise UnabbrError(f"{name}: no header with the columns {wanted}. Add one as the first row.")
    below = islice(enumerate(grids[header.grid], 1), header.row, None)
    rows = [
        _row(number, cells, header.places, len(header.cells), name, strip)
        for number, cells in below
        if any(cell.strip() for cell in cells)
    ]
    return Table(name, tuple(header.places), rows)


@dataclass(frozen=True)
class Header:
    grid: int
    row: int
    cells: Sequence[str]
    places: Mapping[str, int]


def find_header(
    grids: Iterable[Iterable[list[str]]],
    columns: Mapping[str, Sequence[str]],
    required: Collection[str],
    name: str,
) -> Header | None:
    """The row with most of the wanted columns, among the sheets or ways to split a file."""
    found = []
    for index, grid in enumerate(grids):
        for number, cells in _top_rows(grid):
            places = {}
            for column, synonyms in columns.items():
                tries = (find_column(cells, wanted, name) for wanted in (column, *synonyms))
                if (place := next((at for at in tries if at is not None), None)) is not None:
                    places[column] = place
            if places and all(column in places for column in required):
                found.append(Header(index, number, cells, places))
                if len(cells) > 1 and len(places) > 1:
                    break
    return max(found, key=lambda h: (len(h.places), -h.row, len(h.cells)), default=None)


def _top_rows(grid: Iterable[list[str]]) -> Iterator[tuple[int, list[str]]]:
    with suppress(_OpenQuote):  # It may be open only because this is the wrong separator.
        yield from enumerate(islice(grid, HEADER_ROWS), 1)


def find_column(header: Sequence[str], wanted: str, name: str) -> int | None:
    """The place of a column, by its exact name or else whatever its case and spacing."""
    found = [at for at, cell in enumerate(header) if cell == wanted] or [
        at for at, cell in enumerate(header) if len(cell) < 200 and _key(cell) == _key(wanted)
    ]
    if len(found) > 1:
        raise UnabbrError(f"{name}: two columns are called `{wanted}`. Rename one.")
    return found[0] if found else None


@lru_cache(4096)
def _key(name: str) -> str:
    letters = re.sub(r"[\W_]+", "", unicodedata.normalize("NFC", name).casefold())
    return letters or name


def _row(
    number: int, cells: list[str], places: Mapping[str, int], width: int, name: str, strip: bool
) -> Row:
    if any(cell.strip() for cell in cells[width:]):
        raise UnabbrError(
            f"{name}, row {number}: more cells than the header has. "
            "Put quotes around a cell that holds the separator."
        )
    found = {column: cells[place] for column, place in places.items() if place < len(cells)}
    return Row(number, {column: cell.strip() if strip else cell for column, cell in found.items()})


def _read_bytes(location: Location) -> bytes:
    with open_bytes(location) as stream:
        data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise UnabbrError(f"{shown(location)}: over {MAX_FILE_BYTES >> 20} MB. Split the file.")
    return data


class _OpenQuote(UnabbrError):
    pass


@dataclass(frozen=True)
class _Split:
    text: str
    separator: str
    name: str
    strip: bool

    def __iter__(self) -> Iterator[list[str]]:
        csv.field_size_limit(MAX_FILE_BYTES)
        # The end mark comes back as a row of its own unless a quote is still open.
        rows = csv.reader(
            io.StringIO(self.text + "\n\0"), delimiter=self.separator, skipinitialspace=self.strip
        )
        for number, cells in enumerate(rows, 1):
            if cells and cells[-1].endswith("\n\0"):
                raise _OpenQuote(f"{self.name}, row {number}: a quote is never closed. Remove it.")
            if cells != ["\0"]:
                yield cells


def _sheets(location: Location) -> list[list[list[str]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(_read_bytes(location)))
        sheets = [
            book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False)
            for sheet in book.sheet_names
        ]
    except CalamineError as error:
        raise UnabbrError(f"{shown(location)}: not a workbook. Save it again.") from error
    return [[[_cell_text(cell) for cell in row] for row in sheet] for sheet in sheets]


def _cell_text(cell: object) -> str:
    whole = isinstance(cell, float) and cell.is_integer()
    return f"{cell:.0f}" if whole else unicodedata.normalize("NFC", str(cell))
