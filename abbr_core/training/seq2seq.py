"""`train --kind seq2seq`: pre-training, a sweep, and then fine-tuning once for each seed."""

import itertools
import math
import os
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from transformers import ByT5Tokenizer, T5Config, T5ForConditionalGeneration

from abbr_core.errors import UnabbrError
from abbr_core.evaluation.folds import hold_out
from abbr_core.evaluation.predict import labels_of, predict, questions_of
from abbr_core.evaluation.scores import poleval_score
from abbr_core.models.checkpoints import silence_transformers
from abbr_core.models.devices import best_attention, best_dtype, pick_device
from abbr_core.models.loading import open_model
from abbr_core.models.storage import ModelFolder, write_model
from abbr_core.models.vote import write_vote
from abbr_core.seq2seq.encodings import ENCODINGS
from abbr_core.seq2seq.model import SHORTS, TAUGHT, Layout, Seq2Seq, open_t5
from abbr_core.seq2seq.settings import Seq2SeqSettings, settings_of
from abbr_core.seq2seq.stage import CHECKPOINT, Stage, Texts, run_stage
from abbr_core.training.ranks import run_on_ranks
from abbr_core.training.request import TrainRequest
from abbr_core.training.trusted_shorts import trusted_shorts
from abbr_core.training.workbench import clear_workbench, workbench

_HEAD_WIDTH = 32


def train(request: TrainRequest) -> Mapping[str, Any]:
    request, settings = settings_of(request)
    figures: Mapping[str, Any] = run_on_ranks(
        partial(_train, request, settings), settings.ranks, request.device
    )
    return figures


def _train(request: TrainRequest, settings: Seq2SeqSettings) -> Mapping[str, Any]:
    run = _Run(request, settings)
    if request.pretrain:
        run.pretrain()
    if settings.sweep:
        settings = run.sweep()
    seeds = range(request.seed, request.seed + settings.seeds)
    scores = [run.fine_tune(f"seed-{seed}", settings, seed) for seed in seeds]
    if run.accelerator.is_main_process:
        members = [run.folder / f"seed-{seed}" for seed in seeds]
        if len(members) == 1:
            run.publish(members[0], request.output, settings)
        else:
            for member in members:
                run.publish(member, str(run.folder / "members" / member.name), settings)
            write_vote(request.output, [run.folder / "members" / m.name for m in members])
        clear_workbench(request)
    return {"ranks": run.accelerator.num_processes, "rows": len(run.rows), "held_out": scores}


