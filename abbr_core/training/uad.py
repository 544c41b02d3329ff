"""Trains UAD on `mine`'s output: each sense becomes one token, and word2vec learns its vector.

CBOW predicts a token from the mean of the words around it, which is the question that UAD asks. So
a sense takes its vector from the output layer, and the words take theirs from the input layer.
"""

import logging
import re
import tempfile
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.dataset

from abbr_core.acronyms.evidence import USAGE, Evidence, answered_right, rivals_of, usage_of
from abbr_core.acronyms.uad import KIND, SenseSpace, Uad, Words
from abbr_core.arrays import Floats, Ints, unit_rows
from abbr_core.corpus.counts import Counts
from abbr_core.corpus.hashing import hash_strings
from abbr_core.corpus.job import ROWS, Job, Output
from abbr_core.corpus.options import CorpusOptions
from abbr_core.corpus.run import run_job
from abbr_core.errors import UnabbrError
from abbr_core.languages import get_language
from abbr_core.models.storage import write_model
from abbr_core.training.examples import EXAMPLES, mentions_of
from abbr_core.training.mined import NoteExamples, SenseKey, sense_key
from abbr_core.training.request import TrainRequest
from abbr_core.training.word_vectors import Word2VecSettings, WordVectors, train_word_vectors

log = logging.getLogger(__name__)

_USE = "\0"
_WORD = re.compile(r"[^\W\d_]+|\0")
_SENTENCE_END = re.compile(r"(?<=\w\w|.\))[.?!]\s*(?=[A-Z])|\n")
_WHOLE_NOTE_WORDS = 300
_SHOWN_CHARACTERS, _NEAR_WORDS = 160, 10
_MOST_HELD_OUT = 5_000
_SMOOTHING = 3e-4
_NEW_SENSE_SHARE = 0.15
"""How often an acronym is taken to have a sense that training never saw."""


@dataclass(frozen=True)
class Settings(Word2VecSettings):
    window: int = 30
    min_count: int = 3
    skip_gram: bool = False
    stop_words: bool = False
    """Whether they stay in the text."""
    prior: float = 0.05
    held_out: float = 0.1
    notes_per_sense: int = 300
    examples: int = 5
    """Sentences of each sense that the model keeps for the Explorer."""
    rules: str | None = None


def train(request: TrainRequest) -> Mapping[str, Any]:
    if request.base:
        raise UnabbrError("--kind uad takes no --base. Give more text with --pretrain instead.")
    settings = request.settings(Settings())
    corpus = _Corpus(request, settings)
    sentences = chain(corpus.labelled(), corpus.unlabelled())
    log.info("Learning word vectors")
    learned = train_word_vectors(sentences, settings, request.seed, keep=corpus.tokens)
    inventory = corpus.examples.inventory()
    keys = list(map(sense_key, inventory.short, inventory.sense, strict=True))
    vectors = learned.context_vectors[[learned.index[_token_of(key)] for key in keys]]
    space = SenseSpace(inventory, unit_rows(vectors), settings.prior)
    words = _words_of(learned, corpus.tokens)

    held = pa.Table.from_pylist(corpus.held_out, EXAMPLES)
    contexts = [words.means(mentions_of(batch)) for batch in held.to_batches(512) if len(batch)]
    senses = [inventory.row_of(row["short"], row["lemma"]) for row in corpus.held_out]
    evidence = Evidence(
        pa.Table.from_pylist(
            [usage_of(corpus.near[key], corpus.shown[key]) for key in keys], USAGE
        ),
        np.concatenate([np.zeros((0, settings.dimensions), np.float32), *contexts]),
        np.array(senses, np.int64),
    )
    calibration = _calibrate(space, evidence.contexts, evidence.senses)
    description, files = Uad("", request.language, words, space, *calibration).stored()

    figures: dict[str, Any] = {"short_forms": len(inventory.spans), "senses": len(inventory)}
    if senses:
        right = answered_right(space, evidence.contexts, evidence.senses)
        figures["held_out_accuracy_on_known_senses"] = round(100 * right.mean(), 2)
    recipe = vars(replace(settings, rules=corpus.examples.rules.fingerprint))
    description |= {"settings": recipe, "seed": request.seed, "figures": figures}
    write_model(request.output, KIND, request.language, description, files | evidence.files())
    return figures


def _token_of(key: SenseKey) -> str:
    return "=".join(["sense", *" ".join(key).split()])


