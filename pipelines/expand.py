"""Expansion as a step of a user's own pipeline."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics

from abbr_core.errors import UnabbrError
from abbr_core.expansion.expand_job import shared_expander
from abbr_core.expansion.expander import BATCH_CHARACTERS, Locations, settings_of
from abbr_core.expansion.schema import EXPANSION
from abbr_core.expansion.settings import ExpansionSettings

Note = str | Mapping[str, Any]


class ExpandAbbreviations(beam.PTransform):  # type: ignore[misc]
    """Notes in, dicts with `expanded_text`, `tokens` and `mentions` out.

    A note is a string, which comes out as `text`, or a dict with its text at `text_field`, whose
    fields are all kept. The other arguments are those of `Expander.load`.
    """

    def __init__(
        self, model: Locations = "pl", *, text_field: str = "text", **options: Any
    ) -> None:
        super().__init__()
        settings = settings_of(model, **options)
        self._expand = _Expand(replace(settings, models=settings.models.pinned()), text_field)

    def expand(self, notes: beam.PCollection) -> beam.PCollection:
        batches = beam.BatchElements(
            BATCH_CHARACTERS, BATCH_CHARACTERS, element_size_fn=self._expand.size_of
        )
        return notes | "Batch" >> batches | "Expand" >> beam.ParDo(self._expand)


class _Expand(beam.DoFn):  # type: ignore[misc]
    def __init__(self, settings: ExpansionSettings, text_field: str) -> None:
        self._settings, self._text_field = settings, text_field
        self._version = repr(settings.described())

    def size_of(self, note: Note) -> int:
        return len(self._text_of(note)) + 1

    def process(self, notes: list[Note]) -> Iterator[dict[str, Any]]:
        rows = shared_expander(self._settings, self._version).expand(map(self._text_of, notes))
        applied = sum(mention["applied"] for row in rows for mention in row["mentions"])
        Metrics.counter("unabbr", "rows").inc(len(rows))
        Metrics.counter("unabbr", "applied").inc(applied)
        for note, row in zip(notes, rows, strict=True):
            if isinstance(note, str):
                yield row
            elif clashes := note.keys() & EXPANSION.names:
                raise UnabbrError(f"A note already has the field {min(clashes)!r}. Rename it.")
            else:
                yield {**note, **{name: row[name] for name in EXPANSION.names}}

    def _text_of(self, note: Note) -> str:
        text = note.get(self._text_field) if isinstance(note, Mapping) else note
        if not isinstance(text, str):
            raise UnabbrError(
                f"A note is neither a string nor a dict with one at {self._text_field!r}. Filter "
                "such notes out, or name the field with text_field."
            )
        return text
