"""What `expand` makes of the sampled occurrences."""

from functools import lru_cache

import numpy as np
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Floats
from abbr_core.expansion.expander import Expander
from abbr_core.expansion.settings import ExpansionSettings
from abbr_core.models.loading import ModelSettings
from abbr_core.synth.prose import Prose, Spans


@lru_cache(maxsize=1)
def _expander(models: ModelSettings) -> Expander:
    return Expander(ExpansionSettings(models))


def outcomes(prose: Prose, spans: Spans, models: ModelSettings | None) -> tuple[Bools, Floats]:
    """Whether an applied mention covers each span, and that mention's confidence."""
    applied, confidence = np.zeros(len(spans), bool), np.zeros(len(spans), np.float32)
    if models is None or not len(spans):
        return applied, confidence
    tokens = prose.tokens
    notes = np.unique(tokens.note[spans.first])
    mentions = _expander(models).expand_batch(tokens.notes.take(notes))["mentions"]
    found = pc.list_flatten(mentions)
    if len(found):
        base = tokens.note_offsets[notes[pc.list_parent_indices(mentions).to_numpy()]]
        start, end = (base + found.field(name).to_numpy() for name in ("start", "end"))
        at = np.maximum(np.searchsorted(start, tokens.start[spans.first], side="right") - 1, 0)
        covered = (start[at] <= tokens.start[spans.first]) & (tokens.start[spans.first] < end[at])
        applied = covered & found.field("applied").to_numpy(zero_copy_only=False)[at]
        confidence = found.field("confidence").fill_null(0).to_numpy()[at] * applied
    return applied, confidence
