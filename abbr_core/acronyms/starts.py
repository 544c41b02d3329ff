"""The few places where each aligned long form might begin, and what speaks for each."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from abbr_core.acronyms.alignment import ROOM, Alignment
from abbr_core.acronyms.brackets import Layout, begins_with, times_in_note
from abbr_core.acronyms.cells import (
    CAPITAL,
    DIGIT,
    IMPOSSIBLE,
    LETTER_BITS,
    SMALL,
    bits_of,
    letter_tables,
)
from abbr_core.arrays import Bools, Floats, Ints
from abbr_core.text.tokens import SYMBOL, WORD, Tokens

_HOPELESS = -9.0
_MARGIN = 6.0
"""How far a start may score below its site's best."""


@dataclass(frozen=True, eq=False)
class Starts:
    """In the order of their sites."""

    site: Ints
    token: Ints
    features: Floats
    words: Ints
    """A row of tokens, in the order of `_Words`."""


class _Words(NamedTuple):
    """Tokens in and around each long form; -1 for none."""

    earlier: Ints
    before: Ints
    first: Ints
    second: Ints
    last: Ints
    short: Ints


def starts_of(tokens: Tokens, alignment: Alignment) -> Starts:
    site, cell, scores = _rivals(alignment)
    sites, first = alignment.sites.take(site), alignment.cells.token[cell]
    before = first - 1 - (tokens.glued[first] & begins_with("-/", tokens, first - 1))
    second = first + 1 + (tokens.kind.take(first + 1, mode="clip") == SYMBOL)
    around = np.stack([before - 1, before, first, second, sites.long_stop - 1])
    around[(around < sites.long_floor) | (around >= sites.long_stop)] = -1
    words = _Words._make([*around, sites.short_first])
    columns = [
        *scores,
        *_letter_columns(tokens, alignment, site, cell, words),
        *_word_columns(tokens, words),
        *_site_columns(tokens, alignment)[:, site],
    ]
    return Starts(site, first, np.array(columns, np.float32).T, np.stack(words, axis=1))


def _rivals(alignment: Alignment) -> tuple[Ints, Ints, Floats]:
    """The site, the cell of the first letter, and rows of scores."""
    cells = alignment.cells
    opens_word = np.append(True, cells.token[1:] != cells.token[:-1])
    opens_word[cells.offsets[:-1]] = True
    cuts = np.flatnonzero(opens_word)
    cell, heads = np.append(cuts[1:], len(opens_word)) - 1, np.searchsorted(cuts, cells.offsets)
    site = np.repeat(np.arange(len(heads) - 1), np.diff(heads))
    in_order, reordered = (
        np.maximum.reduceat(found + cells.finish, cuts)
        for found in (alignment.in_order, alignment.reordered)
    )
    # `reduced glutathione (GSH)`: no letter need stand for the first word.
    so_far = np.maximum.reduceat(alignment.in_order, cuts) + site * ROOM
    unmatched = np.maximum.accumulate(so_far) - site * ROOM + cells.finish[cell]
    scores = np.stack([in_order, reordered, unmatched])
    best = np.maximum.reduceat(scores.max(axis=0), heads[:-1])[site]
    gaps = np.round(best - scores, 2)
    kept = (gaps.min(axis=0) < _MARGIN) & (cells.finish[cell] > IMPOSSIBLE / 2)
    kept &= alignment.score[site] > _HOPELESS
    # `Mass index (BMI)` is cut short: a first letter must be there somewhere.
    first = bits_of(alignment.letters.first)[site[kept]] & LETTER_BITS
    kept[kept] = first & ~cells.held(site[kept], cell[kept])[0] == 0
    rank = np.arange(len(site)) - heads[site]
    rows = [*gaps[:, kept].clip(max=8), best[kept].clip(-12, 12), rank[kept]]
    rows += [cells.passed[cell[kept]].clip(min=-20) / 2]
    return site[kept], cell[kept], np.array(rows) / 4


