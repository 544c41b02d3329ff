"""Starts a corpus job on the chosen runner, and tells the user how it goes."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import click

from abbr_core.corpus.job import Job
from abbr_core.corpus.manifest import Manifest
from abbr_core.corpus.run import Run
from abbr_core.corpus.starting import Detached, Start, preview, start
from abbr_core.errors import UnabbrError
from runners.corpus_command import Invocation
from runners.summary import plan_lines, progress_bar, summary_lines

__all__ = ["Detached", "launch_job"]

_REUSED_BLOCK = 30 << 20


def launch_job(job: Job, invocation: Invocation) -> None:
    """A runner is a module with `prepare(job, invocation)` and `launch(run, invocation)`."""
    bytes(_REUSED_BLOCK)  # Once it has freed one, glibc keeps blocks of this size for reuse.
    runner = import_module(f"runners.{invocation.runner}")
    job = runner.prepare(job, invocation)
    if invocation.dry_run:
        click.echo("\n".join(plan_lines(job, preview(job, invocation.options))))
        return
    try:
        with _stopping_cleanly(), start(job, invocation.options, invocation.runner) as started:
            run = Run.of(job, invocation.options, started)
            try:
                if not started.plan.changes and not job.steps():
                    run.complete()
                elif invocation.runner == "local":
                    runner.launch(run, invocation)  # It shows progress itself, once it has forked.
                else:
                    with progress_bar(run):
                        runner.launch(run, invocation)
            except UnabbrError:
                with suppress(UnabbrError):
                    _summarise(run, started)
                raise
            if not _summarise(run, started):
                raise UnabbrError("The job ended before its last step. Run it again.")
    except Detached as detached:
        click.echo(str(detached))


def _summarise(run: Run, started: Start) -> bool:
    manifest = Manifest.read(run.folder)
    if not manifest or manifest.last_run.run_id != run.run_id or not manifest.last_run.finished:
        return False
    click.echo("\n".join(summary_lines(run.job, started, manifest)))
    return True


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """Turns Ctrl-C and SIGTERM into an exit that unwinds, and so stops the workers."""
    received: list[int] = []

    def stop(number: int, _: Any) -> None:
        received.append(number)
        raise KeyboardInterrupt

    numbers = [signal.SIGINT, signal.SIGTERM]
    in_main_thread = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, stop) for number in numbers if in_main_thread}
    try:
        yield
    except KeyboardInterrupt:
        click.echo("Stopped. The same command goes on from here.", err=True)
        sys.exit(128 + (received or numbers)[0])
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
