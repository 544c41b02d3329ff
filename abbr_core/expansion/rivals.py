"""Finds the answers that stand among the words of another sense of their letters.

A dictionary seldom lists every sense, so its only one for `MAC` need not be the note's.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, flags
from abbr_core.expansion.decisions import Decisions
from abbr_core.lexicon.rivals import REACH, own_and_others, rivals_by_short
from abbr_core.text.tokens import compose

_OUTRANKING = ("rule", "definition")


def contested(decisions: Decisions, sure: Bools, language: str) -> Iterator[tuple[Ints, str]]:
    """Of the `sure` rows, those whose answer must not be applied, with the reason."""
    rows = np.flatnonzero(sure & ~np.isin(decisions.method, _OUTRANKING))
    shorts = pc.utf8_rtrim(decisions.mentions.take(rows).short, ".")
    shorts = pc.replace_substring_regex(shorts, "([A-Z]{2})s$", r"\1")
    is_listed = flags(pc.is_in(shorts, pa.array(rivals_by_short(language), pa.string())))
    rows, shorts = rows[is_listed], shorts.filter(is_listed).to_pylist()
    asked, uses = decisions.mentions.take(rows), defaultdict(list)
    for use, key in enumerate(zip(asked.note.tolist(), shorts, decisions.lemma[rows], strict=True)):
        uses[key].append(use)
    around = pc.utf8_lower(compose(asked.surroundings(REACH))).to_pylist()
    for (_, short, lemma), alike in uses.items():
        own, others = own_and_others(short, lemma, language)
        for rival in others:
            distances = [rival.distance(around[use]) for use in alike]
            if min(distances) <= REACH:
                # A note keeps to one sense, so a cue at one use speaks against the others too.
                loses = np.minimum(distances, REACH + 1) <= [own.distance(around[u]) for u in alike]
                yield rows[alike][loses], f"it may be {rival.names[0]}"
