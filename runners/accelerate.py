"""Runs a corpus job on one rank for each GPU, without Beam.

Rank 0 plans the run and hands out each phase's tasks. Ranks share tasks, never batches, and meet
only at the end of a phase, so no row is repeated as padding and uneven shares cannot hang.
"""

import atexit
import multiprocessing
import os
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import click

from abbr_core.corpus.job import Job
from abbr_core.corpus.run import Run
from abbr_core.errors import UnabbrError
from runners.corpus_command import Invocation
from runners.local import usable_cores

# A rank waits here for as long as the slowest one works. A dead rank is noticed at once.
_PATIENCE = timedelta(days=7)

Orders = tuple[Run, int, Sequence[Any]]
"""The run, the number of a phase and its tasks."""


def prepare(job: Job, invocation: Invocation) -> Job:
    """Under a user's own `accelerate launch`, only rank 0 returns from here."""
    if invocation.beam_arguments:
        raise UnabbrError("What follows `--` is for Beam, which --runner accelerate does not use.")
    ranks = _launched_ranks()
    if ranks and invocation.workers not in (None, ranks):
        raise UnabbrError(f"The launcher started {ranks} ranks. Leave out --workers.")
    if ranks > 1:
        if _join(ranks):
            _follow()
            sys.exit()
        click.get_current_context().with_resource(_leading())
    return job


def launch(run: Run, invocation: Invocation) -> None:
    ranks = _launched_ranks() or invocation.workers or _default_ranks()
    with _own_ranks(1 if _launched_ranks() else ranks):
        for number, phase in enumerate(run.phases()):
            orders = (run, number, phase.tasks())
            _announce(orders)
            if faults := _share(orders):
                raise UnabbrError(faults[0])
    run.finish()


def _launched_ranks() -> int:
    return int(os.environ.get("WORLD_SIZE", 0)) if "RANK" in os.environ else 0


def _default_ranks() -> int:
    import torch

    return torch.cuda.device_count() or usable_cores()


@contextmanager
def _own_ranks(ranks: int) -> Iterator[None]:
    """Makes this process rank 0, and starts the others."""
    if ranks == 1:
        _join(_launched_ranks() or 1)
        yield
        return
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, usable_cores() // ranks)))
    with tempfile.TemporaryDirectory(prefix="unabbr-ranks-") as folder:
        meeting = Path(folder, "meeting")
        spawn = multiprocessing.get_context("spawn")
        others, readiness = [], []
        try:
            for rank in range(1, ranks):
                ours, theirs = spawn.Pipe()
                with theirs:
                    process = spawn.Process(target=_be, args=(rank, ranks, meeting, theirs))
                    process.start()
                others.append(process)
                readiness.append(ours)
            import_module("accelerate")
            with _meeting():
                for ready in readiness:  # the meeting itself would wait for ever on a dead rank
                    ready.recv()
            _meet(0, ranks, meeting)
            yield
        finally:
            for process in others:
                process.kill()
                process.join()


def _be(rank: int, ranks: int, meeting: Path, ready: Connection) -> None:
    def end_with_rank_0() -> None:
        with suppress(EOFError, OSError):
            ready.recv()
        os._exit(1)

    os.setsid()  # Ctrl-C is for rank 0, which ends the others
    threading.Thread(target=end_with_rank_0, daemon=True).start()
    import_module("accelerate")
    ready.send(None)
    _meet(rank, ranks, meeting)
    _follow()


def _meet(rank: int, ranks: int, meeting: Path) -> None:
    """Through a file, and then on loopback: torch's usual meeting place listens everywhere."""
    import torch.distributed

    os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank), WORLD_SIZE=str(ranks))
    os.environ.update(LOCAL_WORLD_SIZE=str(ranks), MASTER_ADDR="localhost")
    os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    torch.distributed.init_process_group(
        "gloo", meeting.as_uri(), _PATIENCE, world_size=ranks, rank=rank
    )
    _join(ranks)


def _join(ranks: int) -> int:
    """Gives this process's rank. Only small messages pass, so gloo serves on GPUs too."""
    from accelerate import PartialState

    state = PartialState(cpu=True, timeout=_PATIENCE)
    if state.num_processes != ranks:
        raise UnabbrError(f"{ranks} ranks were started, but {state.num_processes} have joined.")
    atexit.register(_leave)
    return int(state.process_index)


def _leave() -> None:
    """gloo's threads can abort a process that ends while they still run."""
    import torch.distributed

    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()


@contextmanager
def _leading() -> Iterator[None]:
    """Lets the other ranks go, also when there is nothing to do or the run is refused."""
    try:
        yield
    except UnabbrError:
        with suppress(UnabbrError):
            _announce(None)
        raise
    _announce(None)


def _follow() -> None:
    while orders := _announce(None):
        _share(orders)


def _announce(orders: Orders | None) -> Orders | None:
    """Gives every rank what rank 0 passed."""
    from accelerate.utils import broadcast_object_list

    with _meeting():
        received: Orders | None = broadcast_object_list([orders])[0]
    return received


def _share(orders: Orders) -> list[str]:
    """Does this rank's tasks, waits for the others, and gives what went wrong on any of them."""
    from accelerate import PartialState
    from accelerate.utils import gather_object

    run, number, tasks = orders
    state, phase, faults = PartialState(cpu=True), run.phases()[number], []
    try:
        for task in tasks[state.process_index :: state.num_processes]:
            phase.work(task)
    except UnabbrError as error:
        faults.append(str(error))
    with _meeting():
        return list(gather_object(faults))


@contextmanager
def _meeting() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, EOFError, ConnectionError) as error:
        raise UnabbrError(
            "A rank died, perhaps for want of memory. Finished splits are kept: run the same "
            "command again, with fewer ranks if it recurs."
        ) from error
