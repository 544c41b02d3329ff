"""The command-line options of Flink and Dataflow."""

from collections.abc import Mapping
from typing import Any

import click

FLINK_VERSION = "2.1"
WORKER_POOL_PORT = 50000


class _EngineOption(click.Option):
    """Refused with any other runner: a forgotten --runner must not start the job on a laptop."""

    def __init__(self, runners: str, name: str, description: str, **settings: Any) -> None:
        self.runners = runners.split()
        prefix = ", ".join(self.runners).title()
        super().__init__([name], help=f"{prefix}: {description}", **settings)

    def handle_parse_result(
        self, ctx: click.Context, opts: Mapping[str, Any], args: list[str]
    ) -> tuple[Any, list[str]]:
        if self.name in opts and opts.get("runner") not in self.runners:
            raise click.UsageError(f"{self.opts[0]} needs --runner {' or '.join(self.runners)}.")
        return super().handle_parse_result(ctx, opts, args)


ENGINE_OPTIONS: list[click.Option] = [
    _EngineOption(
        "flink dataflow",
        "--temp-location",
        "a folder that workers can reach, for copies of local models and files. "
        "On Flink, by default DIR/_shipped.",
        metavar="URL",
    ),
    _EngineOption(
        "flink",
        "--flink-master",
        f"the REST address of a Flink {FLINK_VERSION} cluster. Without it, one starts here.",
        metavar="HOST:PORT",
    ),
    _EngineOption(
        "flink",
        "--flink-worker-pool",
        f"the worker pool, as each TaskManager sees it.  [default: localhost:{WORKER_POOL_PORT}]",
        metavar="HOST:PORT",
    ),
    _EngineOption(
        "flink",
        "--flink-jar",
        "Beam's job-server jar, if it should not be downloaded.",
        type=click.Path(exists=True, dir_okay=False),
        envvar="UNABBR_FLINK_JAR",
    ),
    _EngineOption("dataflow", "--project", "the project's id.", metavar="ID"),
    _EngineOption("dataflow", "--region", "for example europe-central2.", metavar="NAME"),
    _EngineOption("dataflow", "--image", "the image built from infra/Dockerfile.", metavar="URL"),
    _EngineOption("dataflow", "--machine-type", "for example n2-standard-8.", metavar="NAME"),
    _EngineOption("dataflow", "--gpu", "one for each worker, such as nvidia-l4.", metavar="TYPE"),
    _EngineOption("dataflow", "--service-account", "what workers run as.", metavar="EMAIL"),
    _EngineOption("dataflow", "--subnetwork", "regions/REGION/subnetworks/NAME.", metavar="PATH"),
    _EngineOption(
        "dataflow",
        "--private-ips/--public-ips",
        "the workers' addresses.  [default: private]",
        default=True,
    ),
    _EngineOption(
        "dataflow", "--label", "a billing label. Repeatable.", multiple=True, metavar="KEY=VALUE"
    ),
    _EngineOption("dataflow", "--no-wait", "exit once the job is submitted.", is_flag=True),
]
