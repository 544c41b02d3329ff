"""Labelled pieces, and the masked passages that an encoder learns from."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from abbr_core.encoder.choices import Menu
from abbr_core.encoder.model import questions_of
from abbr_core.errors import UnabbrError
from abbr_core.evaluation.poleval import Question
from abbr_core.evaluation.predict import labels_of
from abbr_core.languages.protocol import Language
from abbr_core.ranker.learnt import KEPT, LearntSenses
from abbr_core.training.ranker.alignment import Label
from abbr_core.training.ranker.labels import learn_senses

# In pre-training, characters either side; and how many other words are masked in that span.
_BEFORE, _AFTER, _EXTRA_MASKS = 80, 65, 4
# A word, and the dot that an abbreviation would have swallowed.
_INNER_WORD = re.compile(r"(?<= )([^\W\d_]{4,})\b\.?")
_GAP = 12
_SCANNED_ROWS = 2_000_000


@dataclass(frozen=True)
class Target:
    piece: Question
    labels: tuple[Label, ...]
    """Any of them is right."""


@dataclass(frozen=True)
class Lesson:
    texts: tuple[str, ...]
    """A mask stands between each two."""
    targets: tuple[Target, ...]


def targets_of(examples: pa.Table, language: Language) -> list[Target]:
    """The examples' pieces, cut and labelled as the ranker's are."""
    labelled, _ = learn_senses(examples, language, LearntSenses([]))
    return list(
        map(Target, questions_of(labelled.pieces), map(tuple, labelled.labels), strict=True)
    )


def choose_rows(batches: Iterable[pa.RecordBatch], taught: Counter[str], wanted: int) -> pa.Table:
    """Pre-training rows, most of them for the lemmas that the labelled rows use most.

    A lemma's quota grows as the root of its count there, so that rare ones are met too.
    """
    shares = {lemma: math.sqrt(count) for lemma, count in taught.items()}
    unit = wanted / max(sum(shares.values()), 1)
    taken: Counter[str] = Counter()
    chosen: list[pa.RecordBatch] = []
    spare: list[pa.RecordBatch] = []
    scanned = 0
    for batch in batches:
        fits = []
        for short, (_, lemma) in zip(batch["short"].to_pylist(), labels_of(batch), strict=True):
            lemma = KEPT if lemma == short else lemma.lower()
            fits.append(taken[lemma] < unit * shares.get(lemma, 0))
            taken[lemma] += 1
        chosen.append(batch.filter(fits))
        if sum(map(len, spare)) < wanted:
            spare.append(batch.filter(np.logical_not(fits)))
        if (scanned := scanned + len(batch)) >= _SCANNED_ROWS:
            break
    if not chosen:
        raise UnabbrError("--pretrain holds no `train` rows. Give the output of `unabbr synth`.")
    return pa.Table.from_batches(chosen + spare).slice(0, wanted)


def crowded(target: Target, menu: Menu, language: Language, random: np.random.Generator) -> Lesson:
    """The target's passage with other words masked too: one pass then teaches several."""
    left, short, right = target.piece
    left = left[left.find(" ", len(left) - _BEFORE) + 1 :] if len(left) > _BEFORE else left
    right = right[: max(right.rfind(" ", 0, _AFTER), 0)] if len(right) > _AFTER else right
    text = left + short + right
    spans = [(len(left), len(left + short), Target(Question(left, short, right), target.labels))]
    words = list(_INNER_WORD.finditer(text))
    for word in (words[index] for index in random.permutation(len(words))):
        start, end = word.span()
        apart = all(end + _GAP <= first or last + _GAP <= start for first, last, _ in spans)
        if apart and len(spans) <= _EXTRA_MASKS and (cut := _cut_short(word[1], menu, language)):
            spans.append((start, end, Target(Question(text[:start], cut[0], text[end:]), cut[1:])))
    spans.sort(key=lambda span: span[0])
    bounds = [0, *(place for start, end, _ in spans for place in (start, end)), len(text)]
    texts = (text[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True))
    return Lesson(tuple(texts), tuple(target for *_, target in spans))


def _cut_short(word: str, menu: Menu, language: Language) -> tuple[str, Label] | None:
    """The fewest first letters whose candidates hold this noun or adjective."""
    if not word.islower() or language.part_of_speech(word).startswith(("fin", "praet", "inf")):
        return None
    label = Label(word, language.lemma(word))
    for short in (f"{word[:1]}.", f"{word[:2]}."):
        if menu.of(short).right([label])[0].any():
            return short, label
    return None


def alone(targets: Sequence[Target]) -> list[Lesson]:
    return [Lesson((target.piece.left, target.piece.right), (target,)) for target in targets]
