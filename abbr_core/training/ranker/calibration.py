"""Makes a ranker's confidence the share of such answers that are right."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from abbr_core.ranker.candidates import OTHER
from abbr_core.ranker.model import Ranker
from abbr_core.synth.examples import with_sentence_dots
from abbr_core.training.examples import mentions_of
from abbr_core.training.ranker.labels import label_pieces


def calibrated(ranker: Ranker, trial: Ranker, held_out: pa.Table) -> Ranker:
    """`trial` was trained as `ranker` was, but without the `held_out` examples."""
    examples = with_sentence_dots(held_out)
    labelled = label_pieces(examples, trial.splitter.split(mentions_of(examples)))
    ranking = trial.rank_pieces(labelled.pieces)
    pairs, right = ranking.pairs, labelled.right(ranking.pairs)
    contested = np.bincount(pairs.piece) > 1
    right |= (pairs.place == OTHER) & (np.bincount(pairs.piece, right) == 0)[pairs.piece]

    def surprise(temperature: float) -> float:
        shares = ranking.probability ** (1 / temperature)
        totals, gains = (np.bincount(pairs.piece, w)[contested] for w in (shares, shares * right))
        return float(-np.log(gains / totals + 1e-3).sum())

    temperature = min(np.arange(0.7, 3, 0.05).round(2).tolist(), key=surprise)
    return replace(ranker, temperature=temperature)
