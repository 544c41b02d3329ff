"""Cuts a large file into pieces, once, so that every worker can have some of it."""

from collections.abc import Iterable
from compression import zstd
from dataclasses import dataclass, field
from itertools import count
from typing import Self

from abbr_core.corpus.folder import STAGING, Folder, OutputError
from abbr_core.corpus.formats.protocol import Piece
from abbr_core.corpus.lease import Lease
from abbr_core.corpus.manifest import Group, part_name
from abbr_core.corpus.notes import reader_of
from abbr_core.corpus.options import Reading
from abbr_core.errors import UnabbrError

PIECES = f"{STAGING}/pieces"
_LIGHTLY = -50  # Workers wait for the cut, and its pieces are deleted when the run ends.


@dataclass
class Cut:
    pieces: list[Piece] = field(default_factory=list)
    error: str | None = None

    @classmethod
    def read(cls, folder: Folder, group: Group) -> Self | None:
        return folder.read_json(cut_name(group), cls)


def cut_name(group: Group) -> str:
    return f"{PIECES}/{part_name(group.name, 0)}.json"


def cut_file(group: Group, size: int, reading: Reading, lease: Lease) -> None:
    folder, numbers = lease.folder, count()

    def stage(data: bytes | Iterable[bytes]) -> str:
        lease.keep()
        name = f"{PIECES}/{part_name(group.name, next(numbers))}.zst"
        with folder.draft(name) as draft, zstd.open(draft, "wb", level=_LIGHTLY) as file:
            file.writelines([data] if isinstance(data, bytes) else data)
        return name

    (record,) = group.inputs
    try:
        cut = Cut(list(reader_of(record, reading).cut(record.uri, size, stage)))
    except OutputError:
        raise
    except UnabbrError as error:
        cut = Cut(error=str(error))
    lease.confirm()
    folder.write_json(cut_name(group), cut)
