"""The same command again does only what is missing."""

import gzip
import json
import os
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from abbr_core.corpus.counts import Counts
from abbr_core.errors import UnabbrError
from abbr_core.expansion.tokenize_job import TokenizeJob

PACKED_OR_CUT = pytest.mark.parametrize("split_bytes", [None, 600])


@dataclass(frozen=True)
class Tuned(TokenizeJob):
    level: int = 1
    most_notes: int = 10**9

    def settings(self):
        return {"level": self.level}

    def check(self, counts):
        if counts.counters["rows"] > self.most_notes:
            raise UnabbrError("too many")


@dataclass(frozen=True)
class Unloadable(TokenizeJob):
    def load(self):
        raise AssertionError


def ids(**amounts):
    return sorted(f"{name}-{n}" for name, amount in amounts.items() for n in range(amount))


def test_the_row_and_the_manifest(write_notes, out):
    path = write_notes("a.jsonl", ["Ok. 5 zł"])
    out.run(path)
    manifest = json.loads((out.path / "_manifest.json").read_text())
    [row] = pq.read_table(out.path).to_pylist()
    assert row.pop("processed_at").isoformat() == manifest["last_run"]["started_at"]
    assert row == {
        "id": "a-0",
        "source": {"uri": f"file://{path}", "position": 1},
        "run_id": manifest["last_run"]["run_id"],
        "text": "Ok. 5 zł",
        "tokens": [{"start": a, "end": b} for a, b in [(0, 2), (2, 3), (4, 5), (6, 8)]],
    }
    metadata = out.table().schema.metadata
    assert metadata[b"unabbr.fingerprint"].decode() == manifest["fingerprint"]
    assert int(metadata[b"unabbr.format_version"]) == manifest["format_version"]
    assert manifest["groups"][0]["inputs"][0]["records"] == 1
    assert manifest["versions"]["pyarrow"] == pa.__version__
    assert not (out.path / "_staging").exists()


def test_nothing_new_loads_no_model(write_notes, tmp_path, monkeypatch, out):
    out.run(write_notes("in/a.jsonl", 5))
    stamps = out.stamps()
    (tmp_path / "link").symlink_to(tmp_path / "in")
    monkeypatch.chdir(tmp_path)
    manifest = out.run("in", "./link/*.jsonl", f"file://{tmp_path}/in/a.jsonl", job=Unloadable())
    assert (manifest.last_run.records, manifest.previous_run.records) == (0, 5)
    assert out.stamps() == stamps
    assert out.succeeded


@PACKED_OR_CUT
def test_add_change_keep_and_prune(split_bytes, write_notes, out):
    a, b, c = (write_notes(f"{name}.jsonl", 30) for name in "abc")
    out.run(a, b, c, split_bytes=split_bytes)
    first = dict(out.rows("id", "run_id"))
    stamps = out.stamps()
    out.run(d := write_notes("d.jsonl", 4), split_bytes=split_bytes)
    assert stamps.items() < out.stamps().items()

    c.unlink()
    manifest = out.run(a, write_notes("b.jsonl", 7), split_bytes=split_bytes)
    assert sorted(out.rows("id")) == ids(a=30, b=7, c=30, d=4)
    assert manifest.counts["counters"]["rows"] == 71
    assert {id for id, run in out.rows("id", "run_id") if first.get(id) == run} == {
        *ids(a=30, c=30)
    }

    out.run(b, d, prune=True, split_bytes=split_bytes)
    assert sorted(out.rows("id")) == ids(b=7, d=4)
    files = [path for path in out.path.rglob("*") if path.is_file()]
    assert not any(b"c.jsonl" in path.read_bytes() for path in files)


def test_a_change_of_the_same_size_is_noticed(write_notes, out):
    out.run(path := write_notes("a.jsonl", ["raz"]))
    write_notes("a.jsonl", ["dwa"])
    os.utime(path, (1, 1))
    out.run(path)
    assert out.rows("text") == ["dwa"]


