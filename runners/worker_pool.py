"""Starts Python workers for a Flink TaskManager on the same host: `python -m runners.worker_pool`.

Whoever reaches a pool can run code in it, and Beam's own listens on every interface. This one
listens on loopback only.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import click
import grpc
from apache_beam.portability.api import beam_fn_api_pb2, beam_fn_api_pb2_grpc

from runners.engine_options import WORKER_POOL_PORT

# A worker ends with its TaskManager's connection, or with the pool's pipe. It leaves at once: a
# split that it went on with would be written beside the retry that Flink has started.
_WORKER = """
import logging, os, sys, threading
threading.Thread(target=lambda: (sys.stdin.read(), os._exit(1)), daemon=True).start()
threading.excepthook = lambda _: None
try:
    logging.disable()
    from apache_beam.runners.worker import sdk_worker_main
    logging.disable(logging.NOTSET)
    logging.getLogger().handlers.clear()
    sdk_worker_main.main(sys.argv)
finally:
    os._exit(0)
"""


class _Pool:
    def __init__(self, threads: int, quiet: bool) -> None:
        self._threads, self._quiet = threads, quiet
        self._workers: dict[str, subprocess.Popen[bytes]] = {}

    def StartWorker(self, request: Any, context: Any) -> Any:
        for name, worker in list(self._workers.items()):
            if worker.poll() is not None or name == request.worker_id:
                self._stop(name)
        environment = {
            "OMP_NUM_THREADS": str(self._threads),
            **os.environ,
            "WORKER_ID": request.worker_id,
            "CONTROL_API_SERVICE_DESCRIPTOR": str(request.control_endpoint),
            "LOGGING_API_SERVICE_DESCRIPTOR": str(request.logging_endpoint),
            "PIPELINE_OPTIONS": "{}",
        }
        self._workers[request.worker_id] = subprocess.Popen(
            [sys.executable, "-c", _WORKER],
            env=environment,
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL if self._quiet else None,
            start_new_session=True,
        )
        return beam_fn_api_pb2.StartWorkerResponse()

    def StopWorker(self, request: Any, context: Any) -> Any:
        self._stop(request.worker_id)
        return beam_fn_api_pb2.StopWorkerResponse()

    def close(self) -> None:
        for name in list(self._workers):
            self._stop(name)

    def _stop(self, name: str) -> None:
        if worker := self._workers.pop(name, None):
            with worker:
                worker.kill()


@contextmanager
def worker_pool(port: int = 0, threads: int = 1, *, quiet: bool = False) -> Iterator[str]:
    """Serves for as long as the block lasts, and gives the pool's address."""
    pool = _Pool(threads, quiet)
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
        signal.pause()


if __name__ == "__main__":
    main()
