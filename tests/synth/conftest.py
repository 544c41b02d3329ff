import random

import pytest
from click.testing import CliRunner

from abbr_core.corpus.run import run_job
from runners.cli import main
from runners.corpus_command import Invocation

WORDS = """pacjentka lekarza szpitalu badanie wyników choroby leczenia godzinach profesorem ulicy
województwie miesiącach dobrego ciśnienie gorączki tabletki operacji kontroli objawów zalecono
wykonano w na i po z oraz nie""".split()  # noqa: SIM905


@pytest.fixture
def polish_notes():
    """Distinct notes of real words, a few windows long."""

    def make(count, seed=0):
        draw = random.Random(seed)

        def sentence():
            return " ".join(draw.choices(WORDS, k=draw.randint(5, 12))).capitalize() + "."

        return [" ".join(sentence() for _ in range(7)) for _ in range(count)]

    return make


@pytest.fixture
def synth(out, monkeypatch):
    """Runs the command without Beam, and returns its rows or, if it must fail, its message."""
    monkeypatch.setattr(Invocation, "run", lambda self, job: run_job(job, self.options))

    def run(*arguments, into=out, fails=False):
        result = CliRunner().invoke(main, ["synth", "-o", str(into.path), *map(str, arguments)])
        assert isinstance(result.exception, SystemExit | None), result.exception
        assert bool(result.exit_code) == fails, result.output
        return result.output if fails else into.table().to_pylist()

    return run
