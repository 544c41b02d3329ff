"""Prices each character that a long form could hold. All sites lie end to end, and backwards."""

import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.acronyms.brackets import CLOSERS, OPENERS, Layout, Sites
from abbr_core.acronyms.weights import Weights
from abbr_core.arrays import Bools, Floats, Ints, is_any, offsets_of, owners, ranges
from abbr_core.text.cues import is_among
from abbr_core.text.tokens import NUMBER, SYMBOL, WORD, Tokens

IMPOSSIBLE = -1000.0
_MAX_LONG_TOKENS, _MAX_WORD_LENGTH = 48, 60
_COMPOUND_LENGTH = 14
SMALL, CAPITAL, DIGIT = 1, 2, 3
_BITS = np.zeros(ord("z") + 2, np.int64)
_BITS[list(b"abcdefghijklmnopqrstuvwxyz0123456789")] = 1 << np.arange(36)
LETTER_BITS = (1 << 26) - 1
_GREEK = dict(zip("αβγδεζηθκλμπστω", "abgdezetklmpsto", strict=True))
_NUMBER_WORDS = (
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine",
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth",
)  # fmt: skip
# The function words that names are made with; the others (`was`, `which`) belong to clauses.
_LINKS = (
    "a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "per", "the", "to", "with",
    "dla", "do", "ds", "i", "im", "na", "nad", "o", "od", "oraz", "przeciw", "przy", "w", "z",
)  # fmt: skip
# A long form often ends in a word that its short form leaves unsaid.
_GENERIC = (
    "acid", "activity", "analysis", "assay", "cell", "cells", "complex", "concentration",
    "concentrations", "disease", "domain", "enzyme", "family", "gene", "genes", "group", "ion",
    "ions", "isoform", "level", "levels", "line", "method", "mice", "patients", "protein",
    "proteins", "rats", "scale", "score", "subunit", "syndrome", "system", "technique", "test",
)  # fmt: skip
_JOINTS = frozenset({",", "and", "or", "i", "oraz", "lub"})
_VOWELS, _PREFIX_ENDS = "aeiou", "oyi"
_NEWLINES, _APOSTROPHES = "\r\n", "'’"
_LAST_MARKS = "+."
_STOPS, _BARRIERS = ".", ";?!=<>•|"


@cache
def letter_tables() -> tuple[Ints, Ints]:
    """For each code point, the plain letter that it counts as, and its case (0: no letter)."""
    plain, case = np.arange(0x501, dtype=np.int16), np.zeros(0x501, np.int8)
    for code_point in range(0x500):
        if (character := chr(code_point)).isalnum():
            base = unicodedata.normalize("NFD", character.lower())[0].replace("ł", "l")
            plain[code_point] = ord(_GREEK.get(base, base))
            case[code_point] = DIGIT if base.isdigit() else SMALL + character.isupper()
    return plain, case


def bits_of(plain: Ints) -> Ints:
    """A bit for each of `a` to `z`, and above them one for each digit."""
    return _BITS.take(plain, mode="clip")


@dataclass(frozen=True, eq=False)
class Cells:
    """The characters where long forms may lie. Each site's run opens with an empty cell."""

    offsets: Ints
    token: Ints
    plain: Ints
    is_initial: Bools
    gain: Floats
    """What a letter earns by matching here."""
    finish: Floats
    """What it costs to have the long form begin here."""
    passed: Floats
    """The part of that which is for the words on the way."""

    def take(self, sites: Ints) -> Cells:
        sizes = np.diff(self.offsets)[sites]
        own, (_, *columns) = ranges(self.offsets[sites], sizes), vars(self).values()
        return Cells(offsets_of(sizes), *(column[own] for column in columns))

    def over(self, operation: np.ufunc, values: Ints | Bools, site: Ints, cell: Ints) -> Any:
        """Reduces `values`, one a cell, over each long form that begins at one of `cell`."""
        spans = np.stack([self.offsets[site], cell + 1], axis=1).ravel()
        return operation.reduceat(np.append(values, 0), spans)[::2]

    def held(self, site: Ints, cell: Ints) -> tuple[Ints, Ints]:
        """`bits_of` those long forms' characters, and of their words' initials."""
        bits = bits_of(self.plain)
        anywhere = self.over(np.bitwise_or, bits, site, cell)
        return anywhere, self.over(np.bitwise_or, bits * self.is_initial, site, cell)


