"""Turns decisions into edits: which dot stays, which capital, and where a space is needed."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, flags, is_any
from abbr_core.expansion.decisions import Decisions
from abbr_core.languages.protocol import Language
from abbr_core.text.cues import OPENING_MARKS, is_capitalised, is_roman
from abbr_core.text.mentions import Mentions
from abbr_core.text.sentence_ends import close_asides, ends_sentence
from abbr_core.text.tokens import NUMBER, SYMBOL, WORD

_DOT = ord(".")
_REACH = 10
_SCHEDULE = r"\b[qQ]\. ?[\d-]+$"
_FLATTENED = r"^,([A-Z]|\d\d?\.)"


@dataclass(frozen=True, eq=False)
class Edits:
    mentions: Mentions
    """A dot that stays in the text is no part of an applied mention."""
    form: pa.StringArray
    applied: Bools
    replacement: pa.StringArray
    """For each applied mention: its form, set off by a space from any word or number it touched."""


def edits_of(decisions: Decisions, applied: Bools, language: Language) -> Edits:
    found, tokens = decisions.mentions, decisions.mentions.tokens
    form, stop = pa.array(decisions.form, pa.string()), found.stop.copy()
    if not applied.any():
        return Edits(found, form, applied, form[:0])
    may_end = applied & (tokens.initials(found.stop - 1) == _DOT) & ~decisions.leads
    may_end &= found.stop - found.first > 1
    following = found.neighbours(0, 1)[:, 0]
    goes_on = (tokens.kinds(following) == WORD) & ~is_capitalised(tokens, following)
    goes_on &= ~tokens.opens_line(following)
    takes_dot = decisions.takes_dot & (goes_on | ~decisions.is_dotless)
    is_inner = is_any(tokens.initials(following), ",;")
    is_inner[may_end] |= close_asides(found.take(may_end))
    takes_dot |= is_inner & (decisions.takes_dot | decisions.is_dotless)
    if language.code == "en":
        takes_dot[may_end] |= _end_schedules(found.take(may_end))
        takes_dot[may_end] &= ~_end_flattened_lines(found.take(may_end))
    stop[may_end & ~takes_dot] -= 1
    rows = np.flatnonzero(may_end & takes_dot)
    last = found.take(rows).neighbours(1, 0)[:, 0]
    after_number = (tokens.kinds(last) == NUMBER) | is_roman(tokens.spellings(last))
    may_lead = (decisions.method[rows] == "dictionary") & ~after_number
    stop[rows] -= ends_sentence(found.take(rows), language, may_lead)
    mentions = Mentions(tokens, found.first, stop)

    rows = np.flatnonzero(applied & is_capitalised(tokens, found.first))
    follows_edit = np.isin(found.first[rows], stop[applied])
    is_symbol = decisions.is_symbol[rows] & ~decisions.leads[rows]  # a title leads to its name
    rows = rows[_keeps_capital(mentions.take(rows), follows_edit, is_symbol)]
    capitalised = np.zeros(len(form), bool)
    capitalised[rows] = True
    form = pc.replace_with_mask(form, capitalised, _with_capital(form.take(rows)))

    changed = mentions.take(applied)
    last, following = changed.neighbours(1, 1).T
    before = tokens.glued[changed.first] & (
        (tokens.kinds(last) != SYMBOL) | is_any(tokens.initials(last), "½¼¾.")
    )
    before &= ~np.isin(changed.first, changed.stop)
    after = tokens.glued[changed.stop] & np.isin(tokens.kinds(following), (WORD, NUMBER))
    spaces = [pc.if_else(side, " ", "") for side in (before, after)]
    replacement = pc.binary_join_element_wise(spaces[0], form.filter(applied), spaces[1], "")
    return Edits(mentions, form, applied, replacement)


def _end_schedules(mentions: Mentions) -> Bools:
    """The last dot of `q.4h.` and `q.4-6h.` is the short form's, though a list has `h`."""
    return flags(pc.match_substring_regex(mentions.contexts(_REACH)[0], _SCHEDULE))


def _end_flattened_lines(mentions: Mentions) -> Bools:
    """`5 mg q.d.,ALLERGIES:`, where an export put a comma for each line break."""
    return flags(pc.match_substring_regex(mentions.contexts(_REACH)[1], _FLATTENED))


def _keeps_capital(mentions: Mentions, follows_edit: Bools, is_symbol: Bools) -> Bools:
    """`Prof.` does; `MWh`, `Hz`, `MRI` and a listed `Hb` do only where they open a sentence.

    The dot of an edit before it, as in `5 tys. MWh`, has ended none.
    """
    tokens = mentions.tokens
    last = mentions.neighbours(1, 0)[:, 0]
    is_title = flags(pc.utf8_is_lower(pc.utf8_slice_codeunits(mentions.short, 1)))
    is_dotted = (tokens.initials(mentions.first + 1) == _DOT) & (mentions.stop > mentions.first + 1)
    is_title &= ~is_symbol | is_dotted  # `H. pylori`
    is_unit = (tokens.kinds(last) == NUMBER) | (tokens.initials(last) == ord("/"))
    is_unit &= tokens.initials(mentions.stop - 1) != _DOT
    edge = np.where(is_any(tokens.initials(last), OPENING_MARKS[:-2]), last, mentions.first)
    opens = tokens.opens_line(edge) | (
        is_any(tokens.initials(edge - 1), ".!?") & ~tokens.glued[edge] & ~follows_edit
    )
    keeps: Bools = (is_title & ~is_unit) | opens
    return keeps


def _with_capital(forms: pa.StringArray) -> pa.StringArray:
    """`mRNA` and `pH` stay as they are."""
    head, tail = pc.utf8_slice_codeunits(forms, 0, 1), pc.utf8_slice_codeunits(forms, 1)
    is_symbol = pc.utf8_is_upper(pc.utf8_slice_codeunits(forms, 1, 2))
    return pc.if_else(is_symbol, forms, pc.binary_join_element_wise(pc.utf8_upper(head), tail, ""))
