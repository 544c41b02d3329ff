"""Finds the places around each pair of brackets where a short and a long form may stand."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints
from abbr_core.text.tokens import SYMBOL, WORD, Tokens

MAX_SHORT_TOKENS = 7
MAX_SHORT_CHARACTERS = 16


def character_table(characters: str) -> Bools:
    """Index it with `take(code_points, mode="clip")`."""
    table = np.zeros(max(map(ord, characters)) + 2, bool)
    table[[ord(character) for character in characters]] = True
    return table


OPENERS, CLOSERS = character_table("(["), character_table(")]")
_SEPARATORS = character_table(",;:")
_QUOTES = character_table("\"'‘’“”„«»")
_SHORT_FORM = (
    r"^(?:[\pL\d]|\[[\pL\d+]+\])(?:[\pL\pM\d.&/'’+‐‑–-]|\([\pL\d+/-]+\))*"
    r"(?: [\pL\d][\pL\pM\d-]*)?$"
)
# What may stand between a bracket and the short form, or the long form, that it introduces.
_CUES = pa.array(
    ["abbreviated", "as", "called", "designated", "for", "hereafter", "named", "or", "termed",
     "czyli", "dalej", "jako", "skrócie", "skrót", "w", "zwana", "zwane", "zwanego", "zwanej",
     "zwany", "zwanych", "zwanym", "zwaną", ":"]
)  # fmt: skip

_CONJUNCTIONS = pa.array(["or", "also", "lub", "albo"])


class Layout(IntEnum):
    SHORT_IN_BRACKETS = 0
    """`long form (SF)`"""
    SHORT_OPENS_BRACKETS = 1
    """`long form (SF; n = 12)`"""
    LONG_IN_BRACKETS = 2
    """`SF (long form)`"""
    LONG_THEN_SHORT = 3
    """`(long form, SF)`"""
    SHORT_THEN_LONG = 4
    """`(SF, long form)`"""


@dataclass(frozen=True, eq=False)
class Sites:
    """Token ranges. A long form ends at `long_stop` and begins no earlier than `long_floor`."""

    bracket: Ints
    layout: Ints
    short_first: Ints
    short_stop: Ints
    long_floor: Ints
    long_stop: Ints

    def __len__(self) -> int:
        return len(self.bracket)

    def take(self, which: Ints | Bools) -> "Sites":
        return Sites(*(column[which] for column in vars(self).values()))


def begins_with(table: Bools, tokens: Tokens, which: Ints) -> Bools:
    first_characters = tokens.code_points.take(tokens.start.take(which, mode="clip"))
    return table.take(first_characters, mode="clip")


def find_sites(tokens: Tokens) -> Sites:
    symbols = np.flatnonzero(tokens.kind == SYMBOL)
    characters = tokens.code_points.take(tokens.start.take(symbols))
    opener, closer = _pairs(tokens, symbols, characters)
    if not len(opener):
        return Sites(*[opener] * 6)
    note_first = tokens.note_tokens[np.searchsorted(tokens.note_tokens, opener, "right") - 1]

    # The comma of `2,3-dione` separates nothing.
    separators = symbols[_SEPARATORS.take(characters, mode="clip")]
    semicolon = tokens.code_points[tokens.start[separators]] == ord(";")
    spaced = ~tokens.glued[separators + 1] | semicolon
    inside = _after_cues(tokens, opener + 1, closer)
    first_cut = _next(separators[spaced], inside, closer)
    second_cut = _next(separators[spaced], first_cut + 1, closer)
    clause_end = _next(separators[semicolon], inside, closer)
    word_before = _word_start(tokens, opener, note_first)
    words_before = _word_start(tokens, word_before, note_first)

    # `(SF or another name)`
    first_space = inside + 1
    for _ in range(2):
        first_space += tokens.glued.take(first_space, mode="clip")
    goes_on = first_space + 1 < first_cut
    at = first_space[goes_on]
    goes_on[goes_on] = pc.is_in(tokens.slices(tokens.start[at], tokens.end[at]), _CONJUNCTIONS)

    cut, plain = first_cut < closer, np.ones(len(opener), bool)
    wordy, listed = first_cut - inside > 1, first_cut < clause_end
    proposals = [
        (~cut, Layout.SHORT_IN_BRACKETS, inside, closer, note_first, opener),
        (cut, Layout.SHORT_OPENS_BRACKETS, inside, first_cut, note_first, opener),
        (goes_on, Layout.SHORT_OPENS_BRACKETS, inside, first_space, note_first, opener),
        (plain, Layout.LONG_IN_BRACKETS, word_before, opener, inside, first_cut),
        (listed, Layout.LONG_IN_BRACKETS, word_before, opener, inside, clause_end),
        (wordy, Layout.LONG_IN_BRACKETS, words_before, opener, inside, first_cut),
        (cut, Layout.LONG_THEN_SHORT, first_cut + 1, second_cut, inside, first_cut),
        (cut, Layout.SHORT_THEN_LONG, inside, first_cut, first_cut + 1, second_cut),
    ]
    columns = [
        np.stack([opener, np.full(len(opener), layout), *bounds])[:, wanted]
        for wanted, layout, *bounds in proposals
    ]
    return _plausible(tokens, Sites(*np.concatenate(columns, axis=1)))


def _pairs(tokens: Tokens, symbols: Ints, characters: Ints) -> tuple[Ints, Ints]:
    """Each opening bracket with the one that closes it; those without a partner are left out."""
    opens = OPENERS.take(characters, mode="clip")
    bracket = opens | CLOSERS.take(characters, mode="clip")
    places, opens = symbols[bracket], opens[bracket]
    level = np.cumsum(np.where(opens, 1, -1)) - opens
    order = np.argsort(level, kind="stable")
    places, opens, level = places[order], opens[order], level[order]
    note = np.searchsorted(tokens.note_tokens, places, "right")
    paired = opens[:-1] & ~opens[1:] & (level[:-1] == level[1:]) & (note[:-1] == note[1:])
    opener, closer = places[:-1][paired], places[1:][paired]
    order = np.argsort(opener)
    return opener[order], closer[order]


def _next(places: Ints, start: Ints, limit: Ints) -> Ints:
    padded = np.append(places, np.iinfo(np.int32).max)
    return np.minimum(padded[np.searchsorted(places, start)], limit)


def _after_cues(tokens: Tokens, first: Ints, stop: Ints) -> Ints:
    """Steps over `termed`, `zwany dalej:` and the like."""
    first, moving = first.copy(), np.arange(len(first))
    for _ in range(4):
        moving = moving[stop[moving] - first[moving] > 1]
        at = first[moving]
        cue = pc.is_in(tokens.slices(tokens.start[at], tokens.end[at]), _CUES)
        apart = ~tokens.glued[at + 1] | begins_with(_SEPARATORS, tokens, at + 1)
        moving = moving[cue.to_numpy(zero_copy_only=False) & apart]
        if not len(moving):
            break
        first[moving] += 1
    return first


def _word_start(tokens: Tokens, stop: Ints, floor: Ints) -> Ints:
    """The first token of the run without spaces that ends at `stop`, if that run is short."""
    first = np.maximum(stop - 1, floor)
    moving = np.arange(len(first))
    for _ in range(MAX_SHORT_TOKENS):
        at = first[moving]
        moving = moving[tokens.glued[at] & ~begins_with(OPENERS, tokens, at - 1)]
        first[moving] -= 1
    return first


def _plausible(tokens: Tokens, sites: Sites) -> Sites:
    """The sites whose short form has the shape of one, with quotation marks trimmed."""
    size = sites.short_stop - sites.short_first
    sites = sites.take(
        (size > 0) & (size <= MAX_SHORT_TOKENS) & (sites.long_floor < sites.long_stop)
    )
    quoted = begins_with(_QUOTES, tokens, sites.short_first)
    sites.short_first[:] += quoted
    sites.short_stop[:] -= quoted & begins_with(_QUOTES, tokens, sites.short_stop - 1)
    sites.long_stop[:] -= begins_with(_QUOTES, tokens, sites.long_stop - 1)
    sites = sites.take(
        (sites.short_first < sites.short_stop) & (sites.long_floor < sites.long_stop)
    )

    start, end = tokens.start[sites.short_first], tokens.end[sites.short_stop - 1]
    has_word = (tokens.kind[sites.short_first] == WORD) | (sites.short_stop - sites.short_first > 1)
    keep = np.flatnonzero(has_word & (end - start <= MAX_SHORT_CHARACTERS))
    shorts = tokens.slices(start[keep], end[keep])
    shaped = pc.match_substring_regex(shorts, _SHORT_FORM).to_numpy(zero_copy_only=False)
    capital = pc.not_equal(pc.utf8_lower(shorts), shorts).to_numpy(zero_copy_only=False)
    # `protein (gene product)` is a gloss, but `base pairs (bp)` is a definition.
    alone = (sites.layout[keep] == Layout.SHORT_IN_BRACKETS) & (end - start <= 5)[keep]
    return sites.take(
        keep[shaped & (capital | (alone & (tokens.kind[sites.short_first[keep]] == WORD)))]
    )
