import os
import subprocess
import sys

import pytest
import torch

from abbr_core.errors import UnabbrError
from abbr_core.models import devices
from abbr_core.models.loading import ModelSettings


def test_a_missing_gpu_is_an_error_even_for_a_model_that_needs_none():
    with pytest.raises(UnabbrError, match="GPU that is not there"):
        ModelSettings(device=f"cuda:{torch.cuda.device_count()}").load()
    with pytest.raises(UnabbrError, match="no device 'gpu'"):
        devices.pick_device("gpu")


def test_processes_share_out_the_gpus(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    for slot, gpu in enumerate([0, 1, 0]):
        monkeypatch.setattr(devices, "process_slot", lambda slot=slot: slot)
        assert devices.pick_device("auto") == torch.device("cuda", gpu)
    assert devices.pick_device("cpu").type == "cpu"


def test_each_live_process_holds_its_own_slot(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    code = "from abbr_core.models.devices import *; print(process_slot(), flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", code], env=environment, **pipes) as other:
        assert other.stdout.readline() == "0\n"
        assert devices.process_slot.__wrapped__() == 1
        other.communicate("\n")
    assert devices.process_slot.__wrapped__() == 0


def test_running_out_of_memory_halves_the_batch():
    tried = []

    def compute(rows):
        tried.append(len(rows))
        if len(rows) > 3:
            raise torch.OutOfMemoryError
        return rows

    batches = list(devices.TokenBudget(100).run([10] * 10, compute))
    assert tried == [10, 5, 2, 2, 2, 2, 2]
    assert sorted(row for _, result in batches for row in result) == list(range(10))


def test_too_little_memory_for_one_row_is_an_error():
    def compute(rows):
        raise torch.OutOfMemoryError

    with pytest.raises(UnabbrError, match="even one mention"):
        list(devices.TokenBudget(100).run([10, 20], compute))
