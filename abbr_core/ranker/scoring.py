"""The score of each pair, for training and for answering alike."""

import numpy as np

from abbr_core.arrays import Floats, Ints
from abbr_core.corpus.hashing import Hashes
from abbr_core.ranker.network import Array, Network
from abbr_core.ranker.pairs import Pairs


def pair_scores(
    network: Network,
    pairs: Pairs,
    piece: Ints,
    state: Array,
    local: Hashes,
    topic: Hashes,
    own: Floats | None = None,
) -> Array:
    """`piece` is each pair's row of `state`, `local` and `topic`. See `Pairs.facts` for `own`."""
    known = pairs.candidates
    used, candidate = np.unique(pairs.candidate, return_inverse=True)
    lemmas = network.lemmas(known.lemma_features[used])[candidate]
    expectation = network.expectation(state, topic)[piece]
    scores = network.general_scores(pairs.facts(topic[piece], own), expectation, lemmas)
    seen = np.flatnonzero(known.row[pairs.candidate])
    if len(seen):
        sense, at = pairs.candidate[seen], piece[seen]
        features = (hashes[at] + known.salt[sense, None] for hashes in (local, topic))
        scores[seen] += network.own_scores(state[at], known.row[sense], *features)
    return scores
