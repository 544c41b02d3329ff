import csv
import io
import re

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from abbr_core.discovery.lemmas import lemma_for
from abbr_core.discovery.sheet import Question, read_examples, read_labels, render_sheet
from abbr_core.errors import UnabbrError
from abbr_core.languages import get_language

QUESTIONS = [
    Question(1, "=SUMA(A1); ból\n", "op.", ' - "żółte", 2', ["opakowanie"], "op #1"),
    Question(2, "@lekarz: badanie ", "OP", ". Dalej", [], "OP #1"),
    Question(3, "Ma ", "psa", ". Koniec", [], "psa #1"),
    Question(4, "Brak ", "zab.", " w planie", [], "zab #1"),
    Question(5, "Inne ", "zab.", " też", [], "zab #2"),
]
FORMS = ["opakowania", "oka prawego", "Not an abbreviation", "?", ""]
EXPECTED = [
    ("=SUMA(A1); ból\n", "op.", ' - "żółte", 2', "opakowania", "opakowanie"),
    ("@lekarz: badanie ", "OP.", " Dalej", "oka prawego", "oko prawe"),
    ("Ma ", "psa.", " Koniec", "psa.", "psa."),
]


def grid(questions=QUESTIONS, forms=FORMS):
    header, *rows = csv.reader(io.StringIO(render_sheet(questions).decode("utf-8-sig")))
    for row, form in zip(rows, forms, strict=True):
        row[header.index("form")] = form
    return [header, *rows]


def save(path, rows, encoding="utf-8", delimiter=","):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows(rows)
    return str(path)


def read(location, *encoding):
    table = read_examples(location, "pl", *encoding)
    columns = table.select(["left", "short", "right", "form", "lemma"]).to_pydict()
    return list(zip(*columns.values(), strict=True))


def test_no_cell_is_a_formula():
    assert render_sheet(QUESTIONS).startswith(b"\xef\xbb\xbf")
    assert not any(re.match(r"\s*[=+\-@]", cell) for row in grid() for cell in row)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("sheet.csv", {}),
        ("sheet.csv", {"delimiter": ";", "encoding": "utf-8-sig"}),
        ("sheet.tsv", {"delimiter": "\t", "encoding": "utf-16"}),
        ("sheet.xlsx", {}),
    ],
)
def test_it_reads_back_sorted_reordered_and_half_filled(tmp_path, name, settings):
    header, *rows = grid()
    shuffled = [[cell.title() for cell in header], *rows[::-1]]
    assert read(save(tmp_path / name, [row[::-1] for row in shuffled], **settings)) == EXPECTED


def test_a_windows_code_page_needs_its_name(tmp_path):
    path = save(tmp_path / "sheet.csv", grid(), "cp1250", ";")
    assert read(path, "cp1250") == EXPECTED
    with pytest.raises(UnabbrError, match="--encoding"):
        read(path)


def test_the_sheets_of_a_folder_add_up_and_must_agree(tmp_path):
    save(tmp_path / "sheet.csv", grid(forms=[FORMS[0], "", "", "", ""]))
    save(tmp_path / "sheet-2.xlsx", grid())
    assert read(str(tmp_path)) == EXPECTED
    save(tmp_path / "sheet-3.csv", grid(forms=["opatrunku", "", "", "", ""]))
    with pytest.raises(UnabbrError, match="another label"):
        read(str(tmp_path))


@pytest.mark.parametrize(
    ("forms", "message"),
    [([""] * 5, "no labels yet"), (["a | b"] * 5, "row 2"), (["", "2", "", "", ""], "row 3")],
)
def test_unusable_labels_are_named(tmp_path, forms, message):
    with pytest.raises(UnabbrError, match=message):
        read(save(tmp_path / "sheet.csv", grid(forms=forms)))


def test_a_newer_format_is_refused(tmp_path):
    rows = [[cell.replace("v1-", "v2-") for cell in row] for row in grid()]
    with pytest.raises(UnabbrError, match="Upgrade"):
        read(save(tmp_path / "sheet.csv", rows))


CONTEXT = st.text("=+-@' \",;\nż1")


@given(CONTEXT, CONTEXT)
def test_any_context_survives(tmp_path, left, right):
    question = Question(1, left + " ", "op.", " " + right, [], "op #1")
    (label,) = read_labels(save(tmp_path / "sheet.csv", grid([question], ["opis"])), "pl")
    assert (label.left, label.right) == (question.left, question.right)


@pytest.mark.parametrize(
    ("short", "form", "language", "lemma"),
    [
        ("g", "gramy", "pl", "gram"),
        ("Zab.", "Zabiegu", "pl", "zabieg"),
        ("TK", "tomografii komputerowej", "pl", "tomografia komputerowa"),
        ("OZT", "ostrym zapaleniu trzustki", "pl", "ostre zapalenie trzustki"),
        ("ZUS", "Zakładu Ubezpieczeń Społecznych", "pl", "Zakład Ubezpieczeń Społecznych"),
        ("WZW", "wirusowe zapalenie wątroby", "pl", "wirusowe zapalenie wątroby"),
        ("bdb", "bardzo dobrej", "pl", "bardzo dobry"),
        ("bz", "bez zmian", "pl", "bez zmian"),
        ("TMs", "tympanic membranes", "en", "tympanic membrane"),
        ("NKA", "no known allergy", "en", "no known allergy"),
    ],
)
def test_a_missing_lemma_is_worked_out(tmp_path, short, form, language, lemma):
    rows = grid([Question(1, "a ", short, " b", [], "")], [form])
    assert read_labels(save(tmp_path / "sheet.csv", rows), language)[0].lemma == lemma


@pytest.mark.parametrize(
    ("form", "lemma"),
    [
        ("przewlekłej obturacyjnej choroby płuc", "przewlekła obturacyjna choroba płuc"),
        ("hormonu tyreotropowego", "hormon tyreotropowy"),
        ("w polu widzenia", "w polu widzenia"),
    ],
)
def test_a_term_that_the_analyser_lacks_gets_its_lemma(form, lemma):
    assert lemma_for("XY", form, get_language("pl")) == lemma
