"""Rebuilds the English judge: `python -m abbr_core.training.definition_judge DATA LABELS`.

DATA is the folder of English corpora, and LABELS is `infra/definition-labels.tsv`: the
model-labelled brackets of those corpora, as offsets, with none where a bracket defines nothing.
"""

import json
import sys
import zlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import safetensors.numpy

from abbr_core.acronyms.alignment import align
from abbr_core.acronyms.brackets import find_sites
from abbr_core.acronyms.judge import ENGLISH_FILE, Habits, features_of, word_keys
from abbr_core.acronyms.prefixes import whole_words
from abbr_core.acronyms.starts import starts_of
from abbr_core.arrays import Floats, Ints, flags
from abbr_core.languages import get_language
from abbr_core.text.tokens import NUMBER, tokenize
from abbr_core.training.choice_network import Lessons, Prior, fit_network

_NEIGHBOURS = (
    ("a", "an", "the", "this", "these", "their", "its"),
    ("of",),
    ("in", "with", "for", "by", "to", "on", "from", "at", "as", "that"),
    ("is", "are", "was", "were", "be", "been", "has", "have", "we", "not", "can", "may"),
    (",", ".", ";", ":", "and", "or"),
    ("(",),
    ("-",),
)
_LEAST_COUNT = 25
_SPANS = ("short_start", "short_end", "long_start", "long_end")

Note = Mapping[str, Any]
Spans = tuple[int, int, int, int]
Oracle = Callable[[Note, int, Spans], bool | None]
"""Whether the bracket at an offset holds this definition; None if nobody has said."""


def read_notes(path: Path) -> list[Note]:
    return [json.loads(line) for line in pa.input_stream(path).read().splitlines()]


def in_development_half(note: Note) -> bool:
    return zlib.crc32(note["id"].encode()) % 2 == 0


def count_habits(texts: Sequence[str]) -> Habits:
    tokens = tokenize(texts)
    kinds = [flags(pc.is_in(tokens.lower_types, pa.array(words))) for words in _NEIGHBOURS]
    of_tokens = [kind[tokens.type_id] for kind in kinds] + [tokens.kind == NUMBER]
    beside = [np.roll(kind, side) for side in (1, -1) for kind in of_tokens]
    counts = np.stack([np.bincount(tokens.type_id, kind) for kind in beside], axis=1)
    counts = np.column_stack([counts, np.bincount(tokens.type_id)])

    def totals(keys: Any, counts: Floats | Ints) -> tuple[Any, Ints, Floats]:
        distinct, place = np.unique(keys, return_inverse=True)
        return distinct, place, np.stack([np.bincount(place, c) for c in counts.T], axis=1)

    own_keys, ending_keys = word_keys(tokens.types)
    words, place, of_words = totals(own_keys, counts)
    rare = of_words[place, -1] < _LEAST_COUNT
    endings, _, of_endings = totals(ending_keys[rare], counts[rare])
    keys, table = np.append(words, endings), np.vstack([of_words, of_endings])
    commonness = np.append(np.log(of_words[:, -1]) / 10, np.zeros(len(endings)))
    shares = np.column_stack([np.sqrt(table[:, :-1] / table[:, -1:]), commonness])
    kept = np.flatnonzero(table[:, -1] >= _LEAST_COUNT)
    kept = kept[np.argsort(keys[kept])]
    return Habits(keys[kept], np.pad(shares[kept], ((0, 1), (0, 0))).astype(np.float16))


def lessons_of(notes: Sequence[Note], oracle: Oracle, habits: Habits) -> Lessons:
    tokens = tokenize([note["text"] for note in notes])
    alignment = align(tokens, find_sites(tokens), get_language("en"))
    starts = starts_of(tokens, alignment)
    sites = alignment.sites.take(starts.site)
    note = tokens.note[sites.bracket]
    offsets = [
        tokens.start[sites.bracket],
        tokens.start[sites.short_first],
        tokens.end[sites.short_stop - 1],
        tokens.start[whole_words(tokens, sites, starts.token)],
        tokens.end[sites.long_stop - 1],
    ]
    places = (np.stack(offsets) - tokens.note_offsets[note]).T.tolist()
    verdicts = [
        oracle(notes[n], bracket, tuple(spans))
        for n, (bracket, *spans) in zip(note, places, strict=True)
    ]
    rows = np.flatnonzero([verdict is not None for verdict in verdicts])
    rows = rows[np.argsort(sites.bracket[rows], kind="stable")]
    counts = np.unique(sites.bracket[rows], return_counts=True)[1]
    return Lessons(
        features_of(tokens, starts, habits)[rows], counts, np.array(verdicts, bool)[rows]
    )


def by_gold(note: Note, bracket: int, spans: Spans) -> bool:
    pair = note["text"][slice(*spans[:2])].lower(), note["text"][slice(*spans[2:])].lower()
    return any(pair == (d["short"].lower(), d["long"].lower()) for d in note["definitions"])


def by_labels(path: Path) -> Oracle:
    tabs = pyarrow.csv.ParseOptions(delimiter="\t")
    rows = pyarrow.csv.read_csv(path, parse_options=tabs).to_pylist()
    labels = {(row["id"], row["bracket"]): tuple(map(row.get, _SPANS)) for row in rows}

    def oracle(note: Note, bracket: int, spans: Spans) -> bool | None:
        label = labels.get((note["id"], bracket))
        return None if label is None else label == spans

    return oracle


def main(data: Path, labels: Path, output: Path = ENGLISH_FILE) -> None:
    corpora = ("abstracts", "trial-reports", "sample-notes")
    notes = [note for name in corpora for note in read_notes(data / f"{name}.jsonl.zst")]
    gold = list(filter(in_development_half, read_notes(data / "definitions-gold.jsonl.zst")))
    habits = count_habits([note["text"] for note in notes])
    # Twice, since people labelled these.
    parts = [lessons_of(gold, by_gold, habits)] * 2 + [lessons_of(notes, by_labels(labels), habits)]
    lessons = Lessons.joined(parts)
    prior = Prior([0.0] * lessons.features.shape[1], bias=0.0, hidden_spread=0.1, pull=10.0)
    network = fit_network(lessons, prior, hidden=32, steps=300, seed=0)
    output.write_bytes(safetensors.numpy.save(vars(habits) | network))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
