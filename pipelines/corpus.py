"""Any corpus job as a Beam pipeline. Elements are splits and tasks, never notes."""

import json
import re
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics

from abbr_core.corpus.run import Phase, Run
from abbr_core.errors import UnabbrError

COUNTER_NAMESPACE = "unabbr"
_MARK = "unabbr stopped: "


class RunCorpusJob(beam.PTransform):  # type: ignore[misc]
    """Each phase starts when the one before has ended; the last step writes the manifest.

    Without `cutting`, the caller sees to it that large files are cut before the pipeline runs.
    """

    def __init__(self, run: Run, *, cutting: bool = True) -> None:
        super().__init__(run.job.name)
        self._run, self._cutting = run, cutting

    def expand(self, pipeline: Any) -> Any:
        ready = pipeline | "Start" >> beam.Create([0])
        for phase in self._run.phases(cutting=self._cutting):
            ready = ready | phase.label >> _RunPhase(phase)
        return ready | "Write the manifest" >> beam.Map(_finish, self._run)


class _RunPhase(beam.PTransform):  # type: ignore[misc]
    def __init__(self, phase: Phase) -> None:
        super().__init__()
        self._phase = phase

    def expand(self, ready: Any) -> Any:
        return (
            ready
            | "List tasks" >> beam.FlatMap(_list_tasks, self._phase)
            | "Share out" >> beam.Reshuffle()
            | "Work" >> beam.Map(_work, self._phase)
            | "Wait for all" >> beam.CombineGlobally(sum).without_defaults()
        )


def _list_tasks(_: int, phase: Phase) -> Sequence[tuple[Any, ...]]:
    """At least one element, so that "Wait for all" needs no default.

    A default adds side branches, which all start at once and use up Flink's network buffers.
    """
    with _marking_errors():
        return [(task,) for task in phase.tasks()] or [()]


def _work(task_or_nothing: tuple[Any, ...], phase: Phase) -> int:
    if not task_or_nothing:
        return 0
    with _marking_errors():
        counts = phase.work(*task_or_nothing)
    for name, amount in counts.flat().items():
        Metrics.counter(COUNTER_NAMESPACE, name).inc(amount)
    return 1


def _finish(_: int, run: Run) -> None:
    with _marking_errors():
        run.finish()


@contextmanager
def _marking_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        message = str(error)
        if not isinstance(error, UnabbrError):
            # Other errors may quote a note, and engines log what they catch.
            detail = f": {message}" if isinstance(error, ImportError | OSError) else ""
            stack = "".join(traceback.format_tb(error.__traceback__))
            message = f"The job raised {type(error).__name__}{detail}\n{stack}"
        raise RuntimeError(_MARK + json.dumps(message, ensure_ascii=False)) from None


def user_message(failure: str) -> str | None:
    """The message of the `UnabbrError` inside what an engine reports, if that was the cause."""
    found = re.search(rf'{_MARK}("(?:[^"\\\n]|\\.)*")', failure)
    return str(json.loads(found[1])) if found else None
