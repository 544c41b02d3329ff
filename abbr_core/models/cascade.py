"""A cheap model answers what it is sure of, and a dearer one answers the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Floats, Ints
from abbr_core.models.protocol import Answers, Model
from abbr_core.models.vote import ask, ballots_of, merge_votes, untaught_keys, without_ignorance
from abbr_core.text.mentions import Mentions

ESCALATE_BELOW = 0.9


def _confidence(mentions: Mentions, answers: Answers) -> Floats:
    return answers.confidence


@dataclass(frozen=True, eq=False)
class Cascade:
    first: Model
    second: Model
    below: float = ESCALATE_BELOW
    name: str = "cascade"
    sureness: Callable[[Mentions, Answers], Floats] = _confidence
    """What is compared with `below`, for each of `first`'s answers."""

    @property
    def language(self) -> str:
        return self.first.language

    @cached_property
    def shorts(self) -> frozenset[str]:
        return self.first.shorts | self.second.shorts

    @cached_property
    def _untaught(self) -> frozenset[str]:
        return untaught_keys(self.first, self.shorts)

    def answer(self, mentions: Mentions) -> Answers:
        first = without_ignorance(self.first.answer(mentions), mentions, self._untaught)
        unsure = np.flatnonzero(self.sureness(mentions, first) < self.below)
        if not len(unsure):
            return first
        second = ask(self.second, mentions.take(unsure), ballots_of(first, unsure))
        return overruled(first, second, unsure)


def overruled(first: Answers, second: Answers, unsure: Ints) -> Answers:
    """`first`, with `second`'s answers for the mentions `unsure`."""
    # An answer that must never be applied does not displace one that may be.
    better = (second.confidence > 0) | pc.is_null(first.form.take(unsure)).to_numpy(False)
    source = np.arange(len(first.form))
    source[unsure[better]] = len(first.form) + np.flatnonzero(better)
    return Answers(
        pa.concat_arrays([first.form, second.form]).take(source),
        pa.concat_arrays([first.lemma, second.lemma]).take(source),
        np.concatenate([first.confidence, second.confidence])[source],
        merge_votes([(first, np.arange(len(first.form))), (second, unsure)]),
    )
