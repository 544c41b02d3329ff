"""Where a note speaks of a short form itself, so that its long form would say nothing."""

from collections.abc import Sequence

import numpy as np

from abbr_core.arrays import Bools, is_any
from abbr_core.text.cues import are_acronyms
from abbr_core.text.guards import are_glosses
from abbr_core.text.mentions import Mentions

_QUOTES = '„“”"«»'
_REACH = 80


def are_spoken_of(mentions: Mentions, lemmas: Sequence[str | None]) -> Bools:
    """As in `Dziennik Ustaw (Dz.U.)` and `skrót „sp. j.”`. A quoted acronym is a title."""
    tokens = mentions.tokens
    around = mentions.neighbours(1, 2)
    last, following, beyond = tokens.initials(around).T
    closer = np.where(following == ord("."), beyond, following)
    found = are_glosses(mentions)
    quoted = is_any(last, _QUOTES) & is_any(closer, _QUOTES) & tokens.glued[mentions.first]
    found[quoted] |= ~are_acronyms(mentions.take(quoted))
    rows = np.flatnonzero(is_any(last, "([:") & is_any(closer, ")]"))
    before = mentions.take(rows).contexts(_REACH)[0].to_pylist()
    for row, text in zip(rows.tolist(), before, strict=True):
        found[row] |= _ends_with_words(text, lemmas[row] or "")
    return found


def _ends_with_words(text: str, lemma: str) -> bool:
    """Whether the last few words hold all those of the lemma, in any form."""
    words = lemma.lower().split()
    last = " ".join(text.lower().split()[-len(words) - 2 :])
    return bool(words) and all(word[: max(len(word) - 2, 3)] in last for word in words)