@PACKED_OR_CUT
def test_other_settings_need_reprocess(split_bytes, write_notes, out):
    a = write_notes("a.jsonl", [*["stara"] * 40, b"{"])
    out.run(a, write_notes("b.jsonl", 3), job=Tuned(), split_bytes=split_bytes)
    out.run(c := write_notes("c.jsonl", [{"id": "a-0", "text": "nowa"}]), job=Tuned())
    before, rejects = sorted(out.rows("processed_at", "id", "text")), out.rejects()
    with pytest.raises(UnabbrError, match=r"level was 1 and is now 2.*--reprocess"):
        out.run(c, job=Tuned(2))
    assert out.succeeded

    a.unlink()
    manifest = out.run(c, job=Tuned(2), reprocess=True)
    assert sorted(out.rows("processed_at", "id", "text")) == before
    assert out.rejects() == rejects
    assert set(out.rows("run_id")) == {manifest.last_run.run_id}
    stamps = {pq.read_schema(out.path / p).metadata[b"unabbr.fingerprint"] for p in out.stamps()}
    assert stamps == {manifest.recipe.fingerprint.encode()}
    assert manifest.counts["counters"]["repeated_ids"] == 1

    out.run(c, job=Tuned(3), reprocess=True, prune=True)
    assert out.rows("text") == ["nowa"]
    assert not out.rejects()


@PACKED_OR_CUT
@pytest.mark.parametrize("reprocess", [False, True])
@pytest.mark.parametrize("fault", ["truncated", "rejected"])
def test_a_spoiled_file_adds_and_removes_no_rows(fault, reprocess, split_bytes, write_notes, out):
    plain, other = write_notes("a.jsonl", 60), write_notes("b.jsonl", 2)
    whole, path = gzip.compress(plain.read_bytes()), plain.with_suffix(".jsonl.gz")
    path.write_bytes(whole)
    out.run(path, other, split_bytes=split_bytes)
    stamps = out.stamps()
    path.write_bytes(whole[:-30] if fault == "truncated" else gzip.compress(b"<html>\n"))
    for _ in range(2):
        with pytest.raises(UnabbrError, match=rf"a\.jsonl\.gz: .*{fault}"):
            out.run(path, other, reprocess=reprocess, split_bytes=split_bytes)
        assert out.stamps() == stamps
        assert not out.succeeded
    path.write_bytes(gzip.compress(write_notes("a.jsonl", 5).read_bytes()))
    out.run(path, other, split_bytes=split_bytes)
    assert sorted(out.rows("id")) == ids(a=5, b=2)
    assert not (out.path / "_staging").exists()


def test_settings_may_change_while_all_was_rejected(write_notes, out):
    path = write_notes("a.jsonl", [{"body": "raz"}])
    with pytest.raises(UnabbrError, match="--text-field"):
        out.run(path)
    out.run(path, text_field="body")
    assert (out.rows("text"), out.rejects()) == (["raz"], [])


def test_overwriting_with_a_spoiled_file_keeps_the_old_rows(write_notes, out):
    out.run(write_notes("a.jsonl", 3))
    with pytest.raises(UnabbrError, match="keeps the rows that it had"):
        out.run(write_notes("b.jsonl", [b"<html>"]), reprocess=True, prune=True)
    assert out.rows("id") == ids(a=3)


def test_an_emptied_file_keeps_its_rows_unless_pruned(write_notes, out):
    out.run(write_notes("a.jsonl", 3))
    with pytest.raises(UnabbrError, match=r"a\.jsonl: now empty.*--prune"):
        out.run(path := write_notes("a.jsonl", 0))
    assert len(out.rows("id")) == 3
    out.run(path, prune=True)
    assert not out.rows("id")


def test_sound_files_go_through_beside_a_truncated_one(write_notes, out):
    files = [write_notes(f"{name}.jsonl", 3) for name in "abc"]
    files[1].write_bytes(files[1].read_bytes()[:-5])
    with pytest.raises(UnabbrError, match=r"b\.jsonl, line 3: truncated"):
        out.run(*files)
    assert out.rows("id") == ids(a=3, c=3)


