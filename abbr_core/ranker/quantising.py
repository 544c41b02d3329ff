"""Stores large tables as bytes with a scale for each row, and all else as half precision."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from abbr_core.arrays import Floats, Ints

_TABLES = ("tokens", "lemmas", "senses", "forms")


def quantise(weights: Mapping[str, Floats]) -> dict[str, NDArray[Any]]:
    stored: dict[str, NDArray[Any]] = {}
    for name, weight in weights.items():
        array = np.asarray(weight)
        if name in _TABLES:
            scale = (np.abs(array).max(axis=1, keepdims=True) / 127).clip(1e-4).astype(np.float16)
            stored[name] = (array / scale).round().clip(-127, 127).astype(np.int8)
            stored[f"{name}.scale"] = scale
        else:
            stored[name] = array.astype(np.float16)
    return stored


@dataclass(frozen=True, eq=False)
class ByteTable:
    """Widens only the rows that are asked for, which spares start-up, memory and the cache."""

    codes: NDArray[np.int8]
    scale: Floats

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Ints, axis: int) -> Floats:
        return self.codes.take(rows, axis) * self.scale.take(rows, axis)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return self.codes * self.scale


def dequantise(stored: Mapping[str, NDArray[Any]]) -> dict[str, Any]:
    floats = {name: a.astype(np.float32) for name, a in stored.items() if name not in _TABLES}
    named = stored.keys() & _TABLES
    tables = {name: ByteTable(stored[name], floats.pop(f"{name}.scale")) for name in named}
    return {**floats, **tables}
