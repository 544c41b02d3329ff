"""Reads the notes of a split in batches, whatever their format, and sets bad ones aside."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Ints, flags
from abbr_core.corpus.fields import conformed, kept_fields, partition_value
from abbr_core.corpus.files import is_compressed, read_ahead, shown
from abbr_core.corpus.folder import OutputError
from abbr_core.corpus.formats import load_format
from abbr_core.corpus.formats.plain import WholeFile
from abbr_core.corpus.formats.protocol import (
    BATCH_BYTES,
    MAX_NOTE_BYTES,
    Format,
    Piece,
    Records,
    Reject,
)
from abbr_core.corpus.formats.streams import chunks_of
from abbr_core.corpus.inputs import InputRecord
from abbr_core.corpus.options import Reading
from abbr_core.errors import UnabbrError

SOURCE = pa.struct([("uri", pa.string()), ("position", pa.int64())])
TIME = pa.timestamp("us", "UTC")
ROW_COLUMNS = {
    "id": pa.string(), "source": SOURCE, "run_id": pa.string(), "processed_at": TIME,
    "text": pa.string(),
}  # fmt: skip
_MAX_JOINED_BATCHES = 1_000
FILE = "\0file"
"""A column of batches on their way to the job: each note's index among the split's inputs."""


def reader_of(record: InputRecord, reading: Reading) -> Format:
    return load_format(record.format, replace(reading, encoding=record.encoding))


def sample_kept(record: InputRecord, reading: Reading) -> Mapping[str, pa.Array]:
    """The kept fields of a file's first records."""
    first = next(reader_of(record, reading).read(Piece(record.uri)), None)
    if first is None or not len(first.text):
        return {}
    return {name: _kept(first, name, record.uri) for name in kept_fields(reading)}


def _kept(records: Records, name: str, uri: str) -> pa.Array:
    values = records.kept.get(name)
    if values is not None and values.null_count < len(values):
        return values
    value = partition_value(uri, name)
    return pa.repeat(value, len(records.text)) if values is None or value else values


def _small_note(record: InputRecord) -> str | None:
    if record.format != "text" or record.size >= BATCH_BYTES or is_compressed(record.uri):
        return None
    try:
        if record.is_local:
            # A file object makes twice as many system calls.
            descriptor = os.open(shown(record.uri), os.O_RDONLY)
            try:
                data = os.read(descriptor, record.size + 1)
            finally:
                os.close(descriptor)
            if len(data) != record.size:
                return None
            chunks = iter([data])
        else:
            chunks = chunks_of(Piece(record.uri))
        return WholeFile.note(record.uri, chunks, record.encoding).decode()
    except OSError, UnicodeError, UnabbrError:
        return None


