"""Reads back what a `discover` run stored beside its sheet."""

import posixpath

import pyarrow as pa
import pyarrow.parquet as pq

from abbr_core.corpus.files import locate, shown
from abbr_core.discovery.vectors import Vectors
from abbr_core.errors import UnabbrError
from abbr_core.training.examples import EXAMPLES

VECTORS_TABLE = "_vectors"
LISTS_TABLE = "_lists"
SETTLED_TABLE = "_settled"
PART = "all"


def folder_of(location: str) -> str:
    """The folder itself, or that of a sheet."""
    fs, path = locate(location)
    return (posixpath.dirname(location) or ".") if fs.isfile(path) else location.rstrip("/")


def has_vectors(location: str) -> bool:
    return _has(location, VECTORS_TABLE)


def check_vectors(location: str) -> None:
    if not has_vectors(location):
        raise _missing(location, VECTORS_TABLE)


def read_vectors(location: str) -> Vectors:
    return Vectors.from_table(_read(location, VECTORS_TABLE))


def read_lists(location: str) -> pa.Table:
    return _read(location, LISTS_TABLE)


def read_settled(location: str) -> pa.Table:
    """Empty for a sheet that lies in no `discover` folder."""
    if not _has(location, SETTLED_TABLE):
        return EXAMPLES.empty_table()
    return _read(location, SETTLED_TABLE).replace_schema_metadata()


def _has(location: str, table: str) -> bool:
    fs, root = locate(folder_of(location))
    return bool(fs.exists(f"{root}/{table}/{PART}.parquet"))


def _read(location: str, table: str) -> pa.Table:
    fs, root = locate(folder_of(location))
    try:
        content = fs.cat_file(f"{root}/{table}/{PART}.parquet")
        return pq.ParquetFile(pa.BufferReader(content)).read()
    except (OSError, pa.ArrowInvalid) as error:
        raise _missing(location, table) from error


def _missing(location: str, table: str) -> UnabbrError:
    folder = shown(folder_of(location))
    return UnabbrError(f"{folder} has no readable {table}. Name a folder that `discover` finished.")
