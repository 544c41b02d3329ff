"""A kept field is one column of one type across all parts."""

from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from abbr_core.errors import UnabbrError


def test_types_hold_across_files_and_runs(write_notes, out):
    first = [{"text": "a", "dose": 1, "when": "2024-01-02"}, {"text": "b", "dose": 2.5}]
    out.run(write_notes("a.jsonl", first), keep_fields=("dose", "when"))
    out.run(write_notes("b.jsonl", [{"text": "c", "dose": 3}]), keep_fields=("dose", "when"))
    assert out.rows("dose", "when") == [(1.0, "2024-01-02"), (2.5, None), (3.0, None)]
    assert out.table()["dose"].type == pa.float64()


@pytest.mark.parametrize(
    ("first", "later", "as_text"),
    [
        (1, "jeden", ["1", "jeden"]),
        (1, 1.5, ["1", "1.5"]),
        ({"a": 1}, {"a": 1, "b": 2}, ['{"a": 1}', '{"a": 1, "b": 2}']),
    ],
)
def test_a_clash_of_types_is_an_error_with_a_cure(first, later, as_text, write_notes, out):
    files = [
        write_notes(f"{n}.jsonl", [{"text": "a", "x": x}]) for n, x in enumerate([first, later])
    ]
    out.run(files[0], keep_fields=("x",))
    with pytest.raises(UnabbrError, match=r"1\.jsonl: the kept field `x`.*x:string"):
        out.run(*files, keep_fields=("x",))
    assert out.rows("x") == [first]
    out.run(*files, keep_fields=("x:string",), reprocess=True)
    assert out.rows("x") == as_text


def test_parquet_keeps_its_types_and_rejects_null_notes(tmp_path, out):
    day = pa.array([*[None] * 29, date(2024, 1, 2)])
    table = pa.table({"id": range(30), "text": [None, *["a"] * 29], "day": day})
    pq.write_table(table, tmp_path / "a.parquet")
    out.run(tmp_path / "a.parquet", keep_fields=("day",))
    assert out.rows("id", "day")[-1] == ("29", date(2024, 1, 2))
    assert out.table("_rejects")["id"].to_pylist() == ["0"]


def test_csv_cells_are_text_unless_declared(tmp_path, out):
    (tmp_path / "a.csv").write_text("text,zip,age\na,00950,41\nb,01000,\n")
    out.run(tmp_path / "a.csv", keep_fields=("zip", "age:int64"))
    assert out.rows("zip", "age") == [("00950", 41), ("01000", None)]


@pytest.mark.parametrize(
    ("name", "cause"), [("source", "clashes"), ("Tokens", "clashes"), ("wrad", "no such value")]
)
def test_unusable_names_are_refused(name, cause, write_notes, out):
    path = write_notes("a.jsonl", [{"text": "a", "source": 1, "Tokens": 2, "ward": 3}])
    with pytest.raises(UnabbrError, match=cause):
        out.run(path, keep_fields=(name,))


def test_ids_of_any_type_become_strings(write_notes, out):
    path = write_notes("a.jsonl", [{"id": id, "text": ""} for id in (7, "07", 2**70, None, "")])
    out.run(path)
    assert out.rows("id") == ["7", "07", str(2**70), f"file://{path}#4", f"file://{path}#5"]
