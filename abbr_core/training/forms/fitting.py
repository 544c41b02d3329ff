"""Fits the form network's weights."""

import logging
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from abbr_core.arrays import Floats
from abbr_core.forms.network import AFTER, BEFORE, STATE, FormNetwork
from abbr_core.forms.words import AGREEMENTS, ROLES
from abbr_core.training.forms.lessons import Lessons
from abbr_core.training.ranker.weights import arrays_of, fresh_layers, marginal_loss, sum_rows

_log = logging.getLogger(__name__)
_TRAIT, _WORD, _PLACE, _OWN, _KEY = 32, 64, 96, 192, 48
_BATCH, _RATE, _WARM_UP, _REPORT_EVERY = 512, 0.003, 100, 500


def fit(lessons: Lessons, steps: int, seed: int = 0) -> Iterator[dict[str, Floats]]:
    """Gives the weights now and then, and last at the end."""
    torch.manual_seed(seed)
    random, weights = np.random.default_rng(seed), _fresh_weights(len(lessons.vocabulary))
    layers = [weight for name, weight in weights.items() if name != "tokens"]
    groups = [{"params": [weights["tokens"]], "lr": 3 * _RATE}, {"params": layers, "lr": _RATE}]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / _WARM_UP, 1, 1.3 * (1 - step / steps))
    )
    network, losses = FormNetwork(weights, sum_rows, torch.from_numpy), []
    for step in range(1, steps + 1):
        traits, agreements, windows, *answers = lessons.draw(_BATCH, random)
        scores = network.scores(traits, agreements, windows)
        loss = marginal_loss(scores, *map(torch.from_numpy, answers)).mean()
        optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(layers, 1.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if step % _REPORT_EVERY == 0 or step == steps:
            _log.info("step %d of %d: loss %.3f", step, steps, np.mean(losses[-_REPORT_EVERY:]))
            yield arrays_of(weights)


def _fresh_weights(traits: int) -> dict[str, Tensor]:
    gates = [f"{way}.{part}" for way in ("forwards", "backwards") for part in ("gate", "new")]
    weights = fresh_layers(
        traits=(_TRAIT, _WORD),
        shown=(len(ROLES) * len(AGREEMENTS), _WORD),
        left=(STATE, _PLACE),
        right=(STATE, _PLACE),
        own=(_PLACE, _OWN),
        scores=(_OWN, len(AGREEMENTS)),
        query=(_OWN, _KEY),
        key=(_PLACE, _KEY),
        pull=(_KEY, len(ROLES)),
        **dict.fromkeys(gates, (_WORD, STATE)),
    )
    weights |= {f"{gate}.state": torch.randn(STATE, STATE) / STATE**0.5 / 2 for gate in gates}
    weights["tokens"] = torch.randn(traits, _TRAIT) * 0.1
    weights["offsets"] = torch.randn(BEFORE + 1 + AFTER, _KEY) * 0.5
    weights["pull.weight"] *= 0.1
    return {name: weight.requires_grad_() for name, weight in weights.items()}
