"""The senses that a mined model knows, and the step from their scores to answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from abbr_core.acronyms.forms import fitted_forms, restates
from abbr_core.arrays import Floats, Ints, offsets_of, owners, ranges
from abbr_core.languages import get_language
from abbr_core.lexicon.variants import is_plural_short, long_key, meaning_key, singular_short
from abbr_core.models.protocol import Answers
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import compose

SENSES_FILE = "senses.parquet"


@dataclass(frozen=True, eq=False)
class Candidates:
    """The senses of each of several short forms, end to end. None has no sense."""

    sense: Ints
    counts: Ints

    @cached_property
    def owner(self) -> Ints:
        return owners(self.counts)

    @cached_property
    def offsets(self) -> Ints:
        return offsets_of(self.counts)[:-1]

    def maximum(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.offsets)

    def total(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.offsets)

    def chances(self, scores: Floats) -> Floats:
        """A softmax over each short form's senses and a zero, which is for a sense never met."""
        odds = np.exp(np.clip(scores.astype(np.float64), -60, 60))
        return np.divide(odds, (1 + self.total(odds))[self.owner])

    def best(self, values: Floats) -> Ints:
        """The place of each short form's highest value; the first of equals."""
        winners = np.flatnonzero(values >= self.maximum(values)[self.owner])
        return winners[np.searchsorted(winners, self.offsets)]


@dataclass(frozen=True, eq=False)
class Inventory:
    """A row for each sense, those of one short form (in the singular) together."""

    short: list[str]
    sense: list[str]
    notes: Ints
    """How many training notes use it."""

    @classmethod
    def from_table(cls, table: pa.Table) -> Inventory:
        return cls(
            table["short"].to_pylist(), table["sense"].to_pylist(), table["notes"].to_numpy()
        )

    def to_table(self) -> pa.Table:
        return pa.table({"short": self.short, "sense": self.sense, "notes": self.notes})

    def __len__(self) -> int:
        return len(self.short)

    def take(self, rows: Ints) -> Inventory:
        return Inventory(
            [self.short[i] for i in rows], [self.sense[i] for i in rows], self.notes[rows]
        )

    @cached_property
    def spans(self) -> dict[str, tuple[int, int]]:
        """The first row and the number of rows of each short form."""
        spans: dict[str, tuple[int, int]] = {}
        for row, short in enumerate(self.short):
            first, count = spans.get(short, (row, 0))
            spans[short] = first, count + 1
        return spans

    @cached_property
    def rows(self) -> dict[tuple[str, str], int]:
        keys = zip(self.short, map(long_key, self.sense), strict=True)
        return {key: row for row, key in enumerate(keys)}

    def row_of(self, short: str, sense: str) -> int:
        """-1 for a sense that it lacks."""
        return self.rows.get((singular_short(short), long_key(sense)), -1)

    def pooled(self, chances: Floats, candidates: Candidates, best: Ints) -> Floats:
        """The chance of each best sense with that of its respellings, which are no less right."""
        winner = best[candidates.owner]
        alike = winner == np.arange(len(chances))
        rivals = np.flatnonzero(~alike & (chances > 0.005))
        pairs = zip(candidates.sense[rivals], candidates.sense[winner[rivals]], strict=True)
        alike[rivals] = [meaning_key(self.sense[a]) == meaning_key(self.sense[b]) for a, b in pairs]
        return candidates.total(chances * alike)

    def spellings(self, language: str) -> frozenset[str]:
        """What `expand` should look for. A letter or a word is an acronym only where defined."""
        is_common = get_language(language).is_common
        shorts = {
            short
            for short in self.spans
            if len(short) > 1 and not any(w[1:].islower() and is_common(w) for w in short.split())
        }
        plurals = {f"{s}s" for s in shorts if language == "en" and is_plural_short(f"{s}s")}
        return frozenset(shorts | plurals)

    def spans_of(self, shorts: pa.StringArray) -> tuple[Ints, Ints]:
        """For each short form as written, its first row and its number of rows (0 if unknown)."""
        encoded = compose(shorts).dictionary_encode()
        found = [
            self.spans.get(singular_short(short))
            or self.spans.get(singular_short(short.removesuffix(".")), (0, 0))
            for short in encoded.dictionary.to_pylist()
        ]
        spans = np.array(found, np.int64).reshape(-1, 2)[encoded.indices.to_numpy()]
        return spans[:, 0], spans[:, 1]


@dataclass(frozen=True, eq=False)
class Questions:
    """A note keeps to one sense of an acronym, so its uses there are asked about once."""

    known: Ints
    """The mentions whose short form has senses."""
    question: Ints
    """The question of each of those."""
    asked: Mentions
    """One use for each question."""
    candidates: Candidates


def questions_of(mentions: Mentions, inventory: Inventory) -> Questions:
    first, count = inventory.spans_of(mentions.short)
    known = np.flatnonzero(count)
    keys = mentions.note[known] * len(inventory) + first[known]
    _, chosen, question = np.unique(keys, return_index=True, return_inverse=True)
    rows = known[chosen]
    candidates = Candidates(ranges(first[rows], count[rows]), count[rows])
    return Questions(known, question, mentions.take(rows), candidates)


def answers_of(
    name: str,
    language: str,
    mentions: Mentions,
    questions: Questions,
    senses: Sequence[str],
    confidence: Floats,
) -> Answers:
    """From one sense and its confidence for each question."""
    lemmas = [senses[question] for question in questions.question.tolist()]
    known = mentions.take(questions.known)
    forms, fits = fitted_forms(known, lemmas, get_language(language))
    fits *= ~restates(known, lemmas)
    place = np.full(len(mentions), -1)
    place[questions.known] = np.arange(len(lemmas))
    spread = pa.array(place, mask=place < 0)
    form, lemma = (pa.array(column, pa.string()).take(spread) for column in (forms, lemmas))
    return Answers.of_model(
        name, form, lemma, np.append(confidence[questions.question] * fits, 0)[place]
    )
