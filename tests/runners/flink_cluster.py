"""A real Flink cluster on loopback: a JobManager, a TaskManager and our worker pool."""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import yaml

FLINK_JAR = Path(__file__).parents[2] / ".cache/flink/job-server.jar"
# Short-lived machines start faster without the optimising compiler.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
SLOTS = 2
# Below the ports that the kernel hands out. Flink asks it for several as it starts, and can be
# given one that was free a moment ago. Each process starts elsewhere, and uses no port twice.
_PORTS = iter(range(20_000 + os.getpid() % 10_000, 32_768))


def free_port():
    for port in _PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is free")


def wait_for(condition, what, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.1)
    return result


class FlinkCluster:
    def __init__(self, folder):
        assert FLINK_JAR.exists(), "run `make test-flink`, which fetches Flink"
        self.folder = folder
        self._rest_port, self._pool_port = free_port(), free_port()
        self.master = f"localhost:{self._rest_port}"
        self.pool = f"localhost:{self._pool_port}"
        self._logs = {}

    def __enter__(self):
        (self.folder / "config.yaml").write_text(yaml.safe_dump(self._configuration()))
        try:
            self._java("entrypoint.StandaloneSessionClusterEntrypoint")
            self.start_task_manager()
            pool = [sys.executable, "-m", "runners.worker_pool", f"--port={self._pool_port}"]
            self._start("pool", pool)
            wait_for(self._is_ready, "the task slots")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self._logs:
            process.kill()
            process.wait()

    def start_task_manager(self):
        self.task_manager = self._java("taskexecutor.TaskManagerRunner")

    def get(self, path):
        try:
            with urllib.request.urlopen(f"http://{self.master}/{path}", timeout=30) as response:
                return json.load(response)
        except OSError:
            return {}

    def jobs(self, state=None):
        return [job for job in self.get("jobs/overview")["jobs"] if state in (None, job["state"])]

    def records_by_slot(self, job, step):
        """How many tasks each parallel copy of a step's work received, by Flink's own count."""
        vertices = self.get(f"jobs/{job['jid']}")["vertices"]
        (work,) = (v for v in vertices if step in v["name"] and "Work" in v["name"])
        subtasks = self.get(f"jobs/{job['jid']}/vertices/{work['id']}")["subtasks"]
        assert len(subtasks) == SLOTS
        return [subtask["metrics"]["read-records"] for subtask in subtasks]

    def _is_ready(self):
        for process, log in self._logs.items():
            assert process.poll() is None, f"{log.stem} ended:\n{log.read_text()}"
        return self.get("overview").get("slots-total") == SLOTS

    def _java(self, main_class):
        # Flink alone, as on a real cluster: Beam arrives with the job.
        flink = ["flink-*", "slf4j-*", "commons-*", "kryo-*", "minlog-*", "objenesis-*"]
        flink += ["snappy-*", "lz4-*", "snakeyaml-engine-*", "javassist-*", "async-profiler-*"]
        jars = [str(jar) for name in flink for jar in (FLINK_JAR.parent / "lib").glob(name)]
        opened = ["java.lang", "java.net", "java.io", "java.nio", "java.util", "java.time"]
        command = [
            "java", "-Xmx512m", *QUICK_JAVA.split(), "-cp", os.pathsep.join(jars),
            *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in opened),
            f"org.apache.flink.runtime.{main_class}", "--configDir", str(self.folder),
        ]  # fmt: skip
        return self._start(main_class.partition(".")[2], command)

    def _start(self, name, command):
        path = self.folder / f"{name}.log"
        with path.open("ab") as log:
            process = subprocess.Popen(command, stdout=log, stderr=log, cwd=self.folder)
        self._logs[process] = path
        return process

    def _configuration(self):
        hosts = ["jobmanager.rpc.address", "jobmanager.bind-host", "rest.address"]
        hosts += ["rest.bind-address", "taskmanager.host", "taskmanager.bind-host"]
        memory = {
            "task.heap.size": "256m", "task.off-heap.size": "0m", "managed.size": "128m",
            "framework.heap.size": "128m", "framework.off-heap.size": "128m",
            "network.min": "128m", "network.max": "128m", "jvm-metaspace.size": "256m",
            "jvm-overhead.min": "192m", "jvm-overhead.max": "192m",
        }  # fmt: skip
        return {
            **dict.fromkeys(hosts, "localhost"),
            **{f"taskmanager.memory.{name}": size for name, size in memory.items()},
            "jobmanager.rpc.port": free_port(),
            "rest.port": self._rest_port,
            "io.tmp.dirs": str(self.folder),
            "web.tmpdir": str(self.folder),
            "taskmanager.cpu.cores": float(SLOTS),
            "taskmanager.numberOfTaskSlots": SLOTS,
            "restart-strategy.type": "fixed-delay",
            "restart-strategy.fixed-delay.attempts": 10,
            "restart-strategy.fixed-delay.delay": "3 s",
            "heartbeat.interval": "1 s",
            "heartbeat.timeout": "60 s",
        }
