"""A generating model behind the common protocol."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from abbr_core.errors import UnabbrError
from abbr_core.evaluation.poleval import Question
from abbr_core.models.checkpoints import open_checkpoint
from abbr_core.models.devices import TokenBudget, best_dtype, pick_device
from abbr_core.models.protocol import Answers, Model
from abbr_core.models.storage import ModelFolder
from abbr_core.models.vote import Ballot
from abbr_core.seq2seq.decoding import Written, write
from abbr_core.seq2seq.encodings import ENCODINGS, Codec
from abbr_core.seq2seq.network import Network
from abbr_core.seq2seq.plausibility import Plausibility
from abbr_core.text.mentions import Mentions

TAUGHT, SHORTS = "taught.json", "shorts.json"
_CHUNK_ROWS = 1024
_LONGEST_SHORT = 200
# A token chosen in bf16 by less than this, in logits, may be rounding's choice: fp32 decides.
_CLOSE_CALL = 0.05
# A batch's states, in numbers: on CPU, few enough to stay in the cache.
_BATCH_NUMBERS = {"cpu": 1 << 20, "cuda": 1 << 26}


@dataclass(frozen=True)
class Layout:
    """How a checkpoint reads and writes. The defaults suit the published ones."""

    encoding: str = "mask"
    context: int = 110
    """Characters on each side of the mention."""
    max_output: int = 100


class Writer:
    """From source texts to generated texts, each with its probability."""

    def __init__(self, model: Any, codec: Codec, device: torch.device, max_output: int) -> None:
        self.codec, self.max_output = codec, max_output
        precisions = dict.fromkeys([best_dtype(device), torch.float32])
        self._networks = [Network(model, device, dtype) for dtype in precisions]
        self.budget = TokenBudget(_BATCH_NUMBERS[device.type] // model.config.d_model)

    def write(self, drafts: Mapping[str, str | None]) -> dict[str, tuple[str, float]]:
        """For each source text, which may come with a guess at its result."""
        sources = sorted(drafts, key=len)
        chunks = [sources[i : i + _CHUNK_ROWS] for i in range(0, len(sources), _CHUNK_ROWS)]

        def encoded(chunk: list[str]) -> tuple[list[list[int]], list[list[int] | None]]:
            ids = iter(self.codec.encode([text for source in chunk if (text := drafts[source])]))
            return self.codec.encode(chunk), [next(ids) if drafts[s] else None for s in chunk]

        def decoded(written: list[Written]) -> list[tuple[str, float]]:
            return [(self.codec.decode(ids), probability) for ids, probability, _ in written]

        # One thread does all the text work, ahead of and behind the device.
        with ThreadPoolExecutor(1) as text_work:
            results = [
                text_work.submit(decoded, self._write_ids(*chunk))
                for chunk in text_work.map(encoded, chunks)
            ]
        return dict(zip(sources, (row for chunk in results for row in chunk.result()), strict=True))

    def _write_ids(self, sources: list[list[int]], drafts: list[list[int] | None]) -> list[Written]:
        results = self._run(self._networks[0], sources, drafts)
        for exact in self._networks[1:]:
            close = [row for row, result in enumerate(results) if result.margin < _CLOSE_CALL]
            guesses = [[*results[row].ids, self.codec.end] for row in close]
            redone = self._run(exact, [sources[row] for row in close], guesses)
            for row, result in zip(close, redone, strict=True):
                results[row] = result
        return results

    def _run(
        self, network: Network, sources: list[list[int]], drafts: Sequence[list[int] | None]
    ) -> list[Written]:
        def compute(rows: list[int]) -> list[Written]:
            batch = [sources[row] for row in rows], [drafts[row] for row in rows]
            return write(network, *batch, self.codec.end, self.max_output)

        results: dict[int, Written] = {}
        for rows, written in self.budget.run(list(map(len, sources)), compute):
            results.update(zip(rows, written, strict=True))
        return [results[row] for row in range(len(sources))]


class Seq2Seq:
    def __init__(
        self,
        name: str,
        language: str,
        checkpoint: tuple[Any, Any],
        layout: Layout,
        taught: Sequence[Sequence[str]],
        device: torch.device,
        shorts: Sequence[str] = (),
    ) -> None:
        model, tokenizer = checkpoint
        self.name, self.language, self.layout = name, language, layout
        self.shorts = frozenset(shorts)
        self.encoding = ENCODINGS[layout.encoding]
        self.writer = Writer(model, Codec(tokenizer), device, layout.max_output)
        self._plausibility = Plausibility(language, taught)

    def answer(self, mentions: Mentions) -> Answers:
        return self.answer_with_drafts(mentions, [None] * len(mentions))

    def answer_with_drafts(self, mentions: Mentions, drafts: Sequence[Ballot | None]) -> Answers:
        questions = list(self.questions(mentions))
        sources = [self.encoding.source(question, self.layout.context) for question in questions]
        guesses = (
            draft and self.encoding.target(question.short, draft.form, draft.lemma)
            for question, draft in zip(questions, drafts, strict=True)
        )
        written = self.writer.write(dict(zip(sources, guesses, strict=True)))
        return self.answers_from(mentions, [written[source] for source in sources])

    def questions(self, mentions: Mentions) -> Iterator[Question]:
        left, right = (side.to_pylist() for side in mentions.contexts(self.layout.context))
        shorts = (short[:_LONGEST_SHORT] for short in mentions.short.to_pylist())
        return map(Question, left, shorts, right, strict=True)

    def answers_from(self, mentions: Mentions, written: Sequence[tuple[str, float]]) -> Answers:
        forms: list[str | None] = []
        lemmas: list[str | None] = []
        confidences = []
        for short, (text, probability) in zip(mentions.short.to_pylist(), written, strict=True):
            pair = self.encoding.parse(text)
            if pair and pair[0].lower() == " ".join(short.lower().split()):
                pair = short, short
            forms.append(pair[0] if pair else None)
            lemmas.append(pair[1] if pair else None)
            confidences.append(
                probability if pair and self._plausibility.allows(short, *pair) else 0
            )
        return Answers.of_model(self.name, forms, lemmas, confidences)


def open_t5(name: str, **options: Any) -> tuple[Any, Any]:
    model, tokenizer = open_checkpoint(name, AutoModelForSeq2SeqLM, AutoTokenizer, **options)
    if model.config.model_type not in ("t5", "mt5"):
        raise UnabbrError(
            f"{name} is a {model.config.model_type} model. Choose one of the T5 family: T5, ByT5, "
            "plT5 or mT5."
        )
    return model, tokenizer


def load(folder: ModelFolder, device: str) -> Model:
    place = pick_device(device)
    layout = Layout(**folder.description.get("layout", {}))
    taught = folder.read_json(TAUGHT) if TAUGHT in folder.files else []
    shorts = folder.read_json(SHORTS) if SHORTS in folder.files else []
    checkpoint = open_t5(str(folder.local_path))
    return Seq2Seq(folder.name, folder.language, checkpoint, layout, taught, place, shorts)
