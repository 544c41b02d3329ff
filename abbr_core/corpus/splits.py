"""Does one split: reads its notes, runs the job on them, and publishes its parts and receipt."""

import os
import socket
import traceback
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.corpus.counts import Counts
from abbr_core.corpus.folder import RECEIPTS, REJECTS, Folder, in_table, staged
from abbr_core.corpus.formats.protocol import Piece, Reject
from abbr_core.corpus.hashing import Hashes, hash_strings
from abbr_core.corpus.inputs import InputRecord
from abbr_core.corpus.job import ROWS, Job, Output
from abbr_core.corpus.lease import Lease
from abbr_core.corpus.manifest import Recipe
from abbr_core.corpus.notes import FILE, ROW_COLUMNS, SOURCE, NoteReader, evened
from abbr_core.corpus.options import Reading
from abbr_core.corpus.parts import PartWriter, part_writer, read_part
from abbr_core.errors import UnabbrError

REJECT_SCHEMA = pa.schema(
    {"id": pa.string(), "source": SOURCE, "reason": pa.string(), "raw": pa.binary()}
)
_MAX_CRASHES_IN_A_ROW = 100


@dataclass(frozen=True)
class Split:
    part: str
    packed_inputs: bytes
    """As MessagePack: Beam pickles a split at every step, and it may name thousands of files."""
    waits: bool
    piece: Piece | None = None
    stored_in: str | None = None
    """An older part to read the notes from."""

    @cached_property
    def inputs(self) -> list[InputRecord]:
        return msgspec.msgpack.decode(self.packed_inputs, type=list[InputRecord])


@dataclass
class Receipt:
    """Written after a split's parts: the proof that it is done, and its counts."""

    run_id: str
    worker: str
    counts: Mapping[str, Any]
    records: list[int]
    """By input, as `rejects` is."""
    rejects: list[int]
    first_rejects: dict[str, str]
    unreadable: dict[str, str]


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


class _Spoiled(Exception):
    """Rows were taken from a file that then proved unreadable."""


def process_split(split: Split, job: Job, recipe: Recipe, reading: Reading, lease: Lease) -> Counts:
    job.load()
    unreadable: dict[str, str] = {}
    while True:
        reader = NoteReader(split.inputs, reading, recipe.kept, unreadable=unreadable)
        try:
            return _Attempt(split, job, recipe, reader, lease).run()
        except _Spoiled:
            continue


