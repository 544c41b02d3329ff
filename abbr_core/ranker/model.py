"""A trained ranker, run with NumPy."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Floats, Ints, offsets_of
from abbr_core.languages import get_language
from abbr_core.lexicon.senses import SETTLED_CONFIDENCE, key_of
from abbr_core.models.protocol import Answers
from abbr_core.models.storage import ModelFolder, write_model
from abbr_core.ranker.candidates import KEEP, OTHER, Inventory
from abbr_core.ranker.features import (
    lemma_features,
    topic_of,
    window_of,
)
from abbr_core.ranker.inflection import Inflector
from abbr_core.ranker.learnt import KEPT, LearntSense, LearntSenses
from abbr_core.ranker.network import Network
from abbr_core.ranker.pairs import Pairs, pairs_of
from abbr_core.ranker.paradigms import Paradigms
from abbr_core.ranker.pieces import Splitter
from abbr_core.ranker.places import may_be_listed
from abbr_core.ranker.quantising import dequantise, quantise
from abbr_core.ranker.scoring import Contexts
from abbr_core.text.mentions import Mentions

_WEIGHTS, _SENSES = "weights.safetensors", "senses.json"
_BATCH_MENTIONS = 4096


@dataclass(frozen=True, eq=False)
class Ranking:
    """Every candidate of every piece, with its probability."""

    pairs: Pairs
    probability: Floats

    def best(self) -> Ints:
        """For each piece, its likeliest pair."""
        offsets = offsets_of(np.bincount(self.pairs.piece))[:-1]
        eligible = np.where(self.pairs.place == OTHER, -1, self.probability)
        leads = np.flatnonzero(eligible == np.maximum.reduceat(eligible, offsets)[self.pairs.piece])
        return leads[np.searchsorted(leads, offsets)]


@dataclass(frozen=True, eq=False)
class Ranker:
    name: str
    language: str
    weights: Mapping[str, Floats]
    learnt: LearntSenses
    tags: Sequence[str]
    temperature: float = 1.0

    @cached_property
    def shorts(self) -> frozenset[str]:
        return frozenset(s.short for s in self.learnt.senses if s.taught and s.lemma != KEPT)

    @cached_property
    def taught_senses(self) -> frozenset[tuple[str, str]]:
        """Each as the keys of its short form and its lemma."""
        return frozenset((key_of(s.short), key_of(s.lemma)) for s in self.learnt.senses if s.taught)

    def answer(self, mentions: Mentions) -> Answers:
        empty = pa.array([], pa.string())
        batches = [(empty, empty, np.zeros(0)), *map(self._answer, _batches(mentions))]
        forms, lemmas, confidences = zip(*batches, strict=True)
        columns = pa.concat_arrays(forms), pa.concat_arrays(lemmas), np.concatenate(confidences)
        return Answers.of_model(self.name, *columns)

    def _answer(self, phrases: Mentions) -> tuple[pa.StringArray, pa.StringArray, Floats]:
        split = self.splitter.split(phrases)
        pieces, ranking = split.pieces, self.rank_pieces(split.pieces)
        best, known = ranking.best(), ranking.pairs.candidates
        chosen, kept = ranking.pairs.candidate[best], ranking.pairs.place[best] == KEEP
        lemma = pa.array(known.lemma[chosen], pa.string())
        form = self._inflector.of_senses(pieces, known, chosen)
        form, lemma = (split.join(pc.if_else(kept, pieces.short, c), kept) for c in (form, lemma))
        return form, lemma, np.multiply.reduceat(ranking.probability[best], split.offsets[:-1])

    def rank_pieces(self, pieces: Mentions) -> Ranking:
        """Ranks what `splitter` gives: at least one piece."""
        pairs = pairs_of(pieces, self.inventory)
        probability = np.full(len(pairs), SETTLED_CONFIDENCE)
        counts = np.bincount(pairs.piece)
        open_pieces, open_pairs = np.flatnonzero(counts > 1), counts[pairs.piece] > 1
        if len(open_pieces):
            contexts = Contexts.of(pieces.take(open_pieces), self.inventory.language)
            piece = np.searchsorted(open_pieces, pairs.piece[open_pairs])
            scores = contexts.scores(self._network, pairs.take(open_pairs), piece)
            offsets = offsets_of(counts[open_pieces])[:-1]
            lags = scores - np.maximum.reduceat(scores, offsets)[piece]
            shares = np.exp(lags.astype(np.float64) / self.temperature)
            probability[open_pairs] = shares / np.add.reduceat(shares, offsets)[piece]
        return Ranking(pairs, probability)

    def inflect(self, mentions: Mentions, lemmas: Sequence[str]) -> list[str]:
        """The form of each lemma that fits in its mention's place."""
        pairs = zip(lemmas, self.form_chances(mentions, lemmas), strict=True)
        return [self.paradigms.of(lemma).forms[chances.argmax()] for lemma, chances in pairs]

    def form_chances(self, mentions: Mentions, lemmas: Sequence[str]) -> Iterator[Floats]:
        """As `form_probabilities`, for any number of mentions of senses that it has no rows for."""
        for part in _slices(len(mentions)):
            rows = np.zeros(len(lemmas[part]), np.int64)
            yield from self.form_probabilities(mentions.take(part), lemmas[part], rows)

    def fit(self, mentions: Mentions, lemmas: Sequence[str]) -> Floats:
        """The log of how much likelier than usual each lemma is in its mention's place."""
        network, fits = self._network, np.zeros(len(mentions))
        for part in _slices(len(mentions)):
            asked = mentions.take(part)
            expectation = network.expectation(network.state(window_of(asked)), topic_of(asked))
            fits[part] = (expectation * network.lemmas(lemma_features(pa.array(lemmas[part])))).sum(
                axis=1
            )
        return fits

    def places(self, pieces: Mentions, lemmas: Sequence[str], is_fixed: Bools) -> Mentions:
        """Where each piece is inflected: a run of titles is one place."""
        return self._inflector.places(pieces, lemmas, is_fixed)

    def form_probabilities(self, mentions: Mentions, lemmas: Sequence[str], rows: Ints) -> Floats:
        """For each mention, the probability of each of `paradigms.of(lemma).forms`.

        `rows` are the senses', from `Candidates.row`.
        """
        return self._inflector.probabilities(mentions, pa.array(lemmas), rows)

    def save(
        self, output: str | Path, about: Mapping[str, object], beside: Mapping[str, object]
    ) -> None:
        """`about` joins the description, and `beside` the files."""
        description = {**about, "tags": self.tags, "temperature": self.temperature}
        senses = [astuple(sense) for sense in self.learnt.senses]
        files = {**beside, _WEIGHTS: quantise(self.weights), _SENSES: senses}
        write_model(output, "ranker", self.language, description, files)

    @cached_property
    def inventory(self) -> Inventory:
        return Inventory(get_language(self.language), self.learnt)

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter(self.inventory)

    @cached_property
    def paradigms(self) -> Paradigms:
        return Paradigms(get_language(self.language), self.tags)

    @cached_property
    def _network(self) -> Network:
        return Network(self.weights)

    @cached_property
    def _inflector(self) -> Inflector:
        return Inflector(self._network, self.paradigms, get_language(self.language))


