"""A model folder: `model.json`, which lists each other file with its checksum, and those files."""

import hashlib
import json
import posixpath
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import safetensors.numpy
from fsspec.implementations.local import LocalFileSystem
from numpy.typing import NDArray

from abbr_core.corpus.files import locate
from abbr_core.errors import UnabbrError, check_format_version

FORMAT_VERSION = 1
DESCRIPTION = "model.json"
CHECKPOINT = "_checkpoint"
"""Where unfinished training keeps its state, inside the folder that it will fill."""


@dataclass(frozen=True, eq=False)
class ModelFolder:
    """A stored model, local or at an fsspec URL. Opening one reads only its description."""

    location: str
    name: str
    """What provenance calls the model."""
    description: Mapping[str, Any]

    @classmethod
    def open(cls, location: str | Path, name: str = "") -> ModelFolder:
        fs, root = locate(location)
        place = f"{str(location).rstrip('/')}/{DESCRIPTION}"
        try:
            description = json.loads(fs.cat_file(f"{root}/{DESCRIPTION}"))
            version, _, _ = (description[key] for key in ("format_version", "kind", "language"))
            check_format_version(place, version, FORMAT_VERSION)
        except OSError as error:
            raise UnabbrError(
                f"Cannot read {place}. Name a folder that `unabbr train` wrote."
            ) from error
        except (ValueError, KeyError, TypeError) as error:
            raise UnabbrError(
                f"{place} does not describe an unabbr model. Name a folder that `unabbr train` "
                "wrote."
            ) from error
        return cls(str(location).rstrip("/"), name or posixpath.basename(root), description)

    @property
    def kind(self) -> str:
        return str(self.description["kind"])

    @property
    def language(self) -> str:
        return str(self.description["language"])

    @property
    def files(self) -> Mapping[str, str]:
        """The SHA-256 of each file. Whatever else lies in the folder is no part of the model."""
        return dict(self.description.get("files", {}))

    @property
    def fingerprint(self) -> str:
        """Changes with the content, and not with the location."""
        return hashlib.sha256(json.dumps(self.description, sort_keys=True).encode()).hexdigest()

    def read_bytes(self, file: str) -> bytes:
        place, cure = f"{self.location}/{file}", "Copy the whole model again, or retrain it."
        fs, path = locate(place)
        try:
            content: bytes = fs.cat_file(path)
        except OSError as error:
            raise UnabbrError(f"Cannot read {place}. {cure}") from error
        if hashlib.sha256(content).hexdigest() != self.files.get(file):
            raise UnabbrError(f"{place} is not the file that {DESCRIPTION} lists. {cure}")
        return content

    def read_json(self, file: str) -> Any:
        return json.loads(self.read_bytes(file))

    def read_arrays(self, file: str) -> dict[str, NDArray[Any]]:
        return safetensors.numpy.load(self.read_bytes(file))

    def read_table(self, file: str) -> pa.Table:
        return pq.ParquetFile(pa.BufferReader(self.read_bytes(file))).read(use_threads=False)

    @cached_property
    def local_path(self) -> Path:
        """The folder on this machine, for libraries that want a path. Lasts as long as `self`."""
        if any(".." in PurePosixPath(file).parts or file.startswith("/") for file in self.files):
            raise UnabbrError(f"{self.location}/{DESCRIPTION} lists a file outside its folder.")
        fs, root = locate(self.location)
        if isinstance(fs, LocalFileSystem):
            for file in self.files:
                self.read_bytes(file)
            return Path(root)
        for file in self.files:
            _write_file(Path(self._scratch.name, file), self.read_bytes(file))
        return Path(self._scratch.name)

    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="unabbr-model-")


def check_output(output: str | Path) -> None:
    """Refuses a place that holds anything but a model. Call it before any long training."""
    fs, root = locate(output)
    if fs.isfile(root):
        raise UnabbrError(f"{output} is a file. Give a new or empty folder for the model.")
    entries = fs.ls(root, detail=False) if fs.exists(root) else []
    names = {posixpath.basename(entry.rstrip("/")) for entry in entries} - {CHECKPOINT}
    if DESCRIPTION in names:
        ModelFolder.open(output)
    elif names:
        raise UnabbrError(
            f"{output} holds files that are not a model. Give a new or empty folder for the model."
        )


def write_model(
    output: str | Path,
    kind: str,
    language: str,
    description: Mapping[str, Any],
    files: Mapping[str, Any],
) -> None:
    """Publishes a model, in place of an earlier one there. Other files beside that one are kept.

    A value of `files` is bytes, the `Path` of a file, or what its name's suffix calls for: a dict
    of arrays (`.safetensors`), an Arrow table (`.parquet`) or plain data (`.json`). A description
    lists under `requires` the names of other models that this one loads.
    """
    check_output(output)
    fs, root = locate(output)
    stale = ModelFolder.open(output).files if fs.exists(f"{root}/{DESCRIPTION}") else {}
    local = isinstance(fs, LocalFileSystem)
    if local:
        Path(root).mkdir(parents=True, exist_ok=True)
    # Staged on the same disk, a local model is published by renames alone.
    with tempfile.TemporaryDirectory(dir=Path(root).parent if local else None, prefix=".") as stage:
        checksums = {name: _write_file(Path(stage, name), files[name]) for name in sorted(files)}
        head = {"format_version": FORMAT_VERSION, "kind": kind, "language": language}
        text = json.dumps({**head, **description, "files": checksums}, indent=1, ensure_ascii=False)
        _write_file(Path(stage, DESCRIPTION), f"{text}\n".encode())
        for name in [*checksums, DESCRIPTION]:
            fs.makedirs(posixpath.dirname(f"{root}/{name}"), exist_ok=True)
            (shutil.move if local else fs.put_file)(f"{stage}/{name}", f"{root}/{name}")
    for path in fs.find(root):
        if posixpath.relpath(path, root) in stale.keys() - checksums.keys():
            fs.rm_file(path)


def _write_file(path: Path, content: Any) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, bytes):
        path.write_bytes(content)
    elif isinstance(content, Path):
        shutil.copyfile(content, path)
    elif path.suffix == ".safetensors":
        arrays = {name: np.asarray(array, order="C") for name, array in content.items()}
        path.write_bytes(safetensors.numpy.save(arrays))
    elif path.suffix == ".parquet":
        pq.write_table(content, path, compression="zstd", compression_level=15)
    else:
        path.write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
