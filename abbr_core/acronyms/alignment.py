"""Aligns the letters of every short form in a batch with the words before its bracket, at once.

Schwartz and Hearst take the first alignment that they meet, going left. This takes the best one:
a letter earns most at the start of a word, and each word passed over costs something. The words
of all sites lie end to end, last character first, so a step of the search is a few array passes.
"""

from dataclasses import dataclass, replace

import numpy as np

from abbr_core.acronyms.brackets import OPENERS, Layout, Sites, begins_with
from abbr_core.acronyms.cells import (
    CAPITAL,
    DIGIT,
    IMPOSSIBLE,
    SMALL,
    Cells,
    cells_of,
    letter_tables,
)
from abbr_core.acronyms.weights import Weights
from abbr_core.arrays import Bools, Floats, Ints, owners, ranges
from abbr_core.text.tokens import Tokens

_ROOM = 4096.0  # between the scores of two sites, so that one running maximum serves them all


@dataclass(frozen=True, eq=False)
class _Letters:
    """A row for each short form: its letters and digits, last first."""

    plain: Ints
    case: Ints
    count: Ints
    spaced: Bools


def _letters_of(tokens: Tokens, sites: Sites) -> _Letters:
    plain, case = letter_tables()
    start, end = tokens.start[sites.short_first], tokens.end[sites.short_stop - 1]
    site = owners(end - start)
    characters = tokens.code_points[-ranges(1 - end, end - start)]
    spaced = np.bincount(site[characters == ord(" ")], minlength=len(sites)) > 0
    kept = case.take(characters, mode="clip") > 0
    site, characters = site[kept], characters[kept]
    count = np.bincount(site, minlength=len(sites))
    rows = np.zeros((len(sites), max(count.max(), 2)), np.int32)
    rows[site, ranges(np.zeros_like(count), count)] = characters
    return _Letters(plain[rows], case[rows], count, spaced)


def _search(letters: _Letters, cells: Cells, w: Weights) -> tuple[Floats, Ints]:
    """Each site's best score and first cell. Sites come longest short form first."""
    sizes = np.diff(cells.offsets)
    base = np.repeat(np.arange(len(sizes)) * _ROOM, sizes)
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
    best += cells.finish - base
    score = np.maximum.reduceat(best, cells.offsets[:-1])
    winners = np.flatnonzero(best >= np.repeat(score - 1e-4, sizes))
    return score, winners[np.searchsorted(winners, cells.offsets[:-1])]


def _prior(tokens: Tokens, letters: _Letters, sites: Sites, w: Weights) -> Floats:
    capitals = np.count_nonzero(letters.case == CAPITAL, axis=1)
    shape = np.array([w.no_capital, w.one_capital, 0])[np.minimum(capitals, 2)]
    shape += (letters.count == 1) * w.one_letter + letters.spaced * w.spaced
    shape += np.minimum(np.count_nonzero(letters.case == SMALL, axis=1), 6) * w.per_small_letter
    shape += np.count_nonzero(letters.case == DIGIT, axis=1) * w.per_digit
    shape += tokens.glued[sites.bracket] * w.glued_bracket
    return shape + letters.count * w.per_letter + np.array(w.layouts)[sites.layout]  # type: ignore[no-any-return]


def _coverage(letters: _Letters, cells: Cells, first_cell: Ints, w: Weights) -> Floats:
    """For a long form that holds all the letters, though perhaps in another order."""

    def bits(plain: Ints) -> Ints:
        is_letter = (plain >= ord("a")) & (plain <= ord("z"))
        return is_letter.astype(np.int32) << (plain & 31)

    wanted = np.bitwise_or.reduce(bits(letters.plain) * (letters.case > 0), axis=1)
    spans = np.stack([cells.offsets[:-1], first_cell + 1], axis=1).ravel()
    held = np.append(bits(cells.plain), 0)
    anywhere = np.bitwise_or.reduceat(held, spans)[::2]
    initial = np.bitwise_or.reduceat(held * np.append(cells.is_initial, False), spans)[::2]
    several = wanted & (wanted - 1) > 0
    bonus = (wanted & ~initial == 0) * w.all_initials + (wanted & ~anywhere == 0) * w.all_letters
    # `anandamide (AEA)`: the very last word opens with the first letter, and has the others.
    first_letter = letters.plain[np.arange(len(bonus)), letters.count - 1]
    opens = cells.is_initial[first_cell] & (cells.plain[first_cell] == first_letter)
    one_word = cells.token[first_cell] == cells.token[cells.offsets[:-1]]
    bonus += (opens & one_word & (wanted & ~anywhere == 0)) * w.one_word
    return np.where(several, bonus, 0)


def align(
    tokens: Tokens, sites: Sites, function_words: frozenset[str], w: Weights
) -> tuple[Floats, Ints]:
    """The log odds that each site is a definition, and the first token of its long form."""
    score, first = _align(tokens, sites, function_words, w, reordered=False)
    # `intracellular pH (pHi)`, `myotonic dystrophy (DM)`: try the last letter, or part, first.
    subscript = begins_with(OPENERS, tokens, sites.short_first)  # `[Ca2+]i`
    again = np.flatnonzero(((score < 4) | subscript) & (sites.layout == Layout.SHORT_IN_BRACKETS))
    if len(again):
        other, other_first = _align(tokens, sites.take(again), function_words, w, reordered=True)
        # Letters in their order are better evidence than the scores alone say.
        better = other > score[again] + (score[again] > 0)
        score[again[better]], first[again[better]] = other[better], other_first[better]
    return score, first


def _align(
    tokens: Tokens, sites: Sites, function_words: frozenset[str], w: Weights, reordered: bool
) -> tuple[Floats, Ints]:
    letters = _letters_of(tokens, sites)
    order = np.argsort(-letters.count, kind="stable")
    letters, sites = _Letters(*(c[order] for c in vars(letters).values())), sites.take(order)
    if reordered:
        letters = _rotated(tokens, sites, letters)
    cells = cells_of(tokens, sites, letters.count, function_words, w)
    score, cell = _search(letters, cells, w)
    score += _prior(tokens, letters, sites, w) + _coverage(letters, cells, cell, w)
    # Where brackets bound a long form, a word passed over is less of a doubt.
    words = np.clip(cells.passed[cell] / w.skip_word - 2, 0, 6)
    enclosed = sites.layout >= Layout.LONG_IN_BRACKETS
    score += words * enclosed * w.enclosed_word
    back = np.argsort(order)
    return np.round(score + reordered * w.reordered + w.overall, 2)[back], cells.token[cell][back]


def _rotated(tokens: Tokens, sites: Sites, letters: _Letters) -> _Letters:
    last = sites.short_stop - 1
    shift = np.where(last > sites.short_first, tokens.end[last] - tokens.start[last], 1)
    columns = np.arange(letters.plain.shape[1]) + shift[:, None]
    cells = np.arange(len(sites))[:, None], columns % np.maximum(letters.count, 1)[:, None]
    return replace(
        letters, plain=letters.plain[cells], case=letters.case[cells] * (letters.case > 0)
    )
