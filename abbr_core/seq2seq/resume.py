"""A training stage's state in one safetensors file, so that it is whole or absent."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn


@dataclass
class Progress:
    step: int = 0
    best_score: float | None = None


def save_state(
    path: Path, model: nn.Module, optimizer: torch.optim.Optimizer, progress: Progress
) -> None:
    tensors = {f"weight/{name}": weight.detach() for name, weight in model.named_parameters()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": torch.as_tensor(value) for name, value in state.items()}
    save_tensors(path, tensors, {"progress": json.dumps(asdict(progress))})


def restore_state(path: Path, model: nn.Module, optimizer: torch.optim.Optimizer) -> Progress:
    if not path.exists():
        return Progress()
    groups: defaultdict[str, dict[str, Tensor]] = defaultdict(dict)
    for key, tensor in safetensors.torch.load_file(path).items():
        group, name = key.split("/")
        groups[group][name] = tensor.clone()
    model.load_state_dict(groups.pop("weight"), strict=False)  # tied weights are stored once
    state = {int(index): values for index, values in groups.items()}
    optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
    with safetensors.safe_open(path, "pt") as file:
        return Progress(**json.loads(file.metadata()["progress"]))


def save_tensors(
    path: Path, tensors: dict[str, Tensor], metadata: dict[str, str] | None = None
) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    safetensors.torch.save_file({k: v.contiguous() for k, v in tensors.items()}, partial, metadata)
    partial.replace(path)
