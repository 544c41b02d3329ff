"""Finds the places around each pair of brackets where a short and a long form may stand."""

import re
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, flags, is_any, owners
from abbr_core.text.tokens import WORD, Tokens, compose

MAX_SHORT_TOKENS = 8
MAX_SHORT_CHARACTERS = 20


OPENERS, CLOSERS = "([", ")]"
_SEPARATORS = ",;:"
_QUOTES = "\"'‘’“”„«»*"
_LOOSE_ENDS = _QUOTES + ",-®™†"
_SHORT_FORM = re.compile(
    r"(?:[^\W_]|\[[\w+]+\])(?:[\w.&/:%'’+‐‑–-]|,\d|\([\w+/.-]+\)|\[\w\])*"
    r"(?: (?:\d+|alpha|beta|gamma))?(?: \w[\w/-]*)?"
)
# What may stand between a bracket and the short form, or the long form, that it introduces.
_CUES = (
    "abbreviated", "also", "as", "called", "designated", "for", "henceforth", "hereafter",
    "hereinafter", "known", "named", "or", "referred", "termed", "the", "to",
    "czyli", "dalej", "jako", "skrócie", "skrót", "w", "zwana", "zwane", "zwanego", "zwanej",
    "zwany", "zwanych", "zwanym", "zwaną", ":",
)  # fmt: skip

_REFERENCES = ("Fig", "Figs", "Figure", "Figures", "Table", "Tables", "fig", "figure", "table")
_COORDINATORS = ("and", "to", "versus", "vs", "i", "oraz")


class Layout(IntEnum):
    SHORT_IN_BRACKETS = 0
    """`long form (SF)`"""
    SHORT_OPENS_BRACKETS = 1
    """`long form (SF; n = 12)`"""
    SHORT_GOES_ON = 2
    """`long form (SF or another name)`"""
    LONG_IN_BRACKETS = 3
    """`SF (long form)`"""
    LONG_THEN_SHORT = 4
    """`(long form, SF)`"""
    SHORT_THEN_LONG = 5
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

    def take(self, which: Ints | Bools) -> Sites:
        return Sites(*(column[which] for column in vars(self).values()))

    def joined(self, other: Sites) -> Sites:
        return Sites(*map(np.append, vars(self).values(), vars(other).values(), strict=True))


def begins_with(characters: str, tokens: Tokens, which: Ints) -> Bools:
    return is_any(tokens.first_characters[:-1].take(which, mode="clip"), characters)