def _letter_columns(
    tokens: Tokens, alignment: Alignment, site: Ints, cell: Ints, words: _Words
) -> list[Floats | Bools]:
    """How the characters of the short form are shared out, in any order."""
    cells, letters = alignment.cells, alignment.letters
    wanted, first = letters.bits[site], bits_of(letters.first)[site]
    capitals = np.bitwise_or.reduce(bits_of(letters.plain) * (letters.case == CAPITAL), axis=1)
    anywhere, initials = cells.held(site, cell)
    edges = tokens.initials(np.stack([words.before, words.first, words.last]))
    before, opening, last = bits_of(letter_tables()[0].take(edges, mode="clip"))
    head, count = cells.offsets[site], letters.count[site]
    is_long = (tokens.end[cells.token] - tokens.start[cells.token] > 3) & cells.is_initial
    unused = bits_of(cells.plain) & np.repeat(letters.bits, np.diff(cells.offsets)) == 0
    long_words = cells.over(np.add, is_long, site, cell)
    unused_words = cells.over(np.add, is_long & unused, site, cell)
    ones = np.bitwise_count
    return [
        ones(wanted & initials) / np.maximum(ones(wanted), 1),
        wanted & LETTER_BITS & ~initials == 0,
        ones(capitals[site] & ~initials) / 2,
        ones(wanted & LETTER_BITS & ~anywhere) / 2,
        wanted & LETTER_BITS & ~anywhere == 0,
        wanted & ~LETTER_BITS & ~anywhere > 0,
        (long_words - count) / 4,
        unused_words / 2,
        unused_words == 0,
        opening == first,
        opening & wanted > 0,
        opening & wanted & ~cells.held(site, np.maximum(cell - 1, head))[1] > 0,
        first & initials > 0,
        before == first,
        before & wanted & ~initials > 0,
        last & wanted > 0,
        (opening == first) & (cells.plain[cell - 1] == letters.plain[site, count - 2]),
        cells.plain[head + 1] == letters.plain[site, 0],
        np.log((cell - head) / count),
    ]


def _word_columns(tokens: Tokens, words: _Words) -> list[Floats | Bools]:
    _, case_of = letter_tables()
    near, first = np.stack([words.before, words.first, words.second, words.last]), words.first
    opening = case_of.take(tokens.initials(near), mode="clip")
    closing = case_of.take(tokens.finals(near), mode="clip")
    length = np.where(near < 0, 0, tokens.end[near] - tokens.start[near])
    counted = np.stack([words.before, first, words.last, words.short])
    times = np.ones(counted.shape)
    is_word = tokens.kinds(counted) == WORD
    times[is_word] = times_in_note(tokens, counted[is_word])
    return [
        *(opening == CAPITAL),
        *((closing == CAPITAL) & (near >= 0)),
        *(tokens.kinds(near) == WORD),
        *length.clip(max=16) / 8,
        *np.log(times) / 2,
        # `FXaalpha (FXa)` and `CD4 cells (CD4)` repeat themselves.
        *((tokens.type_id[near] == tokens.type_id[words.short]) & (near >= 0)),
        tokens.glued[first],
        tokens.glued[first] & begins_with("-", tokens, first - 1),
        tokens.glued[first + 1],
        first == words.last,
    ]


def _site_columns(tokens: Tokens, alignment: Alignment) -> Floats:
    sites, letters = alignment.sites, alignment.letters
    small, capitals, digits = ((letters.case == c).sum(axis=1) for c in (SMALL, CAPITAL, DIGIT))
    first_case = letters.case[np.arange(len(sites)), letters.count - 1]
    return np.array(
        [
            alignment.score.clip(max=10) / 4,
            alignment.score > 0,
            alignment.recurs,
            tokens.glued[sites.bracket],
            *(sites.layout == layout for layout in Layout),
            letters.count.clip(max=10) / 4,
            letters.count == 1,
            capitals == 0,
            capitals == 1,
            small.clip(max=8) / 4,
            small == 0,
            digits > 0,
            first_case == DIGIT,
            first_case == CAPITAL,
            letters.case[:, 0] == DIGIT,
            letters.spaced,
            (sites.short_stop - sites.short_first).clip(max=6) / 3,
        ]
    )
