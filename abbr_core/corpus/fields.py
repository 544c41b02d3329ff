"""Finds the text, the id and the kept fields in a record, and gives each kept field one type."""

import json
from collections.abc import Mapping
from functools import cache, partial
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.corpus.files import shown
from abbr_core.corpus.options import Reading
from abbr_core.corpus.tables import find_column
from abbr_core.errors import UnabbrError

TEXT, ID = "text", "id"
Paths = dict[str, list[str]]
"""For the text, the id and each kept field, the keys that lead to it in a record."""

_DECLARABLE = {
    "string": pa.string(), "int64": pa.int64(), "double": pa.float64(), "bool": pa.bool_(),
}  # fmt: skip


@cache
def kept_fields(reading: Reading) -> Mapping[str, pa.DataType | None]:
    """The type that `NAME:TYPE` declares for each kept field, if any."""
    fields = {}
    for declaration in reading.keep_fields:
        name, _, kind = declaration.rpartition(":")
        fields[name if kind in _DECLARABLE and name else declaration] = (
            _DECLARABLE.get(kind) if name else None
        )
    return fields


def find_paths(record: Mapping[str, Any], reading: Reading, uri: str, *, complete: bool) -> Paths:
    """`record` maps a file's fields to their own, if nested. `complete`: it has no others."""
    wanted = {TEXT: reading.text_field, ID: reading.id_field or ID}
    wanted |= {name: name for name in kept_fields(reading)}
    found = {name: _path(record, field, uri) for name, field in wanted.items()}
    if complete and not found[TEXT]:
        raise UnabbrError(
            f"{shown(uri)}: no field `{reading.text_field}`. Name the one that holds the notes "
            "with --text-field."
        )
    if record and reading.id_field and not found[ID]:
        raise UnabbrError(f"{shown(uri)}: no field `{reading.id_field}`. Check --id-field.")
    return {
        name: path or wanted[name].split(".")
        for name, path in found.items()
        if path or not complete
    }


def _path(record: Any, field: str, uri: str) -> list[str] | None:
    if not isinstance(record, Mapping):
        return None
    keys = list(record)
    parent, _, rest = field.partition(".")
    if rest and field not in record and (at := find_column(keys, parent, shown(uri))) is not None:
        below = _path(record[keys[at]], rest, uri)
        return below and [keys[at], *below]
    at = find_column(keys, field, shown(uri))
    return None if at is None else [keys[at]]


def partition_value(uri: str, name: str) -> str | None:
    """The value that a Hive folder, `name=value/`, gives to the files in it."""
    for folder in reversed(uri.split("/")[:-1]):
        key, found, value = folder.partition("=")
        if found and key == name:
            return None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
    return None


def plain_type(kind: pa.DataType) -> pa.DataType:
    """The same values without the layouts that differ from one writer to the next."""
    types = pa.types
    if types.is_dictionary(kind):
        return plain_type(kind.value_type)
    if types.is_large_string(kind) or types.is_string_view(kind):
        return pa.string()
    if types.is_large_binary(kind) or types.is_binary_view(kind):
        return pa.binary()
    if types.is_list(kind) or types.is_large_list(kind):
        return pa.list_(plain_type(kind.value_type))
    if types.is_struct(kind):
        return pa.struct([(field.name, plain_type(field.type)) for field in kind])
    return kind


def widened(first: pa.DataType, second: pa.DataType) -> pa.DataType | None:
    """The type that holds the values of both, if there is one."""
    schemas = [pa.schema([("field", plain_type(kind))]) for kind in (first, second)]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except pa.ArrowException:
        return None


def conformed(values: pa.Array, field: pa.Field, declared: bool, uri: str) -> pa.Array:
    """The values as the column's type. Only a declared type turns text into numbers or back."""
    if values.null_count == len(values):
        return pa.nulls(len(values), field.type)
    if declared and pa.types.is_nested(values.type):
        as_json = partial(json.dumps, ensure_ascii=False, default=str)
        values = pa.array([None if v is None else as_json(v) for v in values.to_pylist()])
    if declared and values.type == pa.string() != field.type:
        values = pc.if_else(pc.equal(values, ""), None, values)
    common = widened(field.type, values.type)
    if declared or common == field.type or (common and not pa.types.is_nested(common)):
        try:
            return values.cast(field.type)
        except pa.ArrowException:
            pass
    found = "other nested fields" if pa.types.is_nested(values.type) else f"type {values.type}"
    raise type_clash(uri, field.name, f"{found}, which its column in the output cannot hold")


def type_clash(uri: str, name: str, found: str) -> UnabbrError:
    return UnabbrError(
        f"{shown(uri)}: the kept field `{name}` has {found}. Give it one type, as in "
        f"--keep-field {name}:string (or :int64, :double, :bool)."
    )
