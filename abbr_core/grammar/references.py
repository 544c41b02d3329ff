"""Lists of Polish references, in which one word governs every item: `w art. 5 ust. 2 i art. 7`."""

from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, is_any
from abbr_core.text.cues import is_among
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER, Tokens

_PROVISIONS = ["art", "rozdz", "§", "par", "ust", "pkt"]
_LABELS = [*_PROVISIONS, "godz", "lit", "poz", "ryc", "rys", "str", "tab", "zał"]
_JOINS = frozenset({",", "albo", "bądź", "i", "lub", "oraz"})
_QUALIFIERS = """akapit tiret zd zdanie pierwszy pierwsze drugi drugie trzeci trzecie
    kc kk kp kpa kpc kpk ksh"""
_WITHIN = frozenset([*_LABELS, *_JOINS, *_QUALIFIERS.split(), *"abcdefghjklmnprst.-–){}[]"])
_AFTER_SUBJECTS = frozenset({"nie", "stosuje"})

# A long note's mentions come in many turns, which must not each read all of it.
_KNOWN: WeakKeyDictionary[Tokens, tuple[Ints, Ints]] = WeakKeyDictionary()


def first_conjuncts(mentions: Mentions) -> Mentions:
    """Each mention, or where it carries on a list of references, the item that shows its case."""
    tokens, last = mentions.tokens, mentions.neighbours(1, 0)[:, 0]
    rows = np.flatnonzero(is_among(tokens.spellings(last), _JOINS))
    rows = rows[is_among(tokens.spellings(mentions.first[rows]), frozenset(_LABELS))]
    if not len(rows):
        return mentions
    if tokens not in _KNOWN:
        names = pc.index_in(tokens.lower_types, pa.array(_LABELS)).fill_null(-1).to_numpy()
        labels: Ints = np.flatnonzero((names >= 0).take(tokens.type_id))
        _KNOWN[tokens] = labels, labels[_leaders(tokens, labels, names[tokens.type_id[labels]])]
    labels, leaders = _KNOWN[tokens]
    leaders = leaders[np.searchsorted(labels, mentions.first[rows])]
    rows, leaders = (side[leaders != mentions.first[rows]] for side in (rows, leaders))
    first, stop = mentions.first.copy(), mentions.stop.copy()
    is_dotted = (tokens.initials(leaders + 1) == ord(".")) & tokens.glued[leaders + 1]
    first[rows], stop[rows] = leaders, leaders + 1 + is_dotted
    return Mentions(tokens, first, stop)


def _leaders(tokens: Tokens, labels: Ints, names: Ints) -> Ints:
    """For each label, the last of its name that joins nothing, or else the first of its list."""
    before, beyond = _words_around_lists(tokens, labels)
    last = Mentions(tokens, labels, labels + 1).neighbours(1, 0)[:, 0]
    after_comma = tokens.initials(last) == ord(",")
    joins = is_among(tokens.spellings(last), _JOINS)
    joins &= after_comma | ~tokens.glued[last]  # not the letter of `art. 16i`
    # `ust.` in `art. 5a ust. 2` narrows the item before it.
    narrows = tokens.kinds(last - tokens.glued[last]) == NUMBER
    narrows |= tokens.kinds(last) == NUMBER
    narrows &= ~is_any(tokens.initials(last), ".)")
    opens = ~(joins | narrows) | (np.diff(beyond, prepend=-2) != 0)
    opens |= np.diff(np.searchsorted(tokens.note_tokens, labels, "right"), prepend=0) != 0
    which = np.cumsum(opens) - 1
    opener = np.flatnonzero(opens)[which]

    key = which * len(_LABELS) + names
    order = np.argsort(key, kind="stable")
    leads = ~joins[order] | (np.diff(key[order], prepend=-1) != 0)
    leaders = np.empty_like(order)
    leaders[order] = order[np.flatnonzero(leads)[np.cumsum(leads) - 1]]
    # `w ust. 1 i art. 9`; but a comma may only narrow, as in `art. 5, pkt 2`.
    crosses = joins & (np.maximum(names, names[opener]) < len(_PROVISIONS))
    crosses &= ~(after_comma & ((names > names[opener]) | _may_end_clause(tokens, before, beyond)))
    return np.where(crosses[leaders], opener, leaders)


def _words_around_lists(tokens: Tokens, labels: Ints) -> tuple[Ints, Ints]:
    """For each label, the nearest token on each side that is part of no reference; -1 if none."""
    is_number = tokens.kind == NUMBER
    within = is_among(tokens.types, _WITHIN).take(tokens.type_id) | is_number
    within[1:] |= is_number[:-1] & tokens.glued[1:-1] & (tokens.first_characters[1:-1] != ord(";"))
    others = np.concatenate([[-1], np.flatnonzero(~within), [-1]])
    place = np.searchsorted(others[1:-1], labels)
    note = np.searchsorted(tokens.note_tokens, labels, "right") - 1
    before, beyond = others[place], others[place + 1]
    before[before < tokens.note_tokens[note]] = -1
    beyond[beyond >= tokens.note_tokens[note + 1]] = -1
    return before, beyond


def _may_end_clause(tokens: Tokens, before: Ints, beyond: Ints) -> Bools:
    """In `o których mowa w ust. 3, art. 9 stosuje się`, the comma joins no items."""
    is_subject = is_among(tokens.spellings(beyond), _AFTER_SUBJECTS)
    is_subject &= tokens.initials(beyond - 1) != ord(",")
    return is_subject & is_among(tokens.spellings(before), frozenset("w"))