def _slices(count: int) -> list[slice]:
    return [slice(at, at + _BATCH_MENTIONS) for at in range(0, count, _BATCH_MENTIONS)]


def _batches(mentions: Mentions) -> list[Mentions]:
    """Keeps together what is inflected as one: a run of titles, and a list of streets."""
    if len(mentions) <= _BATCH_MENTIONS:
        return [mentions] if len(mentions) else []
    is_gap = np.append(mentions.first[1:] != mentions.stop[:-1], True)
    is_gap[:-1] &= ~may_be_listed(mentions)[:-1]
    gaps = np.flatnonzero(is_gap) + 1
    cuts = np.arange(_BATCH_MENTIONS, len(mentions), _BATCH_MENTIONS)
    cuts = np.minimum(gaps[np.searchsorted(gaps, cuts)], cuts + _BATCH_MENTIONS // 2)
    bounds = sorted({0, *cuts.tolist(), len(mentions)})
    return [mentions.take(slice(start, stop)) for start, stop in pairwise(bounds)]


def load(folder: ModelFolder, device: str = "auto") -> Ranker:
    description = folder.description
    return Ranker(
        folder.name,
        folder.language,
        dequantise(folder.read_arrays(_WEIGHTS)),
        LearntSenses([LearntSense(*sense) for sense in folder.read_json(_SENSES)]),
        description["tags"],
        description["temperature"],
    )