class _Run:
    def __init__(self, request: TrainRequest, settings: Seq2SeqSettings) -> None:
        self.request, self.settings = request, settings
        silence_transformers()
        self.accelerator = _accelerator(request.device, settings)
        examples = request.examples()
        self.rows, self.held = hold_out(examples, settings.held_out, request.seed)
        self.taught = sorted(
            {*zip(*(self.rows[c].to_pylist() for c in ("short", "form", "lemma")), strict=True)}
        )
        self.layout = Layout(settings.encoding, settings.context, settings.max_output)
        self.folder = workbench(request, examples, replace(settings, ranks=0, checkpoint_minutes=0))
        self._opened_base = _open_base(request.base) if request.base else None
        self.base = self._opened_base and str(self._opened_base.local_path)
        self.step_rows = settings.batch_size * settings.accumulation

    def pretrain(self) -> None:
        def batches() -> Iterator[Texts]:
            for epoch in itertools.count():
                stream = self.request.pretraining(epoch, self.step_rows)
                if (first := next(stream, None)) is None:
                    raise UnabbrError(f"{', '.join(self.request.pretrain)} holds no `train` rows.")
                for batch in itertools.chain([first], stream):
                    yield self._texts(batch)

        own = self.settings
        settings = replace(
            own,
            learning_rate=own.pretrain_learning_rate,
            warmup=own.pretrain_warmup,
            weight_decay=own.pretrain_weight_decay,
        )
        folder = self.folder / "pretraining"
        stage = Stage(folder, settings, self.request.seed, own.pretrain_steps, batches, self._start)
        run_stage(stage, self.accelerator)
        self.base = str(folder / CHECKPOINT)

    def fine_tune(self, name: str, settings: Seq2SeqSettings, seed: int) -> float | None:
        def batches() -> Iterator[Texts]:
            for epoch in itertools.count():
                order = np.random.default_rng([seed, epoch]).permutation(len(self.rows))
                for start in range(0, len(order), self.step_rows):
                    yield self._texts(self.rows.take(order[start : start + self.step_rows]))

        epoch = math.ceil(len(self.rows) / self.step_rows)
        steps, judge = math.ceil(epoch * settings.epochs), self._judge if len(self.held) else None
        stage = Stage(self.folder / name, settings, seed, steps, batches, self._start, judge, epoch)
        return run_stage(stage, self.accelerator)

    def sweep(self) -> Seq2SeqSettings:
        """The sampler is seeded and scores are kept, so ranks and reruns try the same settings."""
        import optuna

        own = self.settings

        def objective(trial: optuna.Trial) -> float:
            rate = own.learning_rate
            trial.suggest_float("learning_rate", rate / 10, rate * 10, log=True)
            trial.suggest_float("weight_decay", 1e-5, 1e-1, log=True)
            trial.suggest_float("epochs", own.epochs / 2, own.epochs * 2, log=True)
            trial.suggest_categorical("optimizer", ["adamw", "adafactor"])
            name = f"trial-{trial.number}"
            score = self.fine_tune(name, replace(own, **trial.params), self.request.seed)
            if self.accelerator.is_main_process:
                shutil.rmtree(self.folder / name / CHECKPOINT, ignore_errors=True)
            return score or 0.0

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler = optuna.samplers.TPESampler(n_startup_trials=4, seed=self.request.seed)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        study.optimize(objective, own.sweep)
        return replace(own, **study.best_params)

    def publish(self, stage: Path, output: str, settings: Seq2SeqSettings) -> None:
        files = {path.name: path for path in (stage / CHECKPOINT).iterdir()}
        description = {"layout": asdict(self.layout), "training": asdict(settings)}
        language = self.request.language
        lists: dict[str, Any] = {TAUGHT: self.taught, SHORTS: trusted_shorts(self.rows, language)}
        write_model(output, "seq2seq", language, description, files | lists)

    def _texts(self, examples: pa.Table) -> Texts:
        encoding = ENCODINGS[self.layout.encoding]
        return [
            (
                encoding.source(question, self.layout.context),
                encoding.target(question.short, *label),
            )
            for question, label in zip(questions_of(examples), labels_of(examples), strict=True)
        ]

    def _start(self) -> tuple[Any, Any]:
        attention = best_attention(self.accelerator.device)
        if self.base:
            model, tokenizer = open_t5(self.base, attn_implementation=attention)
        else:
            model, tokenizer = _fresh(self.settings, attention)
        tokenizer.add_tokens(list(ENCODINGS[self.layout.encoding].added_tokens))
        if len(tokenizer) > model.config.vocab_size:
            model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
        return model, tokenizer

    def _judge(self, model: Any, tokenizer: Any) -> float:
        """The PolEval score on the held-out rows, which the ranks share out."""
        accelerator, language = self.accelerator, self.request.language
        share = self.held.take(
            np.arange(accelerator.process_index, len(self.held), accelerator.num_processes)
        )
        judged = Seq2Seq("", language, (model, tokenizer), self.layout, (), accelerator.device)
        answers = predict(judged, questions_of(share))
        points = poleval_score(answers, labels_of(share)) * len(share) if len(share) else 0.0
        total = accelerator.reduce(torch.tensor(points, device=accelerator.device), "sum")
        return float(total) / len(self.held)


def _accelerator(wanted: str, settings: Seq2SeqSettings) -> Accelerator:
    device = pick_device(wanted)
    if ":" in wanted:
        os.environ["ACCELERATE_TORCH_DEVICE"] = wanted
    bf16 = best_dtype(device) == torch.bfloat16 if settings.bf16 is None else settings.bf16
    AcceleratorState._reset_state()  # or a process could only ever train in one precision
    accelerator = Accelerator(cpu=device.type == "cpu", mixed_precision="bf16" if bf16 else "no")
    expected = int(os.environ.get("WORLD_SIZE", 1))
    if accelerator.num_processes != expected or settings.ranks not in (None, expected):
        raise UnabbrError(
            f"{settings.ranks or expected} ranks were asked for, but accelerate joined "
            f"{accelerator.num_processes}. Run without a launcher, with --set ranks=N."
        )
    return accelerator


def _open_base(base: str) -> ModelFolder:
    folder = open_model(base)
    if folder.kind != "seq2seq":
        raise UnabbrError(f"--base {base} is of the kind {folder.kind}. Name a T5 checkpoint.")
    return folder


def _fresh(settings: Seq2SeqSettings, attention: str) -> tuple[Any, Any]:
    """A small ByT5: a deep encoder and a shallow decoder over bytes."""
    tokenizer = ByT5Tokenizer(extra_ids=0)
    config = T5Config.from_dict(
        {
            "vocab_size": len(tokenizer),
            "d_model": settings.width,
            "d_kv": _HEAD_WIDTH,
            "num_heads": max(settings.width // _HEAD_WIDTH, 1),
            "d_ff": 2 * settings.width,
            "num_layers": settings.layers,
            "num_decoder_layers": max(settings.layers // 2, 1),
            "feed_forward_proj": "gated-gelu",
            "dropout_rate": 0.0,
            "decoder_start_token_id": tokenizer.pad_token_id,
        },
        attn_implementation=attention,
    )
    model: Any = T5ForConditionalGeneration(config)
    for stack in (model.encoder, model.decoder):
        # T5 starts blind to order, and a short run cannot move these weights far enough.
        torch.nn.init.normal_(
            stack.block[0].layer[0].SelfAttention.relative_attention_bias.weight, std=3
        )
    return model, tokenizer
