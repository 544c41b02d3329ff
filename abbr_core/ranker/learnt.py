"""The senses that a ranker saw in its labelled examples."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from abbr_core.lexicon.senses import key_of

KEPT = ""
"""The lemma of "not an abbreviation"."""


@dataclass(frozen=True)
class LearntSense:
    short: str
    lemma: str
    form: str
    """The only form that it takes; empty where the lemma inflects."""
    count: int
    taught: bool
    """The examples are a site's own, so they outweigh the lexicon's cues and cautions."""


class LearntSenses:
    """A sense's place in the list, plus `FIRST_ROW`, is its row among the model's own weights."""

    KEPT_ROW, FIRST_ROW = 1, 2

    def __init__(self, senses: Sequence[LearntSense]) -> None:
        self.senses = list(senses)
        self.lemma_counts: Counter[str] = Counter()
        self._by_key: dict[str, list[tuple[int, LearntSense]]] = defaultdict(list)
        for row, sense in enumerate(self.senses, self.FIRST_ROW):
            self._by_key[key_of(sense.short)].append((row, sense))
            self.lemma_counts[sense.lemma.lower()] += sense.count

    @property
    def rows(self) -> int:
        return self.FIRST_ROW + len(self.senses)

    def resembling(self, written: str) -> Sequence[tuple[int, LearntSense]]:
        return self._by_key.get(key_of(written), ())
