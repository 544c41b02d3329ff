"""The small network that scores each of several choices against "none of them", which is 0."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from abbr_core.arrays import Floats

Arrays = Mapping[str, NDArray[Any]]


def scores_of(features: Floats, network: Arrays) -> Floats:
    hidden = np.tanh(features @ network["hidden"] + network["hidden_bias"])
    scores: Floats = hidden @ network["output"] + features @ network["direct"] + network["bias"]
    return scores
