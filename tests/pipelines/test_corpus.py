from dataclasses import dataclass

import apache_beam as beam
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from abbr_core.corpus.options import CorpusOptions
from abbr_core.corpus.run import Run
from abbr_core.corpus.starting import start
from abbr_core.expansion.tokenize_job import TokenizeJob
from pipelines.corpus import RunCorpusJob, user_message


def run_on_beam(job, path, out):
    options = CorpusOptions((str(path),), str(out.path), split_bytes=1_000)
    with start(job, options, "local") as started:
        pipeline = beam.Pipeline(FnApiRunner())
        _ = pipeline | RunCorpusJob(Run.of(job, options, started))
        return pipeline.run()


def test_beam_counters_carry_the_counts(write_notes, out):
    result = run_on_beam(TokenizeJob(), write_notes("a.jsonl", [*["dwa słowa"] * 99, b"{"]), out)
    counters = {c.key.metric.name: c.result for c in result.metrics().query()["counters"]}
    assert (counters["rows"], counters["tokens"], counters["rejects.malformed JSON"]) == (
        99,
        198,
        1,
    )
    assert out.succeeded


@dataclass(frozen=True)
class Broken(TokenizeJob):
    surname: str = "Kowalski"

    def load(self):
        raise KeyError(self.surname)


def test_an_unexpected_error_does_not_quote_its_data(write_notes, out):
    with pytest.raises(RuntimeError) as caught:
        run_on_beam(Broken(), write_notes("a.jsonl", 1), out)
    assert user_message(str(caught.value)).startswith("The job raised KeyError")
    assert "Kowalski" not in str(caught.value)
