"""What the Abbreviation Explorer shows of a `uad` model, as plain data."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from abbr_core.acronyms import uad
from abbr_core.acronyms.evidence import Evidence, answered_right
from abbr_core.acronyms.uad import Method, SenseSpace
from abbr_core.arrays import Bools, Floats, Ints, unit_rows
from abbr_core.errors import UnabbrError
from abbr_core.lexicon.rules import Rules
from abbr_core.models.storage import ModelFolder, write_model

PAGE = 50
NEAREST = 30
FEW_NOTES = 5
_PAIRED_SENSES = 100
"""Of one short form, the commonest first: pairs grow with the square of this."""
_PLOTTED_SENSES = 10
_NEIGHBOUR_WORDS = 20_000

Json = dict[str, Any]


class Exploration:
    def __init__(self, folder: ModelFolder) -> None:
        if folder.kind != uad.KIND:
            raise UnabbrError(
                f"{folder.name} is not a `uad` model, so it has no sense vectors to explore. Train "
                "one with `unabbr train MINED --kind uad`; its rules then apply to any model."
            )
        self._evidence = Evidence.read(folder)
        self.model = uad.load(folder)
        self._space, self._inventory = self.model.space, self.model.space.inventory
        # All senses lean one way, the rare ones most; without that, distances are about meaning.
        self._directions = unit_rows(self._space.vectors - self._space.vectors.mean(axis=0))
        self._ambiguous = np.array([self._inventory.spans[s][1] > 1 for s in self._inventory.short])

    def summary(self, rules: Rules) -> Json:
        distances = self._pairs[2]
        return {
            "model": self.model.name,
            "shorts": len(self._inventory.spans),
            "senses": len(self._inventory),
            "histogram": np.histogram(distances, 40, (0, 2))[0].tolist(),
            "before": self._held_out(Rules(), np.flatnonzero(self._ambiguous)),
            "after": self._held_out(rules, np.flatnonzero(self._ambiguous)),
        }

    def pairs(
        self, rules: Rules, low: float, high: float, query: str, notes: int, page: int
    ) -> Json:
        """The nearest first. `notes` is the fewest that the rarer sense of a pair may have."""
        first, second, distance = self._pairs
        hit, counts = self._matching(query), self._inventory.notes
        wanted = (distance >= low) & (distance <= high) & (hit[first] | hit[second])
        found = np.flatnonzero(wanted & (np.minimum(counts[first], counts[second]) >= notes))
        rows = [
            {
                "distance": float(distance[i]),
                "senses": [self._sense(first[i], rules), self._sense(second[i], rules)],
            }
            for i in found[page * PAGE : (page + 1) * PAGE]
        ]
        return {"total": len(found), "page_size": PAGE, "rows": rows}

    def lacking(self, rules: Rules, query: str, page: int) -> Json:
        """The senses with few examples, those that compete with the commonest senses first."""
        inventory = self._inventory
        found = np.flatnonzero(
            self._ambiguous & (inventory.notes < FEW_NOTES) & self._matching(query)
        )
        rival = np.array([self._commonest_rival(row) for row in found.tolist()], np.int64)
        order = np.argsort(-inventory.notes[rival], kind="stable")[page * PAGE : (page + 1) * PAGE]
        rows = [
            {"senses": [self._sense(rival[i], rules), self._sense(found[i], rules)]} for i in order
        ]
        return {"total": len(found), "page_size": PAGE, "rows": rows, "few": FEW_NOTES}

    def detail(self, rules: Rules, first: int, second: int) -> Json:
        inventory, pair = self._inventory, (first, second)
        known = min(pair) >= 0 and max(pair) < len(inventory) and first != second
        if not known or inventory.short[first] != inventory.short[second]:
            raise UnabbrError("This model has no such pair. Choose one from the list.")
        start, count = inventory.spans[inventory.short[first]]
        rows = np.arange(start, start + count)
        usages = self._evidence.usage.take(list(pair)).to_pylist()
        ours, theirs = (dict(zip(u["words"], u["counts"], strict=True)) for u in usages)
        shared = sorted(ours.keys() & theirs.keys(), key=lambda w: (-min(ours[w], theirs[w]), w))
        senses = [
            self._sense(row, rules) | {"examples": usage["examples"], "nearest": self._nearest(row)}
            for row, usage in zip(pair, usages, strict=True)
        ]
        choices = [(first, second), (second, first), (first, None), (second, None)]
        return {
            "distance": _distance(self._directions[first] @ self._directions[second]).item(),
            "senses": senses,
            "shared": [[word, ours[word], theirs[word]] for word in shared[:NEAREST]],
            "plot": self._plot(np.union1d(rows[:_PLOTTED_SENSES], pair), rules),
            "held_out": self._held_out(rules, rows),
            "choices": [self._choice(rules, rows, *choice) for choice in choices],
        }

    def write_ruled(self, rules: Rules, method: Method, output: str) -> None:
        """A copy of the model with the rules applied to its vectors."""
        space, new_rows = self._space.ruled(rules, method)
        description, files = replace(self.model, space=space).stored()
        description |= {"rules": rules.fingerprint, "rules_applied_by": method}
        files |= self._evidence.moved(new_rows).files()
        write_model(output, uad.KIND, self.model.language, description, files)

    @cached_property
    def _pairs(self) -> tuple[Ints, Ints, Floats]:
        parts = [np.zeros((2, 0), np.int64)]
        for start, count in self._inventory.spans.values():
            if count > 1:
                parts.append(start + np.stack(np.triu_indices(min(count, _PAIRED_SENSES), 1)))
        first, second = np.concatenate(parts, axis=1)
        vectors = self._directions
        distance = _distance(np.einsum("ij,ij->i", vectors[first], vectors[second]))
        order = np.argsort(distance, kind="stable")
        return first[order], second[order], distance[order]

    def _matching(self, query: str) -> Bools:
        query, inventory = query.strip().casefold(), self._inventory
        exact = np.array([short.casefold() == query for short in inventory.short], bool)
        if exact.any() and len(query) <= 3:
            return exact
        pairs = zip(inventory.short, inventory.sense, strict=True)
        return np.array([query in f"{short} {sense}".casefold() for short, sense in pairs], bool)

    def _commonest_rival(self, row: int) -> int:
        start, _ = self._inventory.spans[self._inventory.short[row]]
        return start + int(start == row)

    def _sense(self, row: int, rules: Rules) -> Json:
        short, sense, notes = (
            getattr(self._inventory, c)[row] for c in ("short", "sense", "notes")
        )
        ruled = rules.resolve(short, sense)
        return {
            "id": int(row),
            "short": short,
            "sense": sense,
            "notes": int(notes),
            "few": bool(notes < FEW_NOTES),
            "ruled": ruled and {"name": ruled.name, "to": ruled.lemma},
        }

    @cached_property
    def _word_directions(self) -> Floats:
        return unit_rows(self.model.words.vectors[:_NEIGHBOUR_WORDS])

    def _nearest(self, row: int) -> list[tuple[str, float]]:
        distances = _distance(self._word_directions @ self._directions[row])
        order = np.argsort(distances, kind="stable")[:NEAREST]
        words = self.model.words.text.take(order).to_pylist()
        return list(zip(words, distances[order].tolist(), strict=True))

    def _plot(self, rows: Ints, rules: Rules) -> list[Json]:
        """The senses on their first two principal components."""
        centred = self._directions[rows] - self._directions[rows].mean(axis=0)
        left, sizes, _ = np.linalg.svd(centred, full_matrices=False)
        places = (left[:, :2] * sizes[:2]).tolist()
        return [self._sense(row, rules) | {"at": at} for row, at in zip(rows, places, strict=True)]

    def _choice(self, rules: Rules, rows: Ints, source: int, target: int | None) -> Json:
        inventory = self._inventory
        to = None if target is None else inventory.sense[target]
        rule = {"short": inventory.short[source], "sense": inventory.sense[source], "to": to}
        try:
            changed = rules.with_rule(inventory.short[source], inventory.sense[source], to)
        except UnabbrError as error:
            return rule | {"refused": str(error)}
        return rule | {"held_out": self._held_out(changed, rows)}

    def _held_out(self, rules: Rules, rows: Ints) -> Json:
        """Of the held-out notes of these senses, how many are answered right under the rules."""
        part = SenseSpace(self._inventory.take(rows), self._space.vectors[rows], self._space.prior)
        space, new_rows = part.ruled(rules, "remove")
        notes = np.flatnonzero(np.isin(self._evidence.senses, rows))
        senses = new_rows[np.searchsorted(rows, self._evidence.senses[notes])]
        right = answered_right(
            space, self._evidence.contexts[notes[senses >= 0]], senses[senses >= 0]
        )
        return {"right": int(right.sum()), "notes": len(right)}


def _distance(cosines: Floats) -> Floats:
    return np.round(np.maximum(1 - np.asarray(cosines, np.float64), 0), 3)
