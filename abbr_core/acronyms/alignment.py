"""Aligns the letters of every short form in a batch with the words before its bracket, at once.

Schwartz and Hearst take the first alignment that they meet, going left. This takes the best one:
a letter earns most at the start of a word, and each word passed over costs something. The words
of all sites lie end to end, last character first, so a step of the search is a few array passes.
"""

import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.acronyms.brackets import CLOSERS, OPENERS, Layout, Sites, character_table
from abbr_core.arrays import Bools, Floats, Ints, offsets_of, owners, ranges
from abbr_core.text.tokens import NUMBER, SYMBOL, WORD, Tokens


@dataclass(frozen=True)
class Weights:
    """Evidence for (positive) and against an alignment, in log odds."""

    initial: float = 2.2
    initial_after_hyphen: float = 1.8
    initial_of_function_word: float = 0.9
    digit: float = 2.0
    inner_capital: float = 0.4
    inner_after_prefix: float = 0.8
    inner_consonant: float = -0.5
    inner_vowel: float = -0.8
    inner_for_small_letter: float = 0.1
    adjacent: float = 0.8
    skip_word: float = -2.5
    skip_last_word: float = -1.7
    skip_after_hyphen: float = -0.8
    skip_function_word: float = -0.8
    skip_clause_word: float = -3.0
    skip_number: float = -0.4
    skip_in_brackets: float = -0.6
    skip_comma: float = -0.7
    skip_possible_end: float = -3.0
    drop_capital: float = -3.8
    drop_small_letter: float = -2.6
    drop_digit: float = -1.5
    drop_first: float = -1.0
    drop_plural: float = 0.0
    start_inside_word: float = -3.0
    start_after_hyphen: float = -0.3
    start_at_function_word: float = -4.0
    start_in_brackets: float = -5.0
    match_in_brackets: float = -1.0
    start_late: float = -1.3
    end_at_function_word: float = -3.0
    reordered: float = -2.5
    per_letter: float = -0.3
    per_small_letter: float = 0.5
    per_digit: float = -0.2
    glued_bracket: float = -2.0
    no_capital: float = -2.0
    one_capital: float = -0.2
    one_letter: float = -0.5
    spaced: float = -1.8
    layouts: tuple[float, ...] = (0.0, -0.5, -1.3, -1.5, -2.5)


_IMPOSSIBLE = -1000.0
_ROOM = 4096.0  # between the scores of two sites, so that one running maximum serves them all
_MAX_LONG_TOKENS = 48
_SMALL, _CAPITAL, _DIGIT = 1, 2, 3
_GREEK = dict(zip("αβγδεζηθκλμπστω", "abgdezetklmpsto", strict=True))
_NUMBER_WORDS = pa.array(
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine",
     "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]
)  # fmt: skip
# The function words that names are made with; the others (`was`, `which`) belong to clauses.
_LINKS = pa.array(
    ["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "per", "the", "to", "with",
     "dla", "do", "ds", "i", "im", "na", "nad", "o", "od", "oraz", "przeciw", "przy", "w", "z"]
)  # fmt: skip
_VOWELS, _PREFIX_ENDS = character_table("aeiou"), character_table("oyi")
_NEWLINES, _COMMAS = character_table("\r\n"), character_table(",:")
_STOPS, _BARRIERS = character_table("."), character_table(";?!=<>%•|")


@cache
def _letters() -> tuple[Ints, Ints]:
    """For each code point, the plain letter that it counts as, and its case (0: no letter)."""
    plain, case = np.arange(0x501, dtype=np.int16), np.zeros(0x501, np.int8)
    for code_point in range(0x500):
        if (character := chr(code_point)).isalnum():
            base = unicodedata.normalize("NFD", character.lower())[0].replace("ł", "l")
            plain[code_point] = ord(_GREEK.get(base, base))
            case[code_point] = _DIGIT if base.isdigit() else _SMALL + character.isupper()
    return plain, case


@dataclass(frozen=True, eq=False)
class _Letters:
    """A row for each short form: its letters and digits, last first."""

    plain: Ints
    case: Ints
    count: Ints
    spaced: Bools


def _letters_of(tokens: Tokens, sites: Sites) -> _Letters:
    plain, case = _letters()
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


@dataclass(frozen=True, eq=False)
class _Cells:
    """The characters where long forms may lie. Each site's run opens with an empty cell."""

    offsets: Ints
    token: Ints
    plain: Ints
    is_initial: Bools
    gain: Floats
    """What a letter earns by matching here."""
    finish: Floats
    """What it costs to have the long form begin here."""


