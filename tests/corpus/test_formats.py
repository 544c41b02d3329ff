"""Files as people save them give the same notes as clean ones."""

import bz2
import csv
import gzip
import io
import json
import lzma
import unicodedata
from compression import zstd

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from abbr_core.errors import UnabbrError

NOTES = [
    ("007", "Zażółć gęślą jaźń, m.in. 5 zł."),
    ("008", "NA"),
    ("009", "null"),
    ("010", 'Dwa\nwiersze; "cytat",\ttab i \\ ukośnik ]},{'),
    ("011", unicodedata.normalize("NFD", " żółć ")),
]
PLAIN = NOTES[:4]
COMPRESS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress}


def as_csv(notes=NOTES, header=("id", "text"), **dialect):
    file = io.StringIO()
    csv.writer(file, **{"lineterminator": "\n", **dialect}).writerows([header, *notes])
    return file.getvalue()


def as_objects(notes=NOTES, keys=("id", "text")):
    return [dict(zip(keys, note, strict=True)) for note in notes]


def as_jsonl(notes=NOTES, end="\n", **settings):
    return "".join(json.dumps(o, ensure_ascii=False) + end for o in as_objects(notes, **settings))


def as_parquet(table, **settings):
    file = io.BytesIO()
    pq.write_table(table, file, **settings)
    return file.getvalue()


def as_table(notes=NOTES, kind=None):
    table = pa.Table.from_pylist(as_objects(notes))
    return table.cast(pa.schema({"id": kind, "text": kind})) if kind else table


