"""Counts the words of a corpus, and the signs that one is an abbreviation."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Ints, is_any
from abbr_core.synth.prose import Prose, Spans
from abbr_core.text.guards import within_addresses
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER, WORD

_SIGNS = ("count", "dotted", "dotted_inside", "titled", "after_number")
WORDS = pa.schema([("word", pa.string()), *((sign, pa.int64()) for sign in _SIGNS)])
"""`dotted_inside` counts the dots that the sentence goes on after; `after_number`, a slash too."""

MAX_WORDS = 2_000_000
_LONGEST_WORD = 40


class Words(NamedTuple):
    """The words of a batch. The parts of `p.o.` or `q.i.d.` make one, less the last dot."""

    spans: Spans
    spellings: pa.StringArray
    """Distinct. `OB` is not `ob`, but `Ob` is."""
    spelling: Ints


def words_of(prose: Prose) -> Words:
    """Leaves out what lies in e-mail addresses, URLs, file names and identifiers."""
    tokens = prose.tokens
    size = tokens.end - tokens.start
    words = np.flatnonzero((tokens.kind == WORD) & (size <= _LONGEST_WORD))
    part = prose.matches(r"^(\pL|\p{Ll}\p{Ll})$")[tokens.type_id[words]]
    joined = np.zeros(len(words) + 1, bool)
    joined[1:-1] = part[:-1] & part[1:] & (np.diff(words) == 2) & tokens.glued[words[1:]]
    joined[1:-1] &= prose.dot_follows(words[:-1] + 1)
    spans = Spans(words[~joined[:-1]], words[~joined[1:]] + 1)

    dotted = Mentions(tokens, spans.first, spans.stop + prose.dot_follows(spans.stop))
    spans = spans.take(~within_addresses(dotted))

    several = spans.stop - spans.first > 1
    written = pa.concat_arrays([tokens.types, prose.texts(spans.take(several))])
    index = np.where(
        several, len(tokens.types) + np.cumsum(several) - 1, tokens.type_id[spans.first]
    )
    capitals = pc.match_substring_regex(written, r"^.+\p{Lu}")
    encoded = pc.if_else(capitals, written, pc.utf8_lower(written)).dictionary_encode()
    return Words(spans, encoded.dictionary, encoded.indices.to_numpy()[index])


def count_words(prose: Prose) -> pa.RecordBatch:
    tokens, (spans, spellings, spelling) = prose.tokens, words_of(prose)
    first, stop, note = spans.first, spans.stop, tokens.note[spans.first]
    dotted = prose.dot_follows(stop)
    after_dot = np.minimum(stop + 1, len(tokens) - 1)
    dot_end = np.minimum(tokens.end[stop - 1] + 1, len(tokens.code_points) - 1)
    next_item = (tokens.kind[after_dot] == NUMBER) & prose.dot_follows(after_dot + 1)
    goes_on = (
        (stop + 1 < tokens.note_tokens[note + 1])
        & prose.matches(r"^[\p{Ll}\d,;:]")[tokens.type_id[after_dot]]
        & ~next_item
        & ~is_any(tokens.code_points[dot_end], "\r\n")
    )
    signs = [
        np.ones(len(spans), bool),
        dotted,
        dotted & goes_on,
        prose.matches(r"^\p{Lu}\p{Ll}*$")[tokens.type_id[first]],
        prose.matches(r"^[\d/]")[tokens.type_id[first - 1]] & (first > tokens.note_tokens[note]),
    ]
    totals = [np.bincount(spelling[sign], minlength=len(spellings)) for sign in signs]
    return pa.record_batch([spellings, *totals], WORDS).filter(totals[0] > 0)


def add_up(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> pa.Table:
    """Sums by the first column, the most frequent first. Past `MAX_WORDS`, the rarest are lost."""
    key, *numbers = schema.names

    def summed(tables: list[pa.Table]) -> pa.Table:
        groups = pa.concat_tables(tables).group_by(key, use_threads=False)
        sums = groups.aggregate([(name, "sum") for name in numbers])
        table = pa.table([sums[key], *(sums[f"{name}_sum"] for name in numbers)], schema)
        return table.sort_by([("count", "descending"), (key, "ascending")]).slice(0, MAX_WORDS)

    waiting, rows = [schema.empty_table()], 0
    for batch in batches:
        waiting.append(pa.Table.from_batches([batch], schema))
        if (rows := rows + len(batch)) > MAX_WORDS:
            waiting, rows = [summed(waiting)], 0
    return summed(waiting).combine_chunks()
