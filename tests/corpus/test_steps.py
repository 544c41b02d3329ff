"""Jobs with a corpus-wide step."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from abbr_core.corpus import workspace as workspace_module
from abbr_core.corpus.hashing import hash_strings
from abbr_core.corpus.job import ROWS, Job, Output
from abbr_core.errors import UnabbrError

TEXTS = pa.schema({"text": pa.string()})


class DropDuplicates:
    label = "Drop duplicates"

    def tasks(self, workspace):
        return workspace.buckets("_texts")

    def run(self, bucket, workspace, counts):
        texts = pc.unique(workspace.read_all("_texts", ["text"], bucket=bucket)["text"])
        counts.add("distinct", len(texts))
        workspace.write(ROWS, f"texts-{bucket.index}", TEXTS, [pa.table({"text": texts})])


class WriteCard:
    label = "Write the card"

    def tasks(self, workspace):
        return [None]

    def run(self, task, workspace, counts):
        totals = workspace.counts.counters
        card = f"{totals['rows']} {totals['distinct']} {len(workspace.read_all(ROWS))}"
        workspace.write_file("_card.txt", card.encode())


@dataclass(frozen=True)
class Distinct(Job):
    name = "distinct"

    def settings(self):
        return {}

    def outputs(self):
        return {"_texts": Output(TEXTS.append(pa.field("hash", pa.uint64())), bucket_by="hash")}

    def process(self, notes, counts):
        rows = {"text": notes["text"], "hash": hash_strings(notes["text"])}
        return {"_texts": pa.record_batch(rows)}

    def steps(self):
        return [DropDuplicates(), WriteCard()]


def test_an_incremental_run_equals_a_fresh_one(write_notes, out, monkeypatch):
    monkeypatch.setattr(workspace_module, "BUCKET_BYTES", 30_000)
    a = write_notes("a.jsonl", [str(n) for n in range(6_000)])
    b = write_notes("b.jsonl", [str(n) for n in range(5_000, 7_000)])
    out.run(a, job=Distinct())
    run = out.run(a, b, job=Distinct()).last_run
    assert (run.records, run.rows) == (2_000, 7_000)
    assert len(out.stamps()) > 2
    assert sorted(map(int, out.rows("text"))) == list(range(7_000))
    assert (out.path / "_card.txt").read_text() == "8000 7000 7000"

    out.run(b, job=Distinct(), prune=True)
    out.beside("fresh").run(b, job=Distinct())
    assert out.table() == out.beside("fresh").table()


def test_rows_that_cannot_be_redone_are_not_dropped_unasked(write_notes, out):
    a, b = write_notes("a.jsonl", 2), write_notes("b.jsonl", 2)
    out.run(a, b, job=Distinct())
    out.run(write_notes("a.jsonl", 3), job=Distinct())
    assert len(out.rows("text")) == 5
    b.unlink()
    with pytest.raises(UnabbrError, match=r"b\.jsonl has gone.*--prune"):
        out.run(write_notes("a.jsonl", 4), job=Distinct())
    assert len(out.rows("text")) == 5


def test_another_job_needs_overwrite(write_notes, out):
    out.run(a := write_notes("a.jsonl", 2))
    with pytest.raises(UnabbrError, match=r"output of `tokenize`.*--overwrite"):
        out.run(a, job=Distinct(), reprocess=True)
    out.run(a, job=Distinct(), reprocess=True, prune=True)
    assert out.table().schema.names == ["text"]
    out.run(a, reprocess=True, prune=True)
    assert out.rows("id") == ["a-0", "a-1"]
    assert not list((out.path / "_texts").iterdir())
