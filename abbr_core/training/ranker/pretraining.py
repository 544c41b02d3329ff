"""Teaches the network, on synthetic examples, which lemma and which form a context calls for.

The short form is not shown. The lemma's rivals are the other lemmas of its batch, so the score
learnt is how much likelier than usual the context makes it; labelled data supplies the priors.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor, nn

from abbr_core.arrays import Ints
from abbr_core.corpus.hashing import Hashes
from abbr_core.languages.protocol import Language
from abbr_core.models.devices import best_dtype
from abbr_core.ranker.features import lemma_features, topic_of, window_of
from abbr_core.ranker.network import Network
from abbr_core.ranker.paradigms import MAX_TAGS, Paradigms
from abbr_core.synth.examples import with_sentence_dots
from abbr_core.training.examples import mentions_of
from abbr_core.training.ranker.weights import TABLES, marginal_loss, torch_network

_log = logging.getLogger(__name__)

BATCH_ROWS = 2048
CHUNK_ROWS = 16 * BATCH_ROWS
_RIVALS = 512
_INFLECTED_LEMMAS = 12_000


@dataclass(frozen=True, eq=False)
class Lesson:
    """A batch of synthetic examples, as features and targets."""

    window: Hashes
    topic: Hashes
    lemma: Hashes
    form_of_tag: Ints
    form: Ints
    """An index into the lemma's forms; -1 where it teaches no inflection."""

    def take(self, rows: slice) -> Lesson:
        return Lesson(*(column[rows] for column in vars(self).values()))

    def losses(self, network: Network) -> tuple[Tensor, Tensor]:
        state, lemmas = network.state(self.window), network.lemmas(self.lemma)
        groups = max(1, len(state) // _RIVALS)
        size = len(state) // groups
        expected, rivals = (
            vectors[: groups * size].reshape(groups, size, -1)
            for vectors in (network.expectation(state, self.topic), lemmas)
        )
        scores = (expected @ rivals.transpose(1, 2)).reshape(-1, size).float()
        lemma_loss = nn.functional.cross_entropy(scores, torch.arange(size).repeat(groups))
        taught = np.flatnonzero(self.form >= 0)
        form_of_tag = torch.from_numpy(self.form_of_tag[taught])
        right = form_of_tag == torch.from_numpy(self.form[taught, None])
        tag_scores = network.tag_scores(state[taught], lemmas[taught])
        return lemma_loss, marginal_loss(tag_scores, form_of_tag >= 0, right).sum() / len(state)


def by_initial(chunk: pa.RecordBatch) -> pa.RecordBatch:
    """Puts lemmas of one initial side by side, so that their rivals are as hard as real ones."""
    order = pc.sort_indices(pc.utf8_slice_codeunits(chunk["lemma"], 0, 1)).to_numpy()
    groups = np.array_split(order, max(1, len(order) // _RIVALS))
    mixed = np.random.default_rng(len(order)).permutation(len(groups))
    return chunk.take(np.concatenate([groups[at] for at in mixed]))


def lessons_of(
    chunks: Iterable[pa.RecordBatch], language: Language, paradigms: Paradigms, rows: int
) -> Iterator[Lesson]:
    # Rare lemmas would cost an analysis each, and teach no inflection that others don't.
    known = {*list(language.lemma_counts)[:_INFLECTED_LEMMAS], *(s.lemma for s in language.senses)}
    for chunk in chunks:
        examples = with_sentence_dots(pa.Table.from_batches([chunk]))
        mentions = mentions_of(examples)
        words = pc.utf8_rtrim(examples["form"], ".").to_pylist()
        lemmas = [
            language.lemma(word) if kept else lemma
            for word, lemma, kept in zip(
                words,
                examples["lemma"].to_pylist(),
                pc.equal(examples["strategy"], "negative").to_pylist(),
                strict=True,
            )
        ]
        form_of_tag = np.full((len(lemmas), MAX_TAGS), -1, np.int8)
        form = np.full(len(lemmas), -1, np.int8)
        for row, (word, lemma) in enumerate(zip(words, lemmas, strict=True)):
            if lemma in known or not language.lemma_counts:
                forms, form_of_tag[row] = paradigms.of(lemma)
                written = word if lemma[0].isupper() else word.lower()
                if len(forms) > 1 and written in forms:
                    form[row] = forms.index(written)
        form[~(form_of_tag == form[:, None]).any(axis=1)] = -1
        features = window_of(mentions), topic_of(mentions), lemma_features(pa.array(lemmas))
        lesson = Lesson(*features, form_of_tag, form)
        yield from (lesson.take(slice(at, at + rows)) for at in range(0, len(lemmas), rows))


def pretrain(
    weights: dict[str, Tensor],
    lessons: Iterable[Lesson],
    steps: int,
    rate: float,
    checkpoint: Callable[[], None],
) -> None:
    layers = [weights[name].requires_grad_() for name in weights if "." in name]
    tables = [weights[name].requires_grad_() for name in TABLES]
    groups = [
        {"params": tables, "lr": 10 * rate, "weight_decay": 0.02},
        {"params": layers, "lr": rate},
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.995), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / min(100, steps), 1, 1.5 * (1 - step / steps))
    )
    network, recent = torch_network(weights), []
    has_bf16 = best_dtype(torch.device("cpu")) == torch.bfloat16
    for step, lesson in zip(range(1, steps + 1), lessons, strict=False):
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bf16):
            lemma_loss, form_loss = lesson.losses(network)
        optimizer.zero_grad()
        (lemma_loss + form_loss).backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        schedule.step()
        recent.append((lemma_loss.item(), form_loss.item()))
        if step % 500 == 0 or step == steps:
            losses = np.mean(recent, axis=0)
            _log.info("pre-training step %d of %d: lemma %.3f, form %.3f", step, steps, *losses)
            recent.clear()
            checkpoint()
