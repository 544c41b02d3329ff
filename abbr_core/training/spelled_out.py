"""More examples for the ranker: notes that spell a long form out, and never define its acronym."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.acronyms.hiding import Place, hide, without_overlaps
from abbr_core.acronyms.inventory import Inventory
from abbr_core.arrays import Ints, flags
from abbr_core.corpus.hashing import Hashes, hash_strings
from abbr_core.synth.phrases import Phrases
from abbr_core.synth.prose import Spans
from abbr_core.text.tokens import Tokens, tokenize

_SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("source_id", "left", "short", "right", "lemma")]
)


class SpelledOut:
    """Takes up to `room[i]` notes for sense `i`, if its short form has another sense."""

    def __init__(
        self, inventory: Inventory, room: Ints, defines: Callable[[str, str], bool]
    ) -> None:
        self._inventory, self._defines = inventory, defines
        self._rows = np.flatnonzero([inventory.spans[short][1] > 1 for short in inventory.short])
        self._room = room.copy()
        names = tokenize([inventory.sense[row] for row in self._rows])
        places, hashes = _words(names)
        bounds = np.searchsorted(places, names.note_tokens)
        self._phrases = Phrases(hashes, Spans(bounds[:-1], bounds[1:]))

    def examples(self, sources: list[str], texts: pa.StringArray) -> pa.RecordBatch:
        """One for each note and short form, which stands wherever its long form did."""
        rows = []
        for (note, short), places in self._places(tokenize(texts)).items():
            # `cleft palate` within `cleft palate only` is no use of the shorter sense.
            places = without_overlaps(places)
            sense = places[0].definition
            if (
                self._room[sense] > 0
                and all(place.definition == sense for place in places)
                and not self._defines(sources[note], short)
            ):
                self._room[sense] -= 1
                text, (start, *_) = hide(texts[note].as_py(), places)
                sides = text[:start], short, text[start + len(short) :]
                rows.append((sources[note], *sides, self._inventory.sense[sense]))
        records = [dict(zip(_SCHEMA.names, row, strict=True)) for row in rows]
        return pa.RecordBatch.from_pylist(records, _SCHEMA)

    def _places(self, tokens: Tokens) -> dict[tuple[int, str], list[Place]]:
        """By note and short form. A place's `definition` is its sense."""
        words, hashes = _words(tokens)
        spans, phrase = self._phrases.find(hashes, tokens.note[words])
        first, last = words[spans.first], words[spans.stop - 1]
        note = tokens.note[first]
        origin = tokens.note_offsets[note]
        found = np.c_[
            note, tokens.start[first] - origin, tokens.end[last] - origin, self._rows[phrase]
        ]
        places = defaultdict(list)
        for row, start, end, sense in found.tolist():
            short = self._inventory.short[sense]
            places[row, short].append(Place(start, end, short, "", sense))
        return places


def _words(tokens: Tokens) -> tuple[Ints, Hashes]:
    """The tokens but for hyphens, and their hashes, whatever their case or final `s`."""
    hyphen = flags(pc.match_substring_regex(tokens.types, r"^\p{Pd}$"))
    places = np.flatnonzero(~hyphen[tokens.type_id])
    stems = pc.replace_substring_regex(tokens.lower_types, "(...)s$", r"\1")
    return places, hash_strings(stems)[tokens.type_id[places]]
