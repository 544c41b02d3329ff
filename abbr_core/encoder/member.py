"""One voter: a LoRA adapter on the shared backbone, and its scorer."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from abbr_core.encoder.backbone import Backbone
from abbr_core.encoder.scorer import Features, Scorer

_adapter_numbers = itertools.count()


@dataclass(frozen=True)
class Shape:
    """What the members of one model have in common."""

    rank: int = 16
    frozen_layers: int = 4
    """The lower layers, which have no adapters and so run once for all members."""
    tokens_before: int = 22
    tokens_after: int = 18


class Member:
    def __init__(self, backbone: Backbone, shape: Shape, trainable: bool = False) -> None:
        self.backbone, self.shape, self._trainable = backbone, shape, trainable
        self._name = f"member{next(_adapter_numbers)}"
        with backbone.lock:
            self.adapter = backbone.add_adapter(self._name, shape.rank, shape.frozen_layers)
        if trainable:  # small updates vanish in bf16
            for weight in self.adapter.values():
                weight.data = weight.data.float()
        self.scorer = Scorer(backbone.width).to(backbone.device).train(trainable)

    @property
    def parameters(self) -> dict[str, Tensor]:
        return {**self.adapter, **{f"scorer.{n}": p for n, p in self.scorer.named_parameters()}}

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {name: p.detach().cpu().half().numpy() for name, p in self.parameters.items()}

    @torch.no_grad()
    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> Member:
        for name, parameter in self.parameters.items():
            parameter.copy_(torch.tensor(arrays[name]))
        return self

    def score(
        self, rows: Sequence[list[int]], lower: list[Tensor], pieces: Sequence[Features]
    ) -> Tensor:
        """The log-probability of each candidate of each mask, end to end."""
        backbone = self.backbone
        mixed = self._trainable and backbone.dtype != torch.float32
        with backbone.lock, torch.autocast(backbone.device.type, backbone.dtype, mixed):
            backbone.choose(self._name, self._trainable)
            states = backbone.upper(rows, lower, self.shape.frozen_layers)
        scores: Tensor = self.scorer(backbone, states, pieces)
        return scores
