"""Stores and runs the bundled form network."""

import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import safetensors.numpy

from abbr_core.arrays import Floats
from abbr_core.forms.network import FormNetwork
from abbr_core.forms.words import Word
from abbr_core.ranker.quantising import dequantise, quantise

WEIGHTS_FILE = Path(__file__).with_name("polish_forms.safetensors")
BATCH = 1024
"""Windows at once, which bounds the memory."""
_VOCABULARY = "vocabulary"


class StoredNetwork:
    def __init__(self, path: Path) -> None:
        arrays = safetensors.numpy.load_file(path)
        traits = zlib.decompress(arrays.pop(_VOCABULARY).tobytes()).decode().split("\n")
        self._rows = {trait: row for row, trait in enumerate(traits)}
        self._network = FormNetwork(dequantise(arrays))

    def odds(self, windows: Sequence[Sequence[Word]]) -> Floats:
        """For each window, of each agreement for its open word."""
        index: dict[Word, int] = {}
        words = np.array([[index.setdefault(w, len(index)) for w in each] for each in windows]).T
        traits = np.array([[self._rows.get(trait, 0) for trait in word.traits] for word in index])
        agreements = np.array([word.agreements for word in index], np.float32)
        scores = self._network.scores(traits, agreements, words)
        odds: Floats = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
        return odds


@cache
def bundled_network() -> StoredNetwork:
    return StoredNetwork(WEIGHTS_FILE)


def save_network(weights: Mapping[str, Floats], vocabulary: Sequence[str], path: Path) -> None:
    traits = np.frombuffer(zlib.compress("\n".join(vocabulary).encode()), np.uint8)
    path.write_bytes(safetensors.numpy.save(quantise(weights) | {_VOCABULARY: traits}))
