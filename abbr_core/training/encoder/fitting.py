"""The steps of pre-training and of fine-tuning one member."""

import logging
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from abbr_core.arrays import Floats, owners
from abbr_core.encoder.choices import Menu
from abbr_core.encoder.member import Member
from abbr_core.encoder.scorer import log_sum
from abbr_core.training.encoder.lessons import Lesson

_BATCH_ROWS = 16
_WARMUP = 0.06
# A row is drawn with this probability, plus ten times its last loss.
_LEAST_CHANCE = 0.15
_log = logging.getLogger(__name__)


class Course:
    """Lessons made ready once, for any number of members."""

    def __init__(self, lessons: Sequence[Lesson], menu: Menu, member: Member, keep: bool) -> None:
        """With `keep`, the frozen layers' states are worked out only once."""
        self.lessons, self._menu = lessons, menu
        self._backbone, self._shape = member.backbone, member.shape
        window = member.shape.tokens_before, member.shape.tokens_after
        self.rows = self._backbone.encode([lesson.texts for lesson in lessons], *window)
        self._lower: dict[int, Tensor] | None = {} if keep else None

    def batches(self, rows: Sequence[int], random: np.random.Generator) -> list[list[int]]:
        by_length = sorted(rows, key=lambda row: len(self.rows[row]) + 4 * random.random())
        starts = random.permutation(range(0, len(rows), _BATCH_ROWS))
        return [by_length[start : start + _BATCH_ROWS] for start in starts]

    def losses(self, member: Member, batch: list[int]) -> Tensor:
        """For each target, the mean of two losses: for the lemma, and for it with its form."""
        targets = [target for row in batch for target in self.lessons[row].targets]
        choices = [self._menu.of(target.piece.short) for target in targets]
        features = [c.in_context(t.piece, t.labels) for c, t in zip(choices, targets, strict=True)]
        scores = member.score([self.rows[row] for row in batch], self._lower_of(batch), features)
        piece = torch.from_numpy(owners(np.array([len(c.forms) for c in choices]))).to(
            scores.device
        )
        right = [c.right(t.labels) for c, t in zip(choices, targets, strict=True)]
        by_form = np.concatenate([forms for forms, _ in right])
        by_lemma = np.concatenate([x[f.sense] for (_, x), f in zip(right, features, strict=True)])
        masks = (torch.from_numpy(mask).to(scores.device) for mask in (by_form, by_lemma))
        return -torch.stack([log_sum(scores[mask], piece[mask]) for mask in masks]).mean(0)

    def _lower_of(self, batch: list[int]) -> list[Tensor]:
        known = {} if self._lower is None else self._lower
        if new := [row for row in batch if row not in known]:
            states = self._backbone.lower(
                [self.rows[row] for row in new], self._shape.frozen_layers
            )
            known.update(zip(new, states, strict=True))
        return [known[row] for row in batch]


class _Steps:
    def __init__(self, member: Member, rate: float) -> None:
        scorer = dict(member.scorer.named_parameters())
        wide = [scorer.pop(name) for name in list(scorer) if name.startswith("to_")]
        self._rates = rate, rate, 8 * rate
        groups = [
            {"params": list(member.adapter.values()), "weight_decay": 0.01},
            {"params": wide, "weight_decay": 0.1},
            {"params": list(scorer.values()), "weight_decay": 0.02},
        ]
        self._parameters = list(member.parameters.values())
        self._optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    def take(self, loss: Tensor, done: float) -> None:
        """`done` is the share of training behind us."""
        for group, rate in zip(self._optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * min(done / _WARMUP + 0.02, (1 - done) / (1 - _WARMUP))
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self._parameters, 1.0)
        self._optimizer.step()
        self._optimizer.zero_grad()


def pretrain(member: Member, course: Course, rate: float, seed: int) -> None:
    torch.manual_seed(seed)
    steps, recent = _Steps(member, rate), []
    batches = course.batches(range(len(course.rows)), np.random.default_rng(seed))
    for number, batch in enumerate(batches):
        loss = course.losses(member, batch).mean()
        steps.take(loss, number / len(batches))
        recent.append(loss.item())
        if len(recent) == 100:
            _log.info(
                "pre-training: step %d of %d, loss %.3f", number + 1, len(batches), np.mean(recent)
            )
            recent.clear()


def fine_tune(member: Member, course: Course, rate: float, epochs: int, seed: int) -> None:
    """Rows that are already easy are mostly skipped, and count for more when they are not."""
    torch.manual_seed(seed)
    steps, random = _Steps(member, rate), np.random.default_rng(seed)
    chances = _first_chances(course.lessons)
    for epoch in range(epochs):
        drawn = np.flatnonzero(random.random(len(chances)) < chances).tolist()
        batches, total = course.batches(drawn, random), 0.0
        for number, batch in enumerate(batches):
            losses = course.losses(member, batch)
            weighted = losses / losses.new_tensor(chances[batch])
            steps.take(weighted.mean(), (epoch + number / len(batches)) / epochs)
            chances[batch] = (_LEAST_CHANCE + 10 * losses.detach()).clamp(max=1).tolist()
            total += weighted.sum().item() / len(chances)
        _log.info(
            "seed %d: epoch %d of %d, %d rows, loss %.3f",
            seed,
            epoch + 1,
            epochs,
            len(drawn),
            total,
        )


def _first_chances(lessons: Sequence[Lesson]) -> Floats:
    """An answer that hundreds of rows share needs only some of them."""
    answers = [lesson.targets[0].labels for lesson in lessons]
    counts = Counter(answers)
    return np.clip(np.sqrt([30 / counts[answer] for answer in answers]), 0.4, 1)
