"""The 2023 paper's curve of score against members, and a cascade's score against its cost."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from abbr_core.arrays import Ints
from abbr_core.errors import UnabbrError
from abbr_core.evaluation.label_style import LabelStyle
from abbr_core.evaluation.poleval import Question
from abbr_core.evaluation.predict import as_poleval, best_pairs
from abbr_core.evaluation.scores import Pairs, poleval_score
from abbr_core.models.cascade import Cascade, overruled
from abbr_core.models.protocol import Answers, Model
from abbr_core.models.vote import Ensemble
from abbr_core.text.mentions import Mentions

_THRESHOLDS = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 1.0)


class MembersPoint(NamedTuple):
    members: int
    added: str
    own_score: float
    score: float


class CascadePoint(NamedTuple):
    escalate_below: float
    escalated_percent: float
    cpu_seconds_per_1000: float
    """The first model's measured cost, and the escalated share of the second's."""
    score: float


@dataclass(frozen=True)
class Curves:
    members: list[MembersPoint]
    """Of the last vote in the model, with every mention put to it."""
    cascade: list[CascadePoint]


def measure_curves(
    model: Model, questions: Sequence[Question], expected: Pairs, style: LabelStyle, loose: bool
) -> Curves:
    """Each member answers each question once, and the points are worked out from those answers."""
    if len(questions) != len(expected) or not expected:
        raise UnabbrError(f"There are {len(questions)} questions for {len(expected)} answers.")
    if not isinstance(model, Cascade | Ensemble):
        raise UnabbrError("One model has no curve. Give several --model, or --escalate-to.")
    mentions = Mentions.from_contexts(*zip(*questions, strict=True))

    def score(answers: Answers) -> float:
        pairs = style.apply(mentions.short.to_pylist(), best_pairs(answers, mentions))
        return poleval_score(as_poleval(pairs), expected, loose)

    last = model.second if isinstance(model, Cascade) else model
    started = time.process_time()
    rounds = list(last.growing(mentions)) if isinstance(last, Ensemble) else []
    second = rounds[-1][2] if rounds else last.answer(mentions)
    second_cost = time.process_time() - started
    members = [
        MembersPoint(size, name, score(own), score(together))
        for size, (name, own, together) in enumerate(rounds, start=1)
    ]
    if not isinstance(model, Cascade):
        return Curves(members, [])

    started = time.process_time()
    first = model.first.answer(mentions)
    sureness = model.sureness(mentions, first)
    first_cost = time.process_time() - started
    cascade = []
    for below in sorted({*_THRESHOLDS, model.below}):
        unsure = np.flatnonzero(sureness < below)
        share = len(unsure) / len(mentions)
        cost = 1000 * (first_cost + share * second_cost) / len(mentions)
        answers = overruled(first, _rows(second, unsure), unsure)
        cascade.append(CascadePoint(below, 100 * share, cost, score(answers)))
    return Curves(members, cascade)


def _rows(answers: Answers, rows: Ints) -> Answers:
    form: pa.StringArray = answers.form.take(rows)
    return Answers.of_model("", form, answers.lemma.take(rows), answers.confidence[rows])
