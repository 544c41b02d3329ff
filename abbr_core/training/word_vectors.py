"""word2vec vectors, the same for the same text and seed."""

import os
import tempfile
import zlib
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from abbr_core.arrays import Floats, Ints
from abbr_core.errors import UnabbrError

_LONGEST_SENTENCE = 5_000  # gensim ignores what follows 10,000 words


@dataclass(frozen=True)
class Word2VecSettings:
    dimensions: int = 100
    window: int = 5
    epochs: int = 5
    min_count: int = 5
    skip_gram: bool = True
    negative: int = 5
    sample: float = 1e-3
    max_words: int = 200_000
    threads: int = 1
    """More than one is faster, but the vectors then differ from run to run. 0 takes every core."""


@dataclass(frozen=True, eq=False)
class WordVectors:
    words: list[str]
    """The most frequent first."""
    counts: Ints
    vectors: Floats
    context_vectors: Floats
    """The output layer: `vectors[a] @ context_vectors[b]` is high where `b` is found near `a`."""

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}


def check_gensim() -> None:
    if not find_spec("gensim"):
        raise UnabbrError(
            "Learning word vectors needs gensim. In a clone of unabbr, with a C++ compiler at "
            "hand, run: pip install '.[vectors]'"
        )


def train_word_vectors(
    sentences: Iterable[Sequence[str]],
    settings: Word2VecSettings,
    seed: int = 0,
    keep: Container[str] = frozenset(),
) -> WordVectors:
    """Reads `sentences` once, in flat memory. No word may hold white space.

    The words in `keep` get a vector however rare they are; it may fill as `sentences` is read.
    """
    check_gensim()
    from gensim.models import Word2Vec
    from gensim.utils import RULE_DEFAULT, RULE_KEEP

    model = Word2Vec(
        vector_size=settings.dimensions,
        window=settings.window,
        min_count=settings.min_count,
        sg=settings.skip_gram,
        negative=settings.negative,
        sample=settings.sample,
        max_final_vocab=settings.max_words,
        workers=settings.threads or os.process_cpu_count(),
        seed=seed % 2**32,
        hashfxn=lambda word: zlib.crc32(word.encode()),
    )
    with tempfile.TemporaryDirectory(prefix="unabbr-words-") as scratch:
        corpus = Path(scratch, "corpus.txt")
        with corpus.open("w", encoding="utf-8") as file:
            for sentence in sentences:
                for start in range(0, len(sentence), _LONGEST_SENTENCE):
                    file.write(" ".join(sentence[start : start + _LONGEST_SENTENCE]) + "\n")
        model.build_vocab(
            corpus_file=str(corpus),
            trim_rule=lambda word, *_: RULE_KEEP if word in keep else RULE_DEFAULT,
        )
        if not len(model.wv):
            raise UnabbrError(
                f"No word occurs {settings.min_count} times, so there is too little text to learn "
                "word vectors from. Give a larger corpus."
            )
        model.train(
            corpus_file=str(corpus), total_words=model.corpus_total_words, epochs=settings.epochs
        )
    counts = np.asarray(model.wv.expandos["count"], np.int64)
    return WordVectors(list(model.wv.index_to_key), counts, model.wv.vectors, model.syn1neg)
