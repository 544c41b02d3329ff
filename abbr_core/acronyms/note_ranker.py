"""Ranks an acronym's mined senses, and "none of them", by the whole note.

Each sense has a profile: the mean of the notes that use it. A small network, shared by all
acronyms, turns a note's likeness to each profile into probabilities.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from abbr_core.acronyms.bags import (
    Vocabulary,
    holds_all,
    neighbour_bags,
    note_bags,
    row_dots,
    type_hashes,
)
from abbr_core.acronyms.exemplars import Exemplars, phrase_counts, weighted
from abbr_core.acronyms.inventory import (
    SENSES_FILE,
    Candidates,
    Inventory,
    answers_of,
    questions_of,
)
from abbr_core.acronyms.network import Arrays, scores_of
from abbr_core.acronyms.spelling import britishness
from abbr_core.arrays import Bools, Floats, Ints, unit_rows
from abbr_core.models.protocol import Answers
from abbr_core.models.storage import ModelFolder
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER, tokenize

KIND = "note-ranker"
WEIGHTS_FILE = "weights.safetensors"

_NAME_FEATURE = 2
_SPELLED_OUT = 3.0
"""What it adds to a sense's log odds."""
_SPARSE = ("words", "neighbours", "name")
_DENSE = ("topic", "name_topic", "spelling")
_EXEMPLARS = ("per_sense", "ridge", "ridge_sizes")


@dataclass(frozen=True, eq=False)
class Contexts:
    """What is known of each question: its note's words and topic, and its uses' neighbours."""

    note: Ints
    """Each question's row in all that follows but `neighbours`."""
    words: sparse.csr_array
    topic: Floats
    phrases: sparse.csr_array
    spelling: Floats
    neighbours: sparse.csr_array


