"""What `--set` can change for `--kind seq2seq`, and the 2023 paper's choices as presets."""

from dataclasses import dataclass, replace
from typing import Literal

from abbr_core.errors import UnabbrError
from abbr_core.training.request import TrainRequest

Optimizer = Literal["adamw", "adafactor"]


@dataclass(frozen=True)
class Seq2SeqSettings:
    preset: Literal["default", "wrobel", "karbowski"] = "default"
    encoding: Literal["mask", "abbrev"] = "mask"
    context: int = 110
    """Characters on each side of the mention."""
    max_output: int = 100
    batch_size: int = 16
    accumulation: int = 1
    """A step learns from `batch_size * accumulation` rows, however many ranks share them."""
    epochs: float = 10
    learning_rate: float = 1e-3
    optimizer: Optimizer = "adamw"
    weight_decay: float = 1e-4
    warmup: float = 0.1
    """The share of steps over which the rate rises; it then falls to 0."""
    pretrain_steps: int = 3300
    pretrain_learning_rate: float = 1e-3
    pretrain_warmup: float = 0.1
    pretrain_weight_decay: float = 1e-3
    held_out: float = 0.1
    """Without a `dev` split, the share of documents that picks the best checkpoint."""
    seeds: int = 1
    """More than one makes a vote."""
    sweep: int = 0
    """Trials in which to search for the rate, weight decay, epochs and optimizer."""
    ranks: int | None = None
    """Processes to start. By default one for each GPU."""
    bf16: bool | None = None
    """By default, where the hardware has it."""
    checkpoint_minutes: float = 10
    width: int = 256
    """With `layers`, the size of the fresh byte-level model that is made without `--base`."""
    layers: int = 4


_PRESETS = {
    "default": Seq2SeqSettings(),
    "wrobel": Seq2SeqSettings(
        encoding="abbrev", accumulation=16, epochs=24, optimizer="adafactor", weight_decay=0
    ),
    "karbowski": Seq2SeqSettings(
        batch_size=8,
        accumulation=32,
        epochs=223,
        learning_rate=1.5e-5,
        pretrain_learning_rate=9.28e-5,
        pretrain_warmup=2000 / 3300,
    ),
}
_PRESET_BASES = {"wrobel": "google/byt5-base", "karbowski": "allegro/plt5-base"}
_POSITIVE = (
    "context", "max_output", "batch_size", "accumulation", "epochs", "learning_rate",
    "pretrain_steps", "pretrain_learning_rate", "seeds", "width", "layers",
)  # fmt: skip


def settings_of(request: TrainRequest) -> tuple[TrainRequest, Seq2SeqSettings]:
    """The request with its preset's base, unless it names another; and its settings."""
    preset = request.settings(Seq2SeqSettings()).preset
    settings = request.settings(_PRESETS[preset])
    for name in _POSITIVE:
        if not getattr(settings, name) > 0:
            raise UnabbrError(f"--set {name}={getattr(settings, name)}: expected a number above 0.")
    for name in ("warmup", "pretrain_warmup", "held_out"):
        if not 0 <= getattr(settings, name) < 1:
            raise UnabbrError(f"--set {name}={getattr(settings, name)}: expected 0 up to below 1.")
    if settings.sweep and not settings.held_out:
        raise UnabbrError("A sweep compares held-out scores. Give --set held_out a share above 0.")
    return replace(request, base=request.base or _PRESET_BASES.get(preset)), settings