def _cells_of(
    tokens: Tokens, sites: Sites, letter_count: Ints, function_words: pa.Array, w: Weights
) -> _Cells:
    plain_of, case_of = _letters()
    size = np.minimum(sites.long_stop - sites.long_floor, 12 + 6 * letter_count)
    size = np.minimum(size, _MAX_LONG_TOKENS)
    token, site, heads = -ranges(1 - sites.long_stop, size), owners(size), offsets_of(size)[:-1]

    def running(values: Floats | Ints) -> Floats:
        total = np.cumsum(values, dtype=np.float64)
        return total - (total[heads] - values[heads])[site]  # type: ignore[no-any-return]

    kind, start, end = tokens.kind[token], tokens.start[token], tokens.end[token]
    first = tokens.code_points[start]
    closes = CLOSERS.take(first, mode="clip")
    depth = running(closes.astype(np.int8) - OPENERS.take(first, mode="clip"))
    known = pa.concat_arrays([_NUMBER_WORDS, _LINKS, function_words])
    entry = pc.index_in(tokens.lower_types, known).fill_null(-1).to_numpy()[tokens.type_id[token]]
    joined = tokens.glued[token] & (token > sites.long_floor[site])
    # `A` in `vitamin A` is a name, not an article.
    named = (end - start == 1) & (case_of.take(first, mode="clip") == _CAPITAL)
    function = (entry >= len(_NUMBER_WORDS)) & ~named

    skip = np.where(joined, w.skip_after_hyphen, w.skip_word)
    skip[heads] = np.maximum(skip[heads], w.skip_last_word)
    skip[function] = w.skip_function_word
    skip[function & (entry >= len(_NUMBER_WORDS) + len(_LINKS))] = w.skip_clause_word
    skip[kind == NUMBER] = w.skip_number
    skip[depth > 0] = w.skip_in_brackets
    skip[kind == SYMBOL] = 0
    passing = skip + _punctuation(tokens, token, first, depth, w)
    passing[heads] = np.where(function[heads], w.end_at_function_word, 0) + skip[heads]
    passing[heads[(kind[heads] == SYMBOL) & ~closes[heads] & (first[heads] != ord("+"))]] = (
        _IMPOSSIBLE
    )
    passed = running(passing)

    finish = passed + joined * w.start_after_hyphen + function * w.start_at_function_word
    finish += (depth > 0) * w.start_in_brackets
    bounded = (sites.layout >= Layout.LONG_IN_BRACKETS)[site]
    finish += bounded * (token - sites.long_floor[site]) * w.start_late
    initial = np.where(joined, w.initial_after_hyphen, w.initial)
    initial[function] = w.initial_of_function_word
    initial[kind == NUMBER] = w.digit
    initial += (depth > 0) * w.match_in_brackets

    # The words that no alignment could pay to reach are not spelled out.
    kept = (kind != SYMBOL) & (passed > w.skip_word * (letter_count[site] + 4))
    lengths = np.where(kept, np.minimum(end - start, 60), 0)
    lengths[heads] += 1
    owner = owners(lengths)
    bounds = offsets_of(lengths)
    place = start[owner] + (bounds[1:][owner] - 1 - np.arange(len(owner)))
    characters = tokens.code_points.take(place, mode="clip")
    characters[bounds[heads]] = 0
    plain = plain_of.take(characters, mode="clip")

    gain = np.where(_VOWELS.take(plain, mode="clip"), w.inner_vowel, w.inner_consonant)
    after_prefix = np.append(_PREFIX_ENDS.take(plain[1:], mode="clip"), False)
    gain[after_prefix & (place - start[owner] >= 2)] = w.inner_after_prefix
    gain[case_of.take(characters, mode="clip") >= _CAPITAL] = w.inner_capital
    initials = bounds[1:][kept] - 1
    gain[initials] = (initial - skip)[kept]
    # `two-dimensional (2D)`: the last letter of a number word stands in for its digit.
    numbers = np.flatnonzero(kept & (entry >= 0) & (entry < len(_NUMBER_WORDS)))
    last_letters = bounds[numbers + 1] - (end - start)[numbers]
    plain[last_letters] = ord("1") + entry[numbers] % 9
    gain[last_letters] = w.digit - skip[numbers]
    is_initial = np.zeros(len(owner), bool)
    is_initial[initials] = is_initial[last_letters] = True
    finish = finish[owner] + ~is_initial * w.start_inside_word
    finish[bounds[heads]] = _IMPOSSIBLE
    return _Cells(
        np.append(bounds[heads], len(owner)), token[owner], plain, is_initial, gain, finish
    )