@dataclass(frozen=True, eq=False)
class Profiles:
    """A row for each sense."""

    words: sparse.csr_array
    neighbours: sparse.csr_array
    name: sparse.csr_array
    """The words of the long form, with weights that add up to one."""
    topic: Floats
    name_topic: Floats
    spelling: Floats
    """1 for a British long form, -1 for an American one."""
    notes: Ints
    exemplars: Exemplars

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        arrays = {name: getattr(self, name).astype(np.float16) for name in _DENSE}
        arrays |= {name: getattr(self.exemplars, name) for name in _EXEMPLARS}
        matrices = {name: getattr(self, name) for name in _SPARSE}
        for name, matrix in (matrices | {"phrases": self.exemplars.phrases}).items():
            arrays[f"{name}.data"] = matrix.data.astype(np.float16)
            arrays[f"{name}.indices"] = matrix.indices.astype(np.int32)
            arrays[f"{name}.indptr"] = matrix.indptr.astype(np.int32)
            arrays[f"{name}.shape"] = np.array(matrix.shape)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, notes: Ints) -> Profiles:
        parts: dict[str, Any] = {name: arrays[name].astype(np.float32) for name in _DENSE}
        for name in (*_SPARSE, "phrases"):
            data, *rest = (arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr"))
            shape = tuple(arrays[f"{name}.shape"])
            parts[name] = sparse.csr_array((data.astype(np.float32), *rest), shape=shape)
            parts[name].check_format()
        exemplars = Exemplars(parts.pop("phrases"), *(arrays[name] for name in _EXEMPLARS))
        return cls(**parts, notes=notes, exemplars=exemplars)

    def features(self, contexts: Contexts, candidates: Candidates) -> Floats:
        """A row for each candidate."""
        sense, question = candidates.sense, candidates.owner
        note = contexts.note[question]
        topic = contexts.topic[note]
        likeness = [
            np.sqrt(row_dots(contexts.words, note, self.words, sense)) * 2,
            np.sqrt(row_dots(contexts.neighbours, question, self.neighbours, sense)),
            row_dots(contexts.words.sign(), note, self.name, sense),
            np.einsum("ij,ij->i", topic, self.topic[sense]),
            np.einsum("ij,ij->i", topic, self.name_topic[sense]),
        ]
        notes = self.notes[sense].astype(np.float32)
        total = candidates.total(notes)[question]
        singletons = candidates.total((notes == 1).astype(np.float32))[question]
        nearest, ridge = self.exemplars.features(contexts.phrases, contexts.note, candidates)
        nearest = 2 * np.sqrt(nearest)
        columns = [
            *likeness,
            *(values - candidates.maximum(values)[question] for values in likeness),
            np.log(notes) / 4,
            1 / notes,
            np.log(notes / total) / 4,
            np.log(total) / 4,
            singletons / total,
            nearest - candidates.maximum(nearest)[question],
            2 * ridge,
            contexts.spelling[note] * self.spelling[sense],
        ]
        return np.stack(columns, axis=1).astype(np.float32)


@dataclass(frozen=True, eq=False)
class NoteRanker:
    name: str
    language: str
    inventory: Inventory
    words: Vocabulary
    neighbours: Vocabulary
    phrase_idf: Floats
    embedding: Floats
    """From a note's weighted words to its topic."""
    profiles: Profiles
    network: Arrays

    @cached_property
    def shorts(self) -> frozenset[str]:
        return self.inventory.spellings(self.language)

    def answer(self, mentions: Mentions) -> Answers:
        questions = questions_of(mentions, self.inventory)
        senses: list[str] = []
        confidence: Floats = np.zeros(0)
        if len(questions.asked):
            candidates = questions.candidates
            contexts = self._contexts(questions.asked, candidates)
            features = self.profiles.features(contexts, candidates)
            scores = scores_of(features, self.network)
            best = candidates.best(scores)
            senses = [self.inventory.sense[row] for row in candidates.sense[best].tolist()]
            spelled_out = self._spelled_out(contexts, candidates, features[:, _NAME_FEATURE])
            chances = candidates.chances(scores + _SPELLED_OUT * spelled_out)
            confidence = self.inventory.pooled(chances, candidates, best)
        return answers_of(self.name, self.language, mentions, questions, senses, confidence)

    def _contexts(self, asked: Mentions, candidates: Candidates) -> Contexts:
        hashes = type_hashes(asked.tokens, self.language)
        notes, note = np.unique(asked.note, return_inverse=True)
        words = note_bags(asked.tokens, hashes, notes).over(self.words)
        neighbours = neighbour_bags(asked, hashes).over(self.neighbours)
        phrases = weighted(phrase_counts(asked.tokens, notes, self.language), self.phrase_idf)
        spelling = np.zeros(len(notes))
        matters = np.unique(note[candidates.owner[self.profiles.spelling[candidates.sense] != 0]])
        spelling[matters] = britishness(asked.tokens, notes[matters])
        return Contexts(
            note, words, unit_rows(words @ self.embedding), phrases, spelling, neighbours
        )

    def _spelled_out(self, contexts: Contexts, candidates: Candidates, name_share: Floats) -> Bools:
        """Whether the note has a long form of several words somewhere. Training hides those."""
        found = name_share > 0.9
        which = np.flatnonzero(found)
        names = tokenize([self.inventory.sense[row] for row in candidates.sense[which].tolist()])
        phrases = phrase_counts(names, np.arange(len(which)), self.language)
        found[which] = holds_all(contexts.phrases, contexts.note[candidates.owner[which]], phrases)
        # Phrases hold no numbers, so they could not tell `type 1` from `type 2`.
        numbers = names.count_by_note(np.flatnonzero(names.kind == NUMBER))
        found[which] &= (np.diff(phrases.indptr) > 1) & (numbers == 0)
        return found


def load(folder: ModelFolder, device: str) -> NoteRanker:
    inventory = Inventory.from_table(folder.read_table(SENSES_FILE))
    arrays = folder.read_arrays(WEIGHTS_FILE)
    words, neighbours = (
        Vocabulary(arrays[f"{name}.hashes"], arrays[f"{name}.idf"]) for name in _SPARSE[:2]
    )
    network = {name[8:]: array for name, array in arrays.items() if name.startswith("network.")}
    return NoteRanker(
        folder.name,
        folder.language,
        inventory,
        words,
        neighbours,
        arrays["phrases.idf"],
        arrays["embedding"].astype(np.float32),
        Profiles.from_arrays(arrays, inventory.notes),
        network,
    )
