"""A cheap model answers what it is sure of, and a dearer one answers the rest."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.models.protocol import Answers, Model
from abbr_core.models.storage import ModelFolder
from abbr_core.models.vote import load_members, merge_votes
from abbr_core.text.mentions import Mentions

ESCALATE_BELOW = 0.9


@dataclass(frozen=True, eq=False)
class Cascade:
    first: Model
    second: Model
    below: float = ESCALATE_BELOW
    name: str = "cascade"

    @property
    def language(self) -> str:
        return self.first.language

    @property
    def shorts(self) -> frozenset[str]:
        return self.first.shorts | self.second.shorts

    def answer(self, mentions: Mentions) -> Answers:
        first = self.first.answer(mentions)
        unsure = np.flatnonzero(first.confidence < self.below)
        if not len(unsure):
            return first
        second = self.second.answer(mentions.take(unsure))
        # An answer that must never be applied does not displace one that may be.
        better = (second.confidence > 0) | pc.is_null(first.form.take(unsure)).to_numpy(False)
        source = np.arange(len(mentions))
        source[unsure[better]] = len(mentions) + np.flatnonzero(better)
        return Answers(
            pa.concat_arrays([first.form, second.form]).take(source),
            pa.concat_arrays([first.lemma, second.lemma]).take(source),
            np.concatenate([first.confidence, second.confidence])[source],
            merge_votes([(first, np.arange(len(mentions))), (second, unsure)]),
        )


def load(folder: ModelFolder, device: str) -> Model:
    first, second = load_members(folder, device)
    return Cascade(first, second, folder.description["escalate_below"], folder.name)
