"""Scores as the terminal shows them."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from abbr_core.evaluation.scores import Scores


def print_json(figures: Any) -> None:
    click.echo(json.dumps(_plain(figures), indent=1, ensure_ascii=False))


def print_scores(columns: Mapping[str, Scores]) -> None:
    """Side by side, and then the first one's worst confusions."""
    figures = [_figures(scores) for scores in columns.values()]
    rows = [[name, *(column[name] for column in figures)] for name in figures[0]]
    print_table(["", *columns], rows)
    if confusions := next(iter(columns.values())).confusions:
        print_table(["Expected lemma", "Answered", "Rows"], [list(row) for row in confusions])


def print_table(header: list[str], rows: list[list[Any]]) -> None:
    table = Table(*header, box=None, padding=(0, 2, 0, 0))
    for row in rows:
        table.add_row(*(Text(f"{x:.2f}" if isinstance(x, float) else str(x)) for x in row))
    Console().print(table, "")


def _figures(scores: Scores) -> dict[str, Any]:
    return {
        "Rows": scores.rows,
        "Af (inflected form)": scores.af,
        "Ab (base form)": scores.ab,
        "Score (0.25 Af + 0.75 Ab)": scores.score,
        "Score, any of several answers": scores.score_any_answer,
        "Accuracy (both right)": scores.accuracy,
        "Weighted P / R / F1": " / ".join(f"{value:.2f}" for value in scores.weighted),
        "Macro P / R / F1": " / ".join(f"{value:.2f}" for value in scores.macro),
    }


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        value = vars(value)
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return round(value, 4) if isinstance(value, float) else value
