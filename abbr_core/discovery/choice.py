"""Spends the sheet's budget: each next row is the one that is like most of what no row is like yet.

This is greedy facility location. It finds rare senses far sooner than random rows do, because a
frequent sense is soon covered.
"""

import heapq
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from abbr_core.arrays import Bools, Floats, Ints, unit_rows
from abbr_core.discovery.clustering import cluster, rows_for
from abbr_core.discovery.settings import Discovery
from abbr_core.discovery.vectors import (
    COMMONEST_WORDS,
    SHAPES,
    TOPIC_WIDTH,
    Vectors,
    shapes_around,
)
from abbr_core.text.mentions import Mentions

_NEARNESS = np.array([0.4, 0.6, 1, 1, 0.6, 0.4], np.float32)[:, None]
_SHAPE_WEIGHT, _TOPIC_WEIGHT = 0.7, 1.2
_SAME_SHORT = 0.5
"""What any row is worth for each occurrence of its short form, so that each form gets a first."""
_ABSTAINED = 4
"""What `expand` found and could not settle needs a label more than what it never noticed."""
_ALIKE = 0.6


class Contexts:
    """The vectors of mentions' contexts."""

    def __init__(self, vectors: Vectors) -> None:
        self._vectors, self._centred = vectors, vectors.centred()

    def means(self, mentions: Mentions, width: int) -> Floats:
        """The paper's context vector."""
        return unit_rows(self._centred[self._vectors.around(mentions, width)].sum(axis=1))

    def profiles(self, mentions: Mentions) -> Floats:
        """Tells senses apart better: each neighbour and its shape in place, and the topic."""
        width = len(_NEARNESS) // 2
        near = self._centred[self._vectors.around(mentions, width)]
        shapes = np.eye(len(SHAPES) + 2, dtype=np.float32)[shapes_around(mentions, width)]
        placed = np.concatenate([near, _SHAPE_WEIGHT * shapes], axis=2) * _NEARNESS
        far = self._vectors.around(mentions, TOPIC_WIDTH)
        topic = unit_rows(self._centred[np.where(far > COMMONEST_WORDS, far, -1)].sum(axis=1))
        return unit_rows(
            np.concatenate([placed.reshape(len(mentions), -1), _TOPIC_WEIGHT * topic], 1)
        )


class Pool:
    """The sampled occurrences of one short form. Each stands for `weight` in the corpus."""

    def __init__(
        self, contexts: Contexts, mentions: Mentions, weight: float, settings: Discovery
    ) -> None:
        means = contexts.means(mentions, settings.context)
        self.clusters = cluster(means, settings.cluster_similarity, settings.seed)
        profiles = contexts.profiles(mentions)
        self._likeness = np.maximum(profiles @ profiles.T, 0).astype(np.float16)
        # A crowd of near copies counts for less than as many different contexts.
        self._worth = weight / np.sqrt(np.square(self._likeness, dtype=np.float32).sum(axis=1))
        self._covered = np.full(len(mentions), -_SAME_SHORT, np.float32)
        self._open = np.ones(len(mentions), bool)
        self._room = rows_for(np.bincount(self.clusters), *settings.cluster_rows)
        self._begun = np.zeros(len(self._room), bool)

    def resume(self, labelled: Ints, senses: Sequence[str], sure: Bools, abstained: Bools) -> None:
        """Starts from the labels so far, and from what the model is sure of.

        A cluster whose labels agree is settled where its contexts are like a labelled one.
        """
        self._open &= ~sure
        self._worth[sure] = 0
        self._worth[abstained] *= _ABSTAINED
        for number in np.unique(self.clusters[labelled]):
            own = np.flatnonzero(self.clusters[labelled] == number)
            if len({senses[index] for index in own.tolist()}) == 1:
                alike = self._likeness[labelled[own]].max(axis=0) >= _ALIKE
                self._open &= ~(alike & (self.clusters == number)) | abstained
        self._open[labelled] = False
        for row in labelled:
            np.maximum(self._covered, self._likeness[row], out=self._covered)

    def best(self) -> tuple[float, int] | None:
        """The gain of the best row that may be asked next, and that row."""
        allowed = self._open & (self._room[self.clusters] > 0)
        rows = np.flatnonzero(allowed & (self._begun[self.clusters] | self._representative))
        if not len(rows):
            return None
        gains = np.maximum(self._likeness[rows] - self._covered, 0) @ self._worth
        return float(gains.max()), int(rows[gains.argmax()])

    def take(self, row: int) -> None:
        np.maximum(self._covered, self._likeness[row], out=self._covered)
        self._open[row] = False
        self._room[self.clusters[row]] -= 1
        self._begun[self.clusters[row]] = True

    @cached_property
    def _representative(self) -> Bools:
        """In each cluster, the open row that is most like the others. It is asked first."""
        together = self.clusters[:, None] == self.clusters
        centrality = (self._likeness * together).sum(axis=1, dtype=np.float32)
        order = np.lexsort((-centrality, ~self._open, self.clusters))
        chosen = np.zeros(len(order), bool)
        chosen[order[np.unique(self.clusters[order], return_index=True)[1]]] = True
        return chosen


def choose_rows(pools: Sequence[Pool], budget: int) -> list[tuple[int, int]]:
    """Pairs of a pool's index and a row in it, the most useful first."""
    offers: list[tuple[float, int, int]] = []

    def offer(index: int) -> None:
        if best := pools[index].best():
            heapq.heappush(offers, (-best[0], index, best[1]))

    for index in range(len(pools)):
        offer(index)
    chosen: list[tuple[int, int]] = []
    while offers and len(chosen) < budget:
        _, index, row = heapq.heappop(offers)
        pools[index].take(row)
        chosen.append((index, row))
        offer(index)
    return chosen