def test_the_jobs_check_fails_a_retry_too(write_notes, out):
    path = write_notes("a.jsonl", 5)
    for _ in range(2):
        with pytest.raises(UnabbrError, match="too many"):
            out.run(path, job=Tuned(most_notes=4))
        assert not out.succeeded


def test_a_lost_part_is_made_again(write_notes, out):
    out.run(path := write_notes("a.jsonl", 50), split_bytes=1_000)
    (out.path / min(out.stamps())).unlink()
    out.run(path)
    assert sorted(out.rows("id")) == ids(a=50)


def test_a_pattern_that_matches_nothing_fails(write_notes, tmp_path, out):
    with pytest.raises(UnabbrError, match=r"\*\.csv: matches no input"):
        out.run(tmp_path / "*.csv")
    assert not out.path.exists()
    out.run(path := write_notes("a.jsonl", 2))
    with pytest.raises(UnabbrError, match="gone: matches no input"):
        out.run(path, tmp_path / "gone", prune=True)
    assert len(out.rows("id")) == 2
    assert not out.succeeded


def test_folders_and_globs(write_notes, tmp_path, out):
    for name in ("[x] y/a.jsonl", "[x] y/sub/b.jsonl", ".hidden/c.jsonl", "_d.jsonl", "README.md"):
        write_notes(name, 1)
    out.run(tmp_path)
    out.beside("another").run(tmp_path)
    assert out.beside("another").rows("id") == ids(a=1, b=1)
    for _ in range(2):
        out.run(tmp_path, tmp_path / "**" / "*.jsonl")
        assert out.rows("id") == ids(a=1, b=1)
    out.run(tmp_path / "[x] y" / "*.jsonl", prune=True)
    assert out.rows("id") == ids(a=1)
    with pytest.raises(UnabbrError, match="this is the output folder"):
        out.run(out.path)


def test_links_are_followed(write_notes, tmp_path, out):
    folder, target = write_notes("in/a.jsonl", 1).parent, write_notes("b.jsonl", ["raz"])
    (folder / "b.jsonl").symlink_to(target)
    (folder / "more").symlink_to(write_notes("elsewhere/c.jsonl", 1).parent)
    (folder / "loop").symlink_to(folder)
    (folder / "_hidden").symlink_to(folder / "more")
    out.run(folder)
    os.utime(write_notes("b.jsonl", ["dwa"]), (1, 1))
    out.run(folder)
    assert sorted(out.rows("id")) == ids(a=1, b=1, c=1)
    assert "dwa" in out.rows("text")
    assert out.run(folder / "b.jsonl").last_run.records == 0


def test_what_we_did_not_write_is_never_deleted(write_notes, out):
    theirs = [write_notes("out/notes.txt", 1), write_notes("out/_mine/b.jsonl", 1)]
    out.run(path := write_notes("a.jsonl", 2))
    part = min(out.stamps())
    (out.path / "_mine" / part).write_bytes((out.path / part).read_bytes())
    theirs += [out.path / "_mine" / part, write_notes("out/theirs.parquet", 1)]
    out.run(path, reprocess=True, prune=True)
    assert all(path.exists() for path in theirs)
    assert part not in out.stamps()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("data.parquet", "", "not ours"),
        ("_staging/theirs", "", "not ours"),
        ("_manifest.json", "{}", "not ours"),
        ("_manifest.json", '{"format_version": 99}', "Upgrade unabbr"),
    ],
)
def test_a_folder_that_is_not_ours_is_refused(name, content, cause, write_notes, out):
    theirs = write_notes(f"out/{name}", [content.encode()])
    with pytest.raises(UnabbrError, match=cause):
        out.run(write_notes("a.jsonl", 1), reprocess=True, prune=True)
    assert theirs.read_text().strip() == content


def test_only_forms_in_twenty_notes_are_shown():
    counts = Counts()
    for _ in range(10):
        batch = Counts()
        batch.tally_forms("short", pa.array(["r.", "r.", *["Nowak"] * 9]), np.array([0, *[1] * 10]))
        counts.merge(Counts.from_json(batch.stored()))
    assert counts.shown()["forms"] == {"short": {"r.": [20, 20]}}
