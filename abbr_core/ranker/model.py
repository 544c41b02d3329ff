"""A trained ranker, run with NumPy."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Floats, Ints, offsets_of
from abbr_core.languages import get_language
from abbr_core.lexicon.senses import SETTLED_CONFIDENCE
from abbr_core.models.protocol import Answers
from abbr_core.models.storage import ModelFolder, write_model
from abbr_core.ranker.candidates import KEEP, OTHER, Inventory
from abbr_core.ranker.features import lemma_features, local_features, topic_of, window_of
from abbr_core.ranker.learnt import KEPT, LearntSense, LearntSenses
from abbr_core.ranker.network import Network
from abbr_core.ranker.pairs import Pairs, pairs_of
from abbr_core.ranker.paradigms import Paradigms, form_probabilities
from abbr_core.ranker.pieces import Splitter
from abbr_core.ranker.quantising import dequantise, quantise
from abbr_core.ranker.scoring import pair_scores
from abbr_core.text.mentions import Mentions
from abbr_core.text.numerals import numerals_of

_WEIGHTS, _SENSES = "weights.safetensors", "senses.json"
_BATCH_MENTIONS = 2048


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

    def answer(self, mentions: Mentions) -> Answers:
        empty = pa.array([], pa.string())
        forms, lemmas, confidences = [empty], [empty], [np.zeros(0)]
        for start in range(0, len(mentions), _BATCH_MENTIONS):
            pieces = self.splitter.split(mentions.take(slice(start, start + _BATCH_MENTIONS)))
            states = _States(self._network, pieces.pieces)
            ranking = self._rank(pieces.pieces, states)
            best = ranking.best()
            chosen, known = ranking.pairs.candidate[best], ranking.pairs.candidates
            kept = ranking.pairs.place[best] == KEEP
            words = known.form[chosen]
            inflects = np.flatnonzero((words == "") & ~kept)
            senses = known.lemma[chosen[inflects]], known.row[chosen[inflects]]
            words[inflects] = self._inflect(states, inflects, *senses)
            for column, written in ((forms, words), (lemmas, known.lemma[chosen])):
                filled = pc.if_else(kept, pieces.pieces.short, pa.array(written, pa.string()))
                column.append(pieces.join(filled, kept))
            confidences.append(np.multiply.reduceat(ranking.probability[best], pieces.offsets[:-1]))
        columns = pa.concat_arrays(forms), pa.concat_arrays(lemmas), np.concatenate(confidences)
        return Answers.of_model(self.name, *columns)

    def rank_pieces(self, pieces: Mentions) -> Ranking:
        """Ranks what `splitter` gives: at least one piece."""
        return self._rank(pieces, _States(self._network, pieces))

    def inflect(self, mentions: Mentions, lemmas: Sequence[str]) -> list[str]:
        """The form of each lemma that fits in its mention's place."""
        states, every = _States(self._network, mentions), np.arange(len(mentions))
        return list(self._inflect(states, every, np.array(lemmas, object), np.zeros_like(every)))

    def fit(self, mentions: Mentions, lemmas: Sequence[str]) -> Floats:
        """The log of how much likelier than usual each lemma is in its mention's place."""
        network = self._network
        expectation = network.expectation(network.state(window_of(mentions)), topic_of(mentions))
        fits: Floats = (expectation * network.lemmas(lemma_features(pa.array(lemmas)))).sum(axis=1)
        return fits

    def form_probabilities(self, mentions: Mentions, lemmas: Sequence[str], rows: Ints) -> Floats:
        """For each mention, the probability of each of `paradigms.of(lemma).forms`.

        `rows` are the senses', from `Candidates.row`.
        """
        states, encoded = _States(self._network, mentions), pa.array(lemmas).dictionary_encode()
        return self._form_probabilities(states, np.arange(len(mentions)), encoded, rows)

    def save(self, output: str | Path, about: Mapping[str, object]) -> None:
        description = {**about, "tags": self.tags, "temperature": self.temperature}
        senses = [asdict(sense) for sense in self.learnt.senses]
        files = {_WEIGHTS: quantise(self.weights), _SENSES: senses}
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

    def _rank(self, pieces: Mentions, states: "_States") -> Ranking:
        pairs = pairs_of(pieces, self.inventory)
        probability = np.full(len(pairs), SETTLED_CONFIDENCE)
        counts = np.bincount(pairs.piece)
        open_pieces, open_pairs = np.flatnonzero(counts > 1), counts[pairs.piece] > 1
        if len(open_pieces):
            undecided = pieces.take(open_pieces)
            features = local_features(window_of(undecided)), topic_of(undecided)
            piece = np.searchsorted(open_pieces, pairs.piece[open_pairs])
            state = states.of(open_pieces)
            scores = pair_scores(self._network, pairs.take(open_pairs), piece, state, *features)
            offsets = offsets_of(counts[open_pieces])[:-1]
            lags = scores - np.maximum.reduceat(scores, offsets)[piece]
            shares = np.exp(lags.astype(np.float64) / self.temperature)
            probability[open_pairs] = shares / np.add.reduceat(shares, offsets)[piece]
        return Ranking(pairs, probability)

    def _inflect(self, states: "_States", which: Ints, lemmas: Ints, rows: Ints) -> Ints:
        encoded = pa.array(lemmas, pa.string()).dictionary_encode()
        forms = [self.paradigms.of(lemma).forms for lemma in encoded.dictionary.to_pylist()]
        lengths, lemma = np.array(list(map(len, forms)), np.int64), encoded.indices.to_numpy()
        choice, inflects = offsets_of(lengths)[lemma], np.flatnonzero(lengths[lemma] > 1)
        if len(inflects):
            chances = self._form_probabilities(
                states, which[inflects], encoded.take(inflects), rows[inflects]
            )
            choice[inflects] += chances.argmax(1)
        return np.array([form for listed in forms for form in listed], object)[choice]

    def _form_probabilities(
        self, states: "_States", which: Ints, lemmas: pa.DictionaryArray, rows: Ints
    ) -> Floats:
        distinct, lemma = lemmas.dictionary.to_pylist(), lemmas.indices.to_numpy()
        numerals = numerals_of(states.mentions.take(which), get_language(self.language))
        cases, case = np.unique(numerals * len(distinct) + lemma, return_inverse=True)
        numeral_of, lemma_of = (side.tolist() for side in np.divmod(cases, len(distinct)))
        tags = map(self.paradigms.after, (distinct[at] for at in lemma_of), numeral_of)
        vectors = self._network.lemmas(lemma_features(lemmas.dictionary))[lemma]
        scores = self._network.tag_scores(states.of(which), vectors, rows)
        return form_probabilities(scores, np.stack(list(tags))[case])


class _States:
    """The network's reading of each mention's context, worked out only where it is needed."""

    def __init__(self, network: Network, mentions: Mentions) -> None:
        self._network, self.mentions = network, mentions
        width = len(network.weights["state.bias"])
        self._states = np.empty((len(mentions), width), np.float32)
        self._known = np.zeros(len(mentions), bool)

    def of(self, which: Ints) -> Floats:
        if len(new := which[~self._known[which]]):
            self._states[new] = self._network.state(window_of(self.mentions.take(new)))
            self._known[new] = True
        return self._states[which]


def load(folder: ModelFolder, device: str = "auto") -> Ranker:
    description = folder.description
    return Ranker(
        folder.name,
        folder.language,
        dequantise(folder.read_arrays(_WEIGHTS)),
        LearntSenses([LearntSense(**sense) for sense in folder.read_json(_SENSES)]),
        description["tags"],
        description["temperature"],
    )
