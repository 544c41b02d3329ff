"""Aligns the letters of every short form in a batch with the words before its bracket, at once.

Schwartz and Hearst take the first alignment that they meet, going left. This takes the best one:
a letter earns most at the start of a word, and each word passed over costs something. The words
of all sites lie end to end, last character first, so a step of the search is a few array passes.
"""

from dataclasses import dataclass, replace

import numpy as np

from abbr_core.acronyms.brackets import OPENERS, Layout, Sites, begins_with, used_again
from abbr_core.acronyms.cells import (
    CAPITAL,
    DIGIT,
    IMPOSSIBLE,
    LETTER_BITS,
    SMALL,
    Cells,
    bits_of,
    cells_of,
    letter_tables,
)
from abbr_core.acronyms.weights import Weights
from abbr_core.arrays import Bools, Floats, Ints, owners, ranges
from abbr_core.languages.protocol import Language
from abbr_core.text.tokens import Tokens

ROOM = 4096.0  # between the scores of two sites, so that one running maximum serves them all
_IN_NAMES = frozenset({"all", "no", "not", "only", "very"})


@dataclass(frozen=True, eq=False)
class Letters:
    """A row for each short form: its letters and digits, last first."""

    plain: Ints
    case: Ints
    count: Ints
    spaced: Bools

    def take(self, which: Ints) -> Letters:
        return Letters(*(column[which] for column in vars(self).values()))

    @property
    def first(self) -> Ints:
        return self.plain[np.arange(len(self.count)), self.count - 1]

    @property
    def bits(self) -> Ints:
        held: Ints = np.bitwise_or.reduce(bits_of(self.plain) * (self.case > 0), axis=1)
        return held


@dataclass(frozen=True, eq=False)
class Alignment:
    """Of `sites`, which come longest short form first."""

    sites: Sites
    letters: Letters
    cells: Cells
    in_order: Floats
    """For each cell, what the letters earn if the leftmost match is there."""
    reordered: Floats
    recurs: Bools
    """Whether the short form is used again in its note."""
    score: Floats
    """The log odds that each site is a definition."""
    first: Ints
    """The first token of its long form."""


def _letters_of(tokens: Tokens, sites: Sites) -> Letters:
    plain, case = letter_tables()
    start, end = tokens.start[sites.short_first], tokens.end[sites.short_stop - 1]
    site = owners(end - start)
    characters = tokens.code_points[-ranges(1 - end, end - start)]
    spaced = np.bincount(site[characters == ord(" ")], minlength=len(sites)) > 0
    kept = case.take(characters, mode="clip") > 0
    site, characters = site[kept], characters[kept]
    count = np.bincount(site, minlength=len(sites))
    rows = np.zeros((len(sites), count.max(initial=2)), np.int32)
    rows[site, ranges(np.zeros_like(count), count)] = characters
    return Letters(plain[rows], case[rows], count, spaced)


def _search(letters: Letters, cells: Cells, w: Weights) -> Floats:
    """`Alignment.in_order`."""
    sizes = np.diff(cells.offsets)
    base = np.repeat(np.arange(len(sizes)) * ROOM, sizes)
    drop = np.array([0, w.drop_small_letter, w.drop_capital, w.drop_digit])[letters.case]
    drop[(letters.plain[:, 0] == ord("s")) & (letters.case[:, 0] == SMALL), 0] = w.drop_plural
    drop[np.arange(len(drop)), letters.count - 1] += w.drop_first
    # best[c]: the score of the letters so far, given that the leftmost match is at cell c.
    best = base + IMPOSSIBLE
    best[cells.offsets[:-1]] -= IMPOSSIBLE
    for step in range(letters.count.max()):
        active = np.count_nonzero(letters.count > step)
        stop, lengths = cells.offsets[active], sizes[:active]
        live = best[:stop]
        hits = np.flatnonzero(
            cells.plain[:stop] == np.repeat(letters.plain[:active, step], lengths)
        )
        site = np.searchsorted(cells.offsets, hits, "right") - 1
        adjacent = live[hits - 1] + w.adjacent * (cells.token[hits - 1] == cells.token[hits])
        matched = np.maximum(np.maximum.accumulate(live)[hits - 1], adjacent) + cells.gain[hits]
        small = (letters.case[site, step] == SMALL) & ~cells.is_initial[hits]
        live += np.repeat(drop[:active, step], lengths)
        live[hits] = np.maximum(live[hits], matched + small * w.inner_for_small_letter)
    return np.round(best - base, 2)


