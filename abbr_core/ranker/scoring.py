"""The score of each pair, for training and for answering alike."""

from dataclasses import dataclass

import numpy as np

from abbr_core.arrays import Floats, Ints
from abbr_core.corpus.hashing import Hashes
from abbr_core.languages.protocol import Language
from abbr_core.ranker.features import head_readings, local_features, topic_of, traits_of, window_of
from abbr_core.ranker.network import Array, Network
from abbr_core.ranker.pairs import Pairs
from abbr_core.text.mentions import Mentions


@dataclass(frozen=True, eq=False)
class Contexts:
    """All that the network is shown to choose senses, one row a piece."""

    window: Hashes
    topic: Hashes
    local: Hashes
    heads: Ints

    @classmethod
    def of(cls, pieces: Mentions, language: Language) -> Contexts:
        window, heads = window_of(pieces), head_readings(pieces, language)
        traits = np.array(list(map(traits_of, heads)))
        return cls(window, topic_of(pieces), local_features(window, heads), traits)

    def take(self, which: Ints) -> Contexts:
        return Contexts(*(column[which] for column in vars(self).values()))

    def scores(
        self, network: Network, pairs: Pairs, piece: Ints, own: Floats | None = None
    ) -> Array:
        """`piece` is each pair's row here. See `Pairs.facts` for `own`."""
        known, state = pairs.candidates, network.state(self.window)
        used, candidate = np.unique(pairs.candidate, return_inverse=True)
        lemmas = network.lemmas(known.lemma_features[used])[candidate]
        facts = pairs.facts(self.topic[piece], self.heads[piece], own)
        scores = network.general_scores(
            facts, network.expectation(state, self.topic)[piece], lemmas
        )
        seen = np.flatnonzero(known.row[pairs.candidate])
        if len(seen):
            sense, at = pairs.candidate[seen], piece[seen]
            features = (hashes[at] + known.salt[sense, None] for hashes in (self.local, self.topic))
            scores[seen] += network.own_scores(state[at], known.row[sense], *features)
        return scores
