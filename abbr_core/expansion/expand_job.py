"""The `expand` job."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import pyarrow as pa

from abbr_core.corpus.counts import Counts
from abbr_core.corpus.job import ROWS, Job, Output
from abbr_core.errors import UnabbrError
from abbr_core.expansion.expander import Expander
from abbr_core.expansion.schema import EXPANSION
from abbr_core.expansion.settings import ExpansionSettings

_SIZEABLE_RUN = 20
_NEARLY_ALL = 0.9
_loading = threading.Lock()


def shared_expander(settings: ExpansionSettings, version: str) -> Expander:
    """One for each process. `version` changes with the content of the models and side files."""
    with _loading:
        return _expander(settings, version)


@lru_cache(maxsize=4)
def _expander(settings: ExpansionSettings, version: str) -> Expander:
    return Expander(settings)


@dataclass(frozen=True)
class ExpandJob(Job):
    name = "expand"
    row_per_note = True
    expansion: ExpansionSettings = ExpansionSettings()  # noqa: RUF009

    @cached_property
    def _described(self) -> Mapping[str, Any]:
        return self.expansion.described()

    def settings(self) -> Mapping[str, Any]:
        return self._described

    def outputs(self) -> Mapping[str, Output]:
        return {ROWS: Output(EXPANSION)}

    def load(self) -> None:
        shared_expander(self.expansion, repr(self._described))

    def process(self, notes: pa.RecordBatch, counts: Counts) -> Mapping[str, pa.RecordBatch]:
        expander = shared_expander(self.expansion, repr(self._described))
        return {ROWS: expander.expand_batch(notes["text"], counts)}

    def check(self, counts: Counts) -> None:
        notes, foreign = counts.counters["rows"], counts.counters["other_language"]
        if notes >= _SIZEABLE_RUN and foreign >= _NEARLY_ALL * notes:
            raise UnabbrError(
                f"{foreign:,} of {notes:,} notes are not in the model's language "
                f"({self._described['language']}). Choose another with --model, such as `en` or "
                "`pl`, and add --reprocess."
            )

    def summary(self, counts: Counts) -> Sequence[str]:
        found = counts.counters
        lines = [
            f"Mentions: {found['applied']:,} applied, {found['abstained']:,} abstained, "
            f"{found['unresolved']:,} unresolved"
        ]
        if foreign := found["other_language"]:
            lines.append(f"Notes in another language, passed through unchanged: {foreign:,}")
        return lines
