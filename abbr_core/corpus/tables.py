"""Reads the small files that people save by hand: dictionaries, sheets, rules."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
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
    grids: Iterable[Iterable[list[str]]]
    if suffixes(location)[0] in _WORKBOOKS:
        grids = _sheets(location)
    else:
        text = read_text(location, encoding)
        grids = (_split(text, separator, name) for separator in SEPARATORS)
    for grid in grids:
        numbered = enumerate(grid, 1)
        for _, header in islice(numbered, HEADER_ROWS):
            places = find_columns(header, columns, name)
            if places and all(column in places for column in required):
                rows = [
                    _row(number, cells, places, len(header), name, strip)
                    for number, cells in numbered
                    if any(cell.strip() for cell in cells)
                ]
                return Table(name, tuple(places), rows)
    wanted = " and ".join(" or ".join([f"`{c}`", *columns[c][:3]]) for c in required)
    raise UnabbrError(f"{name}: no header with the columns {wanted}. Add one as the first row.")


def find_columns(
    header: Sequence[str], columns: Mapping[str, Sequence[str]], name: str
) -> dict[str, int]:
    """The place in `header` of each wanted column that it has."""
    keys = [header_key(cell) for cell in header]
    places: dict[str, int] = {}
    for column, synonyms in columns.items():
        for wanted in (column, *synonyms):
            found = [i for i, cell in enumerate(header) if cell == wanted] or [
                i for i, key in enumerate(keys) if key and key == header_key(wanted)
            ]
            if len(found) > 1:
                raise UnabbrError(f"{name}: two columns are called `{wanted}`. Rename one.")
            if found:
                places[column] = found[0]
                break
    return places


def header_key(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFC", name).casefold())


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


def _split(text: str, separator: str, name: str) -> Iterable[list[str]]:
    csv.field_size_limit(MAX_FILE_BYTES)
    # The end mark comes back as a row of its own unless a quote is still open.
    rows = csv.reader(io.StringIO(text + "\n\0"), delimiter=separator)
    for number, cells in enumerate(rows, 1):
        if cells == ["\0"]:
            return
        if cells and cells[-1].endswith("\n\0"):
            raise UnabbrError(f"{name}, row {number}: a quote is never closed. Close or remove it.")
        yield cells


def _sheets(location: Location) -> list[list[list[str]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(_read_bytes(location)))
        sheets = [
            book.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
            for sheet in book.sheet_names
        ]
    except CalamineError as error:
        raise UnabbrError(f"{shown(location)}: not a workbook. Save it again.") from error
    return [[[_cell_text(cell) for cell in row] for row in sheet] for sheet in sheets]


def _cell_text(cell: object) -> str:
    whole = isinstance(cell, float) and cell.is_integer()
    return f"{cell:.0f}" if whole else unicodedata.normalize("NFC", str(cell))
