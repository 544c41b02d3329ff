"""From a request to a stored encoder model."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch

from abbr_core.encoder.backbone import Backbone
from abbr_core.encoder.choices import Menu, Traits
from abbr_core.encoder.member import Member, Shape
from abbr_core.encoder.mixing import Mix
from abbr_core.encoder.model import SENSES, SHORTS, TRAIT_NAMES, member_file, open_ranker
from abbr_core.errors import UnabbrError
from abbr_core.languages import get_language
from abbr_core.lexicon.senses import key_of
from abbr_core.models import hub
from abbr_core.models.devices import pick_device
from abbr_core.models.loading import open_model, pinned_name
from abbr_core.models.storage import ModelFolder, write_model
from abbr_core.ranker.candidates import Inventory
from abbr_core.ranker.learnt import KEPT, LearntSenses
from abbr_core.training.encoder.fitting import Course, fine_tune, pretrain
from abbr_core.training.encoder.lessons import Target, alone, choose_rows, crowded, targets_of
from abbr_core.training.request import TrainRequest
from abbr_core.training.trusted_shorts import trusted_shorts
from abbr_core.training.workbench import clear_workbench, workbench

DEFAULT_BASE = "FacebookAI/xlm-roberta-base"
# A word seen less often than this gets no weights of its own, which could only recall its rows.
_LEXICAL_COUNT = 3


@dataclass(frozen=True)
class EncoderSettings(Shape):
    members: int = 3
    epochs: int = 4
    """With 0, only pre-training is done: the result is a `--base` for other runs."""
    learning_rate: float = 5e-4
    pretrain_rows: int = 12000
    pretrain_learning_rate: float = 5e-4
    ranker: str | None = None
    """A ranker that answers what it is sure of, and whose scores count beside the members'."""
    escalate_below: float = 0.9
    mix: tuple[float, ...] = tuple(Mix())
    """The weights of the members and of the ranker, for the lemma and then for the form."""


def train(request: TrainRequest) -> Mapping[str, Any]:
    start = _earlier_model(request.base)
    settings = _settings_of(request, start)
    base = start.description["checkpoints"][0] if start else hub.pin(request.base or DEFAULT_BASE)
    if settings.ranker:
        open_ranker(settings.ranker, request.language)
    examples, language = request.examples(), get_language(request.language)
    inventory = Inventory(language, LearntSenses([]))
    targets = targets_of(examples, language)
    senses = _senses_of(targets)
    backbone = Backbone(base, pick_device(request.device))
    if not 0 <= settings.frozen_layers < backbone.depth:
        raise UnabbrError(f"--set frozen_layers: {base} has only {backbone.depth} layers.")
    traits = Traits(start.read_json(TRAIT_NAMES)) if start else Traits()
    traits.growing = True
    _add_traits(traits, targets)
    torch.manual_seed(request.seed)
    member = Member(backbone, settings, trainable=True)
    shared = start.read_arrays(member_file(0)) if start else member.arrays()
    stage = partial(_once, workbench(request, examples, replace(settings, members=0)), member)

    if request.pretrain:
        taught = Counter(label.lemma.lower() for target in targets for label in target.labels)
        rows = choose_rows(request.pretraining(), taught, settings.pretrain_rows)
        simulated = targets_of(rows, language)
        _add_traits(traits, simulated)
        menu = Menu(backbone, inventory, traits, _senses_of(simulated, count=False))
        random = np.random.default_rng(request.seed)
        lessons = [crowded(target, menu, language, random) for target in simulated]
        course = Course(lessons, menu, member, keep=False)
        rate = settings.pretrain_learning_rate
        shared = stage("shared", shared, partial(pretrain, member, course, rate, request.seed))

    menu = Menu(backbone, inventory, traits, senses)
    lessons = alone([t for t in targets if len(menu.of(t.piece.short).forms) > 1])
    course = Course(lessons, menu, member, keep=True)
    tune = partial(fine_tune, member, course, settings.learning_rate, settings.epochs)
    seeds = range(request.seed, request.seed + (settings.members if settings.epochs else 1))
    members = [stage(f"seed-{seed}", shared, partial(tune, seed)) for seed in seeds]

    description = {
        "checkpoints": [base],
        "requires": [pinned_name(settings.ranker)] if settings.ranker else [],
        "members": len(members),
        "shape": {name: getattr(settings, name) for name in asdict(Shape())},
        "escalate_below": settings.escalate_below,
        "mix": settings.mix,
    }
    files: dict[str, Any] = {member_file(number): arrays for number, arrays in enumerate(members)}
    shorts = trusted_shorts(examples, request.language)
    files |= {SENSES: senses, SHORTS: shorts, TRAIT_NAMES: list(traits.numbers)}
    write_model(request.output, "encoder", request.language, description, files)
    clear_workbench(request)
    return {"pieces": len(lessons), "members": len(members)}


def _earlier_model(base: str | None) -> ModelFolder | None:
    """`--base` is a checkpoint, or an encoder model whose first member training goes on from."""
    folder = open_model(base) if base else None
    if folder is None or "format_version" not in folder.description:
        return None
    if folder.kind != "encoder":
        raise UnabbrError(
            f"--base {base} is of the kind {folder.kind}. Name a masked language model or an "
            "encoder model; a ranker goes in --set ranker=NAME."
        )
    return folder


def _settings_of(request: TrainRequest, start: ModelFolder | None) -> EncoderSettings:
    shape = start.description["shape"] if start else {}
    settings = request.settings(EncoderSettings(**shape))
    if any(getattr(settings, name) != shape[name] for name in ("rank", "frozen_layers") if shape):
        raise UnabbrError(f"--base {request.base} fixes rank and frozen_layers. Leave them unset.")
    for name in ("rank", "members", "tokens_before", "tokens_after", "pretrain_rows"):
        if getattr(settings, name) < 1:
            raise UnabbrError(f"--set {name}={getattr(settings, name)}: expected at least 1.")
    if len(settings.mix) != len(Mix()):
        raise UnabbrError(f"--set mix: expected {len(Mix())} numbers, with commas between them.")
    return settings


def _senses_of(targets: Sequence[Target], count: bool = True) -> list[tuple[str, str, str, int]]:
    counts: Counter[tuple[str, str, str]] = Counter()
    for target in targets:
        for form, lemma in target.labels:
            # A capital that only opens the sentence is put back when the mention is rewritten.
            spelled = "" if lemma == KEPT else form.lower() if lemma.islower() else form
            counts[key_of(target.piece.short), spelled, lemma] += count
    return [(*sense, times) for sense, times in counts.most_common()]


def _add_traits(traits: Traits, targets: Sequence[Target]) -> None:
    counts = Counter(
        name
        for target in targets
        for label in target.labels
        for name in Traits.lexical(key_of(target.piece.short), label)
    )
    for name, count in counts.most_common(traits.room):
        if count >= _LEXICAL_COUNT:
            traits.add(name)


def _once(
    folder: Path, member: Member, name: str, start: Mapping[str, Any], work: Callable[[], None]
) -> dict[str, Any]:
    """The member's weights after `work`, which a stopped run has no need to do again."""
    path = folder / f"{name}.safetensors"
    if not path.exists():
        member.restore(start)
        work()
        folder.mkdir(parents=True, exist_ok=True)
        safetensors.numpy.save_file(member.arrays(), path.with_suffix(".partial"))
        path.with_suffix(".partial").replace(path)
    return safetensors.numpy.load_file(path)
