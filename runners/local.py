"""Runs a job on this machine's cores.

Beam's driver runs in a child process, so that this one can always stop it: a Beam runner whose
worker has died waits for ever.
"""

import gc
import logging
import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.abc import MetaPathFinder
from multiprocessing.connection import Connection

import pyarrow as pa

from abbr_core.corpus.job import Job
from abbr_core.corpus.run import Run
from abbr_core.errors import UnabbrError
from runners.corpus_command import Invocation
from runners.summary import progress_bar

_UNUSED = (
    "pandas", "pymongo", "bson", "regex", "requests",
    "google.cloud", "google.auth", "google.api_core",
)  # fmt: skip
_UNSAFE_TO_FORK = ("grpc", "gcsfs", "torch")


def prepare(job: Job, invocation: Invocation) -> Job:
    _spare_arrow_pandas()
    return job


def _spare_arrow_pandas() -> None:
    """Arrow looks for pandas once, when it makes its first array."""
    with _hiding_unused_modules():
        pa.array([])


class _Hider(MetaPathFinder):
    def find_spec(self, name: str, *_: object) -> None:
        if name in _UNUSED:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


@contextmanager
def _hiding_unused_modules() -> Iterator[None]:
    """Beam and Arrow import these if they are installed, which would double the start-up."""
    sys.meta_path.insert(0, hider := _Hider())
    try:
        yield
    finally:
        sys.meta_path.remove(hider)


def launch(run: Run, invocation: Invocation) -> None:
    workers, uncut = invocation.workers or usable_cores(), run.uncut_files()
    if workers > 1 and not uncut:
        workers = _useful_workers(run, workers)
    if workers == 1 and not invocation.beam_arguments:
        with progress_bar(run):
            run.complete()  # There is nothing to share out, so Beam's start-up is spared.
        return

    forking = sys.platform == "linux" and sys.modules.keys().isdisjoint(_UNSAFE_TO_FORK)
    processes = multiprocessing.get_context("fork" if forking else "spawn")
    ours, theirs = processes.Pipe()
    # A user's own Beam options can start workers that do not wait for our word.
    cutting = len(uncut) > 1 or bool(invocation.beam_arguments)
    arguments = run, cutting, workers, invocation.beam_arguments, theirs
    driver = processes.Process(target=_drive, args=arguments)  # type: ignore[attr-defined]
    driver.start()
    theirs.close()
    try:
        with progress_bar(run):
            if len(uncut) == 1:
                run.cut(uncut[0])  # Only one core can do this, so it overlaps Beam's start-up.
            ours.send("go")
            failure = ours.recv()
    except EOFError, ConnectionError:
        failure = "Beam's driver process died. Run the same command again to go on."
    except BaseException:
        _stop(driver, ours)
        raise
    if failure:
        _stop(driver, ours)
        raise UnabbrError(failure)
    driver.join()


def _useful_workers(run: Run, offered: int) -> int:
    splits = len(run.unfinished_splits())
    if run.job.steps():  # They read the finished parts too.
        return offered if splits + len(run.finished_parts()) > 1 else 1
    return max(1, min(offered, splits))


def _stop(driver: multiprocessing.Process, connection: Connection) -> None:
    """Workers end when the driver does; the connection closes when the last has."""
    driver.kill()
    driver.join()
    with suppress(EOFError, ConnectionError):
        while connection.poll(5):
            connection.recv()


def _drive(
    run: Run, cutting: bool, workers: int, beam_arguments: list[str], launcher: Connection
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, usable_cores() // workers)))
    _spare_arrow_pandas()
    with _hiding_unused_modules():
        gc.disable()
        logging.disable(logging.WARNING)
        from runners.local_beam import run_pipeline

    logging.disable(logging.NOTSET)
    gc.freeze()
    gc.enable()
    run_pipeline(run, cutting, workers, beam_arguments, launcher)


def usable_cores() -> int:
    cores = os.process_cpu_count()
    with suppress(OSError, ValueError), open("/sys/fs/cgroup/cpu.max") as limit:  # noqa: PTH123
        quota, period = map(int, limit.read().split())
        cores = min(cores or 1, -(-quota // period))
    return cores or 1
