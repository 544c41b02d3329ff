"""Stores large tables as bytes with a scale for each row, and all else as half precision."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from abbr_core.arrays import Floats

_TABLES = ("tokens", "lemmas", "senses", "forms")


def quantise(weights: Mapping[str, Floats]) -> dict[str, NDArray[Any]]:
    stored: dict[str, NDArray[Any]] = {}
    for name, array in weights.items():
        if name in _TABLES:
            scale = (np.abs(array).max(axis=1, keepdims=True) / 127).clip(1e-4).astype(np.float16)
            stored[name] = (array / scale).round().clip(-127, 127).astype(np.int8)
            stored[f"{name}.scale"] = scale
        else:
            stored[name] = array.astype(np.float16)
    return stored


def dequantise(stored: Mapping[str, NDArray[Any]]) -> dict[str, Floats]:
    weights = {name: array.astype(np.float32) for name, array in stored.items()}
    for name in _TABLES:
        weights[name] *= weights.pop(f"{name}.scale")
    return weights
