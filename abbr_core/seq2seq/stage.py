"""One run of pre-training or fine-tuning, on any number of ranks, which can stop and resume."""

import itertools
import json
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from accelerate import Accelerator

from abbr_core.errors import UnabbrError
from abbr_core.seq2seq.decoding import padded
from abbr_core.seq2seq.encodings import Codec
from abbr_core.seq2seq.resume import Progress, restore_state, save_state, save_tensors
from abbr_core.seq2seq.settings import Seq2SeqSettings

Texts = Sequence[tuple[str, str]]
"""A source and a target for each row."""

CHECKPOINT = "checkpoint"
_IGNORED = -100
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stage:
    folder: Path
    settings: Seq2SeqSettings
    seed: int
    steps: int
    batches: Callable[[], Iterator[Texts]]
    """The same batches in the same order, on every rank and in every run."""
    start: Callable[[], tuple[Any, Any]]
    """The model and tokenizer to begin with."""
    judge: Callable[[Any, Any], float] | None = None
    judge_every: int = 0


def run_stage(stage: Stage, accelerator: Accelerator) -> float | None:
    """Leaves the best weights in `folder/CHECKPOINT`, and returns their held-out score."""
    result = stage.folder / "result.json"
    if not result.exists():
        torch.manual_seed(stage.seed)
        model, tokenizer = stage.start()
        progress = _fit(stage, model, tokenizer, accelerator)
        if accelerator.is_main_process:
            if progress.best_score is not None:
                best = safetensors.torch.load_file(stage.folder / "best.safetensors")
                model.load_state_dict(best, strict=False)
            model.save_pretrained(stage.folder / CHECKPOINT)
            tokenizer.save_pretrained(stage.folder / CHECKPOINT)
            result.with_suffix(".partial").write_text(json.dumps(progress.best_score))
            result.with_suffix(".partial").replace(result)
            for state in stage.folder.glob("*.safetensors"):
                state.unlink()
        accelerator.free_memory()
        accelerator.wait_for_everyone()
    score: float | None = json.loads(result.read_text())
    return score


def _fit(stage: Stage, model: Any, tokenizer: Any, accelerator: Accelerator) -> Progress:
    settings, state = stage.settings, stage.folder / "state.safetensors"
    optimizer = _optimizer(model.to(accelerator.device), settings)
    progress = restore_state(state, model, optimizer)
    if progress.step:
        _log.info("%s: resuming after step %d", stage.folder.name, progress.step)
    wrapped, codec = accelerator.prepare(model), Codec(tokenizer)
    warmup, saved_at = settings.warmup * stage.steps, time.monotonic()
    for batch in itertools.islice(stage.batches(), progress.step, stage.steps):
        rising, falling = (progress.step + 1) / max(warmup, 1), 1 - progress.step / stage.steps
        for group in optimizer.param_groups:
            group["lr"] = settings.learning_rate * min(rising, falling / (1 - settings.warmup), 1)
        # Seeded afresh, a resumed step draws the dropout that it would have drawn.
        torch.manual_seed(hash((stage.seed, progress.step, accelerator.process_index)))
        loss = _backward(wrapped.train(), batch, codec, settings, accelerator)
        if not torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0).isfinite():
            raise UnabbrError("Training diverged. Give --set learning_rate a lower value.")
        optimizer.step()
        optimizer.zero_grad()
        progress.step += 1
        last = progress.step == stage.steps
        if last or progress.step % (stage.judge_every or 100) == 0:
            _judge(stage, model, tokenizer, progress, loss, accelerator)
        if (
            accelerator.is_main_process
            and time.monotonic() - saved_at >= 60 * settings.checkpoint_minutes
        ):
            save_state(state, model, optimizer, progress)
            saved_at = time.monotonic()
    return progress


def _backward(
    model: Any, batch: Texts, codec: Codec, settings: Seq2SeqSettings, accelerator: Accelerator
) -> float:
    """Adds this rank's share of the gradient of the batch's mean loss for each token."""
    targets = [ids[: settings.max_output] for ids in codec.encode([target for _, target in batch])]
    weight = accelerator.num_processes / sum(map(len, targets))
    rows = sorted(range(len(batch)), key=lambda row: len(batch[row][0]))
    rows = rows[accelerator.process_index :: accelerator.num_processes]
    if not rows:  # a rank with no rows must still join the exchange of gradients
        rows, weight = [0], 0.0
    total = 0.0
    for start in range(0, len(rows), settings.batch_size):
        part = rows[start : start + settings.batch_size]
        ids = padded(codec.encode([batch[row][0] for row in part]), accelerator.device, _IGNORED)
        labels = padded([targets[row] for row in part], accelerator.device, _IGNORED)
        more = start + settings.batch_size < len(rows)
        with accelerator.no_sync(model) if more else nullcontext():
            inputs = {"input_ids": ids.clamp(min=0), "attention_mask": ids != _IGNORED}
            loss = model(**inputs, labels=labels, use_cache=False).loss
            loss = loss * (labels != _IGNORED).sum() * weight
            accelerator.backward(loss)
        total += loss.item()
    return total


def _judge(
    stage: Stage,
    model: Any,
    tokenizer: Any,
    progress: Progress,
    loss: float,
    accelerator: Accelerator,
) -> None:
    news = f"{stage.folder.name}: step {progress.step} of {stage.steps}, loss {loss:.3f}"
    if stage.judge:
        score = stage.judge(model, tokenizer)
        news += f", held-out score {score:.2f}"
        if progress.best_score is None or score >= progress.best_score:
            progress.best_score = score
            if accelerator.is_main_process:
                weights = {name: weight.detach() for name, weight in model.named_parameters()}
                save_tensors(stage.folder / "best.safetensors", weights)
    if accelerator.is_main_process:
        _log.info("%s", news)


def _optimizer(model: Any, settings: Seq2SeqSettings) -> torch.optim.Optimizer:
    rates = {"lr": settings.learning_rate, "weight_decay": settings.weight_decay}
    if settings.optimizer == "adamw":
        return torch.optim.AdamW(model.parameters(), fused=True, **rates)  # type: ignore[arg-type]
    from transformers.optimization import Adafactor

    # As transformers' Trainer sets it up, which is what the paper's rates were chosen for.
    fixed = {"scale_parameter": False, "relative_step": False}
    return Adafactor(model.parameters(), **fixed, **rates)  # type: ignore[no-untyped-call]
