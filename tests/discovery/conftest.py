"""A small clinic, where `op.` is a package or a dressing, and `OP` is the right eye."""

import csv
import json
import random
import shutil

import pytest
from click.testing import CliRunner

from abbr_core.corpus.run import run_job
from runners.cli import main
from runners.corpus_command import Invocation

FRAMES = {
    "opakowanie": ("Przepisano {drug} {n} {} na receptę {when}", "op."),
    "opatrunek": ("Na ranę {part} założono {} gipsowy oraz szwy {when}", "op."),
    "oko prawe": ("Okulista zbadał {} i ostrość wzroku wynosi {n} {when}", "OP"),
    "zabieg": ("Planowany {} chirurgiczny {part} odbędzie się {when}", "zab."),
}
FILLERS = {
    "drug": ["aspirynę", "insulinę", "witaminy", "antybiotyk", "tabletki", "krople"],
    "part": ["dłoni", "stopy", "kolana", "łokcia", "barku", "uda"],
    "when": ["dzisiaj", "w poradni", "po wizycie", "bez powikłań", "w szpitalu", "rano"],
    "n": range(1, 30),
}


def run_command(*arguments, fails=False):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Invocation, "run", lambda self, job: run_job(job, self.options))
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


class Clinic:
    def __init__(self, notes, folder):
        self.notes, self.folder = notes, folder

    run = staticmethod(run_command)

    def discover(self, *arguments, **settings):
        return self.run("discover", self.notes, "-o", self.folder, *arguments, **settings)

    def rows(self, name="sheet.csv"):
        with (self.folder / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def fill_in(self, only=FRAMES):
        rows = self.rows()
        for row in rows:
            row["form"] = self.sense_of(row) if self.sense_of(row) in only else ""
        with (self.folder / "sheet.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0], delimiter=";")
            writer.writeheader()
            writer.writerows(rows)

    @staticmethod
    def sense_of(row):
        opening = row["left"].split()[0]
        return next(sense for sense, (frame, _) in FRAMES.items() if frame.startswith(opening))


@pytest.fixture(scope="session")
def first_round(tmp_path_factory):
    root, draw = tmp_path_factory.mktemp("clinic"), random.Random(0)
    with (root / "notes.jsonl").open("w") as file:
        for sense in draw.choices(list(FRAMES), [6, 1, 2, 2], k=1200):
            frame, short = FRAMES[sense]
            words = {name: draw.choice(values) for name, values in FILLERS.items()}
            text = frame.format(short if draw.random() < 0.5 else sense, **words)
            print(json.dumps({"text": text + "."}), file=file)
    clinic = Clinic(root / "notes.jsonl", root / "found")
    clinic.discover("--budget=40")
    return clinic


@pytest.fixture
def clinic(first_round, tmp_path):
    """After the first round of `discover`."""
    return Clinic(first_round.notes, shutil.copytree(first_round.folder, tmp_path / "found"))
