"""The local runner, as real processes."""

import contextlib
import json
import os
import pty
import random
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

NOTES, SPLITS = 4_000, 28


@pytest.fixture
def notes(write_notes):
    return write_notes("in put/a.jsonl", NOTES)


@pytest.fixture
def launch(unabbr, notes, out):
    """Starts `tokenize` on two workers; the notes make `SPLITS` splits."""
    started = []

    def start(*arguments, command=unabbr.command, **settings):
        ours = ["tokenize", notes, "-o", out.path, "--workers", 2, "--split-mb", 0.006, *arguments]
        settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **settings}
        line = [*command, *map(str, ours)]
        started.append(psutil.Popen(line, text=True, start_new_session=True, **settings))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def wait_until(condition, process):
    while process.poll() is None and not condition():
        time.sleep(0.002)


def assert_ended(processes):
    def is_running(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 20
    while any(map(is_running, processes)):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_two_workers_on_loopback_from_a_path_with_spaces(launch, notes, tmp_path, out):
    (tmp_path / "my env").symlink_to(sys.prefix)
    python = tmp_path / "my env" / Path(sys.executable).relative_to(sys.prefix)
    job = launch(command=[python, "-c", "from runners.cli import main; main()"])
    wait_until(out.stamps, job)
    sockets = [s for child in job.children(recursive=True) for s in child.net_connections()]
    listening = {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN}
    output, errors = job.communicate()
    assert (job.returncode, errors) == (0, "")
    assert listening and listening <= {"127.0.0.1", "::ffff:127.0.0.1"}
    assert "4,000 notes, 0 rejects" in output
    run = json.loads((out.path / "_manifest.json").read_text())["last_run"]
    assert (run["runner"], run["workers_used"], run["rows"]) == ("local", 2, NOTES)
    assert len(out.stamps()) == SPLITS, "with fewer, the kills below would wait for the job's end"
    out.beside("whole").run(notes)
    assert out.rows("id", "source", "tokens") == out.beside("whole").rows("id", "source", "tokens")


def test_one_worker_does_without_beam(launch, out):
    script = "import sys; sys.modules['apache_beam'] = None; from runners.cli import main; main()"
    job = launch("--workers", 1, command=[sys.executable, "-c", script])
    assert (job.communicate()[1], job.returncode) == ("", 0)
    assert len(out.stamps()) == SPLITS
    assert len(out.rows("id")) == NOTES


@pytest.mark.parametrize("seed", range(20))
def test_killed_at_any_moment(seed, launch, notes, out):
    """The launcher, Beam's driver or a worker is killed once some share of the files exist."""
    chance, victim = random.Random(seed), ["launcher", "driver", "worker", "worker"][seed % 4]
    folder = chance.choice(["_staging/pieces", "", "", "_counts"])
    files = chance.randrange(2 * SPLITS if folder == "_counts" else SPLITS)
    job = launch()
    with contextlib.suppress(FileNotFoundError):  # A job that gets to its end deletes the pieces.
        wait_until(lambda: len(list((out.path / folder).glob("part-*"))) > files, job)
    if victim != "launcher":
        wait_until(lambda: len(job.children(recursive=True)) == 3, job)
    time.sleep(chance.random() / 100)
    family = [job]
    with contextlib.suppress(psutil.NoSuchProcess, IndexError):
        family += job.children(recursive=True)
        family[{"launcher": 0, "driver": 1, "worker": -1}[victim]].kill()
    _, errors = job.communicate(timeout=120)
    assert_ended(family)
    assert job.returncode == 0 or victim == "launcher" or "died" in errors
    assert "Traceback" not in errors

    expected = [f"a-{n}" for n in range(NOTES)]
    seen = out.rows("id")
    assert len(seen) == len(set(seen))
    assert seen == expected or not out.succeeded
    out.run(notes)
    assert out.rows("id") == expected


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_stops_cleanly(number, workers, launch, write_notes, out):
    job = launch(write_notes("more.jsonl", 5 * NOTES), "--workers", workers)
    wait_until(out.stamps, job)
    family = job.children(recursive=True)
    os.killpg(job.pid, number) if number == signal.SIGINT else job.send_signal(number)
    _, errors = job.communicate(timeout=60)
    assert (job.returncode, errors) == (
        128 + number,
        "Stopped. The same command goes on from here.\n",
    )
    assert_ended(family)
    assert not out.succeeded


def test_a_full_disk(launch, notes, out):
    """No file may grow past a limit, which the part that holds one long note reaches."""
    (long := notes.with_name("long.txt")).write_text(random.Random(0).randbytes(200_000).hex())

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    job = launch(long, preexec_fn=limit_files)
    _, errors = job.communicate(timeout=120)
    assert job.returncode == 1
    assert "cannot write" in errors
    assert "Traceback" not in errors
    assert 0 < len(out.rows("id")) <= NOTES
    assert not out.succeeded
    out.run(notes, long)
    assert len(out.rows("id")) == NOTES + 1


def test_a_bad_file_fails_by_name_and_leaks_no_text(launch, write_notes, out):
    job = launch(
        write_notes("bad.jsonl", [b'{"text": Kowalski}']), "--workers", 1, "--", "--job_name=a"
    )
    output, errors = job.communicate()
    assert job.returncode == 1
    assert errors.startswith("Error: ") and "bad.jsonl: 1 of 1 records" in errors
    side_files = [(out.path / name).read_text() for name in ("_manifest.json", "_report.html")]
    assert not any("Kowalski" in text for text in [output, errors, *side_files])
    assert len(out.rows("id")) == NOTES
    assert not out.succeeded


def test_a_users_own_running_mode_loses_no_piece_of_a_large_file(launch, out):
    process = launch("--", "--direct_running_mode=multi_threading")
    process.communicate()
    assert process.returncode == 0
    assert len(set(out.rows("id"))) == NOTES


@pytest.mark.parametrize("workers", [1, 2])
def test_a_terminal_shows_progress(workers, launch, write_notes):
    ours, theirs = pty.openpty()
    more = write_notes("more.jsonl", 10 * NOTES)  # so that the run outlasts the bar's first look
    job = launch(more, "--workers", workers, stderr=theirs, env={**os.environ, "TERM": "xterm"})
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
        while chunk := terminal.read(4096):
            shown += chunk
    assert job.wait() == 0
    assert b"Splits" in shown or b"Finishing" in shown


def test_a_dry_run_changes_nothing(unabbr, write_notes, out):
    out.run(write_notes("a.jsonl", 2))
    before = {path: path.stat().st_mtime_ns for path in out.path.rglob("*")}
    result = unabbr("tokenize", write_notes("b.jsonl", 2), "-o", out.path, "--prune", "--dry-run")
    assert "1 pruned; 1 new" in result.stdout
    assert "b.jsonl (jsonl)" in result.stdout
    assert {path: path.stat().st_mtime_ns for path in out.path.rglob("*")} == before
