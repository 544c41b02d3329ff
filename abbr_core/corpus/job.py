"""What a corpus job supplies. Splitting, reading, resuming and publishing are done for it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import pyarrow as pa

from abbr_core.corpus.counts import Counts

if TYPE_CHECKING:
    from abbr_core.corpus.workspace import Workspace

ROWS = ""
"""The table that is `DIR/*.parquet`. Any other is a folder whose name starts with `_`."""


@dataclass(frozen=True)
class Output:
    """A table with one Parquet part for each split."""

    schema: pa.Schema
    bucket_by: str | None = None
    """A `uint64` column of hashes, by which steps read the table one bucket at a time."""


class Step(Protocol):
    """Corpus-wide work, redone by every run once all splits and earlier steps are finished."""

    @property
    def label(self) -> str: ...

    def tasks(self, workspace: Workspace) -> Sequence[Any]:
        """Small picklable descriptions of work that can run side by side. Called once."""

    def run(self, task: Any, workspace: Workspace, counts: Counts) -> None:
        """Does one task, on any worker. An engine may repeat it."""


class Job(ABC):
    """Small picklable settings; subclasses are frozen dataclasses."""

    name: ClassVar[str]
    row_per_note: ClassVar[bool] = False
    """If so, `process` gives one of `ROWS` for each note, holding only the job's own columns.

    `id`, `source`, `run_id`, `processed_at` and `text` are put before them, kept fields after.
    """

    @abstractmethod
    def settings(self) -> Mapping[str, Any]:
        """JSON of all that changes what `process` gives, with fingerprints of models and files.

        A folder refuses a run whose settings differ. Loads no model: every rerun calls it.
        """

    @abstractmethod
    def outputs(self) -> Mapping[str, Output]: ...

    def load(self) -> None:  # noqa: B027
        """Loads models, cached per process. Called before each split; an error fails the job."""

    @abstractmethod
    def process(self, notes: pa.RecordBatch, counts: Counts) -> Mapping[str, pa.RecordBatch]:
        """Rows by table for about 2 MB of notes, with `id`, `source`, `text` and kept fields.

        Must not depend on batching. If it raises, the halves of the batch are tried until the
        note at fault is rejected alone; an `UnabbrError` fails the job instead. The counters
        `records`, `rows` (notes accepted), `rejects`, `text_bytes` and `repeated_ids` are taken.
        """

    def check(self, counts: Counts) -> None:  # noqa: B027
        """Raises `UnabbrError` if the totals over the inputs that a run names make it a failure."""

    def steps(self) -> Sequence[Step]:
        return ()

    def summary(self, counts: Counts) -> Sequence[str]:
        """The job's own lines of the closing summary."""
        return ()
