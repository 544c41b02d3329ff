"""What a corpus-wide step sees of the output folder."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from abbr_core.corpus.counts import Counts
from abbr_core.corpus.folder import SCRATCH, Folder, in_table
from abbr_core.corpus.inputs import InputRecord
from abbr_core.corpus.job import ROWS, Job, Output
from abbr_core.corpus.lease import Lease
from abbr_core.corpus.manifest import Manifest
from abbr_core.corpus.parts import Bucket, open_part, part_writer, read_part
from abbr_core.corpus.totals import total_counts

BUCKET_BYTES = 64 << 20
_SUFFIX = ".parquet.waiting"

__all__ = ["Bucket", "Workspace"]


@dataclass
class Workspace:
    job: Job
    lease: Lease
    steps_done: int
    """How many steps came before this one."""
    rows_written: int = 0

    @property
    def folder(self) -> Folder:
        return self.lease.folder

    @cached_property
    def manifest(self) -> Manifest:
        manifest = Manifest.read(self.folder)
        assert manifest is not None
        return manifest

    @property
    def inputs(self) -> Mapping[str, InputRecord]:
        return self.manifest.inputs

    @cached_property
    def counts(self) -> Counts:
        """The totals of all splits and earlier steps."""
        return total_counts(self.folder, self.manifest.groups).merge(self.step_counts())

    def step_counts(self) -> Counts:
        names = [
            f"{self._root}/counts/{step}/{name}"
            for step in range(self.steps_done)
            for name in self.folder.names(f"{self._root}/counts/{step}")
        ]
        counts = Counts()
        for name, data in zip(names, self.folder.read_each(names), strict=True):
            counts.merge(Counts.from_json(self.folder.decode(name, data or b"", dict)))
        return counts

    def save_counts(self, task: int, counts: Counts) -> None:
        self.folder.write_json(f"{self._root}/counts/{self.steps_done}/{task}", counts.stored())

    def parts(self, table: str) -> list[str]:
        """The files of a table that the splits or a step wrote."""
        parts = []
        if table in self.job.outputs():
            names = (name for group in self.manifest.groups for name in group.part_names)
            parts += [in_table(table, f"{name}.parquet") for name in names]
        for kind in ("results", "scratch"):
            folder = f"{self._root}/{kind}/{table}".rstrip("/")
            parts += [f"{folder}/{name}" for name in self.folder.names(folder)]
        return parts

    def buckets(self, table: str) -> list[Bucket]:
        """Ranges of a bucketed table's hashes, each with about `BUCKET_BYTES` of rows."""
        size = 0
        for name in self.parts(table):
            with open_part(self.folder, name) as part:
                groups = map(part.metadata.row_group, range(part.num_row_groups))
                size += sum(group.total_byte_size for group in groups)
        count = size // BUCKET_BYTES + 1
        return [Bucket(index, count) for index in range(count)]

    def read(
        self,
        table: str,
        columns: Sequence[str] | None = None,
        *,
        parts: Sequence[str] | None = None,
        bucket: Bucket | None = None,
    ) -> Iterator[pa.RecordBatch]:
        within = (str(self.job.outputs()[table].bucket_by), bucket) if bucket else None
        for name in self.parts(table) if parts is None else parts:
            self.lease.keep()
            yield from read_part(self.folder, name, columns, within)

    def read_all(
        self,
        table: str,
        columns: Sequence[str] | None = None,
        *,
        parts: Sequence[str] | None = None,
        bucket: Bucket | None = None,
    ) -> pa.Table:
        """With no columns at all if a step's table has no parts."""
        if batches := list(self.read(table, columns, parts=parts, bucket=bucket)):
            return pa.Table.from_batches(batches).replace_schema_metadata()
        for name in (parts or self.parts(table))[:1]:
            with open_part(self.folder, name) as part:
                empty = part.schema_arrow.remove_metadata().empty_table()
            return empty.select(columns or empty.schema.names)
        return pa.table({})

    def write(
        self,
        table: str,
        name: str,
        schema: pa.Schema,
        batches: Iterable[pa.RecordBatch | pa.Table],
        *,
        scratch: bool = False,
    ) -> None:
        """Writes `table/name.parquet`, published when the run succeeds unless it is scratch."""
        target = f"{self._root}/{'scratch' if scratch else 'results'}/{in_table(table, name)}"
        fingerprint = self.manifest.recipe.fingerprint
        with part_writer(self.folder, target + _SUFFIX, Output(schema), fingerprint) as writer:
            for batch in [batches] if isinstance(batches, pa.Table | pa.RecordBatch) else batches:
                self.lease.keep()
                writer.write(batch)
        if table == ROWS and not scratch:
            self.rows_written += writer.rows

    def results(self) -> list[tuple[str, str]]:
        """Where each file that the steps wrote is, and where it belongs."""
        folder = f"{self._root}/results"
        names = self.folder.names(folder, deep=True)
        return [(f"{folder}/{name}", name.removesuffix(".waiting")) for name in names]

    def read_file(self, name: str) -> bytes | None:
        return self.folder.read(name)

    def write_file(self, name: str, data: bytes) -> None:
        """Publishes a side file at once. No run deletes it."""
        self.lease.confirm()
        self.folder.write(name, data)

    @property
    def _root(self) -> str:
        return f"{SCRATCH}/{self.lease.run_id}"
