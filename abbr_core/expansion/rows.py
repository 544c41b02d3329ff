"""The columns of `expand` and `tokenize`."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Ints, offsets_of, ranges
from abbr_core.expansion.schema import EXPANSION, MENTIONS, PLAIN_TOKENS, TOKENS, VOTE_LIST
from abbr_core.text.tokens import Tokens, tokenize

if TYPE_CHECKING:
    from abbr_core.expansion.decisions import Decisions
    from abbr_core.expansion.edits import Edits


def token_column(tokens: Tokens) -> pa.ListArray:
    """The `tokens` column of `tokenize`."""
    return _lists(PLAIN_TOKENS, tokens.note_tokens, list(_spans_in_notes(tokens)))


def expansion_rows(decisions: Decisions, edits: Edits) -> pa.RecordBatch:
    """One row a note, as `EXPANSION`."""
    mentions, tokens = edits.mentions, edits.mentions.tokens
    note_mentions = np.searchsorted(mentions.first, tokens.note_tokens)
    origin = tokens.note_offsets[mentions.note]
    start, end = mentions.start - origin, mentions.end - origin
    growth = np.zeros(len(mentions), np.int64)
    growth[edits.applied] = (
        pc.utf8_length(edits.replacement).to_numpy() - (end - start)[edits.applied]
    )
    grown = offsets_of(growth)
    expanded_start = start + grown[:-1] - grown[note_mentions[mentions.note]]

    votes = decisions.votes
    vote_offsets = np.searchsorted(votes["mention"].to_numpy(), np.arange(len(mentions) + 1))
    spans = [start, end, expanded_start, expanded_start + (end - start) + growth]
    fields = [
        *spans,
        mentions.short,
        edits.form,
        decisions.lemma,
        edits.applied,
        decisions.confidence,
        decisions.method,
        decisions.evidence,
        _lists(VOTE_LIST, vote_offsets, votes.columns[1:]),
    ]
    place_in_note = np.arange(len(mentions)) - note_mentions[mentions.note]
    applied = (column[edits.applied] for column in (place_in_note, *spans))
    columns = [
        _expanded_text(edits),
        _expanded_tokens(edits, *applied),
        _lists(MENTIONS, note_mentions, fields),
    ]
    return pa.record_batch(columns, EXPANSION)


def _expanded_text(edits: Edits) -> pa.StringArray:
    changed = edits.mentions.take(edits.applied)
    tokens, count = changed.tokens, len(changed)
    if not count:
        return tokens.notes
    # Each note is: what it begins with, then for each change its replacement and what follows it.
    note_changes = np.searchsorted(changed.first, tokens.note_tokens)
    starts = np.insert(changed.end, note_changes[:-1], tokens.note_offsets[:-1])
    ends = np.insert(changed.start, note_changes[1:], tokens.note_offsets[1:])
    pieces = pa.concat_arrays([tokens.slices(starts, ends), edits.replacement])
    following = np.arange(count) + changed.note + 1
    order = np.insert(np.arange(len(starts)), following, len(starts) + np.arange(count))
    offsets = 2 * note_changes + np.arange(len(note_changes))
    return pc.binary_join(pa.ListArray.from_arrays(offsets, pieces.take(order)), "")


def _expanded_tokens(
    edits: Edits, index: Ints, start: Ints, end: Ints, expanded_start: Ints, expanded_end: Ints
) -> pa.ListArray:
    """The other arguments are the applied mentions' own fields."""
    changed, written = edits.mentions.take(edits.applied), tokenize(edits.replacement)
    tokens, counts = changed.tokens, np.diff(written.note_tokens)
    surplus = offsets_of(counts - (changed.stop - changed.first))
    note_tokens = tokens.note_tokens + surplus[np.searchsorted(changed.first, tokens.note_tokens)]
    new = ranges(changed.first + surplus[:-1], counts)

    # Between one change and the next, or the end of its note, all tokens move by the same amount.
    after = changed.first + surplus[:-1] + counts
    source = np.arange(note_tokens[-1], dtype=np.int32)
    source -= np.repeat(surplus.astype(np.int32), np.diff(after, prepend=0, append=len(source)))
    source[new] = 0
    spans = [span.take(source) for span in _spans_in_notes(tokens)]
    bounds = np.concatenate([note_tokens[:-1], after])
    shifts = np.concatenate([np.zeros(len(tokens.notes)), expanded_end - end]).astype(np.int32)
    order = np.lexsort((np.arange(len(bounds)) < len(tokens.notes), bounds))
    shift = np.repeat(shifts[order], np.diff(bounds[order], append=len(source)))
    expanded = [span + shift for span in spans]

    for side, span in enumerate(_spans_in_notes(written)):
        expanded[side][new] = expanded_start[written.note] + span
        spans[side][new] = (start, end)[side][written.note]
    mention = np.full(len(source), -1, np.int32)
    mention[new] = index[written.note]
    return _lists(TOKENS, note_tokens, [*expanded, *spans, pa.array(mention, mask=mention < 0)])


def _spans_in_notes(tokens: Tokens) -> tuple[Ints, Ints]:
    origin = np.repeat(tokens.note_offsets[:-1].astype(np.int32), np.diff(tokens.note_tokens))
    return tokens.start - origin, tokens.end - origin


def _lists(kind: pa.ListType, offsets: Ints, fields: list[pa.Array | Ints]) -> pa.ListArray:
    arrays = [pa.array(values, f.type) for values, f in zip(fields, kind.value_type, strict=True)]
    items = pa.StructArray.from_arrays(arrays, fields=list(kind.value_type))
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), items, kind)
