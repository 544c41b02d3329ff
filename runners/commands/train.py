"""`unabbr train`."""

import logging
from typing import TYPE_CHECKING, Any

import click

from runners.model_options import device_option, parse_assignments, training_options

if TYPE_CHECKING:
    from abbr_core.training.request import TrainRequest


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option("-o", "--output", metavar="MODEL", required=True, help="The folder for the model.")
@training_options
@device_option
def train(
    data: tuple[str, ...],
    output: str,
    folds: int | None,
    loose: bool,
    as_json: bool,
    **choices: Any,
) -> None:
    """Train a model on PolEval folders, synth or mine outputs, or filled-in sheets."""
    from abbr_core.evaluation.folds import cross_validate
    from abbr_core.models.storage import check_output
    from abbr_core.training.request import train as run
    from runners.score_report import print_json, print_scores

    request = request_of(data, output, **choices)
    check_output(output)
    validation = cross_validate(request, folds, loose) if folds else None
    figures = dict(run(request))
    if as_json:
        print_json({**figures, "cross_validation": validation} if validation else figures)
        return
    if validation:
        print_scores({"Held out": validation.model, "Most frequent": validation.most_frequent})
    for name, value in figures.items():
        click.echo(f"{name}: {value:.4g}" if isinstance(value, float) else f"{name}: {value}")
    click.echo(f"Wrote the model to {output}", err=True)


def request_of(
    data: tuple[str, ...],
    output: str,
    assignments: tuple[str, ...],
    language: str | None,
    **choices: Any,
) -> TrainRequest:
    """Also sends the trainers' progress to the terminal."""
    from abbr_core.training.examples import language_of
    from abbr_core.training.request import TrainRequest

    progress = logging.getLogger("abbr_core")
    progress.handlers, progress.propagate = [logging.StreamHandler()], False
    progress.setLevel(logging.INFO)
    return TrainRequest(
        data=data,
        output=output,
        language=language or language_of(data) or "pl",
        options=parse_assignments(assignments),
        **choices,
    )
