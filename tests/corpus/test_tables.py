import gzip
import unicodedata

import fsspec
import openpyxl
import pytest

from abbr_core.corpus.tables import read_table, read_text
from abbr_core.errors import UnabbrError

COLUMNS = {"short": ["abbreviation"], "lemma": ["long form"], "frequency": []}
ROWS = [("zł", "złoty"), ("NA", "007"), ("m.in.", "między, innymi")]
CLEAN = 'short,lemma\nzł,złoty\nNA,007\nm.in.,"między, innymi"\n'
SEMICOLONS = "short;lemma\nzł;złoty\nNA;007\nm.in.;między, innymi\n"
SAVED = {
    "clean.csv": CLEAN.encode(),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "crlf.csv": CLEAN.replace("\n", "\r\n").encode(),
    "mac.csv": CLEAN.replace("\n", "\r").encode(),
    "semicolons.csv": SEMICOLONS.encode(),
    "unicode-text.txt": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "headers.csv": CLEAN.replace("short,lemma", " Abbreviation ,LONG_FORM").encode(),
    "title.csv": ("Short;\n;\n" + SEMICOLONS.replace("NA", "\n;\nNA")).encode(),
    "decomposed.csv": unicodedata.normalize("NFD", CLEAN).encode(),
    "a [1].CSV.GZ": gzip.compress(CLEAN.encode()),
}


def pairs(location, encoding=None):
    table = read_table(location, COLUMNS, ["short", "lemma"], encoding)
    assert table.columns == ("short", "lemma")
    return [(row["short"], row["lemma"]) for row in table.rows]


@pytest.mark.parametrize("name", SAVED)
def test_saved_any_way(name, tmp_path):
    (tmp_path / name).write_bytes(SAVED[name])
    assert pairs(tmp_path / name) == ROWS


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in [[], ["Title"], ["Short", "Lemma"], *ROWS, [12, 1.5]]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert pairs(tmp_path / "a.xlsx") == [*ROWS, ("12", "1.5")]
    assert read_table(tmp_path / "a.xlsx", COLUMNS, ["short"]).rows[0].number == 4


def test_a_url_and_an_encoding():
    fsspec.filesystem("memory").pipe_file("/tables/a.csv", CLEAN.encode("cp1250"))
    with pytest.raises(UnabbrError, match=r"a\.csv, line 2: not UTF-8.*--encoding"):
        pairs("memory://tables/a.csv")
    assert pairs("memory://tables/a.csv", "cp1250") == ROWS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\nzł,złoty\n", "no header with the columns `short` or `abbreviation`"),
        ("short,lemma\nzł,złoty,polski\n", "row 2: more cells"),
        ('short,lemma\nzł,"złoty\nr.,rok\n', "row 2: a quote is never closed"),
    ],
)
def test_faults_are_named(text, cause, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(UnabbrError, match=cause):
        pairs(tmp_path / "a.csv")


def test_text_however_saved(tmp_path):
    (tmp_path / "a").write_bytes(unicodedata.normalize("NFD", "żółć\r\nb").encode("utf-16"))
    assert read_text(tmp_path / "a") == "żółć\nb"
    with pytest.raises(UnabbrError, match="no such file"):
        read_text(tmp_path / "b")
