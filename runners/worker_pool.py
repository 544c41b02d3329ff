"""Starts Python workers for a Flink TaskManager on the same host: `python -m runners.worker_pool`.

Whoever reaches a pool can run code in it, and Beam's own listens on every interface. This one
listens on loopback only. Flink asks for new workers at every step, so they are forked from a
process that has imported Beam already.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import forkserver
from multiprocessing.process import BaseProcess
from typing import Any

import click

from runners.beam_pipeline import import_beam
from runners.engine_options import WORKER_POOL_PORT

import_beam()

import grpc  # noqa: E402
from apache_beam.portability.api import beam_fn_api_pb2, beam_fn_api_pb2_grpc  # noqa: E402
from apache_beam.runners.worker import sdk_worker_main  # noqa: E402

_PRELOADED = ["runners.worker_pool", "pipelines.corpus"]


def _work(environment: dict[str, str], quiet: bool) -> None:
    """Ends with the pool, or with the TaskManager's connection.

    It leaves at once: a split that it went on with would be written beside Flink's retry.
    """

    def end_with_pool() -> None:
        if pool := multiprocessing.parent_process():
            pool.join()
        os._exit(1)

    threading.Thread(target=end_with_pool, daemon=True).start()
    threading.excepthook = lambda _: None  # each of gRPC's threads complains at the end
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if quiet:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    os.environ.update(environment)
    try:
        sdk_worker_main.main([])
    finally:
        os._exit(0)


class _Pool:
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._workers: dict[str, BaseProcess] = {}

    def StartWorker(self, request: Any, context: Any) -> Any:
        for name, worker in list(self._workers.items()):
            if name == request.worker_id or not worker.is_alive():
                self._stop(name)
        environment = {
            "WORKER_ID": request.worker_id,
            "CONTROL_API_SERVICE_DESCRIPTOR": str(request.control_endpoint),
            "LOGGING_API_SERVICE_DESCRIPTOR": str(request.logging_endpoint),
            "PIPELINE_OPTIONS": "{}",
        }
        processes = multiprocessing.get_context("forkserver")
        worker = processes.Process(target=_work, args=(environment, self._quiet))
        worker.start()
        self._workers[request.worker_id] = worker
        return beam_fn_api_pb2.StartWorkerResponse()

    def StopWorker(self, request: Any, context: Any) -> Any:
        self._stop(request.worker_id)
        return beam_fn_api_pb2.StopWorkerResponse()

    def close(self) -> None:
        for name in list(self._workers):
            self._stop(name)

    def _stop(self, name: str) -> None:
        if worker := self._workers.pop(name, None):
            worker.kill()
            worker.join()


@contextmanager
def worker_pool(port: int = 0, threads: int = 1, *, quiet: bool = False) -> Iterator[str]:
    """Serves for as long as the block lasts, and gives the pool's address."""
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    forkserver.set_forkserver_preload(_PRELOADED)
    forkserver.ensure_running()
    pool = _Pool(quiet)
    server = grpc.server(ThreadPoolExecutor(1), options=[("grpc.so_reuseport", 0)])
    beam_fn_api_pb2_grpc.add_BeamFnExternalWorkerPoolServicer_to_server(pool, server)
    port = server.add_insecure_port(f"127.0.0.1:{port}")
    server.start()
    try:
        yield f"localhost:{port}"
    finally:
        server.stop(0).wait()
        pool.close()


@click.command()
@click.option("--port", default=WORKER_POOL_PORT, show_default=True)
@click.option("--threads", default=1, show_default=True, help="Cores for each worker.")
def main(port: int, threads: int) -> None:
    """Start a Python worker whenever the Flink TaskManager on this host asks for one."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with worker_pool(port, threads) as address:
        click.echo(f"The worker pool is at {address}.")
        threading.Event().wait()


if __name__ == "__main__":
    main()
