"""The ranker's arithmetic, written once for torch (to train) and NumPy (to run without torch)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from abbr_core.arrays import Bools, Floats, Ints
from abbr_core.corpus.hashing import Hashes
from abbr_core.ranker.features import rows_of

Array = Any
"""A NumPy array or a torch tensor, as the weights are."""


def _sum_rows(table: Array, rows: Array) -> Array:
    total = table.take(rows[..., 0], axis=0)
    for column in range(1, rows.shape[-1]):
        total += table.take(rows[..., column], axis=0)
    return total


@dataclass(frozen=True, eq=False)
class Layers:
    weights: Mapping[str, Array]
    sum_rows: Callable[[Array, Array], Array] = _sum_rows
    """Sums the rows of a table that the last axis of a NumPy index lists."""
    as_array: Callable[[Floats | Bools], Array] = np.asarray

    def _dense(self, name: str, inputs: Array) -> Array:
        return inputs @ self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]


class Network(Layers):
    def state(self, window: Hashes) -> Array:
        """What the nearest tokens say about the word that stands between them."""
        embedded = _normalised(self._embed("tokens", window).reshape(len(window), -1))
        return _normalised(relu(self._dense("state", relu(self._dense("window", embedded)))))

    def expectation(self, state: Array, topic: Hashes) -> Array:
        """A vector whose product with a lemma's says how much likelier the context makes it."""
        stems = _normalised(self._embed("tokens", topic))
        return self._dense("expect", state) + self._dense("topic", stems)

    def lemmas(self, features: Hashes) -> Array:
        return self._embed("lemmas", features)

    def tag_scores(self, state: Array, lemmas: Array) -> Array:
        """How well each grammatical tag suits the lemma in this context."""
        joined = self._dense("tag_state", state) + self._dense("tag_lemma", lemmas)
        return self._dense("tags", relu(joined))

    def general_scores(self, facts: Floats, expectation: Array, lemmas: Array) -> Array:
        """Each pair's score by what holds for every short form. All arguments are by pair."""
        inputs, fit = self.as_array(facts), (expectation * lemmas).sum(1)[:, None] / 4
        hidden = relu(self._dense("facts", inputs) + fit * self.weights["fit"])
        base, slope = (self._dense("direct", inputs) + self._dense("blend", hidden)).T
        return base + slope * fit[:, 0]

    def own_scores(self, state: Array, rows: Ints, local: Hashes, topic: Hashes) -> Array:
        """Each pair's score by what the labelled examples of that very sense had about them."""
        liking = (state * self.sum_rows(self.weights["senses"], rows[:, None])).sum(1)
        return liking + (self._embed("local", local) + self._embed("words", topic))[:, 0]

    def own_form_scores(self, features: Hashes) -> Array:
        """For each of a lemma's first forms, what the labelled examples of that sense add."""
        return self._embed("forms", features)

    def _embed(self, name: str, hashes: Hashes) -> Array:
        table = self.weights[name]
        return self.sum_rows(table, rows_of(hashes, len(table)))


def _normalised(rows: Array) -> Array:
    return rows * ((rows * rows).mean(1)[:, None] + 1e-6) ** -0.5


def relu(values: Array) -> Array:
    return values.relu() if hasattr(values, "relu") else values.clip(min=0)