def find_sites(tokens: Tokens) -> Sites:
    symbols, characters = tokens.symbols
    opener, closer = _pairs(tokens, symbols, characters)
    if not len(opener):
        return Sites(*[opener] * 6)
    note_first = tokens.note_tokens[np.searchsorted(tokens.note_tokens, opener, "right") - 1]

    # The comma of `2,3-dione` separates nothing.
    separators = symbols[is_any(characters, _SEPARATORS)]
    semicolon = tokens.code_points[tokens.start[separators]] == ord(";")
    spaced = ~tokens.glued[separators + 1] | semicolon
    inside = _after_cues(tokens, opener + 1, closer)
    first_cut = _next(separators[spaced], inside, closer)
    second_cut = _next(separators[spaced], first_cut + 1, closer)
    clause_end = _next(separators[semicolon], inside, closer)
    word_before = word_start(tokens, opener, note_first)
    words_before = word_start(tokens, word_before, note_first)

    first_space = inside + 1
    for _ in range(4):
        first_space += tokens.glued.take(first_space, mode="clip")
    goes_on = (first_space + 1 < first_cut) & (
        tokens.end.take(first_space - 1, mode="clip") - tokens.start[inside] > 1
    )
    goes_on &= tokens.initials(inside) < ord("a")
    at = first_space[goes_on]
    second_name = pc.is_in(tokens.slices(tokens.start[at], tokens.end[at]), pa.array(_COORDINATORS))
    goes_on[goes_on] = ~tokens.glued[at] & ~flags(second_name)
    first_slash = _next(symbols[characters == ord("/")], inside, closer)

    cut, plain = first_cut < closer, np.ones(len(opener), bool)
    listed = first_cut < clause_end
    # A note's first word has none before it, and a site proposed twice would halve its chance.
    wordy = (first_cut - inside > 1) & (words_before < word_before)
    proposals = [
        (~cut, Layout.SHORT_IN_BRACKETS, inside, closer, note_first, opener),
        (cut, Layout.SHORT_OPENS_BRACKETS, inside, first_cut, note_first, opener),
        (
            goes_on,
            Layout.SHORT_GOES_ON,
            inside,
            first_space,
            note_first,
            opener,
        ),
        (
            (first_slash < np.minimum(first_space, closer)) & (tokens.initials(inside) < ord("a")),
            Layout.SHORT_GOES_ON,
            inside,
            first_slash,
            note_first,
            opener,
        ),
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
    return plausible_sites(tokens, Sites(*np.concatenate(columns, axis=1)))


def _pairs(tokens: Tokens, symbols: Ints, characters: Ints) -> tuple[Ints, Ints]:
    """Each opening bracket with the one that closes it; those without a partner are left out."""
    opens = is_any(characters, OPENERS)
    bracket = opens | is_any(characters, CLOSERS)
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
    found: Ints = np.minimum(padded[np.searchsorted(places, start)], limit)
    return found


def _after_cues(tokens: Tokens, first: Ints, stop: Ints) -> Ints:
    """Steps over `termed`, `zwany dalej:` and the like."""
    first, moving = first.copy(), np.arange(len(first))
    for _ in range(5):
        moving = moving[stop[moving] - first[moving] > 1]
        at = first[moving]
        cue = pc.is_in(tokens.slices(tokens.start[at], tokens.end[at]), pa.array(_CUES))
        apart = ~tokens.glued[at + 1] | begins_with(_SEPARATORS, tokens, at + 1)
        moving = moving[flags(cue) & apart]
        if not len(moving):
            break
        first[moving] += 1
    return first


def word_start(tokens: Tokens, stop: Ints, floor: Ints) -> Ints:
    """The first token of the run without spaces that ends at `stop`, if that run is short."""
    first = np.maximum(stop - 1, floor)
    moving = np.arange(len(first))
    for _ in range(MAX_SHORT_TOKENS):
        at = first[moving]
        moving = moving[tokens.glued[at] & ~begins_with(OPENERS, tokens, at - 1)]
        first[moving] -= 1
    return first


def plausible_sites(tokens: Tokens, sites: Sites) -> Sites:
    """The sites whose short form has the shape of one, with quotation marks trimmed."""
    size = sites.short_stop - sites.short_first
    sites = sites.take(
        (size > 0) & (size <= MAX_SHORT_TOKENS) & (sites.long_floor < sites.long_stop)
    )
    for _ in range(2):  # Markdown's bold has two stars
        quoted = begins_with(_QUOTES, tokens, sites.short_first)
        sites.short_first[:] += quoted
        sites.short_stop[:] -= quoted & begins_with(_QUOTES, tokens, sites.short_stop - 1)
        sites.long_stop[:] -= begins_with(_LOOSE_ENDS, tokens, sites.long_stop - 1)
    sites = sites.take(
        (sites.short_first < sites.short_stop) & (sites.long_floor < sites.long_stop)
    )

    start, end = tokens.start[sites.short_first], tokens.end[sites.short_stop - 1]
    has_word = (tokens.kind[sites.short_first] == WORD) | (sites.short_stop - sites.short_first > 1)
    # Most brackets hold figures, such as `(n = 12)`, where no long form could end.
    ends = np.maximum(sites.long_stop[:, None] - np.arange(1, 6), sites.long_floor[:, None])
    is_word = (tokens.kind[ends] == WORD) & (tokens.end[ends] - tokens.start[ends] > 2)
    has_word &= is_word.any(axis=1) | (sites.layout == Layout.SHORT_IN_BRACKETS)
    sites = sites.take(has_word & (end - start <= MAX_SHORT_CHARACTERS))
    sites = sites.take(~_opens_with_plain_word(tokens, sites))

    start, end = tokens.start[sites.short_first], tokens.end[sites.short_stop - 1]
    shorts, one_word = tokens.slices(start, end), sites.short_stop - sites.short_first == 1
    # In lower case, `protein (gene product)` is a gloss, but `base pairs (bp)` is a definition.
    initial, length = tokens.initials(sites.short_first), end - start
    alone = (sites.layout == Layout.SHORT_IN_BRACKETS) & (initial > ord("9")) & (length <= 8)
    spelled = (sites.layout == Layout.LONG_IN_BRACKETS) & one_word & (length > 2) & (length <= 6)
    spelled &= initial == tokens.initials(sites.long_floor) | 0x20
    shaped = flags(pc.not_equal(pc.utf8_lower(shorts), shorts)) | alone | spelled
    several = shaped & ~one_word
    shaped[several] = [
        bool(_SHORT_FORM.fullmatch(s)) for s in compose(shorts.filter(several)).to_pylist()
    ]
    return sites.take(shaped)


def _opens_with_plain_word(tokens: Tokens, sites: Sites) -> Bools:
    """`(Table 2)`, `(Anderson et al.)` and `in Geneva (by rail)` are most of all brackets."""
    words = tokens.spellings(sites.short_first)
    is_plain = flags(pc.and_(pc.utf8_is_title(words), pc.greater(pc.utf8_length(words), 3)))
    is_plain &= ~tokens.glued[sites.short_first + 1] | (sites.short_stop == sites.short_first + 1)
    initials = tokens.initials(np.stack([sites.short_first, sites.long_floor])) | 0x20
    unspelled = (sites.layout == Layout.LONG_IN_BRACKETS) & (initials[0] != initials[1])
    is_plain &= unspelled | (sites.layout == Layout.SHORT_GOES_ON)
    return is_plain | flags(pc.is_in(words, pa.array(_REFERENCES)))


def used_again(tokens: Tokens, sites: Sites) -> Bools:
    """Whether the short form's first word occurs twice in its note."""
    word = np.minimum(sites.short_first + (tokens.kind[sites.short_first] != WORD), len(tokens) - 1)
    return times_in_note(tokens, word) > 1


def times_in_note(tokens: Tokens, places: Ints) -> Ints:
    """How often the token at each place occurs in its note."""
    wanted = np.zeros(len(tokens.types), bool)
    wanted[tokens.type_id[places]] = True
    found = np.flatnonzero(wanted.take(tokens.type_id))
    seen = np.sort(owners(tokens.count_by_note(found)) * len(wanted) + tokens.type_id.take(found))
    note = np.searchsorted(tokens.note_tokens, places, "right") - 1
    own = note * len(wanted) + tokens.type_id[places]
    return np.searchsorted(seen, own, "right") - np.searchsorted(seen, own)
