"""`unabbr explore`."""

from contextlib import suppress
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from abbr_core.acronyms.uad import Method


@click.command()
@click.argument("model")
@click.option("--rules", metavar="FILE", help="Where rules are saved.  [default: MODEL/rules.json]")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="On 127.0.0.1.  [default: a free one]",
)
@click.option(
    "--apply",
    "method",
    type=click.Choice(["remove", "average"]),
    help="Serve nothing: apply the rules to the sense vectors, and write that model to -o.",
)
@click.option("-o", "--output", metavar="MODEL", help="The folder for --apply.")
def explore(
    model: str, rules: str | None, port: int, method: Method | None, output: str | None
) -> None:
    """Find the senses that a uad model confuses, and correct them with rules."""
    from abbr_core.acronyms.exploration import Exploration
    from abbr_core.acronyms.rule_book import RULES_FILE, RuleBook
    from abbr_core.lexicon.rules import read_rules
    from abbr_core.models.loading import open_model
    from runners.explorer.server import ExplorerServer

    if bool(method) != bool(output):
        raise click.UsageError("--apply and -o go together.")
    folder = open_model(model)
    exploration, location = Exploration(folder), rules or f"{folder.location}/{RULES_FILE}"
    if method and output:
        exploration.write_ruled(read_rules(location), method, output)
        click.echo(f"Wrote the model to {output}", err=True)
        return
    with (
        ExplorerServer(exploration, RuleBook(location), port) as server,
        suppress(KeyboardInterrupt),
    ):
        click.echo(f"Open {server.url}")
        click.echo(f"Rules are saved to {location} as you make them. Ctrl-C stops.", err=True)
        server.serve_forever()
