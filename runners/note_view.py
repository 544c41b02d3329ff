"""A note in the terminal, before and after."""

import unicodedata
from collections.abc import Mapping
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text


def print_note(row: Mapping[str, Any]) -> None:
    console, mentions = Console(), row["mentions"]
    before, after = _text(row["text"]), _text(row["expanded_text"])
    table = Table("short", "form", "lemma", "confidence", "reason", box=None, header_style="dim")
    for mention in mentions:
        style = "bold green" if mention["applied"] else "bold yellow"
        before.stylize(style, mention["start"], mention["end"])
        after.stylize(style, mention["expanded_start"], mention["expanded_end"])
        cells = [mention["short"], mention["form"] or "", mention["lemma"] or ""]
        table.add_row(*map(_text, [*cells, f"{mention['confidence']:.2f}", _reason(mention)]))
    console.rule(_text(f"{row['id']}, {row['processed_at']:%Y-%m-%d %H:%M}"), align="left")
    console.print(before, after, sep="\n\n", end="\n\n")
    if mentions:
        console.print(table, "")


def _reason(mention: Mapping[str, Any]) -> str:
    votes = mention["votes"]
    reason: str = mention["method"]
    if reason == "model" and votes:
        reason += f" {votes[0]['model']}"
    if reason == "vote":
        reason += " of " + ", ".join(f"{vote['model']} ({vote['form']})" for vote in votes)
    if mention["evidence"]:
        reason += f": {mention['evidence']}"
    return reason if mention["applied"] else f"not applied; {reason}"


def _text(plain: str) -> Text:
    """Markup stays text, and a control character becomes a space, so offsets still hold."""
    return Text("".join(" " if unicodedata.category(c) == "Cc" and c != "\n" else c for c in plain))
