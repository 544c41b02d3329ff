"""Scores each candidate from the encoder's state at the mask.

A score adds up what the masked language model already knows of the candidate's tokens, what was
learned of its traits (its sense, its grammatical tags), and how often its sense was taught.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from abbr_core.arrays import Floats, Ints, offsets_of, owners
from abbr_core.encoder.backbone import Backbone

TOKENS = 4
TRAITS = 8
MEASURES = 14
KNOWN_TRAITS = 3072
_WIDTH = 64
_FLOOR = -15.0


@dataclass(frozen=True, eq=False)
class Features:
    """A row for each candidate of one piece. Lists are padded with 0."""

    sense: Ints
    """Numbers the lemmas from 0."""
    form_tokens: Ints
    lemma_tokens: Ints
    traits: Ints
    measures: Floats


class Scorer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.1)
        self.norm = nn.LayerNorm(width, elementwise_affine=False)
        self.to_traits = nn.Linear(width, _WIDTH)
        self.traits = nn.Parameter(torch.randn(KNOWN_TRAITS, _WIDTH) * 0.01)
        self.trait_bias = nn.Parameter(torch.zeros(KNOWN_TRAITS))
        self.to_meaning = nn.Sequential(nn.Linear(width, _WIDTH), nn.Linear(_WIDTH, width))
        nn.init.zeros_(self.to_meaning[1].weight)  # type: ignore[arg-type]
        inputs = MEASURES + 4
        self.direct = nn.Linear(inputs, 1, bias=False)
        self.mixed = nn.Sequential(nn.Linear(inputs, 32), nn.GELU(), nn.Linear(32, 1, bias=False))
        with torch.no_grad():
            # It starts from the model's own logits and the first measure, the sense's prior.
            self.direct.weight.zero_()[0, [0, 1, 4]] = torch.tensor([0.5, 0.5, 1.5])

    def forward(self, backbone: Backbone, states: Tensor, pieces: Sequence[Features]) -> Tensor:
        """The log-probability of every candidate of the pieces, end to end."""

        def joined(field: str) -> Tensor:
            values = np.concatenate([getattr(piece, field) for piece in pieces])
            return torch.from_numpy(values).to(states.device)

        def per_candidate(values: Ints) -> Tensor:
            return torch.from_numpy(values).to(states.device)

        sizes = np.array([len(piece.sense) for piece in pieces])
        row = per_candidate(owners(sizes))
        senses = offsets_of(np.array([piece.sense.max() + 1 for piece in pieces]))
        sense = joined("sense") + per_candidate(senses)[row]
        listed = torch.cat([joined("form_tokens"), joined("lemma_tokens")], 1)
        used, tokens = torch.unique(listed, return_inverse=True)
        vectors, bias = backbone.vocabulary[used], backbone.vocabulary_bias[used]
        query, normed = backbone.query(states), self.dropout(self.norm(states))

        def gathered(table: Tensor, columns: Tensor) -> Tensor:
            flat = (row[:, None] * table.shape[1] + columns).flatten()
            return table.flatten().index_select(0, flat).view(columns.shape)

        present = (used[tokens] > 0).float()
        form, lemma = present[:, :TOKENS], present[:, TOKENS:]
        logits = gathered(query @ vectors.T + bias, tokens)
        first = log_softmax(logits[:, 0], row)
        shift = (first - logits[:, 0])[:, None]
        relative = ((logits + shift).clamp(2 * _FLOOR, 0)) * present
        known = [
            first,
            log_sum(first, sense)[sense],
            relative[:, :TOKENS].sum(1) / form.sum(1).clamp(min=1),
            relative[:, TOKENS:].sum(1) / lemma.sum(1).clamp(min=1),
        ]
        inputs = torch.cat([torch.stack(known, 1) / 4, joined("measures")], 1)

        meanings = gathered(self.to_meaning(normed) @ (vectors - vectors.mean(0)).T, tokens)
        meaning = (meanings * present).sum(1) / present.sum(1).clamp(min=1)
        traits = joined("traits")
        by_trait = self.to_traits(normed) @ self.traits.T / 4 + self.trait_bias
        learned = (gathered(by_trait, traits) * (traits > 0)).sum(1)
        scores = (self.direct(inputs) + self.mixed(inputs))[:, 0] + meaning / 4 + learned
        return log_softmax(scores, row)


def log_sum(values: Tensor, group: Tensor) -> Tensor:
    """The logsumexp of each group of values."""
    empty = values.new_zeros(int(group.max()) + 1)
    top = empty.scatter_reduce(0, group, values.detach(), "amax", include_self=False)
    return empty.index_add(0, group, (values - top[group]).exp()).log() + top


def log_softmax(values: Tensor, group: Tensor) -> Tensor:
    return values - log_sum(values, group)[group]