class _Corpus:
    """The text for word2vec. Reading it gathers what the Explorer shows, and the held-out notes."""

    def __init__(self, request: TrainRequest, settings: Settings) -> None:
        self._request, self._settings = request, settings
        self._function_words = get_language(request.language).function_words
        self.examples = NoteExamples(request, settings.notes_per_sense, settings.rules)
        self.tokens: set[str] = set()
        self.held_out: list[dict[str, str]] = []
        self.near: dict[SenseKey, Counter[str]] = defaultdict(Counter)
        self.shown: dict[SenseKey, list[dict[str, str]]] = defaultdict(list)

    def labelled(self) -> Iterator[list[str]]:
        for batch in self.examples:
            lots = hash_strings(batch["source_id"], self._request.seed + 1) / 2.0**64
            for row, lot in zip(batch.to_pylist(), lots, strict=True):
                key = sense_key(row["short"], row["lemma"])
                room = len(self.held_out) < _MOST_HELD_OUT
                if lot < self._settings.held_out and room and _token_of(key) in self.tokens:
                    self.held_out.append(row)
                else:
                    yield self._sentence(row, key)

    def _sentence(self, row: dict[str, str], key: SenseKey) -> list[str]:
        """The note's words, with the sense's token for each use; if many, those near a use."""
        uses = re.compile(rf"(?<!\w){re.escape(key[0])}s?(?!\w)")
        sides = (uses.sub(_USE, row[side].replace(_USE, " ")) for side in ("left", "right"))
        words = self._words(_USE.join(sides))
        places = [place for place, word in enumerate(words) if word == _USE]
        near = {
            word for p in places for word in words[max(p - _NEAR_WORDS, 0) : p + _NEAR_WORDS + 1]
        }
        self.near[key].update(w for w in near - self._function_words if len(w) > 2)
        if len(self.shown[key]) < self._settings.examples:
            self.shown[key].append(_sentence_around(row))
        if len(words) > _WHOLE_NOTE_WORDS:
            reach = self._settings.window
            wanted = {
                i for p in places for i in range(max(p - reach, 0), min(p + reach, len(words)))
            }
            words = [words[i] for i in sorted(wanted)]
        self.tokens.add(token := _token_of(key))
        return [token if word == _USE else word for word in words]

    def unlabelled(self) -> Iterator[list[str]]:
        if not self._request.pretrain:
            return
        with tempfile.TemporaryDirectory(prefix="unabbr-text-") as scratch:
            run_job(_CopyText(), CorpusOptions(self._request.pretrain, scratch))
            for batch in pyarrow.dataset.dataset(scratch).to_batches(
                batch_size=256, use_threads=False
            ):
                yield from (
                    self._words(text.replace(_USE, " ")) for text in batch["text"].to_pylist()
                )

    def _words(self, text: str) -> list[str]:
        words = _WORD.findall(unicodedata.normalize("NFC", text).lower())
        if self._settings.stop_words:
            return words
        return [word for word in words if word not in self._function_words]


@dataclass(frozen=True)
class _CopyText(Job):
    name: ClassVar[str] = "text"

    def settings(self) -> Mapping[str, Any]:
        return {}

    def outputs(self) -> Mapping[str, Output]:
        return {ROWS: Output(pa.schema([("text", pa.string())]))}

    def process(self, notes: pa.RecordBatch, counts: Counts) -> Mapping[str, pa.RecordBatch]:
        return {ROWS: pa.record_batch([notes["text"]], self.outputs()[ROWS].schema)}


def _sentence_around(row: Mapping[str, str]) -> dict[str, str]:
    left, right = row["left"][-_SHOWN_CHARACTERS:], row["right"][:_SHOWN_CHARACTERS]
    before, after = _SENTENCE_END.split(left + "A"), _SENTENCE_END.split("aa" + right)
    cut_left = len(before) == 1 and left != row["left"]
    cut_right = len(after) == 1 and right != row["right"]
    left = "… " + left.partition(" ")[2] if cut_left else before[-1][:-1]
    right = right.rpartition(" ")[0] + " …" if cut_right else after[0][2:] + "." * (len(after) > 1)
    return {"left": left, "short": row["short"], "right": right}


def _words_of(learned: WordVectors, sense_tokens: set[str]) -> Words:
    rows = [row for row, word in enumerate(learned.words) if word not in sense_tokens]
    if not rows:
        raise UnabbrError("There is too little text to learn word vectors from. Mine more notes.")
    shares = learned.counts[rows] / learned.counts.sum()
    weights = (_SMOOTHING / (_SMOOTHING + shares)).astype(np.float32)
    return Words(pa.array([learned.words[row] for row in rows]), weights, learned.vectors[rows])


def _calibrate(space: SenseSpace, contexts: Floats, senses: Ints) -> Sequence[float]:
    """The scale and threshold that fit the held-out notes, with and without their own sense."""
    from scipy.optimize import minimize

    usual = np.array([15.0, 0.6])
    if not len(senses):
        return usual.tolist()  # type: ignore[no-any-return]
    candidates = rivals_of(space, senses)
    scores, right = space.scores(contexts, candidates), candidates.sense == senses[candidates.owner]

    def loss(guess: Floats) -> float:
        odds = np.exp(guess[0] * (scores - guess[1]))
        known = np.log1p(candidates.total(odds)) - np.log(odds[right])
        new = np.log1p(candidates.total(odds * ~right))
        pull = np.sum(((guess - usual) / [10, 0.2]) ** 2)
        return float(known.sum() + _NEW_SENSE_SHARE * new.sum() + pull)

    return minimize(loss, usual, bounds=[(1, 60), (-1, 2)]).x.tolist()  # type: ignore[no-any-return]
