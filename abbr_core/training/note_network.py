"""Fits the whole-note ranker's network."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from abbr_core.acronyms.inventory import Candidates
from abbr_core.acronyms.note_ranker import scores_of
from abbr_core.arrays import Bools, Floats, Ints

# With little data the network stays near this: likeness counts, and weak likeness abstains.
_DIRECT_PRIOR = (8.0, 2.0, 2.0, 2.0, 1.0, *[0.0] * 5, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 2.0, 1.0)
_BIAS_PRIOR = -7.0
_PULL = 1.0
_SURE = 0.8


def fit_network(
    features: Floats, counts: Ints, right: Bools, hidden: int, steps: int, seed: int
) -> tuple[dict[str, NDArray[Any]], dict[str, float]]:
    """The weights, and figures over the held-out notes that they were fitted to."""
    random = torch.Generator().manual_seed(seed)
    width = len(_DIRECT_PRIOR)
    priors = {
        "hidden": torch.randn(width, hidden, generator=random) * 0.5,
        "hidden_bias": torch.zeros(hidden),
        "output": torch.zeros(hidden),
        "direct": torch.tensor(_DIRECT_PRIOR),
        "bias": torch.tensor([_BIAS_PRIOR]),
    }
    weights = {name: prior.clone().requires_grad_() for name, prior in priors.items()}
    candidates = Candidates(np.arange(len(right)), counts)
    inputs, owner, chosen = map(torch.from_numpy, (features, candidates.owner, right))
    optimiser = torch.optim.LBFGS(
        weights.values(), max_iter=steps, history_size=20, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        inner = torch.tanh(inputs @ weights["hidden"] + weights["hidden_bias"])
        scores = inner @ weights["output"] + inputs @ weights["direct"] + weights["bias"]
        odds = torch.ones(len(counts)).index_add(0, owner, scores.clamp(max=60).exp())
        pull = sum(((weights[name] - prior) ** 2).sum() for name, prior in priors.items())
        total = (odds.log().sum() - scores[chosen].sum() + _PULL * pull) / len(counts)
        total.backward()  # type: ignore[no-untyped-call]
        return total

    if len(counts):
        optimiser.step(loss)  # type: ignore[no-untyped-call]
    network = {name: weight.detach().numpy() for name, weight in weights.items()}
    return network, _figures(features, candidates, right, network) if len(counts) else {}


def _figures(
    features: Floats, candidates: Candidates, right: Bools, network: dict[str, NDArray[Any]]
) -> dict[str, float]:
    chances = candidates.chances(scores_of(features, network))
    best = candidates.best(chances)
    met, sure = candidates.total(right.astype(np.float32)) > 0, chances[best] >= _SURE
    shares = {
        "held_out_accuracy_on_known_senses": right[best][met],
        "held_out_precision_when_sure": right[best][sure],
        "held_out_sure_on_known_senses": sure[met],
        "held_out_abstains_on_new_senses": ~sure[~met],
    }
    return {
        name: round(100 * float(flags.mean()), 2) for name, flags in shares.items() if len(flags)
    }
