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
    """0 for a sense that only a dictionary's examples attest."""
    taught: bool
    """The examples are a site's own, so they outweigh the lexicon's cues and cautions."""


class LearntSenses:
    """Each sense with examples has a row among the model's own weights, in this order."""

    KEPT_ROW, FIRST_ROW = 1, 2

    def __init__(self, senses: Sequence[LearntSense]) -> None:
        self.senses = list(senses)
        self.lemma_counts: Counter[str] = Counter()
        self._by_key: dict[str, list[tuple[int, LearntSense]]] = defaultdict(list)
        self.rows = self.FIRST_ROW
        for sense in self.senses:
            has_row = sense.count > 0 and (sense.taught or sense.lemma != KEPT)
            self._by_key[key_of(sense.short)].append((self.rows * has_row, sense))
            self.rows += has_row
            self.lemma_counts[sense.lemma.lower()] += sense.count

    def resembling(self, written: str) -> Sequence[tuple[int, LearntSense]]:
        return self._by_key.get(key_of(written), ())
