"""The words beside each mention, for code that judges them one at a time."""

import numpy as np

from abbr_core.arrays import is_any
from abbr_core.text.cues import OPENING_MARKS, is_capitalised
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import WORD

_REACH = 5


def heads_of(mentions: Mentions) -> list[tuple[str, str]]:
    """The next word, past any initials, and a name after that: what a title agrees with."""
    tokens, after = mentions.tokens, mentions.neighbours(0, _REACH + 1)
    capitalised = is_capitalised(tokens, after)
    is_initial = capitalised & (tokens.end[after] - tokens.start[after] == 1)
    passed = is_initial | is_any(tokens.initials(after), OPENING_MARKS[:-2])
    passed[:, 1:] |= is_initial[:, :-1] & (tokens.initials(after[:, 1:]) == ord("."))
    passed[:, -2] = False
    rows, place = np.arange(len(after)), passed.argmin(axis=1)
    # In `b. prezydent Łotwy Vaira Vīķe`, the first name is the last word but one of the capitals.
    ends_run = capitalised[:, :-1] & capitalised[:, 1:]
    ends_run[:, :-1] &= ~capitalised[:, 2:]
    ends_run &= np.logical_and.accumulate(tokens.kinds(after[:, :-1]) == WORD, axis=1)
    name = np.where(ends_run.any(axis=1) & ~capitalised[:, 0], ends_run.argmax(axis=1), place + 1)
    first, second = after[rows, place], after[rows, name]
    first = np.where(tokens.kinds(first) == WORD, first, -1)
    second = np.where((first >= 0) & is_capitalised(tokens, second), second, -1)
    words = (tokens.spellings(places).to_pylist() for places in (first, second))
    return list(zip(*words, strict=True))


def words_before(mentions: Mentions, reach: int) -> list[list[str]]:
    """`reach` tokens for each mention, the nearest first; empty beyond the start of its line."""
    before = mentions.neighbours(reach, 0)[:, ::-1]
    cut_off = np.logical_or.accumulate(mentions.tokens.opens_line(before + 1), axis=1)
    words = mentions.tokens.spellings(np.where(cut_off, -1, before).ravel()).to_pylist()
    return [words[start : start + reach] for start in range(0, len(words), reach)]


def names_before(mentions: Mentions) -> list[str]:
    """The capitalised word before each capitalised mention, as in `Korei Płd.`; empty if none."""
    tokens, last = mentions.tokens, mentions.neighbours(1, 0)[:, 0]
    joined = is_capitalised(tokens, last) & is_capitalised(tokens, mentions.first)
    words: list[str] = tokens.spellings(np.where(joined, last, -1)).to_pylist()
    return words
