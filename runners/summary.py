"""What a corpus job prints: its plan, its progress and its closing summary."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from abbr_core.corpus.counts import Counts
from abbr_core.corpus.files import shown
from abbr_core.corpus.folder import REJECTS
from abbr_core.corpus.job import Job
from abbr_core.corpus.manifest import Manifest
from abbr_core.corpus.run import Run
from abbr_core.corpus.starting import Start
from abbr_core.errors import UnabbrError

_LISTED_FILES = 20


def plan_lines(job: Job, start: Start) -> Iterator[str]:
    yield from _input_lines(start)
    inputs = [(r, group.stored_in) for group in start.plan.groups for r in group.inputs]
    megabytes = sum(record.size for record, _ in inputs) / 1e6
    yield f"Would process {_counted(len(inputs), 'file')} ({megabytes:,.1f} MB)."
    for record, stored in inputs[:_LISTED_FILES]:
        yield f"  {shown(record.uri)} ({'from its stored text' if stored else record.format})"
    if len(inputs) > _LISTED_FILES:
        yield f"  and {len(inputs) - _LISTED_FILES:,} more"
    if start.files["pruned"]:
        yield f"Would delete the rows of {_counted(start.files['pruned'], 'file')}."
    if job.steps():
        yield f"Would redo: {'; '.join(step.label for step in job.steps())}."


def summary_lines(job: Job, start: Start, manifest: Manifest) -> Iterator[str]:
    run = manifest.last_run
    counts, folder = Counts.from_json(run.counts), start.lease.folder
    yield from _input_lines(start)
    if start.plan.changes or job.steps():
        megabytes = run.text_bytes / 1e6
        yield (
            f"{_counted(counts.counters['rows'], 'note')}, {_counted(run.rejects, 'reject')}; "
            f"{megabytes:,.1f} MB of text in {run.seconds:,.1f} s, "
            f"{megabytes / run.seconds:,.1f} MB/s on {_counted(run.workers_used or 1, 'worker')}"
        )
        for reason, amount in counts.tallies.get("rejects", {}).items():
            yield f"  {amount:,} in {folder}/{REJECTS}: {reason}"
        yield from job.summary(Counts.from_json(manifest.counts) if job.steps() else counts)
    else:
        yield "Nothing new to process."
    totals = Counts.from_json(manifest.counts).counters
    repeated = f", with {_counted(totals['repeated_ids'], 'repeated id')}"
    held = _counted(totals["rows_written"], "row") if totals["rows_written"] else None
    held = held or f"the results of {_counted(totals['rows'], 'note')}"
    yield f"{folder} holds {held}{repeated if totals['repeated_ids'] else ''}."


def _input_lines(start: Start) -> Iterator[str]:
    yield "Input files: " + "; ".join(f"{n:,} {state}" for state, n in start.files.items() if n)
    if start.passed_over:
        yield (
            f"Passed over {_counted(len(start.passed_over), 'file')} of no known format, such as "
            f"{shown(start.passed_over[0])} (see --format)."
        )


def _counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


@contextmanager
def progress_bar(run: Run) -> Iterator[None]:
    """On a terminal, follows the receipts that workers leave, so it serves every runner."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    ended = threading.Event()

    def follow(bar: Progress) -> None:
        task, parts = bar.add_task("Cutting large files", total=None), set[str]()
        while not ended.wait(0.5 if run.folder.is_local else 10):
            with suppress(UnabbrError):
                if not parts and not run.uncut_files():
                    parts = {split.part for split in run.splits()}
                    bar.update(task, description="Splits", total=len(parts) or None)
                done = len(parts & run.finished_parts())
                bar.update(task, completed=done)
                if parts and done == len(parts):
                    bar.update(task, description="Finishing")

    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        follower = threading.Thread(target=follow, args=[bar], daemon=True)
        follower.start()
        try:
            yield
        finally:
            ended.set()
            follower.join()
