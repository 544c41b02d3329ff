"""Stable 64-bit hashes of whole arrays of strings."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from abbr_core.arrays import offsets_of, ranges

Hashes = NDArray[np.uint64]
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def mix(values: Hashes) -> Hashes:
    """SplitMix64's finaliser: every input bit reaches every output bit."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def hash_strings(strings: pa.StringArray, seed: int = 0) -> Hashes:
    """One hash a string (none null), the same on every machine. Not for secrets."""
    if not len(strings):
        return np.zeros(0, np.uint64)
    _, offsets, data = strings.buffers()
    bounds = np.frombuffer(offsets, np.int32)[strings.offset : strings.offset + len(strings) + 1]
    lengths = np.diff(bounds).astype(np.int64)
    padded = np.zeros(bounds[-1] - bounds[0] + 8, np.uint8)
    padded[:-8] = np.frombuffer(data, np.uint8)[bounds[0] : bounds[-1]]
    word_at = np.ndarray(len(padded) - 7, "<u8", padded.data, strides=(1,))

    # Eight bytes at a time; a string's last word holds its remaining none to seven bytes.
    word_counts = lengths // 8 + 1
    firsts = offsets_of(word_counts)
    places = ranges(np.zeros_like(lengths), word_counts)
    words = word_at[np.repeat(bounds[:-1] - bounds[0], word_counts) + 8 * places]
    words[firsts[1:] - 1] &= (np.uint64(1) << (lengths % 8 * 8).astype(np.uint64)) - np.uint64(1)
    salt = mix(np.array([seed % 2**64], np.uint64) + _GOLDEN)
    sums = np.add.reduceat(mix(words + places.astype(np.uint64) * _GOLDEN + salt), firsts[:-1])
    return mix(sums + lengths.astype(np.uint64))
