"""`unabbr expand`."""

from typing import TYPE_CHECKING

import click

from runners.corpus_command import Invocation, corpus_command
from runners.model_options import model_options

if TYPE_CHECKING:
    from abbr_core.models.loading import ModelSettings


@corpus_command(keep_fields=True, accelerate=True)
@model_options
@click.option(
    "--min-confidence",
    metavar="P",
    type=click.FloatRange(0, 1),
    help="Under this, a mention is recorded with its best guess but not applied.  [default: 0.9]",
)
@click.option(
    "--dictionary",
    "dictionaries",
    metavar="FILE",
    multiple=True,
    help="A table with the columns `short` and `lemma`, which outranks the model. Repeatable.",
)
@click.option("--rules", metavar="FILE", help="Corrections from `explore`, which outrank all else.")
def expand(
    invocation: Invocation,
    models: ModelSettings,
    min_confidence: float | None,
    dictionaries: tuple[str, ...],
    rules: str | None,
) -> None:
    """Write out the abbreviations in notes, and record where every token came from."""
    from abbr_core.expansion.expand_job import ExpandJob
    from abbr_core.expansion.settings import MIN_CONFIDENCE, ExpansionSettings

    least = MIN_CONFIDENCE if min_confidence is None else min_confidence
    encoding = invocation.options.reading.encoding
    invocation.run(ExpandJob(ExpansionSettings(models, least, dictionaries, rules, encoding)))
