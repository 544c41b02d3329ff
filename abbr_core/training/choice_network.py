"""Fits the network of `acronyms/network.py`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from abbr_core.arrays import Bools, Floats, Ints, owners


class Lessons(NamedTuple):
    """A row for each choice, those of one question together. Several may be right, or none."""

    features: Floats
    counts: Ints
    right: Bools

    @classmethod
    def joined(cls, parts: Sequence[Lessons]) -> Lessons:
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))


class Prior(NamedTuple):
    """Where the weights begin, and how hard they are pulled back there."""

    direct: Sequence[float]
    bias: float
    hidden_spread: float
    pull: float


def fit_network(
    lessons: Lessons, prior: Prior, hidden: int, steps: int, seed: int
) -> dict[str, NDArray[Any]]:
    random = torch.Generator().manual_seed(seed)
    starts = {
        "hidden": torch.randn(len(prior.direct), hidden, generator=random) * prior.hidden_spread,
        "hidden_bias": torch.zeros(hidden),
        "output": torch.zeros(hidden),
        "direct": torch.tensor(prior.direct),
        "bias": torch.tensor([prior.bias]),
    }
    weights = {name: start.clone().requires_grad_() for name, start in starts.items()}
    columns = lessons.features, owners(lessons.counts), lessons.right
    inputs, owner, right = map(torch.from_numpy, columns)
    none = torch.ones(len(lessons.counts))
    none_is_right = none.index_fill(0, owner[right], 0)
    optimiser = torch.optim.LBFGS(
        weights.values(), max_iter=steps, history_size=20, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        inner = torch.tanh(inputs @ weights["hidden"] + weights["hidden_bias"])
        scores = inner @ weights["output"] + inputs @ weights["direct"] + weights["bias"]
        odds = scores.clamp(-60, 60).exp()
        of_all, of_right = (
            none.index_add(0, owner, odds),
            none_is_right.index_add(0, owner, odds * right),
        )
        pull = sum(((weights[name] - start) ** 2).sum() for name, start in starts.items())
        total = ((of_all.log() - of_right.log()).sum() + prior.pull * pull) / len(none)
        total.backward()  # type: ignore[no-untyped-call]
        return total

    if len(none):
        optimiser.step(loss)  # type: ignore[no-untyped-call]
    return {name: weight.detach().numpy() for name, weight in weights.items()}
