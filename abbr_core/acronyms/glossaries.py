"""Definitions without brackets: `CI, confidence interval; OR, odds ratio`, or `SD = ...`.

Prose and examination findings often have this shape by chance. So an entry counts only beside
another with the same mark, unless its mark is `=`.
"""

import numpy as np
import pyarrow.compute as pc

from abbr_core.acronyms.brackets import (
    CLOSERS,
    OPENERS,
    Layout,
    Sites,
    plausible_sites,
    word_start,
)
from abbr_core.arrays import Bools, Floats, Ints, flags, is_any
from abbr_core.text.cues import is_capitalised
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER, Tokens

_MARKS, _DASHES = ",:=", "-–—"
_PLAIN_WORD = r"^\p{Lu}\p{Ll}{3,}$"
_CASE_BIT = 0x20
_POSSIBLE, _SURE = 0.2, 0.95
_ENTRY_TOKENS = 24
_BETWEEN_ENTRIES = 16  # tokens: room for an entry or two that cannot be read


def glossary_sites(tokens: Tokens) -> Sites:
    """A long form must fill its entry. Each site's `bracket` is its short form's first token."""
    symbols, characters = tokens.symbols
    mark = symbols[is_any(characters, _MARKS + _DASHES) & (symbols > 0)]
    mark = mark[is_capitalised(tokens, mark - 1) | tokens.glued[mark - 1]]
    sign = tokens.initials(mark)
    spaced = ~tokens.glued[mark + 1] & ~(is_any(sign, _DASHES) & tokens.glued[mark])
    mark = mark[spaced | (sign == ord("="))]
    first = word_start(tokens, mark, np.zeros_like(mark))
    alike = tokens.initials(first) | _CASE_BIT == tokens.initials(mark + 1) | _CASE_BIT
    alike &= tokens.end[mark - 1] - tokens.start[first] > 1
    heads = Mentions(tokens, first[alike], mark[alike] + 1)
    heads = heads.take(~tokens.opens_line(heads.stop - 1) & ~tokens.opens_line(heads.stop))
    stop, closed = _entry_ends(heads)
    layout = np.full(len(heads), Layout.SHORT_THEN_LONG)
    sites = Sites(heads.first, layout, heads.first, heads.stop - 1, heads.stop, stop)
    sites = sites.take(closed & _have_company(tokens, sites))
    if not len(sites):
        return sites
    sites = plausible_sites(tokens, sites)
    return sites.take(~_are_headings(tokens, sites) & ~_run_into_footnotes(tokens, sites))


def with_entries_judged(tokens: Tokens, sites: Sites, chance: Floats, long_first: Ints) -> Floats:
    """The chances, where a glossary's entry is either sure or nothing: its place says the most."""
    is_entry = sites.bracket == sites.short_first
    entries = np.flatnonzero(is_entry & (long_first == sites.long_floor) & (chance > _POSSIBLE))
    entries = entries[np.argsort(sites.bracket[entries])]
    judged = np.where(is_entry, 0, chance)
    judged[entries] = _SURE * _have_company(tokens, sites.take(entries))
    return judged


def _entry_ends(heads: Mentions) -> tuple[Ints, Bools]:
    """Where each long form stops, and whether an entry can end there."""
    tokens, after = heads.tokens, heads.neighbours(0, _ENTRY_TOKENS + 2)
    places = after[:, :_ENTRY_TOKENS]
    signs, mark = tokens.initials(places), tokens.initials(heads.stop - 1)
    breaks = (places < 0) | tokens.opens_line(places)
    breaks[:, 1:] |= tokens.start[places[:, 1:]] - tokens.end[places[:, :-1]] > 1
    ends = breaks | is_any(signs, ";:=" + OPENERS + CLOSERS)
    ends |= is_any(signs, ",.") & ~tokens.glued[places + 1]
    rows, size = np.arange(len(heads)), ends.argmax(axis=1)
    # A comma must lead to another entry, unless it is the mark: `HIV, hepatitis virus, TB`.
    beyond, sign = after[rows, size + 2], signs[rows, size]
    leads_on = (mark != ord(",")) & (tokens.glued[beyond] | (tokens.initials(beyond) == mark))
    leads_on &= ~is_any(tokens.initials(beyond), ",.;")
    closes = np.where(sign == ord(","), leads_on, ~is_any(sign, ":="))
    return heads.stop + size, ends[rows, size] & (breaks[rows, size] | closes)


def _are_headings(tokens: Tokens, sites: Sites) -> Bools:
    """`ABD: Abdomen distended` is a finding, and `Results: rates fell` a section."""
    shorts = Mentions(tokens, sites.short_first, sites.short_stop).short
    words = pc.utf8_lower(tokens.spellings(sites.long_floor)).to_pylist()
    pairs = zip(words, pc.utf8_lower(shorts).to_pylist(), strict=True)
    clipped = np.array([word.startswith(short) for word, short in pairs], bool)
    clipped &= sites.long_stop - sites.long_floor > 1
    headings: Bools = clipped | flags(pc.match_substring_regex(shorts, _PLAIN_WORD))
    return headings


def _run_into_footnotes(tokens: Tokens, sites: Sites) -> Bools:
    """A closing number that the short form lacks is most often the next footnote's."""
    shorts = Mentions(tokens, sites.short_first, sites.short_stop).short
    numbered = flags(pc.match_substring_regex(shorts, r"\d"))
    last = sites.long_stop - 1
    run_on: Bools = (tokens.kind[last] == NUMBER) & ~tokens.glued[last] & ~numbered
    return run_on


def _have_company(tokens: Tokens, sites: Sites) -> Bools:
    """For entries in the order of the text."""
    sign = tokens.initials(sites.short_stop)
    note = np.searchsorted(tokens.note_tokens, sites.short_first, "right")
    near = sites.short_first[1:] - sites.long_stop[:-1] <= _BETWEEN_ENTRIES
    near &= (sign[1:] == sign[:-1]) & (note[1:] == note[:-1])
    accompanied: Bools = sign == ord("=")
    accompanied[1:] |= near
    accompanied[:-1] |= near
    return accompanied
