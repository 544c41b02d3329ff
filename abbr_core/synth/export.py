"""Exports PolEval's files: a folder for each split, with `in.tsv` and `expected.tsv`."""

import json
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.corpus.counts import Counts
from abbr_core.corpus.files import locate, shown
from abbr_core.corpus.job import ROWS
from abbr_core.corpus.workspace import Workspace
from abbr_core.errors import UnabbrError
from abbr_core.evaluation.poleval import MASK
from abbr_core.synth.examples import with_sentence_dots
from abbr_core.synth.settings import SPLITS

_MARKER = "_export.json"
_FILES = ("in.tsv", "expected.tsv")


def check_export_folder(location: str) -> None:
    """A real PolEval folder has files of the same names, which must not be written over."""
    fs, root = locate(location)
    if fs.exists(root) and fs.ls(root) and not fs.exists(f"{root}/{_MARKER}"):
        raise UnabbrError(f"{shown(location)} is not empty. Give --poleval a new folder.")


@dataclass(frozen=True)
class ExportPolEval:
    location: str
    label = "Export PolEval files"

    def tasks(self, workspace: Workspace) -> Sequence[str]:
        fs, root = locate(self.location)
        fs.makedirs(root, exist_ok=True)
        fs.pipe_file(f"{root}/{_MARKER}", json.dumps({"format_version": 1}).encode())
        return SPLITS

    def run(self, task: str, workspace: Workspace, counts: Counts) -> None:
        fs, root = locate(self.location)
        fs.makedirs(f"{root}/{task}", exist_ok=True)
        paths = [f"{root}/{task}/{name}" for name in _FILES]
        parts = [p for p in workspace.parts(ROWS) if posixpath.basename(p).startswith(task)]
        with fs.open(paths[0], "wb") as questions, fs.open(paths[1], "wb") as answers:
            for batch in workspace.read(ROWS, parts=parts) if parts else ():
                lines = poleval_lines(pa.Table.from_batches([batch]))
                questions.write(lines[0].encode())
                answers.write(lines[1].encode())


def poleval_lines(examples: pa.Table) -> tuple[str, str]:
    examples = with_sentence_dots(examples)

    def flat(name: str) -> pa.ChunkedArray:
        spaced = pc.replace_substring_regex(examples[name], r"[\s\v\x{85}\x1c-\x1e\pZ]+", " ")
        return pc.replace_substring(spaced, MASK, "mask")

    def lines(first: pa.ChunkedArray, second: pa.ChunkedArray) -> str:
        joined = pc.binary_join_element_wise(first, second, "\t")
        return "".join(f"{line}\n" for line in joined.to_pylist())

    context = pc.binary_join_element_wise(flat("left"), flat("right"), MASK)
    return lines(flat("short"), context), lines(flat("form"), flat("lemma"))
