"""Weighs the members' probabilities with the ranker's, to decide each piece."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Floats, Ints, offsets_of
from abbr_core.encoder.choices import Choices
from abbr_core.models.protocol import Answers
from abbr_core.ranker.candidates import KEEP, OTHER
from abbr_core.ranker.model import Ranker
from abbr_core.ranker.pieces import Pieces
from abbr_core.text.mentions import Mentions

# Neither side may veto: what it does not list, or all but rules out, counts as this likely.
_LEMMA_FLOOR, _FORM_FLOOR = 1e-3, 1e-2
_UNGRAMMATICAL = 1e-4
"""The floor of a form that a number or preposition rules out."""


class Mix(NamedTuple):
    """Each is the power that a probability is raised to."""

    members_lemma: float = 0.55
    ranker_lemma: float = 0.65
    members_form: float = 0.6
    ranker_form: float = 0.4


class Verdict(NamedTuple):
    form: str
    lemma: str
    """Empty where the piece is not an abbreviation."""
    confidence: float
    form_confidence: float


class Advice:
    """What the ranker thinks of each piece of a batch."""

    def __init__(self, ranker: Ranker, mentions: Mentions) -> None:
        self.pieces = ranker.splitter.split(mentions)
        self._ranker, self._ranking = ranker, ranker.rank_pieces(self.pieces.pieces)
        self._offsets = offsets_of(np.bincount(self._ranking.pairs.piece))

    def sureness(self) -> Floats:
        """For each mention, the probability that all its lemmas and forms are right."""
        best, pairs = self._ranking.best(), self._ranking.pairs
        chosen, known = pairs.candidate[best], pairs.candidates
        sureness = self._ranking.probability[best]
        if len(
            inflects := np.flatnonzero((pairs.place[best] != KEEP) & (known.form[chosen] == ""))
        ):
            senses = known.lemma[chosen[inflects]].tolist(), known.row[chosen[inflects]]
            pieces = self.pieces.pieces.take(inflects)
            sureness[inflects] *= self._ranker.form_probabilities(pieces, *senses).max(1)
        return np.multiply.reduceat(sureness, self.pieces.offsets[:-1])

    def of_lemmas(self, piece: int, lemmas: Sequence[str]) -> tuple[Floats, float]:
        """The probability of each lemma, and that none of the candidates is right."""
        pair_of, probability = self._pairs_of(piece), self._ranking.probability
        listed = [probability[pair_of[x]] if x in pair_of else 0 for x in map(str.lower, lemmas)]
        first = self._offsets[piece]
        return np.array(listed), probability[first] * (self._ranking.pairs.place[first] == OTHER)

    def of_forms(self, pieces: Ints, lemmas: Sequence[str]) -> list[dict[str, float]]:
        if not len(pieces):
            return []
        pairs = self._ranking.pairs
        listed = zip(pieces, lemmas, strict=True)
        found = np.array([self._pairs_of(piece).get(x.lower(), -1) for piece, x in listed])
        known, chosen = pairs.candidates, pairs.candidate[found]
        is_fixed = (found >= 0) & (known.form[chosen] != "")
        asked = self._ranker.places(self.pieces.pieces.take(pieces), lemmas, is_fixed)
        rows = self._ranker.form_probabilities(asked, lemmas, known.row[chosen] * (found >= 0))
        forms = (map(str.lower, self._ranker.paradigms.of(lemma).forms) for lemma in lemmas)
        return [dict(zip(*pair, strict=False)) for pair in zip(forms, rows, strict=True)]

    def _pairs_of(self, piece: int) -> dict[str, int]:
        pairs, own = self._ranking.pairs, np.arange(*self._offsets[piece : piece + 2])
        own = own[pairs.place[own] != OTHER]
        return dict(
            zip(map(str.lower, pairs.candidates.lemma[pairs.candidate[own]]), own, strict=True)
        )


def decide(
    pieces: Ints,
    choices: Sequence[Choices],
    probabilities: Sequence[Floats],
    advice: Advice | None,
    mix: Mix,
) -> list[Verdict]:
    """The lemma first, then its form. `choices` and `probabilities` follow `pieces`."""
    senses, confidences = [], []
    for piece, listed, probability in zip(pieces, choices, probabilities, strict=True):
        weights, unlisted = np.bincount(listed.features.sense, probability), 0.0
        if advice:
            advised, unlisted = advice.of_lemmas(piece, listed.lemmas)
            weights = (weights + _LEMMA_FLOOR**2) ** mix.members_lemma
            weights *= (advised + _LEMMA_FLOOR) ** mix.ranker_lemma
        senses.append(int(weights.argmax()))
        confidences.append(weights.max() / weights.sum() * (1 - unlisted))

    lemmas = [listed.lemmas[sense] for listed, sense in zip(choices, senses, strict=True)]
    expanded = np.flatnonzero(senses)
    of_forms = advice.of_forms(pieces[expanded], [lemmas[i] for i in expanded]) if advice else []
    advised_forms = dict(zip(expanded.tolist(), of_forms, strict=False))
    verdicts = []
    for i, (listed, probability) in enumerate(zip(choices, probabilities, strict=True)):
        forms: defaultdict[str, float] = defaultdict(lambda: 1e-30)
        for row in np.flatnonzero(listed.features.sense == senses[i]):
            forms[listed.forms[row]] += float(probability[row])
        weights = np.array(list(forms.values()))
        if i in advised_forms:
            advised = np.array([advised_forms[i].get(form.lower(), 1e-9) for form in forms])
            floor = np.where(advised > 0, _FORM_FLOOR, _UNGRAMMATICAL)
            weights = weights**mix.members_form * (advised + floor) ** mix.ranker_form
        form, share = list(forms)[weights.argmax()], weights.max() / weights.sum()
        verdicts.append(Verdict(form, lemmas[i], confidences[i], share))
    return verdicts


def answers_of(name: str, pieces: Pieces, verdicts: Sequence[Verdict]) -> Answers:
    forms, lemmas, confidences, _ = zip(*verdicts, strict=True)
    kept = np.array([not lemma for lemma in lemmas])
    form, lemma = (
        pieces.join(pc.if_else(kept, pieces.pieces.short, pa.array(words, pa.string())), kept)
        for words in (forms, lemmas)
    )
    return Answers.of_model(
        name, form, lemma, np.multiply.reduceat(confidences, pieces.offsets[:-1])
    )
