"""Hashes that stand in for randomness, so that a draw depends on its subject and nothing else."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
import pyarrow as pa

from abbr_core.arrays import Floats, Ints
from abbr_core.corpus.hashing import Hashes, mix


def chain(first: Hashes, second: Hashes | Ints) -> Hashes:
    """The hashes of ordered pairs."""
    return mix(first * np.uint64(0xD1342543DE82EF95) + second.astype(np.uint64, copy=False))


def salted(hashes: Hashes, purpose: str) -> Hashes:
    """Hashes that are independent of these, and of those for any other purpose."""
    return chain(hashes, np.array([crc32(purpose.encode())]))


def run_sums(values: Hashes, start: Ints, stop: Ints) -> Hashes:
    """`values[start:stop].sum()` for each pair, wrapping around."""
    totals = np.zeros(len(values) + 1, np.uint64)
    np.cumsum(values, out=totals[1:])
    return totals[stop] - totals[start]


def uniform(hashes: Hashes, purpose: str) -> Floats:
    """A number from 0 up to 1 for each hash."""
    return (salted(hashes, purpose) >> np.uint64(11)) / 2.0**53


def between(hashes: Hashes, purpose: str, low: Ints | int, high: Ints | int) -> Ints:
    """A whole number for each hash; both bounds can be drawn."""
    return low + (uniform(hashes, purpose) * (high - low + 1)).astype(np.int64)


def choose(hashes: Hashes, purpose: str, weights: Sequence[float]) -> Ints:
    """An index into `weights` for each hash."""
    bounds = np.cumsum(weights)
    return np.searchsorted(bounds / bounds[-1], uniform(hashes, purpose), side="right")


def hexadecimal(hashes: Hashes) -> pa.StringArray:
    digits = hashes.astype(">u8").tobytes().hex().encode()
    offsets = np.arange(0, len(digits) + 1, 16, dtype=np.int32)
    return pa.StringArray.from_buffers(len(hashes), pa.py_buffer(offsets), pa.py_buffer(digits))
