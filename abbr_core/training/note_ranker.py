"""Trains the whole-note ranker on `mine`'s output.

The network learns from notes that are held out of the profiles they are compared with. A held-out
note whose sense no other note has is an example of "none of them", which teaches it to abstain.
"""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from abbr_core.acronyms import note_ranker
from abbr_core.acronyms.bags import (
    Bags,
    Vocabulary,
    neighbour_bags,
    note_bags,
    text_bags,
    type_hashes,
)
from abbr_core.acronyms.exemplars import phrase_counts, weighted
from abbr_core.acronyms.inventory import SENSES_FILE, Candidates
from abbr_core.acronyms.network import Arrays, scores_of
from abbr_core.acronyms.note_ranker import Contexts
from abbr_core.acronyms.spelling import britishness
from abbr_core.arrays import Floats, unit_rows
from abbr_core.corpus.hashing import hash_strings
from abbr_core.errors import UnabbrError
from abbr_core.models.storage import write_model
from abbr_core.text.tokens import tokenize
from abbr_core.training.choice_network import Lessons, Prior, fit_network
from abbr_core.training.examples import mentions_of
from abbr_core.training.mined import NoteExamples
from abbr_core.training.note_profiles import ProfileBuilder
from abbr_core.training.request import TrainRequest

log = logging.getLogger(__name__)

# With little data the network stays near this: likeness counts, and weak likeness abstains.
_PRIOR = Prior(
    direct=(8.0, 2.0, 2.0, 2.0, 1.0, *[0.0] * 5, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 2.0, 1.0),
    bias=-7.0,
    hidden_spread=0.5,
    pull=1.0,
)
_SURE = 0.8


@dataclass(frozen=True)
class Settings:
    notes_per_sense: int = 300
    words: int = 100_000
    profile_words: int = 600
    topics: int = 160
    folds: int = 8
    hidden: int = 24
    steps: int = 200
    rules: str | None = None


def train(request: TrainRequest) -> Mapping[str, Any]:
    if request.pretrain or request.base:
        raise UnabbrError("A ranker for `mine` output takes no --pretrain or --base. Leave it out.")
    settings, language = request.settings(Settings()), request.language
    examples = NoteExamples(request, settings.notes_per_sense, settings.rules)
    word_bags, near_bags, phrase_bags, spelling, sources = [], [], [], [], []
    labels: list[tuple[str, str]] = []

    def read(batches: Iterable[pa.RecordBatch]) -> None:
        for batch in batches:
            mentions = mentions_of(batch)
            hashes = type_hashes(mentions.tokens, language)
            word_bags.append(note_bags(mentions.tokens, hashes, mentions.note))
            near_bags.append(neighbour_bags(mentions, hashes))
            phrase_bags.append(phrase_counts(mentions.tokens, mentions.note, language))
            spelling.append(britishness(mentions.tokens, mentions.note))
            labels.extend(zip(batch["short"].to_pylist(), batch["lemma"].to_pylist(), strict=True))
            sources.append(hash_strings(batch["source_id"], request.seed))

    read(examples)
    inventory, defining = examples.inventory(), len(labels)
    read(examples.spelled_out(inventory))
    sense = np.array([inventory.row_of(*label) for label in labels])
    log.info("%d notes' uses of %d senses", len(sense), len(inventory))

    names = text_bags(inventory.sense, language)
    vocabularies = [_vocabulary(bags, settings.words) for bags in (word_bags, near_bags)]
    words, neighbours = (
        sparse.vstack([bag.over(vocabulary) for bag in bags], format="csr")
        for bags, vocabulary in zip((word_bags, near_bags), vocabularies, strict=True)
    )
    embedding = _embedding(words, settings.topics, request.seed)
    phrases = sparse.vstack(phrase_bags, format="csr")
    phrase_notes = np.bincount(phrases.indices, minlength=phrases.shape[1])
    phrase_idf = (1 + np.log((len(sense) + 1) / (phrase_notes + 1))).astype(np.float16)
    contexts = Contexts(
        np.arange(len(sense)),
        words,
        unit_rows(words @ embedding),
        weighted(phrases, phrase_idf),
        np.concatenate(spelling),
        neighbours,
    )
    builder = ProfileBuilder(
        contexts,
        sense,
        np.arange(len(sense)) < defining,
        inventory,
        names.over(vocabularies[0]),
        britishness(tokenize(inventory.sense), np.arange(len(inventory))),
        text_bags(inventory.short, language).over(vocabularies[0]).sign(),
        embedding,
        settings.profile_words,
    )
    fold = np.concatenate(sources) % np.uint64(settings.folds)
    lessons = Lessons.joined([builder.held_out(fold == number) for number in range(settings.folds)])
    network = fit_network(lessons, _PRIOR, settings.hidden, settings.steps, request.seed)
    figures = _figures(lessons, network) if len(lessons.counts) else {}

    arrays = builder.profiles(np.ones(len(sense), bool), np.arange(len(inventory))).to_arrays()
    arrays |= {"embedding": embedding.astype(np.float16), "phrases.idf": phrase_idf}
    arrays |= {f"network.{name}": array for name, array in network.items()}
    for name, vocabulary in zip(("words", "neighbours"), vocabularies, strict=True):
        arrays |= {f"{name}.hashes": vocabulary.hashes, f"{name}.idf": vocabulary.idf}
    figures = {"short_forms": len(inventory.spans), "senses": len(inventory), **figures}
    files = {SENSES_FILE: inventory.to_table(), note_ranker.WEIGHTS_FILE: arrays}
    recipe = vars(replace(settings, rules=examples.rules.fingerprint))
    description = {"settings": recipe, "seed": request.seed, "figures": figures}
    write_model(request.output, note_ranker.KIND, language, description, files)
    return figures


def _vocabulary(bags: Sequence[Bags], size: int) -> Vocabulary:
    """The words of the most notes; those of one note only, if there is room in a small corpus."""
    hashes, place = np.unique(np.concatenate([bag.hashes for bag in bags]), return_inverse=True)
    per_bag = [np.bincount(bag.counts.indices, minlength=len(bag.hashes)) for bag in bags]
    notes = np.bincount(place, np.concatenate(per_bag))
    total = sum(bag.counts.shape[0] for bag in bags)
    kept = np.argsort(-notes, kind="stable")[:size]
    kept = np.sort(kept[notes[kept] > (total > 2_000)])
    return Vocabulary(hashes[kept], np.log((total + 1) / notes[kept]).astype(np.float32))


def _embedding(words: sparse.csr_array, topics: int, seed: int) -> Floats:
    """Latent semantic analysis, less its first direction, which all notes share."""
    from sklearn.utils.extmath import randomized_svd

    size = min(topics + 1, *words.shape)
    _, _, directions = randomized_svd(words, size, n_iter=3, random_state=seed % 2**32)
    return np.ascontiguousarray(directions[1:].T)


def _figures(lessons: Lessons, network: Arrays) -> dict[str, float]:
    """Over the held-out notes that the network was fitted to."""
    features, counts, right = lessons
    candidates = Candidates(np.arange(len(right)), counts)
    chances = candidates.chances(scores_of(features, network))
    best = candidates.best(chances)
    met, sure = candidates.total(right.astype(np.float32)) > 0, chances[best] >= _SURE
    shares = {
        "held_out_accuracy_on_known_senses": right[best][met],
        "held_out_precision_when_sure": right[best][sure],
        "held_out_sure_on_known_senses": sure[met],
        "held_out_abstains_on_new_senses": ~sure[~met],
    }
    return {
        name: round(100 * float(flags.mean()), 2) for name, flags in shares.items() if len(flags)
    }
