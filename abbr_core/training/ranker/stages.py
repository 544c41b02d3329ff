"""`unabbr train --kind ranker`, from start to finish."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch

from abbr_core.arrays import Bools, flags
from abbr_core.corpus.files import locate
from abbr_core.errors import UnabbrError
from abbr_core.evaluation.label_style import STYLE_FILE, LabelStyle
from abbr_core.evaluation.predict import labels_of, predict, questions_of
from abbr_core.languages import get_language
from abbr_core.lexicon.senses import key_of
from abbr_core.models.loading import load_folder, open_model
from abbr_core.models.storage import CHECKPOINT
from abbr_core.ranker.candidates import Inventory
from abbr_core.ranker.inflection import Inflector
from abbr_core.ranker.learnt import LearntSenses
from abbr_core.ranker.model import Ranker
from abbr_core.ranker.paradigms import Paradigms
from abbr_core.ranker.pieces import Splitter
from abbr_core.synth import teacher
from abbr_core.training.examples import mentions_of
from abbr_core.training.ranker.calibration import calibrated
from abbr_core.training.ranker.dictionaries import dictionary_files
from abbr_core.training.ranker.labels import label_pieces, learn_senses
from abbr_core.training.ranker.pretraining import (
    BATCH_ROWS,
    CHUNK_ROWS,
    Lesson,
    by_initial,
    lessons_of,
    pretrain,
)
from abbr_core.training.ranker.tuning import Exercises, Tuning, tune_general, tune_own
from abbr_core.training.ranker.weights import (
    arrays_of,
    fresh_general,
    fresh_network,
    fresh_own,
    tensors_of,
    torch_network,
)
from abbr_core.training.request import TrainRequest

_log = logging.getLogger(__name__)

_RARE = 3
_FEWEST_TO_CALIBRATE = 500


@dataclass(frozen=True)
class Settings(Tuning):
    pretrain_epochs: float = 1.0
    pretrain_rate: float = 1e-3
    hard_rivals: bool = False
    """Pre-trains each lemma against others of its initial, which suits a second round."""
    calibrate: bool = True
    """Fits the confidences on a fifth of DATA, at the cost of tuning twice."""


def train(request: TrainRequest) -> Mapping[str, Any]:
    settings = request.settings(Settings())
    examples = request.examples()
    torch.manual_seed(request.seed)
    ranker = _starting_point(request)
    if request.pretrain:
        ranker = _pretrained(ranker, request, settings)
    if settings.epochs:
        ranker = tuned(ranker, examples, request, settings)
    about = {"training": {**asdict(settings), "seed": request.seed}}
    style = _label_style(ranker, examples) if settings.epochs else {}
    ranker.save(request.output, about, style | dictionary_files(request, examples, ranker.shorts))
    if request.pretrain:
        fs, path = locate(f"{request.output}/{CHECKPOINT}")
        fs.rm(path, recursive=True)
    return {"examples": len(examples), "senses": len(ranker.learnt.senses)}


def _label_style(ranker: Ranker, examples: pa.Table) -> dict[str, object]:
    rows = examples.filter(pc.equal(examples["strategy"], "poleval"))
    answers = predict(ranker, questions_of(rows))
    style = LabelStyle.learn(rows["short"].to_pylist(), answers, labels_of(rows))
    return {STYLE_FILE: asdict(style)} if len(rows) else {}


def _starting_point(request: TrainRequest) -> Ranker:
    if request.base is None:
        return Ranker(
            "",
            request.language,
            arrays_of(fresh_network() | fresh_general() | fresh_own()),
            LearntSenses([]),
            [],
        )
    folder = open_model(request.base)
    base = load_folder(folder) if folder.kind == "ranker" else None
    if not isinstance(base, Ranker) or base.language != request.language:
        raise UnabbrError(
            f"--base {request.base} is of the kind {folder.kind} for {folder.language}. Give a "
            f"ranker for {request.language}, or leave --base out."
        )
    return base


def _lessons(
    request: TrainRequest, paradigms: Paradigms, rows: int, hard: bool
) -> Iterator[Lesson]:
    language = get_language(request.language)
    for epoch in count():
        chunks = request.pretraining(epoch, rows * 16)
        yield from lessons_of(
            map(by_initial, chunks) if hard else chunks, language, paradigms, rows
        )


def _pretrained(ranker: Ranker, request: TrainRequest, settings: Settings) -> Ranker:
    rows = sum(map(len, request.pretraining(0, CHUNK_ROWS)))
    if not rows:
        raise UnabbrError(f"There are no `train` examples in {', '.join(request.pretrain)}.")
    batch_rows = int(np.clip(rows // 200, 32, BATCH_ROWS))
    weights = tensors_of(ranker.weights)
    paradigms = Paradigms(get_language(request.language), ranker.tags, learning=True)

    def so_far() -> Ranker:
        return replace(ranker, weights=arrays_of(weights), tags=paradigms.tags)

    steps = max(1, round(rows * settings.pretrain_epochs / batch_rows))
    lessons = _lessons(request, paradigms, batch_rows, settings.hard_rivals)
    pretrain(
        weights,
        lessons,
        steps,
        settings.pretrain_rate,
        lambda: so_far().save(f"{request.output}/{CHECKPOINT}", {}, {}),
    )
    return so_far()


def tuned(start: Ranker, examples: pa.Table, request: TrainRequest, settings: Settings) -> Ranker:
    ranker = _fit(start, examples, request, settings)
    if not settings.calibrate or start.learnt.senses or len(examples) < _FEWEST_TO_CALIBRATE:
        return ranker
    held_out = np.random.default_rng(request.seed).random(len(examples)) < 0.2
    held_out &= ~_beside_labels(examples)
    _log.info("tuning again on four fifths of the examples, to calibrate on the rest")
    trial = _fit(start, examples.filter(~held_out), request, settings)
    return calibrated(ranker, trial, examples.filter(held_out))


def _fit(start: Ranker, examples: pa.Table, request: TrainRequest, settings: Settings) -> Ranker:
    language, random = get_language(request.language), np.random.default_rng(request.seed)
    by_teacher = _beside_labels(examples)
    labelled, learnt = learn_senses(examples.filter(~by_teacher), language, start.learnt)
    if not labelled.labels:
        raise UnabbrError("No example has both a form and a lemma. Fill some in.")
    paradigms = Paradigms(language, start.tags, learning=True)
    weights = tensors_of(start.weights)
    is_tuned = bool(start.learnt.senses)
    if not is_tuned:
        weights = {name: weights[name] for name in fresh_network()} | fresh_general() | fresh_own()
    added = learnt.rows - len(weights["senses"])
    weights["senses"] = torch.nn.functional.pad(weights["senses"], (0, 0, 0, added))
    inflector = Inflector(torch_network(weights), paradigms, language)
    # A model that is already tuned only gains weights for the new senses, so it forgets nothing.
    if not is_tuned:
        inventory = Inventory(language, learnt, _half_of_the_rare(learnt, random))
        exercises = Exercises(labelled, inventory, inflector)
        tune_general(weights, exercises, settings, bool(start.tags), random)
    inventory, taught = Inventory(language, learnt), None
    if by_teacher.any():
        rows = examples.filter(by_teacher)
        pieces = label_pieces(rows, Splitter(inventory).split(mentions_of(rows)))
        taught = Exercises(pieces, inventory, inflector, counted=False)
    if is_tuned:
        settings = replace(settings, teacher_network_rate=0)
    exercises = Exercises(labelled, inventory, inflector, adapts=is_tuned)
    tune_own(weights, exercises, settings, random, taught, start.temperature)
    return replace(start, weights=arrays_of(weights), learnt=learnt, tags=paradigms.tags)


def _beside_labels(examples: pa.Table) -> Bools:
    """A teacher's examples, unless they are all there is. They bring no senses and no counts."""
    by_teacher = flags(pc.equal(examples["strategy"], teacher.STRATEGY).combine_chunks())
    return by_teacher & ~by_teacher.all()


def _half_of_the_rare(learnt: LearntSenses, random: np.random.Generator) -> set[str]:
    """The lexicon was written with the labels in view, so it lists nearly all their short forms.

    Unless some are hidden, the model learns that an unlisted short form is no abbreviation.
    """
    counts: Counter[str] = Counter()
    for sense in learnt.senses:
        counts[key_of(sense.short)] += sense.count
    return {key for key, count in counts.items() if count <= _RARE and random.random() < 0.5}
