"""The `unabbr` command."""

import atexit
import gc
import sys
from importlib import import_module
from typing import Any

import click

from abbr_core.errors import UnabbrError

_COMMANDS = [
    "expand", "tokenize", "show", "synth", "mine", "discover",
    "train", "predict", "evaluate", "explore",
]  # fmt: skip
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # At the default, imports and models are rescanned often.


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"runners.commands.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UnabbrError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands)
@click.version_option(package_name="unabbr")
def main() -> None:
    """Expand the abbreviations in large corpora, and record where every token came from."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(_spare_the_last_collection)


def _spare_the_last_collection() -> None:
    """It takes a tenth of a second. Without it, torch's extensions would print reports of leaks."""
    if "torch" not in sys.modules:
        gc.freeze()
