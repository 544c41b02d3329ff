"""`unabbr mine`."""

import click

from runners.corpus_command import Invocation, corpus_command


@corpus_command()
@click.option(
    "--language",
    type=click.Choice(["en", "pl"]),
    default="en",
    show_default=True,
    help="The language of the notes.",
)
def mine(invocation: Invocation, language: str) -> None:
    """Find the acronyms that a corpus defines, and make training examples of their uses."""
    from abbr_core.acronyms.job import MineJob

    invocation.run(MineJob(language))
