"""Runs a corpus job on a Flink cluster, or on one that starts on this machine."""

import json
import shutil
import tempfile
import urllib.request
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from abbr_core.corpus.job import Job
from abbr_core.corpus.run import Run
from abbr_core.corpus.shipping import check_shippable, ship
from abbr_core.errors import UnabbrError
from runners.beam_pipeline import import_beam, new_pipeline
from runners.corpus_command import Invocation
from runners.engine_options import FLINK_VERSION, WORKER_POOL_PORT
from runners.local import usable_cores


@dataclass(frozen=True)
class _Cluster:
    master: str
    worker_pool: str
    slots: int
    slots_on_a_machine: int
    configuration: dict[str, Any]


def prepare(job: Job, invocation: Invocation) -> Job:
    engine = invocation.engine_options
    if not shutil.which("java"):
        raise UnabbrError("--runner flink needs Java 25, as `java` on the PATH.")
    if engine["flink_worker_pool"] and not engine["flink_master"]:
        raise UnabbrError("--flink-worker-pool needs --flink-master.")
    return check_shippable(job) if engine["flink_master"] else job


def launch(run: Run, invocation: Invocation) -> None:
    import_beam()
    if invocation.engine_options["flink_master"]:
        _launch_on_cluster(run, invocation)
        return
    from runners.worker_pool import worker_pool

    slots = invocation.workers or usable_cores()
    network = f"{64 + 16 * slots} mb"
    configuration = {
        **{f"{part}.bind-host": "localhost" for part in ("jobmanager", "taskmanager")},
        "rest.bind-address": "localhost",
        "taskmanager.memory.network.min": network,
        "taskmanager.memory.network.max": network,
        "taskmanager.memory.managed.size": f"{64 + 32 * slots} mb",
    }
    with worker_pool(threads=max(1, usable_cores() // slots), quiet=True) as pool:
        _execute(run, invocation, _Cluster("[local]", pool, slots, slots, configuration))


def _launch_on_cluster(run: Run, invocation: Invocation) -> None:
    engine = invocation.engine_options
    cluster = _cluster_at(engine["flink_master"], invocation)
    shipped = (engine["temp_location"] or f"{run.folder.url}/_shipped").rstrip("/")
    try:
        _execute(replace(run, job=ship(run.job, shipped)), invocation, cluster)
    except KeyboardInterrupt:
        with suppress(UnabbrError):  # A job that goes on stops when it finds its lease gone.
            for job in _ask(cluster.master, "jobs/overview")["jobs"]:
                if job["name"] == _job_name(run):
                    _ask(cluster.master, f"jobs/{job['jid']}", "PATCH")
        raise
    except UnabbrError as error:
        if run.folder.is_local and "taken over" in str(error):  # They found no lease there.
            hint = "Or the workers cannot see this folder: mount it at the same path, or use a URL."
            raise UnabbrError(f"{error}\n{hint}") from error
        raise


def _execute(run: Run, invocation: Invocation, cluster: _Cluster) -> None:
    from pipelines.corpus import RunCorpusJob
    from runners.flink_client import FlinkClient

    options = {
        "flink_master": cluster.master,
        "job_name": _job_name(run),
        "parallelism": cluster.slots,
        "sdk_worker_parallelism": cluster.slots_on_a_machine,
        "load_balance_bundles": True,
    }
    environment = ["--environment_type=EXTERNAL", f"--environment_config={cluster.worker_pool}"]
    with tempfile.TemporaryDirectory(prefix="unabbr-flink-") as folder:
        jar = invocation.engine_options["flink_jar"]
        client = FlinkClient(jar, Path(folder), options, cluster.configuration)
        pipeline = new_pipeline(client, [*environment, *invocation.beam_arguments])
        _ = pipeline | RunCorpusJob(run)
        pipeline.run().wait()


def _job_name(run: Run) -> str:
    return f"unabbr-{run.job.name}-{run.run_id}"


def _cluster_at(master: str, invocation: Invocation) -> _Cluster:
    """Asks the cluster first: Flink itself takes minutes to give up on each of these faults."""
    version = _ask(master, "overview").get("flink-version", "of an unknown version")
    if not version.startswith(f"{FLINK_VERSION}."):
        raise UnabbrError(f"{master} runs Flink {version}. Use a Flink {FLINK_VERSION} cluster.")
    sizes = [manager["slotsNumber"] for manager in _ask(master, "taskmanagers")["taskmanagers"]]
    slots = invocation.workers or sum(sizes)
    if not slots:
        raise UnabbrError(
            f"{master} has no TaskManagers. Start some; or, if it starts them on demand, say how "
            "many slots to ask for with --workers."
        )
    pool = invocation.engine_options["flink_worker_pool"] or f"localhost:{WORKER_POOL_PORT}"
    return _Cluster(master, pool, slots, min(slots, max(sizes, default=slots)), {})


def _ask(master: str, path: str, method: str = "GET") -> Any:
    url = master if "://" in master else f"http://{master}"
    request = urllib.request.Request(f"{url.rstrip('/')}/{path}", method=method)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))  # as Flink's client is
    try:
        with direct.open(request, timeout=30) as response:
            return json.load(response)
    except (OSError, ValueError) as error:
        raise UnabbrError(
            f"No Flink cluster answers at {master} ({error}). Give --flink-master the address of "
            "its REST port, usually 8081."
        ) from error
