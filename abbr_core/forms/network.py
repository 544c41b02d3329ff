"""The form network's arithmetic, for torch (to train) and NumPy (to run)."""

from collections.abc import Iterator

import numpy as np

from abbr_core.arrays import Floats, Ints
from abbr_core.ranker.network import Array, Layers, relu

BEFORE, AFTER = 9, 5
STATE = 80


class FormNetwork(Layers):
    """Reads a window of words in both directions, and learns which of them to agree with."""

    def scores(self, traits: Ints, agreements: Floats, windows: Ints) -> Array:
        """Of each agreement for the word at `BEFORE`.

        `windows` is by place, then by row, and indexes the words that the other two describe.
        """
        shown = self.as_array(agreements)
        embedded = self.sum_rows(self.weights["tokens"], traits)
        words = relu(
            self._dense("traits", embedded) + self._dense("shown", shown.reshape(len(traits), -1))
        )
        forwards = self._read("forwards", words, windows)
        backwards = list(self._read("backwards", words, windows[::-1].copy()))[::-1]
        places = [
            relu(self._dense("left", left) + self._dense("right", right))
            for left, right in zip(forwards, backwards, strict=True)
        ]
        own = relu(self._dense("own", places[BEFORE]))
        scores, query = self._dense("scores", own), self._dense("query", own)
        for place, offset, at in zip(places, self.weights["offsets"], windows, strict=True):
            pull = self._dense("pull", relu(self._dense("key", place) + query + offset))
            scores = scores + (pull[:, None, :] @ shown[at])[:, 0]
        return scores

    def _read(self, name: str, words: Array, windows: Ints) -> Iterator[Array]:
        """A recurrent layer with one gate."""
        state = self.as_array(np.zeros((1, STATE), np.float32))
        inputs = (self._dense(f"{name}.{part}", words)[windows] for part in ("gate", "new"))
        for gate_input, new_input in zip(*inputs, strict=True):
            gate = gate_input + state @ self.weights[f"{name}.gate.state"]
            new = new_input + state @ self.weights[f"{name}.new.state"]
            state = state + (_tanh(gate) + 1) / 2 * (_tanh(new) - state)
            yield state


def _tanh(values: Array) -> Array:
    return values.tanh() if hasattr(values, "tanh") else np.tanh(values)
