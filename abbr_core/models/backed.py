"""A narrow model, with a general one behind it for what it was not taught."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from abbr_core.lexicon.index import SenseIndex
from abbr_core.lexicon.senses import Sense
from abbr_core.models.cascade import overruled
from abbr_core.models.protocol import Answers, Model
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import compose


@dataclass(frozen=True, eq=False)
class Backed:
    model: Model
    backer: Model

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def language(self) -> str:
        return self.model.language

    @property
    def shorts(self) -> frozenset[str]:
        return self.model.shorts

    def answer(self, mentions: Mentions) -> Answers:
        """Where both choose one lemma, the form is the backer's, which has seen far more."""
        spelt = map(self._taught.spelt, compose(mentions.short).to_pylist())
        taught = np.fromiter(map(bool, spelt), bool, len(mentions))
        general, rows = self.backer.answer(mentions), np.flatnonzero(taught)
        own = self.model.answer(mentions.take(rows))
        agree = pc.equal(own.lemma, general.lemma.take(rows)).fill_null(False)
        form = pc.if_else(agree, general.form.take(rows), own.form)
        others = general.votes.filter(~taught[general.votes["mention"].to_numpy()])
        general = replace(general, form=pc.if_else(taught, None, general.form), votes=others)
        return overruled(general, replace(own, form=form), rows)

    @cached_property
    def _taught(self) -> SenseIndex:
        return SenseIndex(Sense(short, "") for short in self.shorts)
