"""The output folder, local or remote. A file appears in it whole or not at all."""

import os
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fsspec
import msgspec

from abbr_core.corpus.files import (
    PARALLEL_REQUESTS,
    is_local,
    is_storage_error,
    locate,
    read_ahead,
    shown,
)
from abbr_core.errors import UnabbrError

MANIFEST, SUCCESS, REPORT = "_manifest.json", "_SUCCESS", "_report.html"
REJECTS, RECEIPTS, STAGING = "_rejects", "_counts", "_staging"
DRAFTS, WAITING, SCRATCH = (f"{STAGING}/{name}" for name in ("drafts", "waiting", "scratch"))


class OutputError(UnabbrError):
    """The fault lies with the output, so no input file is to blame."""


def in_table(table: str, name: str) -> str:
    return f"{table}/{name}" if table else name


def staged(name: str) -> str:
    """Where a file waits to be published. The suffix keeps it out of `**/*.parquet`."""
    return f"{WAITING}/{name}.waiting"


@dataclass(frozen=True)
class Folder:
    """Names are relative to `url`."""

    url: str

    def __str__(self) -> str:
        return shown(self.url)

    @property
    def is_local(self) -> bool:
        return is_local(self.url)

    @property
    def fs(self) -> fsspec.AbstractFileSystem:
        return locate(self.url)[0]

    def path(self, name: str = "") -> str:
        return f"{locate(self.url)[1]}/{name}".rstrip("/")

    def read(self, name: str) -> bytes | None:
        with self.failing("read"), suppress(FileNotFoundError, NotADirectoryError):
            return bytes(self.fs.cat_file(self.path(name)))
        return None

    def read_each(self, names: Sequence[str]) -> Iterator[bytes | None]:
        return read_ahead(self.read, names, remote=not self.is_local)

    def read_json[T](self, name: str, kind: type[T]) -> T | None:
        data = self.read(name)
        return None if data is None else self.decode(name, data, kind)

    def decode[T](self, name: str, data: bytes, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(data, type=kind)
        except msgspec.DecodeError:
            raise OutputError(
                f"{self}/{name}: damaged, or not ours. Restore it, or choose another folder."
            ) from None

    def names(self, folder: str = "", *, deep: bool = False) -> list[str]:
        """The files in a folder, by name within it."""
        path = self.path(folder)
        with self.failing("list"):
            found = self.fs.find(path, maxdepth=None if deep else 1)
        return sorted(name[len(path) + 1 :] for name in found if name.startswith(f"{path}/"))

    @contextmanager
    def draft(self, name: str) -> Iterator[Path]:
        """A local file to write, which becomes `name` if the block ends well and wrote it."""
        folder = Path(self.path(DRAFTS) if self.is_local else tempfile.gettempdir())
        draft = folder / f"unabbr-{uuid.uuid4().hex}"
        try:
            with self.failing("write"):
                folder.mkdir(parents=True, exist_ok=True)
                yield draft
                if draft.exists():
                    self._publish(draft, name)
        finally:
            draft.unlink(missing_ok=True)

    def _publish(self, draft: Path, name: str) -> None:
        if self.is_local:
            with draft.open("rb") as file:
                os.fsync(file.fileno())
            self._rename(draft, name)
        else:
            self.fs.put_file(str(draft), self.path(name))

    def _rename(self, source: Path, name: str) -> None:
        target = Path(self.path(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        source.replace(target)

    def write(self, name: str, data: bytes) -> None:
        with self.draft(name) as draft:
            draft.write_bytes(data)

    def write_json(self, name: str, value: Any) -> None:
        self.write(name, msgspec.json.encode(value))

    def move(self, moves: Sequence[tuple[str, str]]) -> None:
        def move_one(source: str, target: str) -> None:
            if self.is_local:
                self._rename(Path(self.path(source)), target)
            else:
                self.fs.cp_file(self.path(source), self.path(target))
                self.fs.rm_file(self.path(source))

        with self.failing("write"), ThreadPoolExecutor(PARALLEL_REQUESTS) as pool:
            list(pool.map(lambda move: move_one(*move), moves))

    def remove(self, names: Sequence[str]) -> None:
        def remove_one(name: str) -> None:
            with suppress(FileNotFoundError):
                self.fs.rm_file(self.path(name))

        with self.failing("write"), ThreadPoolExecutor(PARALLEL_REQUESTS) as pool:
            list(pool.map(remove_one, names))

    def remove_tree(self, folder: str) -> None:
        """Only for folders that hold nothing but our own files."""
        self.remove([f"{folder}/{name}" for name in self.names(folder, deep=True)])
        if self.is_local:
            for path, _, _ in os.walk(self.path(folder), topdown=False):
                with suppress(OSError):
                    Path(path).rmdir()

    @contextmanager
    def failing(self, action: str) -> Iterator[None]:
        """Reports a failure of storage as an `OutputError`."""
        try:
            yield
        except Exception as error:
            if not is_storage_error(error):
                raise
            raise OutputError(
                f"{self}: cannot {action}: {error}. Fix that (space, access) and run the same "
                "command again: finished work is kept."
            ) from error
