"""`mine`'s examples as the whole-note models see them: one for each note and sense."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.acronyms.inventory import Inventory
from abbr_core.errors import UnabbrError
from abbr_core.lexicon.rules import Rules, read_rules
from abbr_core.lexicon.variants import long_key, singular_short
from abbr_core.training.examples import stream_examples
from abbr_core.training.request import TrainRequest
from abbr_core.training.spelled_out import SpelledOut

SenseKey = tuple[str, str]

_BATCH_ROWS = 1024


def sense_key(short: str, lemma: str) -> SenseKey:
    return singular_short(short), long_key(lemma)


class NoteExamples:
    """One pass over DATA in a seeded order, which keeps up to `per_sense` notes of each sense."""

    def __init__(self, request: TrainRequest, per_sense: int, rules: str | None = None) -> None:
        self.rules = read_rules(rules) if rules else Rules()
        self._request, self._per_sense = request, per_sense
        self._notes: Counter[SenseKey] = Counter()
        self._lemmas: dict[SenseKey, str] = {}
        self._defined: set[int] = set()

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        seen: set[int] = set()
        for batch in self._stream():
            columns = (batch[name].to_pylist() for name in ("source_id", "short", "lemma"))
            kept, lemmas = [], []
            for row, (source, short, lemma) in enumerate(zip(*columns, strict=True)):
                self._defined.add(hash((source, singular_short(short))))
                if self.rules and (ruled := self.rules.resolve(short, lemma)):
                    if ruled.lemma is None:
                        continue
                    lemma = ruled.lemma
                key = sense_key(short, lemma)
                if (mark := hash((source, key))) not in seen:
                    seen.add(mark)
                    self._notes[key] += 1
                    self._lemmas.setdefault(key, lemma)
                    if self._notes[key] <= self._per_sense:
                        kept.append(row)
                        lemmas.append(lemma)
            if kept:
                place = batch.schema.get_field_index("lemma")
                yield batch.take(kept).set_column(place, "lemma", pa.array(lemmas))
        if not seen:
            raise UnabbrError(
                f"There are no examples in {', '.join(self._request.data)}. Mine a corpus that "
                "defines its acronyms, as in `body mass index (BMI)`."
            )

    def inventory(self) -> Inventory:
        """Once the pass is over."""
        keys = sorted(self._notes, key=lambda key: (key[0], -self._notes[key], key[1]))
        notes = np.array([self._notes[key] for key in keys])
        return Inventory([key[0] for key in keys], [self._lemmas[key] for key in keys], notes)

    def spelled_out(self, inventory: Inventory) -> Iterator[pa.RecordBatch]:
        """A second pass, for at most as many notes as define each sense."""
        room = np.minimum(inventory.notes, self._per_sense - inventory.notes)
        finder = SpelledOut(inventory, room, lambda *pair: hash(pair) in self._defined)
        read: set[int] = set()
        for batch in self._stream():
            new = {
                source: row
                for row, source in enumerate(batch["source_id"].to_pylist())
                if hash(source) not in read
            }
            read.update(map(hash, new))
            notes = batch.take(pa.array(new.values(), pa.int64()))
            texts = pc.binary_join_element_wise(notes["left"], notes["short"], notes["right"], "")
            if len(examples := finder.examples(list(new), texts)):
                yield examples

    def _stream(self) -> Iterator[pa.RecordBatch]:
        request = self._request
        return stream_examples(request.data, request.seed, _BATCH_ROWS, request.language, None)
