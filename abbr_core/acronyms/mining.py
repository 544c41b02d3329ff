"""What `mine` takes from each note, and the rows that it makes of that once senses are merged."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from abbr_core.acronyms import hiding
from abbr_core.acronyms.definitions import find_definitions
from abbr_core.acronyms.hiding import Place
from abbr_core.acronyms.lemmas import lemmas_of
from abbr_core.acronyms.uses import defined_uses
from abbr_core.corpus.hashing import hash_strings
from abbr_core.languages.english import plural
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.variants import is_plural_short, long_key, singular_short
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import compose, tokenize
from abbr_core.training.examples import EXAMPLES

_TEXT, _OFFSET = pa.string(), pa.int32()
_OFFSETS = [(name, _OFFSET) for name in ("short_start", "short_end", "long_start", "long_end")]
_FOUND = [
    ("short", _TEXT),
    ("long", _TEXT),
    ("lemma", _TEXT),
    *_OFFSETS,
    ("confidence", pa.float32()),
]
_USE = [("start", _OFFSET), ("end", _OFFSET), ("form", _TEXT), ("definition", _OFFSET)]

DEFINITIONS = pa.schema([("id", _TEXT), *_FOUND[:2], ("sense", _TEXT), *_FOUND[3:]])
DEFINING_NOTES = pa.schema(
    [
        ("id", _TEXT),
        ("text", _TEXT),
        ("definitions", pa.list_(pa.struct(_FOUND))),
        ("uses", pa.list_(pa.struct(_USE))),
    ]
)
SIGHTINGS = pa.schema([("short", _TEXT), ("lemma", _TEXT), ("hash", pa.uint64())])
"""A row for each note that gives a short form (in the singular) a lemma."""
SENSES = pa.schema(
    [("short", _TEXT), ("sense", _TEXT), ("notes", pa.int64()), ("variants", pa.list_(_TEXT))]
)

SenseNames = Mapping[tuple[str, str], str]
"""The merged sense of each (singular short form, `long_key`)."""

_BATCH_BYTES = 8 << 20
_HIDDEN_SHORTS = 500
"""A note that defines more, a glossary say, gives examples of its first ones only."""


def mine_notes(notes: pa.RecordBatch, language: Language) -> tuple[pa.RecordBatch, pa.RecordBatch]:
    """The batch's `DEFINING_NOTES` and `SIGHTINGS`."""
    found = find_definitions(tokenize(notes["text"]), language)
    uses = defined_uses(found, language)
    short, long = found.short, found.long
    shorts, lemmas = compose(short.short), lemmas_of(short, long, language)
    defining, first = np.unique(short.note, return_index=True)
    definitions = pa.StructArray.from_arrays(
        [
            shorts,
            long.short,
            pa.array(lemmas, _TEXT),
            *_offsets(short),
            *_offsets(long),
            found.confidence,
        ],
        fields=list(pa.struct(_FOUND)),
    )
    sure = np.flatnonzero(uses.holds > 0.5)
    used = uses.mentions.take(sure)
    governing = uses.definition[sure] - first[np.searchsorted(defining, used.note)]
    used_rows = pa.StructArray.from_arrays(
        [*_offsets(used), uses.form.take(sure), governing.astype(np.int32)],
        fields=list(pa.struct(_USE)),
    )
    lists = [
        pa.ListArray.from_arrays(np.append(np.searchsorted(side.note, defining), len(side)), rows)
        for side, rows in ((short, definitions), (used, used_rows))
    ]
    columns = [notes["id"].take(defining), notes["text"].take(defining), *lists]

    stems = map(singular_short, shorts.to_pylist())
    seen = {
        (note, stem, long_key(lemma)): (stem, lemma)
        for note, stem, lemma in zip(short.note.tolist(), stems, lemmas, strict=True)
    }
    pairs = [pa.array([pair[side] for pair in seen.values()], _TEXT) for side in (0, 1)]
    sightings = pa.record_batch([*pairs, hash_strings(pairs[0])], SIGHTINGS)
    return pa.record_batch(columns, DEFINING_NOTES), sightings


def _offsets(mentions: Mentions) -> list[Any]:
    origin = mentions.tokens.note_offsets[mentions.note]
    return [(side - origin).astype(np.int32) for side in (mentions.start, mentions.end)]


