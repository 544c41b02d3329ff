"""`unabbr evaluate`."""

import posixpath
from typing import TYPE_CHECKING, Any

import click

from runners.commands.train import request_of
from runners.model_options import model_options, training_options

if TYPE_CHECKING:
    from abbr_core.evaluation.poleval import Question
    from abbr_core.evaluation.scores import Pairs, Scores
    from abbr_core.models.loading import ModelSettings


@click.command()
@click.argument("files", metavar="OUT.tsv EXPECTED.tsv", nargs=-1, required=True)
@click.option(
    "--baseline",
    metavar="DATA",
    multiple=True,
    help="Also score the most frequent answers in DATA, on the in.tsv beside EXPECTED.tsv.",
)
@click.option(
    "--curves",
    metavar="FILE.svg",
    help="Run the models on IN.tsv, and draw score against members and against cost.",
)
@model_options
@training_options
def evaluate(
    files: tuple[str, ...],
    baseline: tuple[str, ...],
    curves: str | None,
    models: ModelSettings,
    folds: int | None,
    loose: bool,
    as_json: bool,
    **choices: Any,
) -> None:
    """Score answers as PolEval does, or cross-validate, or draw an ensemble's curves.

    \b
    unabbr evaluate OUT.tsv EXPECTED.tsv
    unabbr evaluate DATA... --folds K --kind KIND
    unabbr evaluate IN.tsv EXPECTED.tsv --curves FILE.svg --model M... [--escalate-to M]...
    """
    from abbr_core.evaluation.poleval import read_pairs, read_questions
    from abbr_core.evaluation.scores import score
    from runners.score_report import print_json, print_scores

    if not curves and click.get_current_context().params["model_names"] + models.escalate_to:
        raise click.UsageError("Models go with --curves. To score one, run `unabbr predict` first.")
    if folds:
        from abbr_core.evaluation.folds import cross_validate

        result = cross_validate(
            request_of(files, "", device=models.device, **choices), folds, loose
        )
        if as_json:
            print_json(result)
        else:
            print_scores({"Held out": result.model, "Most frequent": result.most_frequent})
        return
    if len(files) != 2:
        raise click.UsageError("Give two files, the answers and the expected ones; or --folds.")
    encoding = choices["encoding"]
    expected = read_pairs(files[1], encoding)
    if curves:
        _draw_curves(read_questions(files[0], encoding), expected, models, curves, loose, as_json)
        return
    scores = score(read_pairs(files[0], encoding), expected, loose)
    beside = _most_frequent(baseline, files[1], expected, loose, encoding) if baseline else None
    if as_json:
        print_json({**vars(scores), "most_frequent": beside} if beside else scores)
    else:
        print_scores({"Answers": scores, **({"Most frequent": beside} if beside else {})})


def _most_frequent(
    data: tuple[str, ...], gold: str, expected: Pairs, loose: bool, encoding: str | None
) -> Scores:
    from abbr_core.evaluation.poleval import read_questions
    from abbr_core.evaluation.predict import labels_of
    from abbr_core.evaluation.scores import most_frequent, score
    from abbr_core.training.examples import read_examples

    taught = read_examples(data, encoding=encoding)
    questions = read_questions(posixpath.join(posixpath.dirname(gold), "in.tsv"), encoding)
    asked = [question.short for question in questions]
    answers = most_frequent(taught["short"].to_pylist(), labels_of(taught), asked)
    return score(answers, expected, loose)


def _draw_curves(
    questions: list[Question],
    expected: Pairs,
    models: ModelSettings,
    svg: str,
    loose: bool,
    as_json: bool,
) -> None:
    from abbr_core.evaluation.curves import measure_curves
    from abbr_core.evaluation.label_style import LabelStyle
    from runners.curve_chart import write_chart
    from runners.score_report import print_json, print_table

    if not svg.lower().endswith(".svg"):
        raise click.UsageError(f"--curves writes SVG, so its name must end in .svg: {svg}")
    curves = measure_curves(
        models.load(), questions, expected, LabelStyle.of_models(models.names), loose
    )
    write_chart(curves, svg)
    if as_json:
        print_json(curves)
        return
    if curves.members:
        print_table(
            ["Members", "Last added", "Its own score", "Score"], [*map(list, curves.members)]
        )
    if curves.cascade:
        header = ["Escalate below", "Escalated %", "CPU-seconds per 1,000", "Score"]
        print_table(header, [*map(list, curves.cascade)])
