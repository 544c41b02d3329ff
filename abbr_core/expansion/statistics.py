"""What a run counts about its mentions."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import flags, owners
from abbr_core.corpus.counts import Counts


def count_mentions(column: pa.ListArray, counts: Counts) -> None:
    mentions, note = column.values, owners(np.diff(column.offsets.to_numpy()))
    short, form, method = (mentions.field(name) for name in ("short", "form", "method"))
    applied, answered = flags(mentions.field("applied")), flags(form.is_valid())
    counts.add("applied", applied.sum())
    counts.add("abstained", (answered & ~applied).sum())
    counts.add("unresolved", (~answered).sum())
    methods = pc.value_counts(method).flatten()
    counts.tally("methods", dict(zip(*(side.to_pylist() for side in methods), strict=True)))
    tenths = (mentions.field("confidence").to_numpy()[answered] * 10).astype(int).clip(0, 9)
    counts.tally("confidence", {f"0.{tenth}": n for tenth, n in enumerate(np.bincount(tenths))})

    # A definition's words are the note's own, so they are not shown.
    shown = pc.if_else(pc.equal(method, "definition"), "(as its note defines it)", form)
    expansions = pc.binary_join_element_wise(short, shown, " → ")
    counts.tally_forms("expansions", expansions.filter(applied), note[applied])
    counts.tally_forms("unresolved", short.filter(~applied), note[~applied])
