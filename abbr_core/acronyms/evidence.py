"""What a `uad` model keeps of its training data, for the Explorer."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from abbr_core.acronyms.inventory import Candidates
from abbr_core.acronyms.uad import SenseSpace
from abbr_core.arrays import Bools, Floats, Ints, ranges
from abbr_core.models.storage import ModelFolder

_USAGE_FILE, _HELD_OUT_FILE = "usage.parquet", "held-out.safetensors"
CONTEXT_WORDS = 150
USAGE = pa.schema(
    [
        ("words", pa.list_(pa.string())),
        ("counts", pa.list_(pa.int32())),
        (
            "examples",
            pa.list_(pa.struct([(part, pa.string()) for part in ("left", "short", "right")])),
        ),
    ]
)


@dataclass(frozen=True, eq=False)
class Evidence:
    usage: pa.Table
    """`USAGE` for each sense: the words most often near it, and a few of its sentences."""
    contexts: Floats
    """The mean word vector of each note that was held out of training."""
    senses: Ints
    """The right sense of each of those."""

    @classmethod
    def read(cls, folder: ModelFolder) -> Evidence:
        held = folder.read_arrays(_HELD_OUT_FILE)
        return cls(folder.read_table(_USAGE_FILE), held["contexts"], held["senses"])

    def files(self) -> dict[str, Any]:
        held = {"contexts": self.contexts, "senses": self.senses}
        return {_USAGE_FILE: self.usage, _HELD_OUT_FILE: held}

    def moved(self, new_rows: Ints) -> Evidence:
        """For senses that rules have joined or deleted."""
        groups = defaultdict(list)
        for new_row, usage in zip(new_rows.tolist(), self.usage.to_pylist(), strict=True):
            groups[new_row].append(usage)
        rows = [_joined(groups[new_row]) for new_row in range(new_rows.max(initial=-1) + 1)]
        kept = new_rows[self.senses] >= 0
        usage = pa.Table.from_pylist(rows, USAGE)
        return Evidence(usage, self.contexts[kept], new_rows[self.senses[kept]])


def usage_of(words: Counter[str], examples: Sequence[Any]) -> dict[str, Any]:
    top = sorted(words, key=lambda word: (-words[word], word))[:CONTEXT_WORDS]
    return {"words": top, "counts": [words[word] for word in top], "examples": examples}


def _joined(usages: Sequence[dict[str, Any]]) -> dict[str, Any]:
    words: Counter[str] = Counter()
    for usage in usages:
        words.update(dict(zip(usage["words"], usage["counts"], strict=True)))
    return usage_of(words, [example for usage in usages for example in usage["examples"]])


def rivals_of(space: SenseSpace, senses: Ints) -> Candidates:
    """For each sense, all those of its short form."""
    inventory = space.inventory
    spans = [inventory.spans[inventory.short[sense]] for sense in senses.tolist()]
    first, count = np.array(spans, np.int64).reshape(-1, 2).T
    return Candidates(ranges(first, count), count)


def answered_right(space: SenseSpace, contexts: Floats, senses: Ints) -> Bools:
    if not len(senses):
        return np.zeros(0, bool)
    candidates = rivals_of(space, senses)
    return np.equal(candidates.sense[candidates.best(space.scores(contexts, candidates))], senses)
