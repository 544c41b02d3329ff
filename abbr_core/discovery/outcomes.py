"""What `expand` makes of the sampled occurrences."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.expansion.expander import Expander
from abbr_core.expansion.settings import ExpansionSettings
from abbr_core.models.loading import ModelSettings
from abbr_core.synth.prose import Prose, Spans


@lru_cache(maxsize=1)
def _expander(models: ModelSettings) -> Expander:
    return Expander(ExpansionSettings(models))


def outcomes(prose: Prose, spans: Spans, models: ModelSettings | None) -> dict[str, pa.Array]:
    """Columns of `OCCURRENCES`, from the mention that covers each span; null where none does."""
    nothing = dict.fromkeys(("applied", "confidence", "form", "lemma"), pa.nulls(len(spans)))
    if models is None or not len(spans):
        return nothing
    tokens = prose.tokens
    notes = np.unique(tokens.note[spans.first])
    mentions = _expander(models).expand_batch(tokens.notes.take(notes))["mentions"]
    if not len(found := pc.list_flatten(mentions)):
        return nothing
    base = tokens.note_offsets[notes[pc.list_parent_indices(mentions).to_numpy()]]
    start, end = (base + found.field(name).to_numpy() for name in ("start", "end"))
    begins, ends = tokens.start[spans.first], tokens.end[spans.stop - 1]
    at = np.maximum(np.searchsorted(start, begins, side="right") - 1, 0)
    covering = found.take(pa.array(at, mask=(begins < start[at]) | (begins >= end[at])))
    columns = {name: pc.struct_field(covering, name) for name in nothing}
    # The answer for `dr hab.` is none for `dr` alone, nor that for `m²` for `m`. A dot may differ.
    by_dot = tokens.code_points[np.maximum(end[at], ends) - 1] == ord(".")
    same = (start[at] == begins) & (np.abs(end[at] - ends) <= by_dot)
    return columns | {name: pc.if_else(same, columns[name], None) for name in ("form", "lemma")}