def merge_senses(sightings: pa.Table) -> pa.Table:
    """`SENSES`: each takes the commonest spelling among its variants."""
    totals = sightings.group_by(["short", "lemma"], use_threads=False).aggregate(
        [([], "count_all")]
    )
    spellings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in totals.to_pylist():
        spellings[row["short"], long_key(row["lemma"])][row["lemma"]] = row["count_all"]
    rows = []
    for (short, _), counts in spellings.items():
        ranked = sorted(counts, key=lambda v: (-counts[v], sum(map(str.isupper, v)), len(v), v))
        rows.append(
            {"short": short, "sense": ranked[0], "notes": counts.total(), "variants": ranked}
        )
    order = [("short", "ascending"), ("notes", "descending"), ("sense", "ascending")]
    return pa.Table.from_pylist(rows, SENSES).sort_by(order)


def sense_names(senses: pa.Table) -> SenseNames:
    pairs = zip(senses["short"].to_pylist(), senses["sense"].to_pylist(), strict=True)
    return {(short, long_key(sense)): sense for short, sense in pairs}


def _sense_of(definition: Mapping[str, Any], names: SenseNames) -> str:
    return names[singular_short(definition["short"]), long_key(definition["lemma"])]


def definition_rows(notes: pa.RecordBatch, names: SenseNames) -> pa.RecordBatch:
    rows = [
        {"id": note["id"], "sense": _sense_of(definition, names), **definition}
        for note in notes.select(["id", "definitions"]).to_pylist()
        for definition in note["definitions"]
    ]
    return pa.RecordBatch.from_pylist(rows, DEFINITIONS)


def example_rows(
    batches: Iterable[pa.RecordBatch], names: SenseNames, language: str
) -> Iterator[pa.RecordBatch]:
    """`EXAMPLES`. One note in twenty is `dev`, and one `test`, by the hash of its id."""
    rows: list[tuple[str | bytes, ...]] = []
    size = 0
    for notes in batches:
        lots = (hash_strings(notes["id"]) % 20).tolist()
        for note, lot in zip(notes.to_pylist(), lots, strict=True):
            split = {0: "dev", 1: "test"}.get(lot, "train")
            for number, example in enumerate(_examples_of(note, names, language)):
                rows.append((f"{note['id']}:{number}", note["id"], *example, "definition", split))
                size += len(example[0]) + len(example[2])
                if size >= _BATCH_BYTES:
                    yield _as_batch(rows)
                    rows, size = [], 0
    if rows:
        yield _as_batch(rows)


def _as_batch(rows: list[tuple[str | bytes, ...]]) -> pa.RecordBatch:
    """As binary, which spares a check of bytes that are known to be UTF-8."""
    columns = [pa.array(column, pa.binary()).view(_TEXT) for column in zip(*rows, strict=True)]
    return pa.record_batch(columns, EXAMPLES)


def _examples_of(
    note: Mapping[str, Any], names: SenseNames, language: str
) -> Iterator[tuple[bytes, str, bytes, str, str]]:
    """Each (left, short, right, form, lemma). Only the example's own acronym is hidden."""
    senses = [_sense_of(definition, names) for definition in note["definitions"]]
    for places in _places_by_short(note):
        text, starts = hiding.hide(note["text"], places)
        ends = (start + len(place.short) for place, start in zip(places, starts, strict=True))
        contexts = hiding.contexts(text, zip(starts, ends, strict=True))
        for place, (left, right) in zip(places, contexts, strict=True):
            sense = senses[place.definition]
            if language == "pl":
                form = place.form
            else:
                form = plural(sense) if is_plural_short(place.short) else sense
            yield left, place.short, right, form, sense


def _places_by_short(note: Mapping[str, Any]) -> Iterator[list[Place]]:
    """A short form's definitions, its uses, and its long forms wherever else they stand."""
    text, folded = note["text"], hiding.searchable(note["text"])
    stems = [singular_short(definition["short"]) for definition in note["definitions"]]
    places: dict[str, list[Place]] = {
        stem: [] for stem in list(dict.fromkeys(stems))[:_HIDDEN_SHORTS]
    }
    sought: set[tuple[str, str]] = set()
    for index, (stem, found) in enumerate(zip(stems, note["definitions"], strict=True)):
        if stem not in places:
            continue
        start = min(found["short_start"], found["long_start"])
        end = max(found["short_end"], found["long_end"])
        form = " ".join(found["long"].split())
        places[stem].append(hiding.definition_place(text, start, end, found["short"], form, index))
        for long, short in {found["long"]: found["short"], found["lemma"]: stem}.items():
            if (stem, long) not in sought and len(sought) < 4 * _HIDDEN_SHORTS:
                sought.add((stem, long))
                repeats = hiding.repeats_of(long, folded)
                places[stem] += [Place(a, b, short, text[a:b], index) for a, b in repeats]
    for use in note["uses"]:
        if (stem := stems[use["definition"]]) in places:
            start, end = use["start"], use["end"]
            places[stem].append(Place(start, end, text[start:end], use["form"], use["definition"]))
    return map(hiding.without_overlaps, places.values())
