"""What the Flex Template runs: turns its parameters (metadata.json) into an `unabbr` command."""

import argparse
import shlex
import sys

from abbr_core.corpus.files import locate
from runners.cli import main


def launch(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for name in ("--input", "--output", "--image", "--template_location"):
        parser.add_argument(name, required=True)
    parser.add_argument("--command", default="expand")
    parser.add_argument("--arguments", default="")
    given, for_beam = parser.parse_known_args(argv)
    for_beam.append(f"--template_location={given.template_location}")

    ours = [given.command, given.input, "--output", given.output, *shlex.split(given.arguments)]
    try:
        main([*ours, "--runner", "dataflow", "--image", given.image, "--", *for_beam])
    except SystemExit as end:
        if end.code:
            raise

    # With nothing new to do, unabbr submits nothing; but the service fails a launch with no job.
    fs, path = locate(given.template_location)
    if not fs.exists(path):
        from runners.dataflow import submit_empty_job

        submit_empty_job(given.image, for_beam)


if __name__ == "__main__":
    launch(sys.argv[1:])
