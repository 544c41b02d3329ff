"""`unabbr predict`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from runners.model_options import encoding_option, model_options

if TYPE_CHECKING:
    from abbr_core.models.loading import ModelSettings


@click.command()
@click.argument("questions", metavar="IN.tsv")
@click.option("-o", "--output", metavar="OUT.tsv", required=True, help="Where the answers go.")
@click.option(
    "--label-style/--no-label-style",
    default=True,
    help="Spell answers as the model's training labels do (the default), or as `expand` does.",
)
@encoding_option
@model_options
def predict(
    questions: str, output: str, label_style: bool, encoding: str | None, models: ModelSettings
) -> None:
    """Answer a PolEval file: the best form and lemma for each line."""
    from abbr_core.evaluation import poleval
    from abbr_core.evaluation.label_style import LabelStyle
    from abbr_core.evaluation.predict import as_poleval
    from abbr_core.evaluation.predict import predict as answer

    inputs = Path(questions).resolve(), Path(questions).resolve().with_name("expected.tsv")
    if Path(output).exists() and Path(output).resolve() in inputs:
        raise click.UsageError(f"{output} is part of the data set. Give -o another name.")
    asked = poleval.read_questions(questions, encoding)
    style = LabelStyle.of_models(models.names if label_style else ())
    answers = style.apply((question.short for question in asked), answer(models.load(), asked))
    poleval.write_pairs(output, as_poleval(answers))
    click.echo(f"Wrote {len(asked):,} answers to {output}", err=True)
