"""A Beam runner that hands the pipeline to Beam's Flink jar in files, as a Beam uber jar does.

Beam's `FlinkRunner` would start a job server instead, which takes jobs from anyone, on every
interface, for as long as the run lasts.
"""

import os
import re
import subprocess
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from apache_beam.runners.portability.portable_runner import JobServiceHandle, PortableRunner
from apache_beam.utils.subprocess_server import JavaJarServer
from google.protobuf.json_format import MessageToJson

from abbr_core.errors import UnabbrError
from pipelines.corpus import user_message
from runners.engine_options import FLINK_VERSION

_MAIN_CLASS = "org.apache.beam.runners.flink.FlinkPipelineRunner"
_OPENED_PACKAGES = ["java.lang", "java.net", "java.io", "java.nio", "java.util", "java.time"]
# Java ends when our end of its input closes, so it cannot outlive a launcher that is killed.
_TIED_TO_US = ["sh", "-c", 'exec 3<&0; (read _ <&3; kill -9 0) & exec "$@"', "sh"]
_NOT_FOR_JAVA = ("runner", "job_endpoint")


class FlinkClient(PortableRunner):  # type: ignore[misc]
    """`options` are Beam's Java-side defaults; `configuration` is for a Flink that starts here."""

    def __init__(
        self,
        jar: str | None,
        folder: Path,
        options: Mapping[str, Any],
        configuration: Mapping[str, Any],
    ) -> None:
        super().__init__()
        self._jar, self._folder = jar or _download(), folder
        self._options, self._configuration = options, configuration

    def run_portable_pipeline(self, pipeline: Any, options: Any) -> FlinkJob:
        pipeline = self._optimize_pipeline(pipeline, options)
        for environment in pipeline.components.environments.values():
            del environment.dependencies[:]  # workers come with everything installed
        given = options.get_all_options(drop_default=True, retain_unknown_options=True)
        merged = {**self._options, **given, **dict.fromkeys(_NOT_FOR_JAVA)}
        encoded = JobServiceHandle.encode_pipeline_options(merged)
        resources = self._folder / "pipeline.jar"
        with zipfile.ZipFile(resources, "w") as jar:
            jar.writestr("BEAM-PIPELINE/pipeline-manifest.json", '{"defaultJobName": "job"}')
            jar.writestr("BEAM-PIPELINE/job/pipeline.json", MessageToJson(pipeline))
            jar.writestr("BEAM-PIPELINE/job/pipeline-options.json", MessageToJson(encoded))
        lines = [f"{key}: {value}\n" for key, value in self._configuration.items()]
        (self._folder / "config.yaml").write_text("".join(lines), encoding="utf-8")
        command = [
            "java",
            *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED_PACKAGES),
            *("-Dfile.encoding=UTF-8", f"-Djava.io.tmpdir={self._folder}"),
            *("-cp", os.pathsep.join([self._jar, str(resources)]), _MAIN_CLASS),
            *(["--flink-conf-dir", str(self._folder)] if lines else []),
        ]
        return FlinkJob(command, self._folder / "client.log")


class FlinkJob:
    """The Java process that submits the job and follows it, or that is itself the cluster."""

    def __init__(self, command: list[str], log: Path) -> None:
        self._log = log
        with log.open("wb") as output:
            self._java = subprocess.Popen(
                [*_TIED_TO_US, *command],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def wait(self) -> None:
        with self._java:
            try:
                failed = self._java.wait()
            finally:
                self._java.kill()
        if failed:
            log = self._log.read_text(encoding="utf-8", errors="replace")
            causes = re.findall(r"^Caused by: (.*)", log, re.MULTILINE)[-2:] or [log[-1000:]]
            raise UnabbrError(user_message(log) or "\n  ".join(["The Flink job failed:", *causes]))


def _download() -> str:
    url = JavaJarServer.path_to_beam_jar(f":runners:flink:{FLINK_VERSION}:job-server:shadowJar")
    try:
        return str(JavaJarServer.local_jar(url))
    except (RuntimeError, OSError) as error:
        raise UnabbrError(
            f"Cannot download Beam's Flink jar from {url}. Fetch it, or build it with "
            "`make flink-jar`, and pass it as --flink-jar."
        ) from error
