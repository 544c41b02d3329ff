"""The data card, `_README.md`: what a training set was made from, how, and what was dropped."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from abbr_core.corpus.counts import Counts
from abbr_core.corpus.files import shown
from abbr_core.corpus.workspace import Workspace

CARD = "_README.md"
_LISTED_SOURCES = 50


@dataclass(frozen=True)
class WriteCard:
    settings: Mapping[str, Any]
    label = "Write the data card"

    def tasks(self, workspace: Workspace) -> Sequence[str]:
        return [CARD]

    def run(self, task: str, workspace: Workspace, counts: Counts) -> None:
        sources = {shown(uri): record.records for uri, record in workspace.inputs.items()}
        workspace.write_file(task, render_card(self.settings, sources, workspace.counts).encode())


def dropped(counts: Counts) -> dict[str, int]:
    """By reason, in the order in which they apply."""
    tally = counts.tallies.get("dropped", Counter())
    reasons = ("no suitable word", "excluded", "duplicate", "over cap")
    unsure = {reason: tally[reason] for reason in tally.keys() & {"teacher unsure"}}
    over_limit = counts.counters["available"] - counts.counters["examples"] - sum(unsure.values())
    return (
        {reason: tally.get(reason, 0) for reason in reasons} | {"over limit": over_limit} | unsure
    )


def render_card(settings: Mapping[str, Any], sources: Mapping[str, int], counts: Counts) -> str:
    splits = sorted(counts.tallies["splits"], reverse=True)
    listed = sorted(sources.items())
    rest = listed[_LISTED_SOURCES:]
    rows = [(f"`{name}`".replace("|", r"\|"), size) for name, size in listed[:_LISTED_SOURCES]]
    rows += [(f"{len(rest):,} more files", sum(size for _, size in rest))] if rest else []
    lines = [
        "---",
        f"language: {json.dumps([settings['language']])}",
        "configs:",
        "- config_name: default",
        "  data_files:",
        *(f"  - {{split: {split}, path: {split}-*.parquet}}" for split in splits),
        "---",
        "",
        "# Synthetic abbreviations",
        "",
        f"{counts.counters['examples']:,} examples made by `unabbr synth`. `left + form + right` "
        "is the source text, and `short` stands for `form`, whose base form is `lemma`. The "
        "strategy `teacher` has `short` in the source, and is model-labelled. No person checked "
        "any. They quote the sources, whose terms and confidentiality carry over.",
        *_table("Source", "Records", rows),
        *_table("Split", "Examples", counts.tallies["splits"].most_common()),
        *_table("Method", "Examples", counts.tallies["methods"].most_common()),
        *_table("Strategy", "Uses", counts.tallies["strategies"].most_common()),
        *_table("Reason to drop", "Examples", dropped(counts).items()),
        "",
        f"Notes too short to fill a window: {counts.counters['short_notes']:,}.",
        *_table("Setting", "Value", ((k, f"`{json.dumps(v)}`") for k, v in settings.items())),
    ]
    return "\n".join(lines) + "\n"


def _table(key: str, value: str, rows: Iterable[tuple[str, int | str]]) -> list[str]:
    cells = [
        f"| {name} | {f'{cell:,}' if isinstance(cell, int) else cell} |" for name, cell in rows
    ]
    return ["", f"| {key} | {value} |", "|---|---|", *cells]