@dataclass(frozen=True, eq=False)
class _Words:
    """The tokens where long forms may lie, with their prices."""

    token: Ints
    heads: Ints
    """Where each site's run begins: at the last token of its long form."""
    reachable: Bools
    """Whether it is a word or a number that an alignment could pay to reach."""
    digit: Ints
    """What a number word stands for; otherwise 0."""
    skip: Floats
    initial: Floats
    passed: Floats
    finish: Floats


def cells_of(
    tokens: Tokens, sites: Sites, letter_count: Ints, function_words: frozenset[str], w: Weights
) -> Cells:
    plain_of, case_of = letter_tables()
    words = _words_of(tokens, sites, letter_count, function_words, w)
    start = tokens.start[words.token]
    spelled = np.minimum(tokens.end[words.token] - start, _MAX_WORD_LENGTH) * words.reachable
    lengths = spelled.copy()
    lengths[words.heads] += 1
    owner, bounds = owners(lengths), offsets_of(lengths)
    place_in_word = bounds[1:][owner] - 1 - np.arange(len(owner))
    characters = tokens.code_points.take(start[owner] + place_in_word, mode="clip")
    characters[bounds[words.heads]] = 0
    plain = plain_of.take(characters, mode="clip")

    gain = np.where(is_any(plain, _VOWELS), w.inner_vowel, w.inner_consonant)
    after_prefix = np.append(is_any(plain[1:], _PREFIX_ENDS), False)
    gain[after_prefix & (place_in_word >= 2)] = w.inner_after_prefix
    gain += (spelled >= _COMPOUND_LENGTH)[owner] * w.inner_of_compound
    gain[case_of.take(characters, mode="clip") >= CAPITAL] = w.inner_capital
    # `finish` charges for every word passed, so matching a word's initial pays that back.
    initials = bounds[1:][words.reachable] - 1
    gain[initials] = (words.initial - words.skip)[words.reachable]
    # `two-dimensional (2D)`: the last letter of a number word stands in for its digit.
    numbers = np.flatnonzero(words.reachable & (words.digit > 0))
    last_letters = bounds[numbers + 1] - spelled[numbers]
    plain[last_letters] = ord("0") + words.digit[numbers]
    gain[last_letters] = w.digit - words.skip[numbers]

    is_initial = np.zeros(len(owner), bool)
    is_initial[initials] = is_initial[last_letters] = True
    finish = words.finish[owner] + ~is_initial * w.start_inside_word
    finish[bounds[words.heads]] = IMPOSSIBLE
    offsets = np.append(bounds[words.heads], len(owner))
    return Cells(offsets, words.token[owner], plain, is_initial, gain, finish, words.passed[owner])


