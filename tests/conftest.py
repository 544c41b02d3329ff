"""Fixtures for tests of corpus jobs."""

import json
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, settings

from abbr_core.corpus.options import CorpusOptions, Reading
from abbr_core.corpus.run import run_job
from abbr_core.expansion.tokenize_job import TokenizeJob

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def write_notes(tmp_path):
    """Writes JSON Lines from a count, or from records, texts and raw lines (bytes)."""

    def write(name, notes):
        path = tmp_path / name
        if isinstance(notes, int):
            notes = [f"Notatka {n} z {name}, ok. {n} zł." for n in range(notes)]
        records = [
            {"id": f"{path.stem}-{n}", "text": note} if isinstance(note, str) else note
            for n, note in enumerate(notes)
        ]
        lines = [
            r if isinstance(r, bytes) else json.dumps(r, ensure_ascii=False).encode()
            for r in records
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(line + b"\n" for line in lines))
        return path

    return write


class OutputFolder:
    """Runs jobs into one folder, in this process, and reads what they wrote."""

    def __init__(self, path):
        self.path = path

    def run(self, *inputs, job=None, **options):
        reading = {key: options.pop(key) for key in vars(Reading()) if key in options}
        inputs = tuple(map(str, inputs))
        options = CorpusOptions(inputs, str(self.path), Reading(**reading), **options)
        return run_job(job or TokenizeJob(), options)

    def table(self, folder=""):
        parts = sorted((self.path / folder).glob("*.parquet"))
        return pa.concat_tables(map(pq.read_table, parts)) if parts else pa.table({})

    def rows(self, *columns):
        """Tuples of the columns, or the values of a single one."""
        rows = [tuple(row[name] for name in columns) for row in self.table().to_pylist()]
        return [row[0] for row in rows] if len(columns) == 1 else rows

    def rejects(self):
        rows = self.table("_rejects").to_pylist()
        return [(row["source"]["position"], row["reason"], row["raw"]) for row in rows]

    def stamps(self):
        """Changes if a part is written again."""
        return {part.name: part.stat().st_mtime_ns for part in self.path.glob("*.parquet")}

    @property
    def succeeded(self):
        return (self.path / "_SUCCESS").exists()

    def beside(self, name):
        return OutputFolder(self.path.with_name(name))


@pytest.fixture
def out(tmp_path):
    return OutputFolder(tmp_path / "out")


@pytest.fixture(scope="session")
def unabbr():
    """Runs the command in a process of its own."""

    def run(*arguments, **settings):
        command = [*run.command, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **settings)

    run.command = [sys.executable, "-c", "from runners.cli import main; main()"]
    return run
