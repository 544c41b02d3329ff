"""A run stopped at any write leaves a sound folder, and a rerun finishes it."""

import itertools
import json
import time
from pathlib import Path

import fsspec
import pyarrow.parquet as pq
import pytest
from fsspec.implementations.memory import MemoryFileSystem

from abbr_core.corpus import report
from abbr_core.corpus.folder import Folder
from abbr_core.corpus.lease import LEASE, LEASE_SECONDS
from abbr_core.corpus.options import CorpusOptions
from abbr_core.corpus.run import Run, run_job
from abbr_core.corpus.starting import start
from abbr_core.errors import UnabbrError
from abbr_core.expansion.tokenize_job import TokenizeJob


class Crash(BaseException):
    pass


class FlakyStore(MemoryFileSystem):
    """An object store that raises `fault` for every write after the first `writes`."""

    protocol = "flaky"
    store, pseudo_dirs = {}, [""]
    writes, fault = None, None

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(path.removeprefix("flaky://"))

    def _spend(self):
        if FlakyStore.writes is not None:
            FlakyStore.writes -= 1
            if FlakyStore.writes < 0:
                raise FlakyStore.fault

    def put_file(self, *arguments, **settings):
        self._spend()
        super().put_file(*arguments, **settings)

    def cp_file(self, *arguments, **settings):
        self._spend()
        super().cp_file(*arguments, **settings)

    def rm_file(self, path):
        self._spend()
        super().rm_file(path)


@pytest.fixture
def store(monkeypatch):
    fsspec.register_implementation("flaky", FlakyStore, clobber=True)
    monkeypatch.setattr(FlakyStore, "store", {})
    monkeypatch.setattr(FlakyStore, "writes", None)
    monkeypatch.setattr(report, "render_report", lambda manifest: "")
    return FlakyStore()


def texts(store):
    parts = store.glob("/out/*.parquet")
    return sorted(t for p in parts for t in pq.read_table(store.open(p))["text"].to_pylist())


@pytest.mark.parametrize(("fault", "reprocess"), [(Crash, True), (ConnectionError, False)])
def test_stopped_at_every_write(fault, reprocess, store, write_notes):
    """A large file and a packed one change, one is added, and one is gone but keeps its rows."""
    old = {"big": ["big old"] * 75, "small": ["small old"], "gone": ["gone"]}
    new = {"big": ["big new"] * 76, "small": ["small new"] * 2, "added": ["added"]}

    def options(files, **settings):
        paths = tuple(str(write_notes(f"{name}.jsonl", notes)) for name, notes in files.items())
        return CorpusOptions(paths, "flaky://out", split_bytes=1_300, **settings)

    first = options(old)
    run_job(TokenizeJob(), first)
    Path(first.inputs[-1]).unlink()
    before, second = store.cat(store.find("/out")), options(new, reprocess=reprocess)
    expected = sorted(["gone", *itertools.chain(*new.values())])
    for writes in itertools.count():
        store.store.clear()
        store.pipe(before)
        FlakyStore.writes, FlakyStore.fault = writes, fault
        try:
            run_job(TokenizeJob(), second)
            break
        except Crash, UnabbrError:
            FlakyStore.writes = None
        seen = texts(store)
        for name in ("big", "small"):
            assert not {f"{name} old", f"{name} new"} <= set(seen)
        assert seen.count("gone") <= 1
        if writes and store.exists("/out/_SUCCESS"):
            assert seen == expected
        store.store.pop(f"/out/{LEASE}", None)
        manifest = run_job(TokenizeJob(), second)
        assert texts(store) == expected
        assert manifest.counts["counters"]["rows"] == len(expected)
        assert not store.find("/out/_staging")
    assert writes > 25


def test_finished_splits_are_not_done_again(write_notes, out):
    options = CorpusOptions((str(write_notes("a.jsonl", 100)),), str(out.path), split_bytes=1_000)
    with pytest.raises(Crash), start(TokenizeJob(), options, "python") as started:
        run = Run.of(TokenizeJob(), options, started)
        run.cut(*run.uncut_files())
        run.process(run.unfinished_splits()[1])
        raise Crash
    stamps = out.stamps()
    resumed = out.run(*options.inputs, write_notes("0.jsonl", 1)).last_run
    assert len(stamps) == 1
    assert 0 < resumed.text_bytes < resumed.counts["counters"]["text_bytes"]
    assert stamps.items() < out.stamps().items()
    assert len(out.rows("id")) == len(set(out.rows("id"))) == 101


@pytest.mark.parametrize("remote", [False, True])
def test_a_folder_in_use_is_refused(remote, store, write_notes, out):
    options = CorpusOptions(
        (str(write_notes("a.jsonl", 1)),), "flaky://out" if remote else str(out.path)
    )
    with start(TokenizeJob(), options, "python") as started:
        with pytest.raises(UnabbrError, match="in use by another run"):
            run_job(TokenizeJob(), options)
        assert Run.of(TokenizeJob(), options, started).complete().last_run.rows == 1


def test_a_lease_expires_and_its_run_may_write_no_more(store, write_notes, monkeypatch):
    options = CorpusOptions((str(write_notes("a.jsonl", 1)),), "flaky://out")
    with start(TokenizeJob(), options, "dataflow") as started:
        stalled = Run.of(TokenizeJob(), options, started)
    [split] = stalled.unfinished_splits()
    later = time.time() + LEASE_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    with start(TokenizeJob(), options, "python") as started:
        with pytest.raises(UnabbrError, match="another has taken over"):
            stalled.process(split)
        assert not texts(store)
        Run.of(TokenizeJob(), options, started).complete()
    assert len(texts(store)) == 1


def test_workers_renew_the_lease(store, write_notes, monkeypatch):
    options = CorpusOptions((str(write_notes("a.jsonl", 1)),), "flaky://out")
    with start(TokenizeJob(), options, "dataflow") as started:
        run = Run.of(TokenizeJob(), options, started)
    later = time.time() + LEASE_SECONDS / 2
    monkeypatch.setattr(time, "time", lambda: later)
    run.process(*run.unfinished_splits())
    assert json.loads(Folder("flaky://out").read(LEASE))["expires_at"] == later + LEASE_SECONDS
