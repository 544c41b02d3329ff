"""What holds where a note defines one short form more than once.

A `group` numbers the definitions of one short form in one note alike.
"""

from difflib import SequenceMatcher
from functools import lru_cache

import numpy as np

from abbr_core.acronyms.definitions import Definitions
from abbr_core.arrays import Bools, Ints
from abbr_core.lexicon.variants import long_key
from abbr_core.text.mentions import Mentions

# In characters. Further on, an author may have gone back to the first sense without saying so.
_SECOND_SENSE_REACH = 1000
_ALIKE, _COMPARED_LETTERS = 0.7, 100


def restated_by(definitions: Definitions, group: Ints, lemmas: list[str]) -> Ints:
    """Each definition, or the surest of its group where that at most adds or drops words.

    `cerebrospinal (CSF) fluid` gives no second sense to `cerebrospinal fluid (CSF)`.
    """
    ranked = np.argsort(-definitions.confidence.round(3), kind="stable")
    _, first, own_group = np.unique(group[ranked], return_index=True, return_inverse=True)
    chosen = np.arange(len(definitions))
    for index, surest in zip(ranked.tolist(), ranked[first][own_group].tolist(), strict=True):
        own, other = long_key(lemmas[index]), long_key(lemmas[surest])
        if own in other or other in own:
            chosen[index] = surest
    return chosen


def are_contested(
    uses: Mentions, nearest: Ints, definitions: Definitions, group: Ints, lemmas: list[str]
) -> Bools:
    """Whether each use could as well have another sense than its `nearest` definition's."""
    first_senses: dict[int, str] = {}
    divided: set[int] = set()
    after_second_sense = np.zeros(len(definitions), bool)
    for index, (key, lemma) in enumerate(zip(group.tolist(), lemmas, strict=True)):
        first = first_senses.setdefault(key, lemma)
        if key in divided or (first != lemma and not _are_rewordings(first, lemma)):
            divided.add(key)
            after_second_sense[index] = True
    distance = uses.start - definitions.short.end[nearest]
    is_far = after_second_sense[nearest] & (distance > _SECOND_SENSE_REACH)
    return np.where(distance < 0, np.isin(group, list(divided))[nearest], is_far)


@lru_cache(maxsize=1 << 12)
def _are_rewordings(one: str, other: str) -> bool:
    """As `bone mineral density` and `bone mass density` are."""
    one, other = (long_key(lemma)[:_COMPARED_LETTERS] for lemma in (one, other))
    return SequenceMatcher(None, one, other).ratio() >= _ALIKE
