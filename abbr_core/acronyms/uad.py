"""Unsupervised Abbreviation Disambiguation: the sense nearest to the mean of the note's words."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from abbr_core.acronyms.bags import note_bags
from abbr_core.acronyms.inventory import (
    SENSES_FILE,
    Candidates,
    Inventory,
    answers_of,
    questions_of,
)
from abbr_core.arrays import Floats, Ints, unit_rows
from abbr_core.corpus.hashing import Hashes, hash_strings
from abbr_core.lexicon.rules import Rules
from abbr_core.lexicon.variants import long_key
from abbr_core.models.protocol import Answers
from abbr_core.models.storage import ModelFolder
from abbr_core.text.mentions import Mentions

KIND = "uad"
VECTORS_FILE, WORDS_FILE = "vectors.safetensors", "words.parquet"
Method = Literal["remove", "average"]


@dataclass(frozen=True, eq=False)
class Words:
    """The vocabulary, the most frequent first."""

    text: pa.StringArray
    weights: Floats
    """What each counts for in a mean: less for frequent words."""
    vectors: Floats

    @cached_property
    def _index(self) -> tuple[Hashes, Ints]:
        hashes = hash_strings(self.text)
        order = np.argsort(hashes)
        return hashes[order], order

    def means(self, asked: Mentions) -> Floats:
        """For each mention, the direction of its note's words, its own aside."""
        tokens = asked.tokens
        hashes = hash_strings(tokens.lower_types)
        notes, note = np.unique(asked.note, return_inverse=True)
        bags = note_bags(tokens, hashes, notes)
        known, order = self._index
        place = np.minimum(np.searchsorted(known, bags.hashes), len(known) - 1)
        weights = self.weights[order[place]] * (known[place] == bags.hashes)
        weighted = self.vectors[order[place]] * weights[:, None]
        own = np.searchsorted(bags.hashes, hashes[tokens.type_id[asked.first]])
        return unit_rows(
            (bags.counts @ weighted)[note] - bags.counts[note, own][:, None] * weighted[own]
        )


@dataclass(frozen=True, eq=False)
class SenseSpace:
    inventory: Inventory
    vectors: Floats
    """A row of unit length for each sense."""
    prior: float
    """What a sense e times as frequent adds to its cosine."""

    def scores(self, contexts: Floats, candidates: Candidates) -> Floats:
        cosines = np.einsum("ij,ij->i", contexts[candidates.owner], self.vectors[candidates.sense])
        return cosines + self.prior * np.log(self.inventory.notes[candidates.sense])  # type: ignore[no-any-return]

    def ruled(self, rules: Rules, method: Method) -> tuple[SenseSpace, Ints]:
        """With the rules applied to the vectors, and each old sense's new row (-1: deleted).

        Senses that the rules join keep the vector of the one that stays, or take the mean of all.
        """
        old = self.inventory
        groups: dict[tuple[str, str], list[int]] = defaultdict(list)
        names: dict[tuple[str, str], str] = {}
        for row, (short, sense) in enumerate(zip(old.short, old.sense, strict=True)):
            ruled = rules.resolve(short, sense) if rules.covers(short) else None
            if name := ruled.lemma if ruled else sense:
                key = short, long_key(name)
                stays = key[1] == long_key(sense)
                groups[key].insert(0 if stays else len(groups[key]), row)
                names[key] = name if stays else names.get(key, name)
        new_rows = np.full(len(old), -1)
        for new_row, rows in enumerate(groups.values()):
            new_rows[rows] = new_row
        kept = np.flatnonzero(new_rows >= 0)
        vectors = self.vectors[[rows[0] for rows in groups.values()]]
        if method == "average":
            vectors = np.zeros_like(vectors)
            np.add.at(vectors, new_rows[kept], self.vectors[kept])
        notes = np.bincount(new_rows[kept], old.notes[kept], len(groups)).astype(np.int64)
        inventory = Inventory([short for short, _ in groups], [names[key] for key in groups], notes)
        return replace(self, inventory=inventory, vectors=unit_rows(vectors)), new_rows


@dataclass(frozen=True, eq=False)
class Uad:
    name: str
    language: str
    words: Words
    space: SenseSpace
    scale: float
    threshold: float
    """A sense with this score is as likely as one that the model has never met."""

    @cached_property
    def shorts(self) -> frozenset[str]:
        return self.space.inventory.spellings(self.language)

    def answer(self, mentions: Mentions) -> Answers:
        questions = questions_of(mentions, self.space.inventory)
        senses: list[str] = []
        confidence: Floats = np.zeros(0)
        if len(questions.asked):
            candidates = questions.candidates
            scores = self.space.scores(self.words.means(questions.asked), candidates)
            best = candidates.best(scores)
            senses = [self.space.inventory.sense[row] for row in candidates.sense[best].tolist()]
            chances = candidates.chances(self.scale * (scores - self.threshold))
            confidence = self.space.inventory.pooled(chances, candidates, best)
        return answers_of(self.name, self.language, mentions, questions, senses, confidence)

    def stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Its part of a model folder's description and of its files."""
        arrays = {"words": self.words.vectors.astype(np.float16), "senses": self.space.vectors}
        files = {
            SENSES_FILE: self.space.inventory.to_table(),
            WORDS_FILE: pa.table({"word": self.words.text, "weight": self.words.weights}),
            VECTORS_FILE: arrays,
        }
        return {"prior": self.space.prior, "scale": self.scale, "threshold": self.threshold}, files


def load(folder: ModelFolder, device: str = "cpu") -> Uad:
    described: Mapping[str, Any] = folder.description
    arrays, table = folder.read_arrays(VECTORS_FILE), folder.read_table(WORDS_FILE)
    vectors = arrays["words"].astype(np.float32)
    words = Words(table["word"].combine_chunks(), table["weight"].to_numpy(), vectors)
    inventory = Inventory.from_table(folder.read_table(SENSES_FILE))
    space = SenseSpace(inventory, arrays["senses"], described["prior"])
    return Uad(
        folder.name, folder.language, words, space, described["scale"], described["threshold"]
    )
