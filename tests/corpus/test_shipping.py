"""What remote workers are sent, and what is refused because they could not be."""

import os
import pickle
import shutil
import subprocess
import sys

import pytest
from huggingface_hub import constants

from abbr_core.corpus.shipping import check_shippable, ship
from abbr_core.errors import UnabbrError
from abbr_core.expansion.expand_job import ExpandJob
from abbr_core.expansion.settings import ExpansionSettings
from abbr_core.models.loading import BUNDLED, ModelSettings
from abbr_core.models.storage import write_model

COMMIT = "0123456789abcdef0123456789abcdef01234567"


def job_with(*models, **settings):
    return ExpandJob(ExpansionSettings(ModelSettings(tuple(map(str, models))), **settings))


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def test_copies_keep_the_settings_and_are_made_once_for_each_content(tmp_path):
    site, shipped = tmp_path / "site", tmp_path / "shipped"
    shutil.copytree(BUNDLED / "pl", site / "ward")
    (site / "ward/training-notes.txt").write_text("no part of the model")
    (site / "senses.csv").write_text("short,lemma\nOIT,oddział intensywnej terapii\n")
    job = job_with(site / "ward", "pl", dictionaries=(str(site / "senses.csv"),))
    settings, sent = job.settings(), ship(job, str(shipped))

    first = files_in(shipped)
    assert "training-notes.txt" not in {path.name for path in first}
    assert ship(job, str(shipped)) == sent
    assert files_in(shipped) == first

    (site / "senses.csv").write_text("short,lemma\nOIT,oddział\n")
    assert ship(job, str(shipped)).expansion.dictionaries != sent.expansion.dictionaries
    shutil.rmtree(site)
    assert sent.settings() == settings
    assert sent.expansion.models.models[1] == "pl"


def test_a_hub_checkpoint_reaches_a_worker_that_has_no_hub(tmp_path, monkeypatch):
    cached = tmp_path / "launcher/models--owner--model"
    snapshot = cached / "snapshots" / COMMIT
    for folder in (snapshot, cached / "blobs"):
        folder.mkdir(parents=True)
    for name, blob in {"config.json": "a" * 40, "model.safetensors": "b" * 64}.items():
        (cached / "blobs" / blob).write_text(f"the content of {name}")
        (snapshot / name).symlink_to(cached / "blobs" / blob)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "launcher"))
    job = job_with(f"owner/model@{COMMIT}")
    settings, sent = job.settings(), ship(check_shippable(job), str(tmp_path / "shipped"))
    shutil.rmtree(tmp_path / "launcher")

    worker = "import pickle, sys; print(pickle.load(sys.stdin.buffer).settings())"
    environment = {**os.environ, "HF_HUB_CACHE": str(tmp_path / "worker"), "HF_HUB_OFFLINE": "1"}
    printed = subprocess.check_output(
        [sys.executable, "-c", worker], input=pickle.dumps(sent), env=environment
    )

    assert printed.decode().strip() == str(settings)
    restored = tmp_path / "worker/models--owner--model/snapshots" / COMMIT / "config.json"
    assert restored.read_text() == "the content of config.json"


def test_a_model_built_on_a_local_base_is_refused(tmp_path):
    (base := tmp_path / "base").mkdir()
    write_model(tmp_path / "model", "encoder", "pl", {"checkpoints": [str(base)]}, {})
    with pytest.raises(UnabbrError, match=f"built on {base}, which remote workers cannot load"):
        check_shippable(job_with(tmp_path / "model"))


def test_a_bare_local_checkpoint_is_refused(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(UnabbrError, match="is a bare checkpoint"):
        check_shippable(job_with(tmp_path))
