"""Turns files, folders, globs and URLs into a list of input files."""

import glob
import os
import re
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import fsspec
import msgspec

from abbr_core.corpus.files import (
    canonical,
    is_compressed,
    is_local,
    is_storage_error,
    locate,
    shown,
    suffixes,
)
from abbr_core.corpus.folder import MANIFEST, REPORT
from abbr_core.corpus.formats import format_named_by
from abbr_core.corpus.options import FORMATS, Reading
from abbr_core.errors import UnabbrError

_VERSION_KEYS = ("generation", "ETag", "etag", "mtime", "Last-Modified", "updated", "created")
_USUAL_COMPRESSION = 3
_LOCAL_FILE_OVERHEAD, _REMOTE_FILE_OVERHEAD = 128, 1024
_HIDDEN = re.compile(r"/\.|/_(?![^/]*=)")  # As in Spark, `_day=1` is a partition.
_ARCHIVES = (".zip", ".tar", ".tgz", ".7z", ".xlsx", ".xls")


class InputRecord(msgspec.Struct, gc=False):
    """One version of one input file, and what became of it. A run may hold a million."""

    uri: str
    size: int
    version: str
    """The generation, or else the modification time."""
    format: str
    encoding: str | None = None
    run_id: str = ""
    processed_at: str = ""
    records: int = 0
    rejects: int = 0
    first_reject: str = ""

    @property
    def identity(self) -> tuple[object, ...]:
        """Differs when the file's rows may."""
        return self.uri, self.size, self.version, self.format, self.encoding

    @property
    def is_local(self) -> bool:
        return self.uri.startswith("file://")

    @property
    def weight(self) -> int:
        """About how many bytes of work the file is."""
        packed = self.format == "parquet" or is_compressed(self.uri)
        overhead = _LOCAL_FILE_OVERHEAD if self.is_local else _REMOTE_FILE_OVERHEAD
        return self.size * (_USUAL_COMPRESSION if packed else 1) + overhead


@dataclass(frozen=True)
class Listing:
    files: Mapping[str, InputRecord]
    passed_over: Sequence[str]
    """Files in named folders whose names tell no format."""


def list_inputs(patterns: Sequence[str], reading: Reading, output: str) -> Listing:
    files: dict[str, InputRecord] = {}
    passed_over = []
    for pattern in patterns:
        found = False
        for uri, info, by_name in _matches(pattern, output):
            if not uri.isascii() and uri.encode(errors="replace").decode() != uri:
                raise UnabbrError(f"{shown(uri)!a}: the name is not UTF-8. Rename the file.")
            kind = reading.format or format_named_by(uri)
            if kind:
                files[uri] = InputRecord(uri, *_state(info), kind, reading.encoding)
                found = True
            elif by_name:
                raise _unknown_format(uri)
            else:
                passed_over.append(uri)
        if not found:
            raise _unknown_format(passed_over[-1]) if passed_over else _no_match(pattern)
    return Listing(dict(sorted(files.items())), passed_over)


def is_unchanged(record: InputRecord) -> bool:
    """Whether a file that this run does not name can still be read as it was."""
    fs, path = locate(record.uri)
    try:
        info = fs.info(path)
    except OSError:
        return False
    return _state(info) == (record.size, record.version)


def resolved(location: str) -> str:
    """The canonical URL of a folder."""
    return _resolved(*locate(location))


def _resolved(fs: fsspec.AbstractFileSystem, folder: str) -> str:
    url = canonical(fs, folder)
    return (canonical(fs, os.path.realpath(folder)) if is_local(url) else url).removesuffix("/")


def _matches(pattern: str, output: str) -> Iterator[tuple[str, Mapping[str, Any], bool]]:
    """Each file's URI and details, and whether the user named that very file."""
    fs, path = locate(pattern)

    @cache
    def folder_uri(folder: str) -> str:
        return _resolved(fs, folder or "/")

    def uri_of(name: str) -> str:
        folder, _, base = name.rpartition("/")
        return f"{folder_uri(folder)}/{base}"

    try:
        if fs.isfile(path):
            yield uri_of(path), fs.info(path), True
            return
        root, found = _search(fs, path)
    except Exception as error:
        if not is_storage_error(error):
            raise
        raise UnabbrError(f"{pattern}: cannot be listed: {error}") from error
    top = folder_uri(root)
    if top == output:
        raise UnabbrError(f"{pattern}: this is the output folder. Choose another with -o.")
    output_is_below = not top.startswith(f"{output}/")
    for name, info in found.items():
        hidden = _HIDDEN.search(f"/{name[len(root) :]}")
        if hidden or info["type"] == "directory" or name.endswith("/"):
            continue
        uri = uri_of(name)
        if not (output_is_below and uri.startswith(f"{output}/")):
            yield uri, info, False


def _search(fs: fsspec.AbstractFileSystem, path: str) -> tuple[str, dict[str, Any]]:
    """The folder that a path starts from, and what it matches. A real name is never a pattern."""
    if fs.isdir(path):
        return path, _without_outputs(path, _files_below(fs, path))
    root = path.rpartition("/")[0]
    while root and not fs.isdir(root):
        root = root.rpartition("/")[0]
    if not glob.has_magic(path[len(root) :]):
        return root, {}
    found = fs.glob(glob.escape(root) + path[len(root) :], detail=True)
    for name, info in list(found.items()):
        if info.get("islink") and fs.exists(target := os.path.realpath(name)):
            found[name] = fs.info(target)
        if found[name]["type"] == "directory" and (info.get("islink") or not path.endswith("**")):
            found |= _files_below(fs, name, os.path.realpath(root))
    return root, found


def _files_below(fs: fsspec.AbstractFileSystem, folder: str, *above: str) -> dict[str, Any]:
    """Follows symbolic links, but not in circles. fsspec follows none, and is slow on a disk."""
    if not is_local(canonical(fs, folder)):
        return dict(fs.find(folder, detail=True, on_error="raise"))
    found: dict[str, Any] = {}
    if (target := os.path.realpath(folder)) not in above:
        for entry in list(os.scandir(folder)):
            if entry.is_dir():
                found |= _files_below(fs, entry.path, target, *above)
            elif entry.is_file() or entry.is_symlink():
                found[entry.path] = _described(entry.stat(follow_symlinks=entry.is_file()))
    return found


def _described(status: os.stat_result) -> dict[str, Any]:
    return {"type": "file", "size": status.st_size, "mtime": status.st_mtime}


def _without_outputs(root: str, found: dict[str, Any]) -> dict[str, Any]:
    """Leaves out what other jobs wrote into folders below `root`."""
    folders = (name.removesuffix(REPORT) for name in found if name.endswith(f"/{REPORT}"))
    outputs = tuple(f for f in folders if f + MANIFEST in found and f.rstrip("/") != root)
    return {name: info for name, info in found.items() if not name.startswith(outputs)}


def _state(info: Mapping[str, Any]) -> tuple[int, str]:
    """The size and the version. A file whose server tells no version always counts as changed."""
    for key in _VERSION_KEYS:
        if info.get(key) is not None:
            return info["size"] or 0, str(info[key])
    return info["size"] or 0, str(uuid.uuid4())


def _no_match(pattern: str) -> UnabbrError:
    return UnabbrError(f"{pattern}: matches no input file. Check the path.")


def _unknown_format(uri: str) -> UnabbrError:
    if suffixes(uri)[0] in _ARCHIVES:
        return UnabbrError(f"{shown(uri)}: unpack the archive, or save the workbook as CSV.")
    return UnabbrError(
        f"{shown(uri)}: its name tells no format. Pass --format with one of {', '.join(FORMATS)}."
    )
