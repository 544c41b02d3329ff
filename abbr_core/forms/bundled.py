"""Stores and runs the bundled form network."""

import zlib
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import safetensors.numpy

from abbr_core.arrays import Floats, Ints
from abbr_core.forms.network import FormNetwork
from abbr_core.forms.words import Word
from abbr_core.ranker.quantising import dequantise, quantise

WEIGHTS_FILE = Path(__file__).with_name("polish_forms.safetensors")
BATCH = 512
"""Windows at once, which bounds the memory."""
_VOCABULARY = "vocabulary"


class StoredNetwork:
    def __init__(self, path: Path) -> None:
        arrays = safetensors.numpy.load_file(path)
        traits = zlib.decompress(arrays.pop(_VOCABULARY).tobytes()).decode().split("\n")
        rows = {trait: row for row, trait in enumerate(traits)}
        self._rows_of = lru_cache(maxsize=1 << 15)(lambda w: [rows.get(t, 0) for t in w.traits])
        self._network = FormNetwork(dequantise(arrays))

    def odds(self, words: Sequence[Word], windows: Ints) -> Floats:
        """For each window, a row of indices into `words`, of each agreement for its open word."""
        used, places = np.unique(windows.T, return_inverse=True)
        shown = [words[number] for number in used.tolist()]
        traits = np.array(list(map(self._rows_of, shown)))
        agreements = np.array([word.agreements for word in shown], np.float32)
        scores = self._network.scores(traits, agreements, places)
        odds: Floats = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
        return odds


@cache
def bundled_network() -> StoredNetwork:
    return StoredNetwork(WEIGHTS_FILE)


def save_network(weights: Mapping[str, Floats], vocabulary: Sequence[str], path: Path) -> None:
    traits = np.frombuffer(zlib.compress("\n".join(vocabulary).encode()), np.uint8)
    path.write_bytes(safetensors.numpy.save(quantise(weights) | {_VOCABULARY: traits}))
