"""Finds the answers that stand in a phrase which gives their letters another sense."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Ints, flags
from abbr_core.expansion.decisions import Decisions
from abbr_core.languages.lookalikes import LOOKALIKES
from abbr_core.languages.protocol import Language

_REACH = 24


def lookalikes(decisions: Decisions, language: Language) -> Iterator[tuple[Ints, str]]:
    """Rows whose answer must not be applied, with the reason."""
    table = LOOKALIKES[language.code]
    answered = np.flatnonzero(decisions.confidence > 0)
    lemmas = pa.array(decisions.lemma[answered], pa.string())
    which = pc.index_in(lemmas, pa.array(table, pa.string())).fill_null(-1).to_numpy()
    for number, (phrases, rival) in enumerate(table.values()):
        if len(rows := answered[which == number]):
            around = decisions.mentions.take(rows).surroundings(_REACH)
            found = flags(pc.match_substring_regex(around, phrases, ignore_case=True))
            yield rows[found], f"it may be {rival}"
