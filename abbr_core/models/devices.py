"""Which device a process computes on, in which precision, and what it does when memory runs out."""

import fcntl
import itertools
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch

from abbr_core.errors import UnabbrError


def pick_device(wanted: str = "auto") -> torch.device:
    """`auto` and `cuda` give each process on a machine its own GPU, while there are enough."""
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", wanted):
        raise UnabbrError(f"There is no device {wanted!r}. Choose auto, cpu, cuda or cuda:N.")
    gpus = 0 if wanted == "cpu" else torch.cuda.device_count()
    if wanted in ("auto", "cpu") and not gpus:
        return torch.device("cpu")
    number = wanted.partition(":")[2]
    if int(number or 0) >= gpus:
        raise UnabbrError(
            f"--device {wanted} asks for a GPU that is not there: torch sees {gpus}. Check the "
            "driver and CUDA_VISIBLE_DEVICES, or pass --device cpu."
        )
    return torch.device("cuda", int(number) if number else process_slot() % gpus)


@cache
def process_slot() -> int:
    """The local rank; or, as Beam's workers have none, the first number that no process holds."""
    if "LOCAL_RANK" in os.environ:
        return int(os.environ["LOCAL_RANK"])
    for slot in itertools.count():
        path = Path(tempfile.gettempdir(), f"unabbr-{os.getuid()}-gpu-{slot}.lock")
        lock = os.open(path, os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW, 0o600)
        try:
            # Left open on purpose: the system frees the slot when this process ends.
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            os.close(lock)
    return slot


def best_dtype(device: torch.device) -> torch.dtype:
    """bf16 where the hardware computes in it. Never fp16, in which T5 overflows."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device)[0] >= 8
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def best_attention(device: torch.device) -> str:
    """On CPU, the fused kernel's backward pass takes longer than all of plain attention."""
    return "eager" if device.type == "cpu" else "sdpa"


@dataclass
class TokenBudget:
    """Cuts rows into batches of like length, and shrinks for good when memory runs out."""

    tokens: int

    def run[Result](
        self, lengths: Sequence[int], compute: Callable[[list[int]], Result]
    ) -> Iterator[tuple[list[int], Result]]:
        """Each batch's row numbers, with what `compute` made of them."""
        order = sorted(range(len(lengths)), key=lambda row: -lengths[row])
        done = 0
        while done < len(order):
            longest = max(lengths[order[done]], 1)
            rows = order[done : done + max(self.tokens // longest, 1)]
            try:
                result = compute(rows)
            except torch.OutOfMemoryError:
                if len(rows) == 1:
                    raise UnabbrError(
                        "The device has too little memory for even one mention. Run fewer workers "
                        "on it, or fewer or smaller models."
                    ) from None
                self.tokens = len(rows) // 2 * longest
            else:
                done += len(rows)
                yield rows, result
                continue
            torch.cuda.empty_cache()  # only now has the failed batch been let go
