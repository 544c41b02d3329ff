"""The form network's arithmetic, for torch (to train) and NumPy (to run)."""

from collections.abc import Iterable, Iterator

import numpy as np

from abbr_core.arrays import Floats, Ints
from abbr_core.ranker.network import Array, Layers, relu

BEFORE, AFTER = 9, 5
STATE = 80


class FormNetwork(Layers):
    """Reads a window of words in both directions, and learns which of them to agree with."""

    def scores(self, traits: Ints, agreements: Floats) -> Array:
        """Of each agreement for the word at `BEFORE`. Both arguments are by place, then by row."""
        shown = self.as_array(agreements)
        embedded = self.sum_rows(self.weights["tokens"], traits)
        words = self._dense("traits", embedded) + self._dense(
            "shown", shown.reshape(*embedded.shape[:2], -1)
        )
        inputs = list(relu(words))
        forwards = self._read("forwards", inputs)
        backwards = list(self._read("backwards", reversed(inputs)))[::-1]
        places = [
            relu(self._dense("left", left) + self._dense("right", right))
            for left, right in zip(forwards, backwards, strict=True)
        ]
        own = relu(self._dense("own", places[BEFORE]))
        scores, query = self._dense("scores", own), self._dense("query", own)
        for place, offset, offered in zip(places, self.weights["offsets"], shown, strict=True):
            pull = self._dense("pull", relu(self._dense("key", place) + query + offset))
            scores = scores + (pull[:, None, :] @ offered)[:, 0]
        return scores

    def _read(self, name: str, inputs: Iterable[Array]) -> Iterator[Array]:
        """A recurrent layer with one gate."""
        state = self.as_array(np.zeros((1, STATE), np.float32))
        for word in inputs:
            gate, new = (
                self._dense(f"{name}.{part}", word) + state @ self.weights[f"{name}.{part}.state"]
                for part in ("gate", "new")
            )
            state = state + (_tanh(gate) + 1) / 2 * (_tanh(new) - state)
            yield state


def _tanh(values: Array) -> Array:
    return values.tanh() if hasattr(values, "tanh") else np.tanh(values)
