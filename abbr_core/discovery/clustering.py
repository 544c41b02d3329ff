"""Groups one short form's occurrences by their contexts, with Chinese Whispers (Biemann, 2006)."""

import numpy as np

from abbr_core.arrays import Floats, Ints, unit_rows

_LARGE = 30
_ROUNDING = 1e-4
_MOST_NEIGHBOURS = 30  # bounds the graph where a template makes most contexts alike


def cluster(contexts: Floats, threshold: float, seed: int) -> Ints:
    """Each occurrence's cluster, from its context vector. The largest cluster is number 0."""
    labels = _whisper(contexts, threshold, seed)
    # What holds a large cluster together is often a number or a comma, which all its senses share.
    for large in np.flatnonzero(np.bincount(labels) > _LARGE):
        members = labels == large
        differences = contexts[members] - contexts[members].mean(axis=0)
        if np.abs(differences).max() > _ROUNDING:
            labels[members] = labels.max() + 1 + _whisper(differences, threshold, seed)
    _, which, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[which]


def _whisper(contexts: Floats, threshold: float, seed: int) -> Ints:
    import networkx
    from chinese_whispers import chinese_whispers

    size, similarity = len(contexts), unit_rows(contexts) @ unit_rows(contexts).T
    nearest = np.argsort(-similarity, axis=1, kind="stable")[:, : _MOST_NEIGHBOURS + 1].ravel()
    nodes = np.repeat(np.arange(size), len(nearest) // size)
    linked = (similarity[nodes, nearest] >= threshold) & (nodes != nearest)
    nodes, nearest = nodes[linked], nearest[linked]
    graph = networkx.empty_graph(size)
    edges = nodes.tolist(), nearest.tolist(), similarity[nodes, nearest].tolist()
    graph.add_weighted_edges_from(zip(*edges, strict=True))
    chinese_whispers(graph, seed=seed)
    return np.array([graph.nodes[node]["label"] for node in range(size)])


def rows_for(sizes: Ints, fewest: int, most: int) -> Ints:
    """How many rows clusters of these sizes get: one more each time that the size doubles."""
    rows: Ints = np.clip(fewest + np.log2(sizes / 2).astype(int), fewest, most)
    return rows.clip(max=sizes)
