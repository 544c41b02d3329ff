"""Runs Beam's Flink job server, the Java program that turns a pipeline into a Flink job.

Beam's own way of starting it takes jobs from every interface, unauthenticated. Asked to choose its
own ports, it listens on loopback only.
"""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from abbr_core.errors import UnabbrError
from runners.engine_options import FLINK_VERSION

_START_SECONDS = 300
# Java ends when our end of its input closes, so it cannot outlive a launcher that is killed.
_TIED_TO_US = ["sh", "-c", 'exec 3<&0; (read _ <&3; kill $$ 2>&-) & exec "$@"', "sh"]
_OPENED_PACKAGES = ["java.lang", "java.net", "java.io", "java.nio", "java.util", "java.time"]
_EMBEDDED_CONFIGURATION = """
jobmanager.bind-host: localhost
taskmanager.bind-host: localhost
rest.bind-address: localhost
taskmanager.network.sort-shuffle.min-buffers: 64
taskmanager.memory.network.min: {network} mb
taskmanager.memory.network.max: {network} mb
taskmanager.memory.managed.size: {managed} mb
"""


@contextmanager
def job_server(jar: str | None, master: str | None, slots: int) -> Iterator[str]:
    """Gives the server's address. With no master, Flink itself runs inside the server."""
    with tempfile.TemporaryDirectory(prefix="unabbr-flink-") as folder:
        command = [
            "java",
            *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED_PACKAGES),
            f"-Djava.io.tmpdir={folder}",
            *("-jar", jar or _download()),
            *("--job-port", "0", "--artifact-port", "0", "--expansion-port", "-1"),
            *("--flink-master", master or "[local]"),
        ]
        if not master:
            sizes = {"network": 64 + 16 * slots, "managed": 64 + 32 * slots}
            Path(folder, "flink-conf.yaml").write_text(_EMBEDDED_CONFIGURATION.format(**sizes))
            command += ["--flink-conf-dir", folder]
        log = Path(folder, "job-server.log")
        with log.open("wb") as output:
            server = subprocess.Popen(
                [*_TIED_TO_US, *command],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,  # Ctrl-C must leave it alive, to cancel the job
            )
        with server:
            yield _address(server, log)


def _download() -> str:
    from apache_beam.utils.subprocess_server import JavaJarServer

    url = JavaJarServer.path_to_beam_jar(f":runners:flink:{FLINK_VERSION}:job-server:shadowJar")
    try:
        return os.fspath(JavaJarServer.local_jar(url))
    except (RuntimeError, OSError) as error:
        raise UnabbrError(
            f"Cannot download Beam's Flink job server from {url}. Fetch it, or build it with "
            "`make job-server`, and pass it as --flink-jar."
        ) from error


def _address(server: "subprocess.Popen[bytes]", log: Path) -> str:
    deadline = time.monotonic() + _START_SECONDS
    while True:
        ended = server.poll() is not None or time.monotonic() > deadline
        text = log.read_text(errors="replace")
        if started := re.search(r"JobService started on (\S+)\s", text):
            return started[1]
        if ended:
            raise UnabbrError(
                "Beam's Flink job server did not start. It needs Java 11 or 17, and a --flink-jar "
                f"for Flink {FLINK_VERSION}. It said:\n{text[-1000:]}"
            )
        time.sleep(0.1)
