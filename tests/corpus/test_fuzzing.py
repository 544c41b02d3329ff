"""The parsers that we wrote, against the standard library and against damage."""

import csv
import io
import json
import tempfile
from pathlib import Path

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from abbr_core.corpus.formats import load_format
from abbr_core.corpus.formats.json_structure import items_as_lines
from abbr_core.corpus.formats.protocol import Piece
from abbr_core.corpus.hashing import hash_strings
from abbr_core.corpus.options import Reading
from abbr_core.corpus.tables import read_table
from abbr_core.errors import UnabbrError

TEXTS = st.text(st.sampled_from('ab ż😀"\\,;\t\n\r[]{}\ufeff\u2028'), max_size=12)
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=5,
)
SCRAPS = st.sampled_from(
    [b'{"text":"a"}', b'{"id":1,"text":"b"}', b'{"text":', b"1,a", b"\n", b"\n", b"\n", b"\r", b'"',
     b'""', b",", b"\t", b" ", b"[", b"]", b"{", b"}", b"\\", b"\xff", "ż".encode(), b"null"]
)  # fmt: skip


def read(name, data, size=None):
    """Notes and rejects by position, from the whole file or from pieces of `size` bytes."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "notes").write_bytes(data)

        def stage(chunks):
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
                file.writelines(chunks)
            return file.name

        reader = load_format(name, Reading())
        pieces = list(reader.cut(str(path), size, stage)) if size else [Piece(str(path))]
        batches = [records for piece in pieces for records in reader.read(piece)]
    notes = [n for b in batches for n in zip(b.position.tolist(), b.text.to_pylist(), strict=True)]
    return notes, sorted((r.position, r.reason, r.raw) for b in batches for r in b.rejects)


@settings(max_examples=150)
@given(st.lists(TEXTS, max_size=8), st.sampled_from(",;\t"), st.integers(0, 30))
def test_csv_reads_what_the_standard_library_writes(texts, separator, size):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    assert read("csv", file.getvalue().encode(), size) == (list(enumerate(texts, 2)), [])


@settings(max_examples=100)
@given(st.lists(VALUES, max_size=5), st.sampled_from([None, 1]), st.integers(1, 9))
def test_array_items_survive_any_chunking(items, indent, size):
    data = json.dumps(items, indent=indent, ensure_ascii=False).encode()
    chunks = (data[at : at + size] for at in range(0, len(data), size))
    lines = b"".join(items_as_lines(chunks, "a", in_array=True)).split(b"\n")
    assert [json.loads(line.decode()) for line in lines if line.strip()] == items


@settings(max_examples=500)
@given(
    st.sampled_from(["jsonl", "csv", "tsv", "lines", "cc100"]), st.lists(SCRAPS), st.integers(1, 20)
)
def test_any_bytes_give_one_result_however_they_are_cut(name, scraps, size):
    data = {"csv": b"id,text\n", "tsv": b"id\ttext\n"}.get(name, b"") + b"".join(scraps)

    def outcome(size):
        try:
            return read(name, data, size)
        except UnabbrError as error:
            return str(error).partition("notes")[2]

    assert outcome(size) == outcome(None)


@settings(max_examples=150)
@given(st.lists(SCRAPS))
def test_a_damaged_table_is_read_or_refused(scraps):
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(b"a,b\n" + b"".join(scraps))
        try:
            assert read_table(file.name, {"a": [], "b": []}, "ab").columns == ("a", "b")
        except UnabbrError as error:
            assert file.name in str(error)


@given(st.lists(st.text(max_size=20), min_size=1))
def test_a_hash_depends_on_its_string_alone(strings):
    array = pa.array(strings, pa.string())
    hashes = hash_strings(array).tolist()
    assert hashes == [hash_strings(array[n : n + 1])[0] for n in range(len(array))]
    assert len(set(hashes)) == len(set(strings))