@dataclass
class _Attempt:
    split: Split
    job: Job
    recipe: Recipe
    reader: NoteReader
    lease: Lease
    counts: Counts = field(default_factory=Counts)
    writers: dict[str, PartWriter] = field(default_factory=dict)
    id_hashes: list[Hashes] = field(default_factory=list)
    first_rejects: dict[int, tuple[int, str]] = field(default_factory=dict)
    crashes_in_a_row: int = 0

    def __post_init__(self) -> None:
        self.rows = np.zeros(len(self.split.inputs), np.int64)
        self.rejects = np.zeros_like(self.rows)
        self.stamps = self.reader.stamps()

    @property
    def folder(self) -> Folder:
        return self.lease.folder

    def run(self) -> Counts:
        with ExitStack() as stack:
            for table, output in self._outputs().items():
                name = in_table(table, f"{self.split.part}.parquet")
                target = staged(name) if self.split.waits else name
                fingerprint, always = self.recipe.fingerprint, table != REJECTS
                writer = part_writer(self.folder, target, output, fingerprint, even_empty=always)
                self.writers[table] = stack.enter_context(writer)
            for notes in evened(self._notes()):
                self.lease.keep()
                self._process(notes)
            self._write_rejects()
            failed = [record.uri in self.reader.unreadable for record in self.split.inputs]
            if (self.rows + self.rejects)[failed].any():
                raise _Spoiled
            self.lease.confirm()
        self._write_receipt()
        return self.counts

    def _outputs(self) -> dict[str, Output]:
        outputs = {**self.job.outputs(), REJECTS: Output(REJECT_SCHEMA)}
        if self.job.row_per_note:
            own = outputs[ROWS].schema
            outputs[ROWS] = Output(pa.schema([*pa.schema(ROW_COLUMNS), *own, *self.recipe.kept]))
        return outputs

    def _notes(self) -> Iterator[pa.RecordBatch]:
        if self.split.stored_in is None:
            for notes in self.reader.from_files(self.split.piece):
                self._write_rejects()
                yield notes
            return
        old = f"{self.split.stored_in}.parquet"
        columns = ["id", "source", "text", *self.reader.kept.names]
        yield from self.reader.from_stored(read_part(self.folder, old, columns))
        if self.folder.fs.exists(self.folder.path(rejects := in_table(REJECTS, old))):
            for batch in read_part(self.folder, rejects):
                ours, file = self.reader.among_inputs(batch)
                self.reader.rejects += [
                    (index, Reject(row["source"]["position"], row["reason"], row["raw"], row["id"]))
                    for index, row in zip(file.tolist(), ours.to_pylist(), strict=True)
                ]

    def _process(self, notes: pa.RecordBatch) -> None:
        counts = Counts()
        try:
            tables = dict(self.job.process(notes.drop_columns([FILE]), counts))
        except UnabbrError, MemoryError, OSError:
            raise
        except Exception as error:
            reason = _crash_reason(error)
        else:
            self._accept(notes, tables, counts)
            return
        if len(notes) > 1:
            self._process(notes[: len(notes) // 2])
            self._process(notes[len(notes) // 2 :])
            return
        note = notes.to_pylist()[0]
        reject = Reject(note["source"]["position"], reason, note["text"].encode(), note["id"])
        self.reader.rejects.append((note[FILE], reject))
        self.crashes_in_a_row += 1
        if self.crashes_in_a_row >= _MAX_CRASHES_IN_A_ROW:
            raise UnabbrError(f"On {self.crashes_in_a_row} notes in a row, {reason}.")

    def _accept(
        self, notes: pa.RecordBatch, tables: dict[str, pa.RecordBatch], counts: Counts
    ) -> None:
        if self.job.row_per_note:
            stamps, kept = self.stamps.take(notes[FILE]), notes.select(self.reader.kept.names)
            front = [notes["id"], notes["source"], *stamps.columns, notes["text"]]
            names = [*ROW_COLUMNS, *tables[ROWS].schema.names, *kept.schema.names]
            tables[ROWS] = pa.record_batch([*front, *tables[ROWS].columns, *kept.columns], names)
        for table, rows in tables.items():
            self.writers[table].write(rows)
        self.rows += np.bincount(notes[FILE].to_numpy(), minlength=len(self.rows))
        self.id_hashes.append(hash_strings(notes["id"]))
        self.counts.merge(counts).add("text_bytes", pc.sum(pc.binary_length(notes["text"])).as_py())
        self.crashes_in_a_row = 0

    def _write_rejects(self) -> None:
        rejects = sorted(self.reader.rejects, key=lambda pair: (pair[0], pair[1].position))
        self.reader.rejects = []
        if not rejects:
            return
        rows = []
        for index, reject in rejects:
            self.rejects[index] += 1
            place = reject.position, reject.reason
            self.first_rejects[index] = min(place, self.first_rejects.get(index, place))
            source = {"uri": self.split.inputs[index].uri, "position": reject.position}
            rows.append(
                {"id": reject.id, "source": source, "reason": reject.reason, "raw": reject.raw}
            )
        self.counts.tally("rejects", Counter(reject.reason for _, reject in rejects))
        self.writers[REJECTS].write(pa.RecordBatch.from_pylist(rows, REJECT_SCHEMA))

    def _write_receipt(self) -> None:
        records = self.rows + self.rejects
        for name, amounts in (("records", records), ("rows", self.rows), ("rejects", self.rejects)):
            self.counts.add(name, amounts.sum())
        if ROWS in self.writers:
            self.counts.add("rows_written", self.writers[ROWS].rows)
        first_rejects = {
            self.split.inputs[index].uri: f"position {position}: {reason}"
            for index, (position, reason) in self.first_rejects.items()
        }
        receipt = Receipt(
            self.lease.run_id, worker_name(), self.counts.stored(),
            records.tolist(), self.rejects.tolist(), first_rejects, self.reader.unreadable,
        )  # fmt: skip
        ids = b"".join(hashes.astype("<u8").tobytes() for hashes in self.id_hashes)
        self.folder.write(f"{RECEIPTS}/{self.split.part}.ids", ids)
        self.folder.write_json(f"{RECEIPTS}/{self.split.part}.json", receipt)


def _crash_reason(error: Exception) -> str:
    """Names the place in the code. The error's own message may quote the note."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"the job raised {type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