def _words_of(
    tokens: Tokens, sites: Sites, letter_count: Ints, function_words: frozenset[str], w: Weights
) -> _Words:
    room = sites.long_stop - sites.long_floor
    size = np.minimum(room, np.minimum(12 + 6 * letter_count, _MAX_LONG_TOKENS))
    token, site, heads = -ranges(1 - sites.long_stop, size), owners(size), offsets_of(size)[:-1]

    def running(values: Floats | Ints | Bools) -> Floats:
        """Rounded, so that no other site in the batch can tip a comparison."""
        total = np.cumsum(values, dtype=np.float64)
        return np.round(total - (total[heads] - values[heads])[site], 2)

    kind, start = tokens.kind[token], tokens.start[token]
    first, length = tokens.code_points[start], tokens.end[token] - start
    closes = is_any(first, CLOSERS)
    depth = running(closes.astype(np.int8) - is_any(first, OPENERS))
    known = pa.array([*_NUMBER_WORDS, *_LINKS, *function_words, *_GENERIC])
    entry = pc.index_in(tokens.lower_types, known).fill_null(-1).to_numpy()[tokens.type_id[token]]
    joined = tokens.glued[token] & (token > sites.long_floor[site])
    # The `A` of `vitamin A` and the `Over` of `Over Thirty Month` are parts of names.
    is_link = entry < len(_NUMBER_WORDS) + len(_LINKS)
    named = (first < ord("a")) & ((length == 1) | ~is_link)
    is_generic = entry >= len(known) - len(_GENERIC)
    function = (entry >= len(_NUMBER_WORDS)) & ~is_generic & ~named

    skip = np.where(joined, w.skip_after_hyphen, w.skip_word)
    skip[heads] = np.maximum(skip[heads], w.skip_last_word)
    skip[heads[is_generic[heads]]] = w.skip_generic_word
    skip[function] = w.skip_function_word
    skip[function & ~is_link] = w.skip_clause_word
    skip[kind == NUMBER] = w.skip_number
    skip[depth > 0] = w.skip_in_brackets
    skip[kind == SYMBOL] = 0
    passing = skip + _punctuation(tokens, token, first, depth, w)
    passing[heads] = function[heads] * w.end_at_function_word + skip[heads]
    ends_in_mark = (kind[heads] == SYMBOL) & ~closes[heads] & ~is_any(first[heads], _LAST_MARKS)
    ends_in_mark |= is_any(first[heads], _STOPS) & (
        tokens.end[token[heads] - 1] - tokens.start[token[heads] - 1] > 4
    )
    passing[heads[ends_in_mark]] = IMPOSSIBLE
    passed = running(passing)

    finish = passed + joined * w.start_after_hyphen + function * w.start_at_function_word
    finish += (depth > 0) * w.start_in_brackets
    after_apostrophe = is_any(tokens.code_points[start - 1], _APOSTROPHES)
    finish[after_apostrophe & joined & (length == 1) & (first == ord("s"))] = IMPOSSIBLE
    # A long form in brackets should fill them, a chemical's locants aside.
    words = running((kind == WORD) & (length > 2))
    left_out = (words[heads + size - 1] + room - size)[site] - words
    finish += (sites.layout >= Layout.LONG_IN_BRACKETS)[site] * left_out * w.start_late

    initial = np.where(joined, w.initial_after_hyphen, w.initial)
    initial[function] = w.initial_of_function_word
    initial[kind == NUMBER] = w.digit
    initial += (depth > 0) * w.match_in_brackets
    reachable = (kind != SYMBOL) & (passed > w.skip_word * (letter_count[site] + 4))
    digit = np.where((entry >= 0) & (entry < len(_NUMBER_WORDS)), entry % 9 + 1, 0)
    return _Words(token, heads, reachable, digit, skip, initial, passed, finish)


def _punctuation(tokens: Tokens, token: Ints, first: Ints, depth: Floats, w: Weights) -> Floats:
    """The cost of running back over each token, if it ends a clause, a sentence or a line."""
    cost = np.zeros(len(token))
    apart = ~tokens.glued[token + 1]
    commas = np.flatnonzero((first == ord(",")) & apart)
    cost[commas] = w.skip_comma
    # `one name (ON), another name (AN)`, or with `and` for the comma.
    ends = np.flatnonzero(is_any(first, CLOSERS))
    joints = is_among(tokens.spellings(token[ends] + 1), _JOINTS)
    cost[ends[joints]] = w.skip_end_of_item
    cost[((first == ord(":")) & apart) | (first == ord("%"))] = w.skip_possible_end
    cost[(is_any(first, _BARRIERS) & (depth == 0)) | (depth < 0)] = IMPOSSIBLE

    _, case_of = letter_tables()
    stops = np.flatnonzero(is_any(first, _STOPS))
    at = token[stops]
    capital_next = case_of.take(tokens.code_points[tokens.start[at + 1]], mode="clip") == CAPITAL
    after_word = (tokens.end[at - 1] - tokens.start[at - 1] > 3) | (tokens.kind[at - 1] != WORD)
    cost[stops] = np.select(
        [after_word & (capital_next | apart[stops]), capital_next & apart[stops]],
        [IMPOSSIBLE, w.skip_possible_end],
    )

    # A line may be wrapped in mid-phrase, but a blank line ends one.
    gap_start, gap_end = tokens.end[token], tokens.start.take(token + 1, mode="clip")
    gaps = np.flatnonzero(
        (gap_end - gap_start > 1)
        | is_any(tokens.code_points.take(gap_start, mode="clip"), _NEWLINES)
    )
    if len(gaps):
        spaces = tokens.slices(gap_start[gaps], np.maximum(gap_end, gap_start)[gaps])
        breaks = pc.count_substring(spaces, "\n").to_numpy()
        capital_next = case_of.take(tokens.code_points[gap_end[gaps]], mode="clip") == CAPITAL
        cost[gaps] += np.where(breaks > 1, IMPOSSIBLE, breaks * capital_next * w.skip_possible_end)
    return cost
