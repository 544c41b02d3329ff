"""PolEval's files: two tab-separated columns, with no header and no quoting."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import fsspec

from abbr_core.corpus.tables import read_text
from abbr_core.errors import UnabbrError

MASK = "<mask>"


class Question(NamedTuple):
    left: str
    short: str
    right: str


def read_pairs(path: str, encoding: str | None = None) -> list[tuple[str, str]]:
    """The two columns of each line. A blank line is a pair of empty answers, unless it ends all."""
    lines = read_text(path, encoding).rstrip("\n").split("\n")
    pairs = []
    for number, line in enumerate(lines if lines != [""] else [], start=1):
        cells = line.split("\t") if line else ["", ""]
        if len(cells) != 2:
            raise UnabbrError(
                f"{path}, line {number}: expected 2 columns with a tab between them, but found "
                f"{len(cells)}."
            )
        pairs.append((cells[0], cells[1]))
    return pairs


def read_questions(path: str, encoding: str | None = None) -> list[Question]:
    """An `in.tsv`: a phrase, and its context with `<mask>` in the phrase's place."""
    questions = []
    for number, (short, context) in enumerate(read_pairs(path, encoding), start=1):
        left, mask, right = context.partition(MASK)
        if not mask or not short.strip(" \u200b\ufeff").strip():
            raise UnabbrError(
                f"{path}, line {number}: expected a phrase, a tab, and a context with {MASK} in it."
            )
        questions.append(Question(left, short.strip(), right))
    return questions


def write_pairs(path: str, pairs: Iterable[tuple[str, str]]) -> None:
    lines = ("\t".join(re.sub(r"[\t\r\n]", " ", cell) for cell in pair) + "\n" for pair in pairs)
    content = "".join(lines).encode()
    try:
        with fsspec.open(path, "wb", compression="infer") as file:
            file.write(content)
    except OSError as error:
        raise UnabbrError(f"Cannot write {path} ({type(error).__name__}).") from None


def as_poleval_spaces(answer: str) -> str:
    """PolEval's gold has two spaces after a dot that stays inside a phrase: `II.  miejsce`."""
    return re.sub(r"\. +(?=\S)", ".  ", answer)


def alternatives(answer: str) -> list[str]:
    """A gold answer may list several, as in `przeciw; przeciwko`."""
    return [part.strip() for part in answer.split(";")]
