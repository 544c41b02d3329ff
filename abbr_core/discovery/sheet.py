"""The labelling sheet: written for a spreadsheet, and read back however it was saved."""

import csv
import io
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa

from abbr_core.corpus.files import locate, shown
from abbr_core.corpus.tables import Row, read_table
from abbr_core.discovery import settled
from abbr_core.discovery.lemmas import lemma_for
from abbr_core.errors import UnabbrError, check_format_version
from abbr_core.languages import get_language
from abbr_core.languages.protocol import Language
from abbr_core.training.examples import EXAMPLES

FORMAT_VERSION = 1
"""Each row's id begins with it, so that it survives sorting and copying."""
STRATEGY = "sheet"
NOT_AN_ABBREVIATION = "not an abbreviation"
UNSURE = "?"
COLUMNS = ("id", "left", "short", "right", "form", "lemma", "suggestions", "cluster")

_SHEET_NAME = re.compile(r"sheet(?:[-_ (].*)?\.(?:csv|tsv|xlsx|xlsm|xls|ods)", re.IGNORECASE)
_NO = {NOT_AN_ABBREVIATION, "not abbreviation", "nie skrót", "to nie skrót", "-", "–", "—"}
_LINE_BREAK = "¶"  # Windows code pages have it
_FORMULA = r"['\s]*[=+\-@＝＋－＠]"


class Question(NamedTuple):
    hash: int
    left: str
    short: str
    right: str
    suggestions: list[str]
    cluster: str


class Label(NamedTuple):
    """As an example: a dot after the short form is part of it, as it is in `expand`."""

    id: str
    left: str
    short: str
    right: str
    form: str
    """Empty where the labeller could not tell."""
    lemma: str


def row_id(hash_: int) -> str:
    return f"v{FORMAT_VERSION}-{hash_:016x}"


def render_sheet(questions: Iterable[Question]) -> bytes:
    """With a byte-order mark, without which Excel garbles accents."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for hash_, left, short, right, suggestions, cluster in questions:
        cells = (row_id(hash_), left, short, right, "", "", " | ".join(suggestions), cluster)
        writer.writerow(map(as_text, cells))
    return text.getvalue().encode("utf-8-sig")


def as_text(cell: str) -> str:
    """One line that no spreadsheet takes for a formula."""
    cell = re.sub(r"[\x00-\x1f]", " ", re.sub(r"\r\n?|\n", _LINE_BREAK, cell))
    return f"'{cell}" if re.match(_FORMULA, cell) else cell


def _unescaped(cell: str) -> str:
    return re.sub(f"^'(?={_FORMULA})", "", cell).replace(_LINE_BREAK, "\n")


def sheets_in(folder: str) -> list[str]:
    """The rounds in order: `sheet.csv`, `sheet-2.csv`, and copies saved beside them."""
    fs, root = locate(folder)
    paths = fs.ls(root, detail=False) if fs.isdir(root) else []
    names = filter(_SHEET_NAME.fullmatch, map(posixpath.basename, paths))
    return [f"{folder.rstrip('/')}/{name}" for name in sorted(names, key=lambda n: (len(n), n))]


def read_labels(location: str, code: str, encoding: str | None = None) -> list[Label]:
    """The filled-in rows of a sheet, or of all the sheets in a folder, in order of id."""
    fs, root = locate(location)
    labels: dict[str, tuple[Label, str]] = {}
    for path in sheets_in(location) if fs.isdir(root) else [location]:
        for label, place in _read(path, get_language(code), encoding):
            earlier, earlier_place = labels.get(label.id, (label, ""))
            if label.form and earlier.form and label.lemma.lower() != earlier.lemma.lower():
                raise UnabbrError(
                    f"{place}: {earlier_place} gives the same row another label. Correct one."
                )
            if label.form or not earlier.form:
                labels[label.id] = label, place
    return [labels[key][0] for key in sorted(labels)]


def read_examples(location: str, language: str, encoding: str | None = None) -> pa.Table:
    rows = [
        {**label._asdict(), "source_id": label.id, "strategy": STRATEGY, "split": "train"}
        for label in read_labels(location, language, encoding)
        if label.form
    ]
    if not rows:
        raise UnabbrError(f"{shown(location)} has no labels yet. Fill in its `form` column.")
    others = settled.beside(location, [(row["id"], row["short"]) for row in rows])
    return pa.concat_tables([pa.Table.from_pylist(rows, EXAMPLES), others])


def _read(path: str, language: Language, encoding: str | None) -> Iterator[tuple[Label, str]]:
    wanted = dict.fromkeys(("id", "left", "short", "right", "form", "lemma"), ())
    table = read_table(path, wanted, ("left", "short", "right", "form"), encoding, strip=False)
    for row in table.rows:
        place = f"{table.name}, row {row.number}"
        version = re.fullmatch(r"v(\d+)-[0-9a-f]{16}", row["id"].strip())
        if version:
            check_format_version(place, int(version[1]), FORMAT_VERSION)
        if (row["form"] + row["lemma"]).strip():
            name = version[0] if version else f"{posixpath.basename(path)}:{row.number}"
            yield _label(name, row, place, language), place


def _label(name: str, row: Row, place: str, language: Language) -> Label:
    left, short, right = _unescaped(row["left"]), row["short"].strip(), _unescaped(row["right"])
    form, lemma = (" ".join(_unescaped(row[column]).split()) for column in ("form", "lemma"))
    if not short:
        raise UnabbrError(f"{place}: `short` is empty. Put the abbreviation back.")
    # Some programs trim cells, and the words must not run together.
    left += " " * (left[-1:].isalpha() or left[-1:] in (",", ";"))
    right = " " * (right[:1].isalpha() and not short.endswith(".")) + right
    if right.startswith(".") and not short.endswith("."):
        short, right = f"{short}.", right[1:]

    answer = form or lemma
    if UNSURE in (form, lemma):
        return Label(name, left, short, right, "", "")
    if {form.lower(), lemma.lower()} & _NO or answer.rstrip(".") == short.rstrip("."):
        return Label(name, left, short, right, short, short)
    if "|" in form + lemma or answer.startswith(("=", "#")) or not re.search(r"[^\W\d]", answer):
        raise UnabbrError(
            f"{place}: a label is one expansion in words, `{NOT_AN_ABBREVIATION}`, or `{UNSURE}`."
        )
    plain = answer.lower() if short.istitle() and answer == answer.capitalize() else answer
    return Label(name, left, short, right, answer, lemma or lemma_for(short, plain, language))
