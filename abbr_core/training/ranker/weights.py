"""The ranker's network as torch parameters."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from abbr_core.arrays import Floats, Ints
from abbr_core.ranker.features import AFTER, BEFORE
from abbr_core.ranker.learnt import LearntSenses
from abbr_core.ranker.network import Network
from abbr_core.ranker.pairs import FACT_COUNT
from abbr_core.ranker.paradigms import MAX_TAGS

TABLES = ("tokens", "lemmas")
_TOKEN_WIDTH, _LEMMA_WIDTH, _HIDDEN, _STATE, _TAG_HIDDEN = 64, 96, 512, 256, 192
_FACT_HIDDEN, _OWN_FORMS = 32, 12


def fresh_network() -> dict[str, Tensor]:
    """The weights that pre-training learns."""
    tables = {
        "tokens": torch.randn(80_000, _TOKEN_WIDTH) * 0.05,
        "lemmas": torch.randn(24_000, _LEMMA_WIDTH) * 0.05,
    }
    return tables | fresh_layers(
        window=((BEFORE + AFTER) * _TOKEN_WIDTH, _HIDDEN),
        state=(_HIDDEN, _STATE),
        expect=(_STATE, _LEMMA_WIDTH),
        topic=(_TOKEN_WIDTH, _LEMMA_WIDTH),
        tag_state=(_STATE, _TAG_HIDDEN),
        tag_lemma=(_LEMMA_WIDTH, _TAG_HIDDEN),
        tags=(_TAG_HIDDEN, MAX_TAGS),
    )


def fresh_general() -> dict[str, Tensor]:
    """The weights that labelled examples teach for all short forms alike."""
    weights = fresh_layers(
        facts=(FACT_COUNT, _FACT_HIDDEN), direct=(FACT_COUNT, 2), blend=(_FACT_HIDDEN, 2)
    )
    weights["direct.weight"] *= 0
    weights["blend.weight"] *= 0.1
    weights["direct.bias"][1] = 3.0  # start by trusting the pre-trained network
    return weights | {"fit": torch.randn(_FACT_HIDDEN) * 0.1, "agree": torch.tensor([2.0])}


def fresh_own() -> dict[str, Tensor]:
    """The weights that each sense has for itself."""
    return {
        "local": torch.zeros(1 << 18, 1),
        "words": torch.zeros(1 << 19, 1),
        "forms": torch.zeros(1 << 16, _OWN_FORMS),
        "senses": torch.zeros(LearntSenses.FIRST_ROW, _STATE),
    }


def fresh_layers(**shapes: tuple[int, int]) -> dict[str, Tensor]:
    weights = {}
    for name, (inputs, outputs) in shapes.items():
        weights[f"{name}.weight"] = torch.randn(inputs, outputs) / inputs**0.5
        weights[f"{name}.bias"] = torch.zeros(outputs)
    return weights


def tensors_of(arrays: Mapping[str, Floats]) -> dict[str, Tensor]:
    return {name: torch.tensor(np.asarray(array)) for name, array in arrays.items()}


def arrays_of(weights: Mapping[str, Tensor]) -> dict[str, Floats]:
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}


def torch_network(weights: Mapping[str, Tensor]) -> Network:
    return Network(weights, sum_rows, torch.from_numpy)


def sum_rows(table: Tensor, rows: Ints) -> Tensor:
    sums: Tensor = _RowSums.apply(table, rows.reshape(-1, rows.shape[-1]))
    return sums.reshape(*rows.shape[:-1], table.shape[1])


class _RowSums(torch.autograd.Function):
    """`embedding_bag`, whose own gradient sorts the rows and takes several times as long."""

    @staticmethod
    def forward(ctx: Any, table: Tensor, rows: Ints) -> Tensor:
        starts = np.arange(0, rows.size + 1, rows.shape[1])
        ones = np.ones(rows.size, np.float32)
        ctx.picks = csr_array((ones, rows.ravel(), starts), shape=(len(rows), len(table)))
        return torch.from_numpy(ctx.picks @ table.detach().numpy())

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(ctx.picks.T @ gradients[0].float().numpy()), None


def marginal_loss(scores: Tensor, allowed: Tensor, right: Tensor) -> Tensor:
    """For each row, minus the log of the share that its right columns take among the allowed."""
    return _log_sum_exp(scores.float(), allowed) - _log_sum_exp(scores.float(), right)


def _log_sum_exp(scores: Tensor, chosen: Tensor) -> Tensor:
    """Several times faster than torch's own: exp is slow where it underflows."""
    masked = scores.masked_fill(~chosen, -1e4)
    top = masked.detach().amax(1)
    return (masked - top[:, None]).clamp(min=-30).exp().sum(1).log() + top
