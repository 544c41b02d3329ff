"""Starts a trainer as several ranks on this machine, unless a launcher already has."""

import logging
import os
import tempfile
from collections.abc import Callable
from typing import Any

import torch
import torch.distributed
import torch.multiprocessing

from abbr_core.errors import UnabbrError
from abbr_core.models.devices import pick_device


def run_on_ranks(work: Callable[[], Any], ranks: int | None, device: str) -> Any:
    """Rank 0's result. `work` must be picklable; by default each GPU gets a rank."""
    on_gpu = pick_device(device).type == "cuda"
    gpus = torch.cuda.device_count() if on_gpu and ":" not in device else 1
    ranks = ranks or gpus
    if ranks == 1 or "WORLD_SIZE" in os.environ:
        return work()
    if on_gpu and ranks > gpus:
        raise UnabbrError(
            f"--set ranks={ranks}: each rank needs a GPU of its own, and --device {device} gives "
            f"{gpus}. Ask for fewer ranks, or pass --device cpu."
        )
    results = torch.multiprocessing.get_context("spawn").SimpleQueue()
    with tempfile.TemporaryDirectory(prefix="unabbr-ranks-") as meeting_place:
        level = logging.getLogger("abbr_core").getEffectiveLevel()
        arguments = (work, ranks, on_gpu, f"file://{meeting_place}/store", level, results)
        try:
            torch.multiprocessing.spawn(_rank, arguments, ranks)  # type: ignore[attr-defined,no-untyped-call]
        except torch.multiprocessing.ProcessRaisedException:  # type: ignore[attr-defined]
            if results.empty():
                raise
    if isinstance(result := results.get(), UnabbrError):
        raise result
    return result


def _rank(
    rank: int,
    work: Callable[[], Any],
    ranks: int,
    on_gpu: bool,
    store: str,
    level: int,
    results: Any,
) -> None:
    os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank), MASTER_ADDR="127.0.0.1")
    os.environ.update(WORLD_SIZE=str(ranks), LOCAL_WORLD_SIZE=str(ranks))
    os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    torch.set_num_threads(max(torch.get_num_threads() // ranks, 1))
    os.environ["OMP_NUM_THREADS"] = str(torch.get_num_threads())
    logging.basicConfig(format="%(message)s")
    logging.getLogger("abbr_core").setLevel(level)
    torch.distributed.init_process_group(
        "nccl" if on_gpu else "gloo", store, world_size=ranks, rank=rank
    )
    try:
        result = work()
    except UnabbrError as error:
        results.put(error)
        raise
    if rank == 0:
        results.put(result)
    torch.distributed.destroy_process_group()
