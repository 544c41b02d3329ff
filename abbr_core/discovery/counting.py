"""Counts the words of a corpus, and the signs that one is an abbreviation."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Ints
from abbr_core.synth.prose import Prose
from abbr_core.text.tokens import NUMBER, WORD

_SIGNS = ("count", "dotted", "dotted_inside", "titled", "after_number")
WORDS = pa.schema([("word", pa.string()), *((sign, pa.int64()) for sign in _SIGNS)])
"""`dotted_inside` counts the dots that the sentence goes on after."""

MAX_WORDS = 2_000_000
_LONGEST_WORD = 40


def spellings(prose: Prose) -> pa.StringArray:
    """For each type, the word that it is counted as. `OB` is not `ob`, but `Ob` is."""
    types = prose.tokens.types
    return pc.if_else(prose.matches(r"^.+\p{Lu}"), types, prose.tokens.lower_types)


def running_words(prose: Prose) -> Ints:
    """The tokens that are words, outside e-mail addresses, URLs and identifiers."""
    tokens = prose.tokens
    in_address = prose.beside(prose.matches(r"^(@|_|https?|www)$"))
    fits = tokens.end - tokens.start <= _LONGEST_WORD
    return np.flatnonzero((tokens.kind == WORD) & fits & ~in_address)


def count_words(prose: Prose) -> pa.RecordBatch:
    tokens, words = prose.tokens, running_words(prose)
    dotted = prose.dot_follows(words + 1)
    after_dot = np.minimum(words + 2, len(tokens) - 1)
    dot_end = np.minimum(tokens.end[words] + 1, len(tokens.code_points) - 1)
    numbered = prose.dot_follows(after_dot + 1)  # the next item of a list
    goes_on = (
        (words + 2 < tokens.note_tokens[tokens.note[words] + 1])
        & prose.matches(r"^[\p{Ll}\d,;:]")[tokens.type_id[after_dot]]
        & ~(numbered & (tokens.kind[after_dot] == NUMBER))
        & ~np.isin(tokens.code_points[dot_end], [ord("\n"), ord("\r")])
    )
    signs = [
        np.ones(len(words), bool),
        dotted,
        dotted & goes_on,
        prose.matches(r"^\p{Lu}\p{Ll}*$")[tokens.type_id[words]],
        (tokens.kind[words - 1] == NUMBER) & (words > tokens.note_tokens[tokens.note[words]]),
    ]
    encoded = spellings(prose).dictionary_encode()
    ids = encoded.indices.to_numpy()[tokens.type_id[words]]
    totals = [np.bincount(ids[sign], minlength=len(encoded.dictionary)) for sign in signs]
    return pa.record_batch([encoded.dictionary, *totals], WORDS).filter(totals[0] > 0)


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
