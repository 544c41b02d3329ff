"""Counts that add up across batches, splits and runs."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self, SupportsInt

import numpy as np
import pyarrow as pa

from abbr_core.arrays import Ints

MIN_NOTES_TO_SHOW = 20
"""A spelling found in fewer notes may be a name, so it reaches no manifest, report or log."""

_STORED_FORMS = 2_000
_SHOWN_FORMS = 100


@dataclass
class Counts:
    counters: Counter[str] = field(default_factory=Counter)
    tallies: dict[str, Counter[str]] = field(default_factory=dict)
    """Keyed by our own words (methods, reasons, bins), never by note text."""
    form_uses: dict[str, Counter[str]] = field(default_factory=dict)
    form_notes: dict[str, Counter[str]] = field(default_factory=dict)

    def add(self, name: str, amount: SupportsInt = 1) -> None:
        self.counters[name] += int(amount)

    def tally(self, name: str, amounts: Mapping[str, SupportsInt]) -> None:
        """Adds to a breakdown whose keys are our own words."""
        self.tallies.setdefault(name, Counter()).update({k: int(n) for k, n in amounts.items()})

    def tally_forms(self, name: str, forms: pa.StringArray, note: Ints) -> None:
        """Counts note text: `forms[i]` was found in the batch's note `note[i]`.

        Only the most frequent forms of each split are stored, so totals are lower bounds.
        """
        if not len(forms):
            return
        encoded = forms.dictionary_encode()
        keys = encoded.dictionary.to_pylist()
        ids = encoded.indices.to_numpy()
        once_a_note = np.unique(note.astype(np.int64) * len(keys) + ids) % len(keys)
        for totals, found in ((self.form_uses, ids), (self.form_notes, once_a_note)):
            amounts = dict(zip(keys, np.bincount(found).tolist(), strict=True))
            totals.setdefault(name, Counter()).update(amounts)

    def merge(self, other: Counts) -> Self:
        self.counters.update(other.counters)
        for ours, theirs in (
            (self.tallies, other.tallies),
            (self.form_uses, other.form_uses),
            (self.form_notes, other.form_notes),
        ):
            for name, amounts in theirs.items():
                ours.setdefault(name, Counter()).update(amounts)
        for name, uses in self.form_uses.items():
            if len(uses) > 20 * _STORED_FORMS:
                self.form_uses[name] = kept = Counter(dict(_top(uses, 10 * _STORED_FORMS)))
                self.form_notes[name] = Counter({key: self.form_notes[name][key] for key in kept})
        return self

    def flat(self) -> dict[str, int]:
        """The counters, and the tallies as `name.key`."""
        keyed = {
            f"{name}.{key}": amount
            for name, amounts in self.tallies.items()
            for key, amount in amounts.items()
        }
        return {**self.counters, **keyed}

    def stored(self) -> dict[str, Any]:
        """JSON for the file beside a part. It holds note text."""
        return self._json(min_notes=1, limit=_STORED_FORMS)

    def shown(self) -> dict[str, Any]:
        """JSON for the manifest and the report; `forms` are `{name: {form: [uses, notes]}}`."""
        return self._json(MIN_NOTES_TO_SHOW, _SHOWN_FORMS)

    def _json(self, min_notes: int, limit: int) -> dict[str, Any]:
        forms = {}
        for name, uses in self.form_uses.items():
            notes = self.form_notes[name]
            common = {key: amount for key, amount in uses.items() if notes[key] >= min_notes}
            forms[name] = {key: [amount, notes[key]] for key, amount in _top(common, limit)}
        tallies = {name: dict(sorted(amounts.items())) for name, amounts in self.tallies.items()}
        return {"counters": dict(self.counters), "tallies": tallies, "forms": forms}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """The inverse of `stored` and of `shown`."""
        uses, notes = (
            {
                name: Counter({key: pair[side] for key, pair in forms.items()})
                for name, forms in stored["forms"].items()
            }
            for side in (0, 1)
        )
        tallies = {name: Counter(amounts) for name, amounts in stored["tallies"].items()}
        return cls(Counter(stored["counters"]), tallies, uses, notes)


def _top(amounts: Mapping[str, int], limit: int) -> list[tuple[str, int]]:
    return sorted(amounts.items(), key=lambda item: (-item[1], item[0]))[:limit]
