"""`unabbr discover`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from abbr_core.discovery.settings import Discovery
from runners.corpus_command import Invocation, corpus_command

_Decorator = Callable[[Callable[..., None]], Callable[..., None]]
_POSITIVE, _COSINE = click.IntRange(min=1), click.FloatRange(-1, 1)


def _setting(name: str, kind: Any, text: str, metavar: str = "N") -> _Decorator:
    default = getattr(Discovery, name.removeprefix("--").replace("-", "_"))
    return click.option(
        name, type=kind, default=default, show_default=True, metavar=metavar, help=text
    )


@corpus_command()
@_setting("--language", click.Choice(["pl", "en"]), "The language of the notes.", "L")
@click.option(
    "--abbreviation",
    "abbreviations",
    multiple=True,
    metavar="A",
    help="Ask about this short form instead of the best candidates. Repeatable.",
)
@_setting("--budget", _POSITIVE, "The most rows that the sheet may have.")
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="M",
    help="Ask only what this model is unsure of; by default the language's bundled model.",
)
@_setting("--unsure-below", click.FloatRange(0, 1), "The confidence that counts as sure.", "P")
@_setting("--min-count", _POSITIVE, "How often a candidate must occur.")
@_setting("--max-letters", _POSITIVE, "The longest known word that is a candidate.")
@_setting("--top", _POSITIVE, "The most short forms that the sheet may have.")
@_setting("--sample", click.IntRange(1, 2000), "Occurrences of each short form to cluster.")
@_setting("--context", click.IntRange(1, 20), "Tokens on each side in a context vector.")
@_setting("--cluster-similarity", _COSINE, "The cosine that links two contexts.", "COS")
@_setting("--cluster-rows", (_POSITIVE, _POSITIVE), "Rows from each cluster.", "MIN MAX")
@_setting("--list-similarity", _COSINE, "The cosine above which a word is in SL.", "COS")
@_setting("--vector-tokens", _POSITIVE, "Learn word vectors from a sample of this size.")
@click.option("--vectors", metavar="DIR", help="Use the word vectors of another `discover` folder.")
@_setting("--seed", int, "For the samples, the vectors and the clusters.")
def discover(
    invocation: Invocation, /, models: tuple[str, ...], vectors: str | None, **options: Any
) -> None:
    """Find a corpus's own abbreviations, and write a short sheet of them to label.

    Run it again on the same folder for a second round: it never overwrites a changed sheet.
    """
    from abbr_core.corpus.files import is_local
    from abbr_core.discovery.folder import check_vectors
    from abbr_core.discovery.job import DiscoverJob
    from abbr_core.discovery.sheet import read_labels, sheets_in
    from abbr_core.models.loading import ModelSettings
    from abbr_core.training.word_vectors import check_gensim

    settings = Discovery(**options)
    if settings.cluster_rows[0] > settings.cluster_rows[1]:
        raise click.UsageError("--cluster-rows takes the smaller number first.")
    if vectors:
        check_vectors(vectors)
        vectors = str(Path(vectors).absolute()) if is_local(vectors) else vectors
    elif invocation.runner == "local":
        check_gensim()  # now, and not once the whole corpus has been read
    # Whoever names a short form wants it asked about, whatever the bundled model believes.
    models = models or (() if settings.abbreviations else (settings.language,))
    tried = ModelSettings(models).pinned() if models else None
    if tried and tried.language() != settings.language:
        raise click.UsageError(f"--model is for {tried.language()}. Give the same --language.")
    output, encoding = invocation.options.output, invocation.options.reading.encoding
    labels = read_labels(output, settings.language, encoding) if sheets_in(output) else []
    invocation.run(DiscoverJob(settings, tried, tuple(labels), vectors))
