"""`unabbr synth`."""

import math
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from abbr_core.synth.settings import LISTS, METHODS, SPLITS, STRATEGIES, Recipe, Sampling
from runners.corpus_command import Invocation, corpus_command

if TYPE_CHECKING:
    from abbr_core.models.loading import ModelSettings
    from abbr_core.synth.generator import Materials

_Decorator = Callable[[Callable[..., None]], Callable[..., None]]
_RECIPE, _SAMPLING = Recipe(), Sampling()


class _Weights(click.ParamType[tuple[float, ...]]):
    """Numbers with commas between them, one for each name if there are names."""

    name = "weights"

    def __init__(self, names: tuple[str, ...] = ()) -> None:
        self._names = names

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[float, ...]:
        try:
            weights = tuple(float(part) for part in str(value).split(","))
        except ValueError:
            weights = ()
        if not 0 < sum(weights) < math.inf or min(weights) < 0:
            self.fail("give numbers with commas between them: none negative, not all zero.")
        if self._names and len(weights) != len(self._names):
            self.fail(f"give one number for each of {', '.join(self._names)}.")
        return weights


def _weights(
    name: str, default: tuple[float, ...], text: str, names: tuple[str, ...] = ()
) -> _Decorator:
    typed = ",".join(f"{weight:g}" for weight in default)
    return click.option(name, type=_Weights(names), default=typed, show_default=True, help=text)


def _count(name: str, least: int, default: int | None, text: str) -> _Decorator:
    kind = click.IntRange(min=least)
    return click.option(name, type=kind, default=default, show_default=True, metavar="N", help=text)


@corpus_command()
@click.option(
    "--method",
    "methods",
    multiple=True,
    default=["algorithmic"],
    show_default=True,
    metavar="NAME[=WEIGHT]",
    help=f"{', '.join(METHODS)}. Repeat it to mix them; weights fix their shares of the rows.",
)
@click.option("--language", default="pl", show_default=True, metavar="L")
@click.option("--seed", type=int, default=0, show_default=True, metavar="N")
@_count("--limit", 1, None, "Keep an even sample of this many examples.")
@click.option(
    "--exclude",
    multiple=True,
    metavar="FILE",
    help="Drop text that overlaps this evaluation set: PolEval files, or notes. Repeatable.",
)
@_weights("--split-weights", _SAMPLING.split_weights, "Shares of train, dev and test.", SPLITS)
@click.option("--poleval", metavar="DIR", help="Also export PolEval's TSV files to this folder.")
@click.option(
    "--window",
    type=(click.IntRange(10, 10_000), click.IntRange(10, 10_000)),
    default=_RECIPE.window,
    show_default=True,
    metavar="MIN MAX",
    help="The length of an example, in characters.",
)
@_count("--per-window", 1, _RECIPE.per_window, "algorithmic: examples from each window.")
@click.option(
    "--min-letters",
    type=click.IntRange(4, 40),
    default=_RECIPE.min_letters,
    show_default=True,
    metavar="N",
    help="algorithmic: the shortest word to abbreviate.",
)
@_weights("--span-weights", _RECIPE.span_weights, "algorithmic: spans of 1, 2, 3... words.")
@_weights(
    "--strategy-weights",
    _RECIPE.strategy_weights,
    f"algorithmic: {', '.join(STRATEGIES)}.",
    STRATEGIES,
)
@_weights("--prefix-weights", _RECIPE.prefix_weights, "algorithmic: `first` keeps 1, 2... letters.")
@click.option(
    "--dictionary",
    multiple=True,
    metavar="D",
    help="dictionary: `ours`, `morfeusz` (by default both), a table, or a Wiktionary extract.",
)
@_count("--cap", 0, _SAMPLING.cap, "Examples of one kind, except for algorithmic; 0 for all.")
@_count("--negative-cap", 0, _SAMPLING.negative_cap, "dictionary: the same for a real short word.")
@click.option("--discovery", metavar="DIR", help="prefix: a `discover` folder, or a sheet in one.")
@click.option(
    "--list",
    "list_name",
    type=click.Choice(LISTS, case_sensitive=False),
    default="CL",
    show_default=True,
    help="prefix: all possible words, the similar ones, or those that the labels used.",
)
@click.option("--acronyms", is_flag=True, help="prefix: also shorten phrases (the set SIM-ac).")
@click.option("--teacher", multiple=True, metavar="M", help="teacher: the model; several vote.")
def synth(invocation: Invocation, /, **options: Any) -> None:
    """Make a training set by abbreviating the words of a corpus."""
    from abbr_core.corpus.files import is_local
    from abbr_core.synth.export import check_export_folder
    from abbr_core.synth.job import SynthJob

    methods, options["method_weights"] = _parse_methods(options["methods"])
    if options["window"][0] >= options["window"][1]:
        raise click.UsageError("--window takes the shortest length first, then a longer one.")
    if poleval := options["poleval"]:
        check_export_folder(poleval)
        poleval = str(Path(poleval).absolute()) if is_local(poleval) else poleval
    recipe = Recipe(**{field.name: options[field.name] for field in fields(Recipe)})
    sampling = Sampling(**{field.name: options[field.name] for field in fields(Sampling)})
    materials = _materials(methods, options, invocation.options.reading.encoding)
    teacher = _teacher(methods, options["teacher"], recipe.language)
    invocation.run(SynthJob(materials, recipe, sampling, poleval, teacher))


def _teacher(
    methods: tuple[str, ...], names: tuple[str, ...], language: str
) -> ModelSettings | None:
    from abbr_core.models.loading import ModelSettings

    if bool(names) != ("teacher" in methods):
        raise click.UsageError("--method teacher and --teacher M go together.")
    if names and ModelSettings(names).language() != language:
        raise click.UsageError(f"--teacher is not a model for --language {language}.")
    return ModelSettings(names).pinned() if names else None


def _materials(
    methods: tuple[str, ...], options: dict[str, Any], encoding: str | None
) -> Materials:
    from abbr_core.synth.base_forms import check_language
    from abbr_core.synth.generator import Materials
    from abbr_core.synth.side_files import OWN_DICTIONARIES, read_dictionaries, read_excluded

    language = options["language"]
    check_language(language, methods)
    if options["dictionary"] and "dictionary" not in methods:
        raise click.UsageError("--dictionary is only used by --method dictionary.")
    if bool(options["discovery"]) != ("prefix" in methods):
        raise click.UsageError("--method prefix and --discovery DIR go together.")
    materials = Materials(methods, excluded=read_excluded(options["exclude"]))
    if "dictionary" in methods:
        named = read_dictionaries(options["dictionary"], language, encoding)
        materials = replace(
            materials,
            senses=tuple(sense for senses in named.values() for sense in senses),
            site_dictionaries=tuple(named[name] for name in named if name not in OWN_DICTIONARIES),
        )
    if "prefix" in methods:
        from abbr_core.discovery.simulation import substitutions

        lists = options["discovery"], options["list_name"].upper()
        expansions = substitutions(*lists, language, encoding, acronyms=options["acronyms"])
        materials = replace(materials, expansions=expansions)
    return materials


def _parse_methods(typed: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[float, ...] | None]:
    weights: dict[str, float] = {}
    for text in typed:
        name, weighted, weight = text.partition("=")
        click.Choice(METHODS).convert(name, None, None)
        weights[name] = sum(_Weights((name,)).convert(weight, None, None)) if weighted else 1
    methods = tuple(method for method in METHODS if method in weights)
    weighted_mix = len(methods) > 1 and any("=" in text for text in typed)
    return methods, tuple(weights.get(method, 0) for method in METHODS) if weighted_mix else None