def _punctuation(tokens: Tokens, token: Ints, first: Ints, depth: Floats, w: Weights) -> Floats:
    """The cost of running back over each token, if it ends a clause, a sentence or a line."""
    cost = np.zeros(len(token))
    apart = ~tokens.glued[token + 1]
    cost[_COMMAS.take(first, mode="clip") & apart] = w.skip_comma
    cost[(_BARRIERS.take(first, mode="clip") & (depth == 0)) | (depth < 0)] = _IMPOSSIBLE

    _, case_of = _letters()
    stops = np.flatnonzero(_STOPS.take(first, mode="clip"))
    at = token[stops]
    capital_next = case_of.take(tokens.code_points[tokens.start[at + 1]], mode="clip") == _CAPITAL
    after_word = (tokens.end[at - 1] - tokens.start[at - 1] > 3) | (tokens.kind[at - 1] != WORD)
    cost[stops] = np.select(
        [after_word & (capital_next | apart[stops]), capital_next & apart[stops]],
        [_IMPOSSIBLE, w.skip_possible_end],
    )

    # A line may be wrapped in mid-phrase, but a blank line or a tab ends one.
    gap_start, gap_end = tokens.end[token], tokens.start.take(token + 1, mode="clip")
    gaps = np.flatnonzero(
        (gap_end - gap_start > 1)
        | _NEWLINES.take(tokens.code_points.take(gap_start, mode="clip"), mode="clip")
    )
    if len(gaps):
        spaces = tokens.slices(gap_start[gaps], np.maximum(gap_end, gap_start)[gaps])
        breaks = pc.count_substring(spaces, "\n").to_numpy()
        capital_next = case_of.take(tokens.code_points[gap_end[gaps]], mode="clip") == _CAPITAL
        cost[gaps] += np.where(breaks > 1, _IMPOSSIBLE, breaks * capital_next * w.skip_possible_end)
    return cost


def _search(letters: _Letters, cells: _Cells, w: Weights) -> tuple[Floats, Ints]:
    """Each site's best score and first cell. Sites come longest short form first."""
    sizes = np.diff(cells.offsets)
    base = np.repeat(np.arange(len(sizes)) * _ROOM, sizes)
    drop = np.array([0, w.drop_small_letter, w.drop_capital, w.drop_digit])[letters.case]
    drop[(letters.plain[:, 0] == ord("s")) & (letters.case[:, 0] == _SMALL), 0] = w.drop_plural
    drop[np.arange(len(drop)), letters.count - 1] += w.drop_first
    # best[c]: the score of the letters so far, given that the leftmost match is at cell c.
    best = base + _IMPOSSIBLE
    best[cells.offsets[:-1]] -= _IMPOSSIBLE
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
        small = (letters.case[site, step] == _SMALL) & ~cells.is_initial[hits]
        live += np.repeat(drop[:active, step], lengths)
        live[hits] = np.maximum(live[hits], matched + small * w.inner_for_small_letter)
    best += cells.finish - base
    score = np.maximum.reduceat(best, cells.offsets[:-1])
    winners = np.flatnonzero(best >= np.repeat(score - 1e-4, sizes))
    return score, winners[np.searchsorted(winners, cells.offsets[:-1])]


def _prior(tokens: Tokens, letters: _Letters, sites: Sites, w: Weights) -> Floats:
    capitals = np.count_nonzero(letters.case == _CAPITAL, axis=1)
    shape = np.array([w.no_capital, w.one_capital, 0])[np.minimum(capitals, 2)]
    shape += (letters.count == 1) * w.one_letter + letters.spaced * w.spaced
    shape += np.count_nonzero(letters.case == _SMALL, axis=1) * w.per_small_letter
    shape += np.count_nonzero(letters.case == _DIGIT, axis=1) * w.per_digit
    shape += tokens.glued[sites.bracket] * w.glued_bracket
    return shape + letters.count * w.per_letter + np.array(w.layouts)[sites.layout]  # type: ignore[no-any-return]


def align(
    tokens: Tokens, sites: Sites, function_words: pa.Array, w: Weights
) -> tuple[Floats, Ints]:
    """The log odds that each site is a definition, and the first token of its long form."""
    score, first = _align(tokens, sites, function_words, w, reordered=False)
    # `intracellular pH (pHi)`, `myotonic dystrophy (DM)`: try the last letter, or part, first.
    again = np.flatnonzero((score < 4) & (sites.layout == Layout.SHORT_IN_BRACKETS))
    if len(again):
        other, other_first = _align(tokens, sites.take(again), function_words, w, reordered=True)
        better = other + w.reordered > score[again]
        score[again[better]], first[again[better]] = (
            other[better] + w.reordered,
            other_first[better],
        )
    return score, first


def _align(
    tokens: Tokens, sites: Sites, function_words: pa.Array, w: Weights, reordered: bool
) -> tuple[Floats, Ints]:
    letters = _letters_of(tokens, sites)
    order = np.argsort(-letters.count, kind="stable")
    letters, sites = (
        _Letters(*(column[order] for column in vars(letters).values())),
        sites.take(order),
    )
    if reordered:
        rows = np.arange(len(sites))[:, None]
        last = sites.short_stop - 1
        shift = np.where(last > sites.short_first, tokens.end[last] - tokens.start[last], 1)
        columns = (np.arange(letters.plain.shape[1]) + shift[:, None]) % np.maximum(
            letters.count, 1
        )[:, None]
        inside = letters.case > 0
        letters.plain[:], letters.case[:] = (
            letters.plain[rows, columns],
            letters.case[rows, columns] * inside,
        )
    cells = _cells_of(tokens, sites, letters.count, function_words, w)
    score, cell = _search(letters, cells, w)
    back = np.argsort(order)
    return (score + _prior(tokens, letters, sites, w))[back], cells.token[cell][back]
