"""Expands the abbreviations of notes in memory."""

import gc
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from abbr_core.corpus.counts import Counts
from abbr_core.errors import UnabbrError
from abbr_core.expansion.decider import Decider
from abbr_core.expansion.edits import edits_of
from abbr_core.expansion.rows import expansion_rows
from abbr_core.expansion.settings import MIN_CONFIDENCE, ExpansionSettings
from abbr_core.expansion.statistics import count_mentions
from abbr_core.lexicon.dictionary import read_dictionary
from abbr_core.lexicon.rules import Rules, read_rules
from abbr_core.models.cascade import ESCALATE_BELOW
from abbr_core.models.loading import ModelSettings, dictionaries_behind
from abbr_core.text.note_kinds import foreign_notes
from abbr_core.text.tokens import tokenize

Location = str | os.PathLike[str]
Locations = Location | Sequence[Location]

BATCH_CHARACTERS = 1 << 20


def settings_of(
    model: Locations = "pl",
    *,
    escalate_to: Locations = (),
    escalate_below: float = ESCALATE_BELOW,
    vote: str = "majority",
    device: str = "auto",
    min_confidence: float = MIN_CONFIDENCE,
    dictionary: Locations = (),
    rules: Location | None = None,
    encoding: str | None = None,
) -> ExpansionSettings:
    """The options of `unabbr expand`. Where one can be repeated, give one value or several."""
    models = ModelSettings(_listed(model), _listed(escalate_to), escalate_below, vote, device)
    rules_file = None if rules is None else os.fspath(rules)
    return ExpansionSettings(models, min_confidence, _listed(dictionary), rules_file, encoding)


def _listed(locations: Locations) -> tuple[str, ...]:
    several = [locations] if isinstance(locations, str | os.PathLike) else locations
    return tuple(os.fspath(location) for location in several)


class Expander:
    def __init__(self, settings: ExpansionSettings) -> None:
        dictionaries = [read_dictionary(path, settings.encoding) for path in settings.dictionaries]
        rules = read_rules(settings.rules, settings.encoding) if settings.rules else Rules()
        self.settings = settings
        behind = [senses for name in settings.models.names for senses in dictionaries_behind(name)]
        model = settings.models.load_for_running_text()
        self._decider = Decider(model, dictionaries, rules, settings.min_confidence, behind)

    @classmethod
    def load(cls, model: Locations = "pl", **options: Any) -> Expander:
        """Takes the arguments of `settings_of`."""
        return cls(settings_of(model, **options))

    def expand(self, notes: Iterable[str]) -> list[dict[str, Any]]:
        """For each note, its `text`, `expanded_text`, `tokens` and `mentions`, as in Parquet."""
        if isinstance(notes, str):
            raise UnabbrError("Give a list of notes: expand([note]).")
        rows = []
        for texts in _batches(notes):
            try:
                batch = self.expand_batch(pa.array(texts, pa.string()))
            except UnicodeEncodeError:
                raise UnabbrError("A note holds a lone surrogate. Decode it again.") from None
            rows += _rows(texts, batch)
        return rows

    def expand_batch(self, notes: pa.StringArray, counts: Counts | None = None) -> pa.RecordBatch:
        """`expanded_text`, `tokens` and `mentions`. Fastest on about a megabyte of notes."""
        tokens, language = tokenize(notes), self._decider.language
        foreign = foreign_notes(tokens, language)
        decisions = self._decider.decide(tokens, skipped=foreign)
        applied = self._decider.are_sure(decisions)
        rows = expansion_rows(decisions, edits_of(decisions, applied, language))
        if counts is not None:
            counts.add("other_language", foreign.sum())
            count_mentions(rows["mentions"], counts)
        return rows


def _batches(notes: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for number, note in enumerate(notes):
        if not isinstance(note, str):
            raise UnabbrError(f"Note {number} is {type(note).__name__}: give strings.")
        batch.append(note)
        if (size := size + len(note) + 1) >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _rows(texts: list[str], batch: pa.RecordBatch) -> list[dict[str, Any]]:
    # None of these objects is garbage, and searching them for some costs as much as making them.
    collecting = gc.isenabled()
    gc.disable()
    try:
        columns = batch["expanded_text"].to_pylist(), _token_lists(batch["tokens"])
        rows = zip(texts, *columns, batch["mentions"].to_pylist(), strict=True)
        return [
            {"text": text, "expanded_text": expanded, "tokens": tokens, "mentions": mentions}
            for text, expanded, tokens, mentions in rows
        ]
    finally:
        if collecting:
            gc.enable()


def _token_lists(column: pa.ListArray) -> list[list[dict[str, int | None]]]:
    """As `to_pylist`, which is several times slower."""
    *spans, mention = column.values.flatten()
    offsets = [span.to_numpy() for span in spans]
    if (largest := max(side.max(initial=0) for side in offsets)) < len(mention):
        # Offsets repeat among many notes, so each number is made once.
        numbers = np.arange(largest + 1).astype(object)
        offsets = [numbers.take(side) for side in offsets]
    fields = [*(side.tolist() for side in offsets), mention.to_pylist()]
    tokens = [
        {"expanded_start": a, "expanded_end": b, "start": start, "end": end, "mention": index}
        for a, b, start, end, index in zip(*fields, strict=True)
    ]
    return [tokens[start:stop] for start, stop in pairwise(column.offsets.to_pylist())]
