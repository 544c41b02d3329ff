"""The options that every corpus job shares."""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import click

from abbr_core.corpus.options import DEFAULT_MAX_REJECT_SHARE, FORMATS, CorpusOptions, Reading
from runners.engine_options import ENGINE_OPTIONS

if TYPE_CHECKING:
    from abbr_core.corpus.job import Job

_BEAM_ARGUMENTS = "unabbr.beam_arguments"


@dataclass(frozen=True)
class Invocation:
    """What the command line says about a corpus job, the job's own options aside."""

    options: CorpusOptions
    runner: str = "local"
    workers: int | None = None
    dry_run: bool = False
    beam_arguments: Sequence[str] = ()
    engine_options: Mapping[str, Any] = field(default_factory=dict)

    def run(self, job: Job) -> None:
        """Runs the job to its end and prints the summary, or raises `UnabbrError`."""
        from runners.launch import launch_job

        launch_job(job, self)


class _CorpusCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ours = args.index("--") if "--" in args else len(args)
        ctx.meta[_BEAM_ARGUMENTS] = tuple(args[ours + 1 :])
        return super().parse_args(ctx, args[:ours])


def corpus_command(
    *, keep_fields: bool = False, accelerate: bool = False
) -> Callable[[Callable[..., None]], click.Command]:
    """Stands for `click.command()`. The function gets an `Invocation`, then its own options."""

    def decorate(function: Callable[..., None]) -> click.Command:
        inputs, *shared = _parameters(keep_fields, accelerate)

        @functools.wraps(function)
        def callback(**values: Any) -> None:
            ours = {str(p.name): values.pop(str(p.name)) for p in [inputs, *shared]}
            engine = {str(p.name): values.pop(str(p.name)) for p in ENGINE_OPTIONS}
            # Workers take a core each; NumPy's own threads would only spin.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
            function(_invocation(ours, engine), **values)

        epilog = "What follows `--` goes to Beam untouched."
        command = click.command(cls=_CorpusCommand, epilog=epilog)(callback)
        command.params = [inputs, shared[0], *command.params, *shared[1:], *ENGINE_OPTIONS]
        return command

    return decorate


def _invocation(values: Mapping[str, Any], engine_options: Mapping[str, Any]) -> Invocation:
    reading = Reading(
        text_field=values["text_field"],
        id_field=values["id_field"],
        keep_fields=tuple(dict.fromkeys(values.get("keep_field", ()))),
        format=values["format"],
        encoding=values["encoding"],
    )
    options = CorpusOptions(
        inputs=values["inputs"],
        output=values["output"],
        reading=reading,
        reprocess=values["reprocess"] or values["overwrite"],
        prune=values["prune"] or values["overwrite"],
        max_reject_share=values["max_reject_share"],
        split_bytes=values["split_mb"] and max(1, int(values["split_mb"] * 2**20)),
    )
    beam_arguments = click.get_current_context().meta[_BEAM_ARGUMENTS]
    runner, workers, dry_run = values["runner"], values["workers"], values["dry_run"]
    return Invocation(options, runner, workers, dry_run, beam_arguments, engine_options)


def _parameters(keep_fields: bool, accelerate: bool) -> list[click.Parameter]:
    def option(name: str, description: str, **settings: Any) -> click.Option:
        return click.Option(name.split(), help=description, show_default=True, **settings)

    keep = option(
        "--keep-field",
        "An input field to carry into the output; NAME:string keeps it as text. Repeatable.",
        multiple=True,
        metavar="NAME",
    )
    runners = ["local", "flink", "dataflow", *(["accelerate"] if accelerate else [])]
    return [
        click.Argument(["inputs"], nargs=-1, required=True, metavar="INPUT..."),
        option("-o --output", "The folder or URL to write to.", required=True, metavar="DIR"),
        option("--text-field", "The field that holds the note.", default="text", metavar="NAME"),
        option("--id-field", "The field that holds the id, if not `id`.", metavar="NAME"),
        *([keep] if keep_fields else []),
        option(
            "--format",
            "The format of the inputs, if their names do not tell it.",
            type=click.Choice(FORMATS, case_sensitive=False),
        ),
        option("--encoding", "The encoding, if not UTF-8; for example cp1250.", metavar="NAME"),
        option(
            "--max-reject-share",
            "Fail if more than this share of any one file's records is rejected.",
            type=click.FloatRange(0, 1),
            default=DEFAULT_MAX_REJECT_SHARE,
            metavar="P",
        ),
        option("--reprocess", "Redo every row under the present settings.", is_flag=True),
        option("--prune", "Delete the rows of inputs that this run does not name.", is_flag=True),
        option("--overwrite", "Both --reprocess and --prune.", is_flag=True),
        option("--dry-run", "Print what would be done, and change nothing.", is_flag=True),
        option("--runner", "Where the job runs.", type=click.Choice(runners), default="local"),
        option(
            "--workers",
            "How many workers; locally, one a core by default.",
            type=click.IntRange(min=1),
            metavar="N",
        ),
        option(
            "--split-mb",
            "Input to a part; by default 2 to 128, by the size of the input.",
            type=click.FloatRange(0, 1024, min_open=True),
            metavar="MB",
        ),
    ]
