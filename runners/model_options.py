"""The options that choose, combine and train models."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

Command = Callable[..., None]

_DEVICE = click.option(
    "--device",
    default="auto",
    show_default=True,
    help="auto, cpu, cuda or cuda:N. With auto or cuda, each process takes its own GPU.",
)
encoding_option = click.option(
    "--encoding", metavar="NAME", help="Of TSV files and sheets, if not UTF-8; for example cp1250."
)
_MODEL_OPTIONS = [
    click.option(
        "--model",
        "model_names",
        metavar="M",
        multiple=True,
        help="A bundled name (pl, pl-accurate, en), folder, URL or Hugging Face name. "
        "Several vote.  [default: pl]",
    ),
    click.option(
        "--escalate-to",
        metavar="M",
        multiple=True,
        help="A model for the mentions that --model is unsure of. Several vote.",
    ),
    click.option(
        "--escalate-below",
        metavar="P",
        type=click.FloatRange(0, 1),
        help="The confidence under which a mention is escalated.  [default: 0.9]",
    ),
    click.option(
        "--vote",
        type=click.Choice(["majority", "average"]),
        default="majority",
        show_default=True,
        help="Whether a member counts once, or as its probability.",
    ),
    _DEVICE,
]
_TRAINING_OPTIONS = [
    click.option(
        "--kind",
        type=click.Choice(["ranker", "encoder", "seq2seq", "uad", "bilstm"]),
        default="ranker",
        show_default=True,
    ),
    click.option("--pretrain", metavar="DIR", multiple=True, help="Examples to learn from first."),
    click.option("--base", metavar="NAME", help="A model or checkpoint to start from."),
    click.option("--language", metavar="L", help="[default: what wrote DATA says, or else pl]"),
    click.option("--seed", type=click.IntRange(0), default=0, show_default=True),
    click.option(
        "--set",
        "assignments",
        metavar="NAME=VALUE",
        multiple=True,
        help="A setting of this kind of model. `--set help=` lists them.",
    ),
    click.option(
        "--folds",
        metavar="K",
        type=click.IntRange(2),
        help="Cross-validate, with each source document in one fold.",
    ),
    click.option(
        "--loose",
        is_flag=True,
        help="Compare answers ignoring punctuation, spaces and a final s on each word.",
    ),
    encoding_option,
    click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON."),
]


def model_options(command: Command) -> Command:
    """Adds --model and its companions, and passes them on as `models: ModelSettings`."""

    @wraps(command)
    def with_models(
        *arguments: Any,
        model_names: tuple[str, ...],
        escalate_to: tuple[str, ...],
        escalate_below: float | None,
        vote: str,
        device: str,
        **others: Any,
    ) -> None:
        from abbr_core.models.cascade import ESCALATE_BELOW
        from abbr_core.models.loading import ModelSettings

        if escalate_below is not None and not escalate_to:
            raise click.UsageError("--escalate-below needs --escalate-to.")
        below = ESCALATE_BELOW if escalate_below is None else escalate_below
        models = ModelSettings(model_names or ("pl",), escalate_to, below, vote, device)
        command(*arguments, models=models, **others)

    return _with_options(with_models, _MODEL_OPTIONS)


def training_options(command: Command) -> Command:
    return _with_options(command, _TRAINING_OPTIONS)


def device_option(command: Command) -> Command:
    return _DEVICE(command)


def parse_assignments(assignments: tuple[str, ...]) -> dict[str, str]:
    if malformed := [text for text in assignments if "=" not in text]:
        raise click.UsageError(f"--set takes NAME=VALUE, but got {malformed[0]!r}.")
    return dict(text.split("=", 1) for text in assignments)


def _with_options(command: Command, options: list[Any]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command
