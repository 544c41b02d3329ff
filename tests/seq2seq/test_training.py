from dataclasses import replace

import pytest
import safetensors.torch
import torch

from abbr_core.errors import UnabbrError
from abbr_core.models.loading import load_model, open_model
from abbr_core.seq2seq import stage
from abbr_core.seq2seq.settings import settings_of
from abbr_core.text.mentions import Mentions
from abbr_core.training.request import TrainRequest, train

ROWS = [("r.", "roku", "rok"), ("m.", "metrów", "metr"), ("dom.", "dom.", "dom.")]
TINY = {"width": 64, "layers": 1, "context": 4, "max_output": 20, "bf16": False, "batch_size": 4}


@pytest.fixture
def run(tmp_path):
    rows = [(n, *row) for n in range(7) for row in ROWS]
    (tmp_path / "in.tsv").write_text("".join(f"{row[1]}\t{row[0]} <mask> a\n" for row in rows))
    (tmp_path / "expected.tsv").write_text("".join(f"{row[2]}\t{row[3]}\n" for row in rows))

    def run(name, pretrain=False, base=None, device="auto", **options):
        data, typed = (str(tmp_path),), {k: str(v) for k, v in (TINY | options).items()}
        output = str(tmp_path / name)
        request = TrainRequest("seq2seq", data, output, data * pretrain, base, options=typed)
        return train(replace(request, device=device))

    return run


def weights(folder):
    tensors = safetensors.torch.load_file(folder / "model.safetensors")
    return torch.cat([tensors[name].flatten() for name in sorted(tensors)])


@pytest.mark.parametrize("encoding", ["mask", "abbrev"])
def test_a_fresh_model_learns_and_votes(run, tmp_path, encoding):
    pretraining = {"pretrain": True, "pretrain_steps": 150, "pretrain_learning_rate": 0.005}
    figures = run("m", **pretraining, encoding=encoding, epochs=2, batch_size=21, seeds=2)
    assert figures["held_out"] == [100, 100]
    # A digit that it has met: what so small a model makes of another depends on the CPU's rounding.
    mentions = Mentions.from_contexts(["3 "] * 3, [row[0] for row in ROWS], [" a"] * 3)
    answers = load_model(str(tmp_path / "m")).answer(mentions)
    assert answers.form.to_pylist() == ["roku", "metrów", "dom."]
    assert answers.confidence.min() > 0.3
    assert answers.votes["model"].to_pylist()[:2] == ["m/seed-0", "m/seed-1"]
    assert not (tmp_path / "m" / "_checkpoint").exists()


@pytest.mark.parametrize("optimizer", ["adamw", "adafactor"])
def test_a_stopped_run_resumes_to_the_same_weights(run, tmp_path, monkeypatch, optimizer):
    options = {"epochs": 2, "optimizer": optimizer, "checkpoint_minutes": 0, "bf16": True}
    run("whole", **options)
    backward, steps = stage._backward, []

    def interrupted(*arguments):
        steps.append(1)
        if len(steps) == 8:
            raise KeyboardInterrupt
        return backward(*arguments)

    monkeypatch.setattr(stage, "_backward", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run("resumed", **options)
    run("resumed", **options)
    assert len(steps) == 10 + 1
    assert torch.equal(weights(tmp_path / "whole"), weights(tmp_path / "resumed"))


def test_two_ranks_learn_what_one_does(run, tmp_path):
    # 21 rows in steps of 10 leave the second rank with none in every third step.
    options = {"epochs": 3, "held_out": 0, "batch_size": 2, "accumulation": 5, "device": "cpu"}
    assert run("one", **options)["ranks"] == 1
    assert run("two", **options, ranks=2)["ranks"] == 2
    assert torch.allclose(weights(tmp_path / "one"), weights(tmp_path / "two"), atol=1e-4)


def test_a_sweep_from_an_earlier_model_records_what_it_chose(run, tmp_path):
    run("base", epochs=1)
    run("swept", base=str(tmp_path / "base"), epochs=1, sweep=2)
    chosen = open_model(str(tmp_path / "swept")).description["training"]
    assert chosen["learning_rate"] != 0.001
    assert 0.0001 <= chosen["learning_rate"] <= 0.01


def test_presets_hold_the_papers_settings_and_yield_to_options():
    options = {"preset": "wrobel", "epochs": "2"}
    request, settings = settings_of(TrainRequest("seq2seq", (), "", options=options))
    assert request.base == "google/byt5-base"
    assert (settings.optimizer, settings.accumulation, settings.epochs) == ("adafactor", 16, 2)


def test_mistakes_are_named(run):
    with pytest.raises(UnabbrError, match="batch_size=0"):
        run("m", batch_size=0)
    with pytest.raises(UnabbrError, match="Name a T5 checkpoint"):
        run("m", base="pl")


def test_ranks_may_not_share_a_gpu(run, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    with pytest.raises(UnabbrError, match="ranks=2: each rank needs a GPU of its own"):
        run("m", ranks=2)
