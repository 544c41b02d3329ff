"""What the table runs in a process of its own: `python drivers.py FUNCTION ARGUMENT...`."""

import itertools
import json
import statistics
import sys
import time


def _texts(path):
    with open(path, encoding="utf-8") as lines:  # noqa: PTH123
        yield from (json.loads(line)["text"] for line in lines)


def _cpu_seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def spacy_tokenizer(path, language):
    """Prints the CPU time of tokenising alone: no import, no reading, no output."""
    import spacy

    tokenizer, texts = spacy.blank(language).tokenizer, list(_texts(path))
    print(_cpu_seconds(lambda: sum(map(len, tokenizer.pipe(texts)))))


def expander(path):
    from abbr_core import Expander

    loaded, texts = Expander.load("pl"), _texts(path)
    while batch := list(itertools.islice(texts, 2000)):
        loaded.expand(batch)


def without_beam(*command):
    """Calls `run_job` with the job and the options that a command line stands for."""
    from abbr_core.corpus.run import run_job
    from runners.cli import main
    from runners.corpus_command import Invocation

    Invocation.run = lambda invocation, job: run_job(job, invocation.options)
    main(command)


def ptransform(path):
    import apache_beam as beam

    from pipelines import ExpandAbbreviations

    with beam.Pipeline("FnApiRunner") as pipeline:
        notes = pipeline | beam.io.ReadFromText(path) | beam.Map(json.loads)
        _ = notes | ExpandAbbreviations()


def one_note(path):
    """Prints the median seconds for a note that a loaded `Expander` has not seen."""
    from abbr_core import Expander

    loaded, texts = Expander.load("pl"), list(itertools.islice(_texts(path), 600))
    loaded.expand(texts[:100])
    print(
        statistics.median(_cpu_seconds(lambda t=text: loaded.expand([t])) for text in texts[100:])
    )


def long_note(path):
    """Prints how many times longer a note of 5 million characters takes than its first tenth."""
    from abbr_core import Expander

    loaded, text = Expander.load("pl"), "\n".join(_texts(path))
    notes = text[:500_000], text[:5_000_000]
    rounds = [[_cpu_seconds(lambda n=n: loaded.expand([n])) for n in notes] for _ in range(5)]
    print(statistics.median(long / short for short, long in rounds))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
