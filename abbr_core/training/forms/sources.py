"""The text that the bundled form network learns from."""

import zlib
from pathlib import Path

from abbr_core.synth.exclusion import Exclusion
from abbr_core.synth.side_files import read_excluded
from abbr_core.training.definition_judge import read_notes
from abbr_core.training.forms.lessons import Lessons, Source
from abbr_core.training.forms.templates import Templates

_EXAM = "medical-exam"
# The press is plentiful, but it is clinical and site terms that the network is asked about.
_WEIGHTS = {"news-leads": 0.7, "news-articles": 1, "balanced": 1.5, "wikipedia": 1.5, "mixed": 1}
_WEIGHTS |= {"statutes": 0.3, _EXAM: 8}
_LINES_WEIGHT, _TEMPLATED_LINES = 40, 200_000
_EVALUATION = ("poleval", "pl/ud-pdb-dev-abbreviations.jsonl")


def is_held_out(question: str) -> bool:
    """A fifth of the medical exam, by the opening that a question shares with its reprints."""
    return zlib.crc32(question[:60].encode()) % 5 == 0


def lessons_from(data: Path, terse_notes: Path) -> Lessons:
    sources = []
    for name, weight in _WEIGHTS.items():
        texts = (note["text"] for note in read_notes(data / f"pl/{name}.jsonl.zst"))
        sources.append(Source([t for t in texts if name != _EXAM or not is_held_out(t)], weight))
    lines = (terse_notes / "lines.txt").read_text("utf-8").splitlines()
    sources.append(Source(lines, _LINES_WEIGHT))
    sources.append(Source(list(Templates(terse_notes).lines(_TEMPLATED_LINES)), 1))
    return Lessons.of(sources, Exclusion(read_excluded([str(data / name) for name in _EVALUATION])))