SAVED = {
    "clean.csv": as_csv(),
    "bom.csv": as_csv().encode("utf-8-sig"),
    "utf16.tsv": as_csv(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "utf16be.csv": ("\ufeff" + as_csv()).encode("utf-16-be"),
    "crlf.csv": as_csv(lineterminator="\r\n"),
    "semicolons.csv": as_csv(delimiter=";"),
    "tabs.csv": as_csv(delimiter="\t"),
    "quoted.csv": as_csv(quoting=csv.QUOTE_ALL),
    "spaced.csv": as_csv(quoting=csv.QUOTE_ALL, delimiter="|")
    .replace("|", ", ")
    .replace('"NA"', "NA")
    .replace('"text"', "text"),
    "headers.csv": as_csv(header=(" ID", "Text ")),
    "title.csv": 'Text\n"Eksport, 2024\nmaj",\n\n' + as_csv(),
    "hint.csv": "sep=;\n" + as_csv(delimiter=";"),
    "empty-rows.csv": as_csv().replace("008", "\n,\n \n008") + ",\n\n",
    "unended.csv": as_csv().rstrip("\n"),
    "UPPER.CSV.GZ": gzip.compress(as_csv().encode()),
    "a [2024] b/notes (1).jsonl": as_jsonl(),
    "bom.jsonl": as_jsonl().encode("utf-8-sig"),
    "utf16.jsonl": as_jsonl().encode("utf-16"),
    "crlf.ndjson": as_jsonl(end=" \r\n\r\n"),
    "mac.jsonl": as_jsonl(end="\r"),
    "unended.jsonl": as_jsonl().rstrip(),
    "keys.jsonl": as_jsonl(keys=("ID", "Text")),
    "array.json": json.dumps(as_objects()),
    "indented.json": json.dumps(as_objects(), indent=2, ensure_ascii=False),
    "objects.json": "\n".join(json.dumps(o, indent=1) for o in as_objects()),
    "clean.parquet": as_parquet(as_table()),
    "large.parquet": as_parquet(as_table(kind=pa.large_string())),
    "view.parquet": as_parquet(as_table(kind=pa.string_view())),
    "binary.parquet": as_parquet(as_table(kind=pa.binary())),
    "dictionary.parquet": as_parquet(as_table(kind=pa.dictionary(pa.int8(), pa.string()))),
    **{f"notes.jsonl.{name}": pack(as_jsonl().encode()) for name, pack in COMPRESS.items()},
}


@pytest.fixture
def save(tmp_path):
    def write(name, data):
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return write


@pytest.mark.parametrize("split_bytes", [None, 40])
@pytest.mark.parametrize("name", SAVED)
def test_saved_any_way(name, split_bytes, save, out):
    out.run(save(name, SAVED[name]), split_bytes=split_bytes)
    assert out.rows("id", "text") == NOTES


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.txt"])
def test_windows_1250_needs_its_option(name, save, out):
    text = {"a.csv": as_csv(PLAIN), "a.jsonl": as_jsonl(PLAIN), "a.txt": PLAIN[0][1]}[name]
    path = save(name, text.encode("cp1250"))
    with pytest.raises(UnabbrError, match="--encoding"):
        out.run(path)
    assert all(text.isascii() or "ukośnik" in text for text in out.rows("text"))
    out.run(path, encoding="cp1250")
    assert out.rows("text")[0] == PLAIN[0][1]
    assert not out.rejects()


@pytest.mark.parametrize(
    ("name", "data", "options", "cause"),
    [
        ("a.csv", as_csv(), {"encoding": "cp1250"}, "is UTF-8"),
        ("a.csv", as_csv(), {"encoding": "klingon"}, "unknown"),
        ("a.csv", as_csv().encode("utf-16-le"), {}, "--encoding utf-16-le"),
        ("a.csv", as_csv().encode("utf-16")[:-1], {}, "truncated"),
        ("a.csv", as_csv(header=("id", "body")), {}, "--text-field"),
        ("a.csv", as_csv(), {"id_field": "nr"}, "--id-field"),
        ("a.csv", "id,Text,TEXT\n1,a,b\n", {}, "two columns"),
        ("a.csv", 'id,text\n1,a\n2,"cut\nshort', {}, "row 3: a quote is never closed"),
        ("a.csv", "id,text\r1,a\n2,b\n", {}, "mixed line ends"),
        ("a.jsonl", as_jsonl()[:-9], {}, "line 5: truncated"),
        ("a.jsonl", as_jsonl(keys=("id", "body")), {}, "--text-field"),
        ("a.json", json.dumps(as_objects())[:-1], {}, "truncated"),
        ("a.parquet", SAVED["clean.parquet"][:-20], {}, "truncated"),
        ("a.parquet", as_parquet(pa.table({"text": [1]})), {}, "not a column of strings"),
        ("a.jsonl.gz", b"", {}, "truncated"),
        ("a.dat", "x", {}, "--format"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_unclear_file_names_the_cause(name, data, options, cause, save, out):
    with pytest.raises(UnabbrError, match=cause):
        out.run(save(name, data), **options)
    assert not out.rows("id")
    assert not out.succeeded


def test_tsv_without_quoting_keeps_its_quotes(save, out):
    texts = ['"Lalka" to powieść', "zwykły", '"Otwarty cytat', 'dysk 5"']
    out.run(save("a.tsv", "id\ttext\n" + "".join(f"{n}\t{t}\n" for n, t in enumerate(texts))))
    assert out.rows("text") == texts


def test_classic_mac_line_ends(save, out):
    out.run(save("a.csv", 'id,text\r1,"a\nb"\r2,c\r'))
    assert out.rows("text") == ["a\nb", "c"]


def test_one_column_needs_no_quotes(save, out):
    out.run(save("a.csv", 'text\nraz, dwa; trzy\n"a ""b"""\n'))
    assert out.rows("text") == ["raz, dwa; trzy", 'a "b"']


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("split_bytes", [None, 4])
def test_plain_text(end, split_bytes, save, out):
    text = "\nraz\n dwa\n\n \ntrzy żółwie\n\ncztery".replace("\n", end)
    expected = {
        "text": [(1, text)],
        "lines": [(2, "raz"), (3, " dwa"), (6, "trzy żółwie"), (8, "cztery")],
        "cc100": [(2, "raz\n dwa"), (6, "trzy żółwie"), (8, "cztery")],
    }
    path = save("a.txt", text.encode("utf-8-sig"))
    for name, notes in expected.items():
        out.beside(name).run(path, format=name, split_bytes=split_bytes)
        assert out.beside(name).rows("id", "text") == [(f"file://{path}#{n}", t) for n, t in notes]


def test_names_choose_the_plain_format(save, out):
    save("a.txt", "raz\n\ndwa")
    out.run(save("b.txt.xz", lzma.compress(b"trzy\n\ncztery\n")).parent)
    assert out.rows("text") == ["raz\n\ndwa", "trzy", "cztery"]


@pytest.mark.parametrize("suffix", COMPRESS)
@pytest.mark.parametrize("split_bytes", [None, 5_000])
def test_half_an_archive_fails_and_joined_ones_read_whole(suffix, split_bytes, save, out):
    notes = [(str(n), f"notatka {n**7}") for n in range(3_000)]
    halves = [COMPRESS[suffix](as_jsonl(half).encode()) for half in (notes[:1500], notes[1500:])]
    path = save(f"a.jsonl.{suffix}", halves[0] + halves[1][: len(halves[1]) // 2])
    with pytest.raises(UnabbrError, match=f"{path}: truncated"):
        out.run(path, split_bytes=split_bytes)
    assert not out.rows("id")
    save(path.name, b"".join(halves))
    out.run(path, split_bytes=split_bytes and 50_000)
    assert out.rows("id", "text") == notes


@pytest.mark.parametrize("groups", [[500], [10, 10, 400, 5, 5, 5, 60, 5], [20] * 25])
def test_a_large_parquet_file_is_shared_out(groups, tmp_path, out):
    notes = [(str(n), f"notatka numer {n}") for n in range(500)]
    table, start = as_table(notes), 0
    with pq.ParquetWriter(tmp_path / "a.parquet", table.schema) as writer:
        for rows in groups:
            writer.write_table(table[start : (start := start + rows)])
    out.run(tmp_path / "a.parquet", split_bytes=1_500)
    assert out.rows("id", "text") == notes
    assert [source["position"] for source in out.rows("source")] == list(range(1, 501))
    assert len(out.stamps()) > 1


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_nested_fields_and_hive_partitions(suffix, save, out):
    records = [
        {"note": {"nr": n, "body": f"n{n}"}, "meta": {"ward": "A", "tags": ["x"]}} for n in range(2)
    ]
    lines = "".join(json.dumps(record) + "\n" for record in records)
    data = lines if suffix == "jsonl" else as_parquet(pa.Table.from_pylist(records))
    root = save(f"day=01%2F02/a.{suffix}", data).parents[1]
    out.run(root, text_field="note.body", id_field="note.nr", keep_fields=("day", "meta"))
    meta = {"ward": "A", "tags": ["x"]}
    assert out.rows("id", "text", "day", "meta") == [
        (f"{n}", f"n{n}", "01/02", meta) for n in (0, 1)
    ]
