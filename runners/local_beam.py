"""Beam's driver and workers for the local runner. Only for a process of its own: it alters Beam.

Workers are forked once Beam is imported and before gRPC starts, so imports are paid once.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, NoReturn

import apache_beam as beam
import grpc
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability import python_urns
from apache_beam.runners.portability.fn_api_runner import worker_handlers
from apache_beam.runners.worker import statesampler
from apache_beam.runners.worker.sdk_worker import SdkHarness

from abbr_core.corpus.job import Job
from abbr_core.corpus.run import Run
from pipelines.corpus import RunCorpusJob, user_message
from runners.local_bundles import BalancingRunner

LOOPBACK = "127.0.0.1"
_LINGER_SECONDS, _SAMPLING_MS = 5, 4


def run_pipeline(
    run: Run, cutting: bool, workers: int, beam_arguments: Sequence[str], launcher: Connection
) -> NoReturn:
    """Waits for the launcher's word, then sends it a message if the job fails, or else None."""
    logging.getLogger("apache_beam").setLevel(logging.CRITICAL)
    processes = _start_workers(run.job, workers, launcher) if workers > 1 else []
    _watch(processes, launcher)
    mode = "multi_processing" if processes else "in_memory"
    ours = [f"--direct_running_mode={mode}", f"--direct_num_workers={workers}"]
    try:
        options = PipelineOptions(
            [*ours, "--no_save_main_session", "--no_pipeline_type_check", *beam_arguments]
        )
        pipeline = beam.Pipeline(BalancingRunner(), options)
        _ = pipeline | RunCorpusJob(run, cutting=cutting)
        if not processes:
            launcher.recv()
        pipeline.run().wait_until_finish()
    except BaseException:
        _fail(traceback.format_exc(), launcher)
    for process in processes:
        process.join(_LINGER_SECONDS)
    launcher.send(None)
    os._exit(0)


def _fail(failure: str, launcher: Connection) -> NoReturn:
    launcher.send(user_message(failure) or f"The job failed:\n{failure}")
    threading.Event().wait()  # The launcher ends us.
    raise AssertionError


def _start_workers(job: Job, count: int, launcher: Connection) -> list[BaseProcess]:
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    os.environ["no_grpc_proxy"] = LOOPBACK  # noqa: SIM112
    processes, idle = [], []
    for _ in range(count):
        ours, theirs = context.Pipe()
        processes.append(context.Process(target=_work, args=(job, theirs, launcher)))
        processes[-1].start()
        idle.append(ours)

    class ForkedWorker(worker_handlers.GrpcWorkerHandler):  # type: ignore[misc]
        def __init__(self, _: bytes, *arguments: Any) -> None:
            super().__init__(*arguments)

        def host_from_worker(self) -> str:
            return LOOPBACK

        def start_worker(self) -> None:
            if len(idle) == count:  # Only now, so that Beam's planning overlaps the wait.
                launcher.recv()
            idle.pop().send((self.control_address, self.worker_id))

        def stop_worker(self) -> None:
            pass

    register = worker_handlers.WorkerHandler.register_environment
    register(python_urns.SUBPROCESS_SDK, bytes)(ForkedWorker)
    _listen_on_loopback_only()
    return processes


def _listen_on_loopback_only() -> None:
    """Beam opens its ports, which ask for no credentials, on every interface."""
    new_server = grpc.server

    def on_loopback(*arguments: Any, **settings: Any) -> Any:
        server = new_server(*arguments, **settings)
        add_port = server.add_insecure_port
        server.add_insecure_port = lambda _: add_port(f"{LOOPBACK}:0")
        return server

    grpc.server = on_loopback


def _work(job: Job, driver: Connection, launcher: Connection) -> None:
    class Reporter(logging.Handler):
        """Beam would hold a failure back until every other worker had finished."""

        def emit(self, record: logging.LogRecord) -> None:
            if record.exc_info or "Error processing instruction" in record.getMessage():
                _fail(self.format(record), launcher)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _watch([], launcher)
    for name in ("apache_beam.runners.common", SdkHarness.__module__):
        log = logging.getLogger(name)
        log.handlers, log.propagate = [Reporter()], False
        log.setLevel(logging.ERROR)
    # The end of every bundle waits for Beam's next sample of its state.
    statesampler.StateSampler = partial(statesampler.StateSampler, sampling_period_ms=_SAMPLING_MS)
    # The driver is still starting, so this time is free. A failure recurs at the first split.
    with suppress(Exception):
        job.load()
    with suppress(grpc.RpcError, EOFError):
        address, worker_id = driver.recv()
        SdkHarness(address, worker_id=worker_id).run()
    os._exit(0)


def _watch(workers: Sequence[BaseProcess], launcher: Connection) -> None:
    """Ends this process when its parent ends, and reports a worker that dies."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    threading.excepthook = lambda _: None  # When a process ends, each gRPC thread complains.

    def watch() -> None:
        running: dict[Any, BaseProcess] = {worker.sentinel: worker for worker in workers}
        while parent.sentinel not in (ended := wait([parent.sentinel, *running])):
            worker = running.pop(ended[0])
            worker.join()
            if worker.exitcode:
                launcher.send(
                    f"A worker died (exit code {worker.exitcode}). If memory ran out, lower "
                    "--workers. The same command goes on from here."
                )
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
