"""Array types, and ragged arrays kept as flat values with offsets."""

from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


def flags(array: pa.BooleanArray) -> Bools:
    """An Arrow condition (none null) as a NumPy mask."""
    mask: Bools = array.to_numpy(zero_copy_only=False)
    return mask


def is_any(code_points: Ints, characters: str) -> Bools:
    return _table_of(characters).take(code_points, mode="clip")


@cache
def _table_of(characters: str) -> Bools:
    table = np.zeros(ord(max(characters)) + 2, bool)
    table[list(map(ord, characters))] = True
    return table


def offsets_of(lengths: Ints) -> Ints:
    """Where each of the runs begins when they lie end to end, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def owners(lengths: Ints) -> Ints:
    """For each item of runs that lie end to end, the index of its run."""
    return np.repeat(np.arange(len(lengths)), lengths)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for each pair, end to end."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def unit_rows(vectors: Floats) -> Floats:
    """Each vector along the last axis at length 1, unless it is all zeros."""
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9)
    return scaled