def _prior(tokens: Tokens, letters: Letters, sites: Sites, w: Weights) -> Floats:
    capitals = np.count_nonzero(letters.case == CAPITAL, axis=1)
    shape = np.array([w.no_capital, w.one_capital, 0])[np.minimum(capitals, 2)]
    shape += (letters.count == 1) * w.one_letter + letters.spaced * w.spaced
    shape += np.minimum(np.count_nonzero(letters.case == SMALL, axis=1), 6) * w.per_small_letter
    shape += np.count_nonzero(letters.case == DIGIT, axis=1) * w.per_digit
    shape += tokens.glued[sites.bracket] * w.glued_bracket
    return shape + letters.count * w.per_letter + np.array(w.layouts)[sites.layout]  # type: ignore[no-any-return]


def _coverage(letters: Letters, cells: Cells, first_cell: Ints, w: Weights) -> Floats:
    """For a long form that holds all the letters, though perhaps in another order."""
    wanted = letters.bits & LETTER_BITS
    anywhere, initial = cells.held(np.arange(len(wanted)), first_cell)
    several = wanted & (wanted - 1) > 0
    bonus = (wanted & ~initial == 0) * w.all_initials + (wanted & ~anywhere == 0) * w.all_letters
    # `anandamide (AEA)`: the very last word opens with the first letter, and has the others.
    opens = cells.is_initial[first_cell] & (cells.plain[first_cell] == letters.first)
    one_word = cells.token[first_cell] == cells.token[cells.offsets[:-1]]
    bonus += (opens & one_word & (wanted & ~anywhere == 0)) * w.one_word
    return np.where(several, bonus, 0)


def align(tokens: Tokens, sites: Sites, language: Language) -> Alignment:
    w, function_words = Weights(), language.function_words - _IN_NAMES
    letters = _letters_of(tokens, sites)
    order = np.argsort(-letters.count, kind="stable")
    letters, sites = letters.take(order), sites.take(order)
    cells = cells_of(tokens, sites, letters.count, function_words, w)
    in_order = _search(letters, cells, w)
    score, first = _best(tokens, sites, letters, cells, in_order, w)

    # `intracellular pH (pHi)`, `myotonic dystrophy (DM)`: try the last letter, or part, first.
    subscript = begins_with(OPENERS, tokens, sites.short_first)  # `[Ca2+]i`
    doubtful = ((score < 4) | subscript) & (sites.layout == Layout.SHORT_IN_BRACKETS)
    reordered = np.full(len(in_order), IMPOSSIBLE)
    if len(again := np.flatnonzero(doubtful)):
        own = np.repeat(doubtful, np.diff(cells.offsets))
        some = sites.take(again), _rotated(tokens, sites, letters).take(again), cells.take(again)
        reordered[own] = _search(*some[1:], w) + w.reordered
        other, other_first = _best(tokens, *some, reordered[own], w)
        # Letters in their order are better evidence than the scores alone say.
        better = other > score[again] + (score[again] > 0)
        score[again[better]], first[again[better]] = other[better], other_first[better]
    recurs = used_again(tokens, sites)
    recurs &= tokens.end[sites.short_stop - 1] - tokens.start[sites.short_first] > 1
    score = np.round(score + recurs * w.used_again, 2)
    return Alignment(sites, letters, cells, in_order, reordered, recurs, score, first)


def _best(
    tokens: Tokens, sites: Sites, letters: Letters, cells: Cells, found: Floats, w: Weights
) -> tuple[Floats, Ints]:
    """Each site's log odds, and the first token of its long form."""
    finished, heads = found + cells.finish, cells.offsets[:-1]
    score = np.maximum.reduceat(finished, heads)
    winners = np.flatnonzero(finished >= np.repeat(score - 1e-4, np.diff(cells.offsets)))
    cell = winners[np.searchsorted(winners, heads)]
    score += _prior(tokens, letters, sites, w) + _coverage(letters, cells, cell, w)
    # Where brackets bound a long form, a word passed over is less of a doubt.
    words = np.clip(cells.passed[cell] / w.skip_word - 2, 0, 6)
    score += words * (sites.layout >= Layout.LONG_IN_BRACKETS) * w.enclosed_word
    return np.round(score + w.overall, 2), cells.token[cell]


def _rotated(tokens: Tokens, sites: Sites, letters: Letters) -> Letters:
    last = sites.short_stop - 1
    shift = np.where(last > sites.short_first, tokens.end[last] - tokens.start[last], 1)
    columns = np.arange(letters.plain.shape[1]) + shift[:, None]
    cells = np.arange(len(sites))[:, None], columns % np.maximum(letters.count, 1)[:, None]
    return replace(
        letters, plain=letters.plain[cells], case=letters.case[cells] * (letters.case > 0)
    )
