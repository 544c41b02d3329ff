"""The corpus's word vectors, and the vectors of the words around a mention."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Floats, Ints, flags, unit_rows
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import Tokens, tokenize
from abbr_core.training.word_vectors import Word2VecSettings, train_word_vectors

_DIMENSIONS = 100
_ROW = pa.list_(pa.float16(), _DIMENSIONS)
VECTORS = pa.schema([("word", pa.string()), ("vector", _ROW), ("context_vector", _ROW)])

SHAPES = (r"^\p{Lu}", r"^\p{Ll}", r"^\d", r"^\p{Lu}+$", r"^[IVXLC]+$")
TOPIC_WIDTH = 12
COMMONEST_WORDS = 150
"""These say nothing about a topic."""
MIN_COUNT = 5
"""A rarer word gets no vector, so no model holds it."""
_TRAINING_TOKENS = 10_000_000


def vector_words(tokens: Tokens) -> pa.StringArray:
    """For each type, the word that its vector is filed under. A number keeps only its length."""
    zeroed = pc.replace_substring_regex(tokens.lower_types, r"\p{Nd}", "0")
    return pc.replace_substring_regex(zeroed, "0{5,}", "00000")


@dataclass(frozen=True, eq=False)
class Vectors:
    """Both matrices end with a row of zeros, which row -1, an unknown word, finds."""

    words: pa.StringArray
    """The most frequent first."""
    inputs: Floats
    outputs: Floats
    """`mean of the inputs around a place @ outputs[w]` is high where `w` would fit."""

    @classmethod
    def train(cls, notes: Iterable[pa.StringArray], tokens: int, seed: int) -> Vectors:
        """From batches that hold about `tokens` tokens. A small corpus is gone over more often."""
        epochs = int(np.clip(_TRAINING_TOKENS // max(tokens, 1), 3, 30))
        settings = Word2VecSettings(_DIMENSIONS, 4, epochs, MIN_COUNT, skip_gram=False)
        trained = train_word_vectors(_sentences(notes), settings, seed)
        matrices = (m.astype(np.float16) for m in (trained.vectors, trained.context_vectors))
        columns = (pa.FixedSizeListArray.from_arrays(m.ravel(), _DIMENSIONS) for m in matrices)
        return cls.from_table(pa.table([pa.array(trained.words), *columns], VECTORS))

    @classmethod
    def from_table(cls, table: pa.Table) -> Vectors:
        flat = (pc.list_flatten(table[name]).to_numpy() for name in VECTORS.names[1:])
        padding = np.zeros((1, _DIMENSIONS), np.float32)
        matrices = (np.concatenate([m.reshape(-1, _DIMENSIONS), padding]) for m in flat)
        return cls(table["word"].combine_chunks(), *matrices)

    def to_table(self) -> pa.Table:
        flat = (m[:-1].astype(np.float16).ravel() for m in (self.inputs, self.outputs))
        columns = (pa.FixedSizeListArray.from_arrays(m, _DIMENSIONS) for m in flat)
        return pa.table([self.words, *columns], VECTORS)

    def rows(self, words: pa.StringArray | Sequence[str]) -> Ints:
        listed = words.to_pylist() if isinstance(words, pa.Array) else words
        return np.array([self._row_of.get(word, -1) for word in listed], np.int64)

    @cached_property
    def _row_of(self) -> dict[str, int]:
        """Arrow would hash the whole vocabulary again for each short form."""
        return {word: row for row, word in enumerate(self.words.to_pylist())}

    def around(self, mentions: Mentions, width: int) -> Ints:
        """The rows of `width` tokens on each side of each mention."""
        tokens = mentions.tokens
        rows = np.append(self.rows(vector_words(tokens))[tokens.type_id], -1)
        return rows[mentions.neighbours(width, width)]

    def centred(self) -> Floats:
        """Of length 1, and without the direction that all words share, which blurs cosines."""
        centred = self.inputs - self.inputs[:-1].mean(axis=0)
        centred[-1] = 0
        return unit_rows(centred)


def shapes_around(mentions: Mentions, width: int) -> Ints:
    """Which of `SHAPES` the tokens on each side have, from 1; 0 for any other, -1 for no token."""
    tokens = mentions.tokens
    shapes = np.zeros(len(tokens.types), np.int64)
    for number, pattern in enumerate(SHAPES, start=1):
        shapes[flags(pc.match_substring_regex(tokens.types, pattern))] = number
    return np.append(shapes[tokens.type_id], -1)[mentions.neighbours(width, width)]


def rows_in(vocabulary: pa.StringArray, words: pa.StringArray) -> Ints:
    """Each word's index, or -1."""
    return np.asarray(pc.index_in(words, vocabulary).fill_null(-1).to_numpy())


def _sentences(batches: Iterable[pa.StringArray]) -> Iterator[list[str]]:
    for notes in batches:
        tokens = tokenize(notes)
        words = vector_words(tokens).to_numpy(zero_copy_only=False)[tokens.type_id]
        yield from (note.tolist() for note in np.split(words, tokens.note_tokens[1:-1]))