@dataclass
class NoteReader:
    """Yields batches of `id`, `source`, `text`, kept fields and `FILE`."""

    inputs: Sequence[InputRecord]
    reading: Reading
    kept: pa.Schema
    rejects: list[tuple[int, Reject]] = field(default_factory=list)
    """By index of input. The consumer takes them away as it goes."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """The message for each input that could not be read to its end."""

    def __post_init__(self) -> None:
        self._uris = pa.array([record.uri for record in self.inputs], pa.string())

    def stamps(self) -> pa.RecordBatch:
        """`run_id` and `processed_at`, by index of input."""
        times = [datetime.fromisoformat(record.processed_at) for record in self.inputs]
        run_ids = pa.array([record.run_id for record in self.inputs], pa.string())
        return pa.record_batch({"run_id": run_ids, "processed_at": pa.array(times, TIME)})

    def from_files(self, piece: Piece | None) -> Iterator[pa.RecordBatch]:
        small: dict[int, str] = {}
        held = 0
        for index, (record, note) in enumerate(zip(self.inputs, self._small_notes(), strict=True)):
            if record.uri in self.unreadable:
                continue
            if note is not None:
                small[index] = note
                held += len(note)
            if small and (note is None or held >= BATCH_BYTES):
                yield self._of_small(small)
                small, held = {}, 0
            if note is None:
                yield from self._of_file(index, piece or Piece(record.uri))
        if small:
            yield self._of_small(small)

    def from_stored(self, rows: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """The notes of our inputs, out of the rows that an earlier run wrote."""
        for batch in rows:
            ours, file = self.among_inputs(batch)
            kept = {name: ours[name] for name in self.kept.names if name in ours.schema.names}
            position = ours["source"].field("position").to_numpy()
            if len(ours):
                yield self._batch(file, Records(position, ours["text"], ours["id"], kept))

    def among_inputs(self, rows: pa.RecordBatch) -> tuple[pa.RecordBatch, Ints]:
        """The rows whose `source` is one of our inputs, and its index."""
        file = pc.index_in(rows["source"].field("uri"), self._uris)
        return rows.filter(file.is_valid()), file.drop_null().to_numpy()

    def _small_notes(self) -> Iterator[str | None]:
        """For each input that is one short, sound note, its text: these share a batch."""
        if self.kept.names:
            return repeat(None, len(self.inputs))
        return read_ahead(_small_note, self.inputs, remote=not self.inputs[0].is_local)

    def _of_small(self, notes: Mapping[int, str]) -> pa.RecordBatch:
        text = pa.array(notes.values(), pa.string())
        return self._batch(np.array(list(notes)), Records(np.ones(len(text), np.int64), text))

    def _of_file(self, index: int, piece: Piece) -> Iterator[pa.RecordBatch]:
        try:
            for records in reader_of(self.inputs[index], self.reading).read(piece):
                self.rejects += [(index, reject) for reject in records.rejects]
                kept = {name: _kept(records, name, piece.uri) for name in self.kept.names}
                batch = self._batch(np.full(len(records.text), index), replace(records, kept=kept))
                yield self._sound(batch, index)
        except OutputError:
            raise
        except UnabbrError as error:
            self.unreadable[piece.uri] = str(error)

    def _batch(self, file: Ints, records: Records) -> pa.RecordBatch:
        uris, position = self._uris.take(file), pa.array(records.position, pa.int64())
        ids = records.id
        if ids is None or ids.null_count or pc.equal(ids, "").true_count:
            derived = pc.binary_join_element_wise(uris, position.cast(pa.string()), "#")
            given = ids is not None and pc.not_equal(ids.fill_null(""), "")
            ids = derived if ids is None else pc.if_else(given, ids, derived)
        source = pa.StructArray.from_arrays([uris, position], fields=list(SOURCE))
        columns = {"id": ids, "source": source, "text": records.text}
        for column in self.kept:
            values = records.kept.get(column.name, pa.nulls(len(file)))
            declared = kept_fields(self.reading)[column.name] is not None
            uri = self.inputs[file[0]].uri if len(file) else ""
            columns[column.name] = conformed(values, column, declared, uri)
        return pa.record_batch({**columns, FILE: pa.array(file, pa.int64())})

    def _sound(self, batch: pa.RecordBatch, index: int) -> pa.RecordBatch:
        bad = flags(pc.greater(pc.binary_length(batch["text"]), MAX_NOTE_BYTES).fill_null(True))
        if not bad.any():
            return batch
        for note in batch.filter(bad).to_pylist():
            text, reason = note["text"], f"a note of over {MAX_NOTE_BYTES >> 20} MB"
            if text is None:
                text, reason = "", f"`{self.reading.text_field}` is null"
            reject = Reject(note["source"]["position"], reason, text.encode(), note["id"])
            self.rejects.append((index, reject))
        return batch.filter(~bad)


def evened(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The same notes in batches of about `BATCH_BYTES`, or of one longer note.

    A short end joins the batch before it, as even a small batch costs its whole vocabulary.
    """
    waiting: list[pa.RecordBatch] = []
    held, most = 0, 3 * BATCH_BYTES // 2
    for batch in filter(len, batches):
        ends = np.cumsum(pc.binary_length(batch["text"]).to_numpy() + 16)
        cuts = np.flatnonzero(np.diff(ends // most)) + 1
        for start, end in zip([0, *cuts], [*cuts, len(batch)], strict=True):
            size = batch["text"][start:end].nbytes
            if waiting and (held + size > most or len(waiting) >= _MAX_JOINED_BATCHES):
                yield waiting[0] if len(waiting) == 1 else pa.concat_batches(waiting)
                waiting, held = [], 0
            waiting.append(batch[start:end])
            held += size
    if waiting:
        yield pa.concat_batches(waiting)
