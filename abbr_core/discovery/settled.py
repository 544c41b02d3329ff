"""The answers that the model was already sure of, which train beside a sheet's labels.

The sheet asks only about the rest. A model taught `l` by `pacjent l. 66` alone would forget
`mmol/l`.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools
from abbr_core.discovery.folder import read_settled
from abbr_core.lexicon.senses import key_of
from abbr_core.synth.draws import hexadecimal
from abbr_core.synth.examples import with_sentence_dots
from abbr_core.training.examples import EXAMPLES

STRATEGY = "settled"
_MOST_OF_A_SHORT = 100


def are_sure(sample: pa.Table, unsure_below: float) -> Bools:
    sure = pc.and_(sample["applied"], pc.greater_equal(sample["confidence"], unsure_below))
    return np.asarray(sure.fill_null(False).to_numpy())


def settled_examples(sample: pa.Table, unsure_below: float) -> pa.Table:
    sure = sample.filter(are_sure(sample, unsure_below)).drop_null()[:_MOST_OF_A_SHORT]
    ids = hexadecimal(sure["hash"].to_numpy())
    texts = (sure[name] for name in ("left", "short", "right", "form", "lemma"))
    marks = (pa.repeat(mark, len(sure)) for mark in (STRATEGY, "train"))
    return with_sentence_dots(pa.table([ids, ids, *texts, *marks], EXAMPLES))


def beside(location: str, labelled: Sequence[tuple[str, str]]) -> pa.Table:
    """For these pairs of a row's id and short form: the other settled uses of those short forms."""
    hashes = {name.rpartition("-")[2] for name, _ in labelled}
    keys = {key_of(short) for _, short in labelled}
    rows = read_settled(location)
    pairs = zip(rows["id"].to_pylist(), rows["short"].to_pylist(), strict=True)
    return rows.filter(np.array([i not in hashes and key_of(s) in keys for i, s in pairs], bool))
