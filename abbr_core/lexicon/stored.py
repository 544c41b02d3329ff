"""Dictionaries as one table, in which they pass from a `synth` output into a model."""

from collections.abc import Sequence

import pyarrow as pa

from abbr_core.lexicon.senses import Sense

IN_SET, IN_MODEL = "_dictionaries", "dictionaries.parquet"

_FIELDS = {
    "short": pa.string(),
    "lemma": pa.string(),
    "form": pa.string(),
    "frequency": pa.float64(),
    "evidence": pa.string(),
    "is_attested": pa.bool_(),
}
DICTIONARIES = pa.schema({"dictionary": pa.int32(), **_FIELDS})


def table_of(dictionaries: Sequence[Sequence[Sense]]) -> pa.Table:
    rows = [
        {"dictionary": number, **{name: getattr(sense, name) for name in _FIELDS}}
        for number, senses in enumerate(dictionaries)
        for sense in senses
    ]
    return pa.Table.from_pylist(rows, DICTIONARIES)


def dictionaries_of(table: pa.Table) -> list[list[Sense]]:
    dictionaries: dict[int, list[Sense]] = {}
    for row in table.to_pylist():
        dictionaries.setdefault(row.pop("dictionary"), []).append(Sense(**row))
    return list(dictionaries.values())
