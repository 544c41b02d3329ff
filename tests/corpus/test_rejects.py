"""Bad records are set aside with their place, and nothing is lost."""

import gzip
import resource
from dataclasses import dataclass

import pytest

from abbr_core.corpus.formats.protocol import MAX_NESTING, MAX_NOTE_BYTES
from abbr_core.errors import UnabbrError
from abbr_core.expansion.tokenize_job import TokenizeJob


def nested(depth):
    return b'{"text": "a", "x": ' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"


BAD = {
    b'{"text": "cut': "malformed JSON",
    b'{"text": "a"}{"text": "b"}': "malformed JSON",
    b'{"id": 1}': "no `text` field",
    b'{"text": null}': "no `text` field",
    b'{"text": 5}': "not a string",
    b'["text"]': "not a JSON object",
    b'{"text": "a", "x": "\xbf"}': "not UTF-8",
    b'{"text": "\\udc00"}': "surrogate",
    nested(MAX_NESTING + 1): "nested deeper",
    nested(100_000): "nested deeper",
}


@pytest.mark.parametrize("line", BAD, ids=lambda line: line[:25])
@pytest.mark.parametrize("place", [0, 20])
def test_a_bad_line_is_rejected_alone(line, place, write_notes, out):
    good = ["dobra"] * 29 + [nested(MAX_NESTING)]
    run = out.run(write_notes("a.jsonl", [*good[:place], line, *good[place:]])).last_run
    [(position, reason, raw)] = out.rejects()
    assert (position, raw) == (place + 1, line)
    assert BAD[line] in reason
    assert (run.records, run.rows, run.rejects) == (31, 30, 1)
    assert out.succeeded


def test_bad_rows_of_a_csv_file(tmp_path, out):
    rows = [b"1,a\n", b"2,b,c\n", b'3,"x" y\n', b'4,"d\ne"\n', b"5\n", b"6,\xbf\n", b'7,5" dysk\n']
    (tmp_path / "a.csv").write_bytes(b"id,text\n" + b"".join(rows))
    out.run(tmp_path / "a.csv", max_reject_share=1)
    assert out.rows("id", "text") == [("1", "a"), ("4", "d\ne"), ("7", '5" dysk')]
    assert [(at, raw) for at, _, raw in out.rejects()] == [(n + 2, rows[n]) for n in (1, 2, 4, 5)]


def test_the_share_is_judged_by_file_and_on_every_run(write_notes, out):
    files = write_notes("good.jsonl", 500), write_notes("bad.jsonl", ["a", "b", b"{"])
    for _ in range(2):
        with pytest.raises(UnabbrError, match=r"bad\.jsonl: 1 of 3 records .* position 3"):
            out.run(*files)
        assert len(out.rows("id")) == 502
        assert not out.succeeded
    stamps = out.stamps()
    out.run(*files, max_reject_share=0.5)
    assert out.succeeded
    assert out.stamps() == stamps


def test_a_note_over_the_limit(write_notes, tmp_path, out):
    long = "a" * (MAX_NOTE_BYTES + 1)
    out.run(write_notes("a.jsonl", ["przed", long, "po"]), max_reject_share=1)
    assert out.rows("text") == ["przed", "po"]
    assert out.rejects() == [(2, "a note of over 16 MB", long.encode())]
    (tmp_path / "b.txt").write_text(long)
    with pytest.raises(UnabbrError, match=r"b\.txt: over 16 MB.*--format lines.*--format cc100"):
        out.run(tmp_path / "b.txt")


@pytest.mark.parametrize(
    ("name", "start"), [("a.jsonl.gz", b'{"text": "'), ("a.csv.gz", b'text\n"\n')]
)
def test_an_endless_record_is_refused_in_bounded_memory(name, start, tmp_path, unabbr):
    (tmp_path / name).write_bytes(gzip.compress(start) + gzip.compress(b"a" * 2**24) * 256)

    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))

    arguments = "tokenize", tmp_path / name, "-o", tmp_path / "out", "--workers", 1
    result = unabbr(*arguments, preexec_fn=cap_memory)
    assert result.returncode == 1
    assert "a record of over 128 MB" in result.stderr


@dataclass(frozen=True)
class Fragile(TokenizeJob):
    def process(self, notes, counts):
        rows = super().process(notes, counts)
        for text in notes["text"].to_pylist():
            if "Kowalski" in text:
                raise KeyError(text)
        return rows


def test_a_note_that_crashes_the_job_is_rejected_alone(write_notes, out):
    texts = ["Jan Kowalski" if n in (7, 150) else "dwa słowa" for n in range(200)]
    manifest = out.run(write_notes("a.jsonl", texts), job=Fragile())
    assert [(at, raw) for at, _, raw in out.rejects()] == [(n, b"Jan Kowalski") for n in (8, 151)]
    assert len(out.rows("id")) == 198
    assert manifest.counts["counters"]["tokens"] == 2 * 198
    assert "Kowalski" not in (out.path / "_manifest.json").read_text()


def test_a_job_that_always_crashes_stops_early(write_notes, out):
    with pytest.raises(UnabbrError, match="100 notes in a row, the job raised KeyError"):
        out.run(write_notes("a.jsonl", ["Kowalski"] * 500), job=Fragile())
    assert not out.rows("id")
