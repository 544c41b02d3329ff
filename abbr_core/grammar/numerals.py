"""What kind of number stands before or after each mention."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Ints, is_any
from abbr_core.languages.protocol import Language, Numeral
from abbr_core.text.cues import are_acronyms, is_among, is_capitalised, is_roman, tokens_among
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER, WORD

_ZERO = ord("0")
_MINUTES = frozenset({"min", "minut", "minuty"})
_INDEX_ENDS = "}⁰¹²³⁴⁵⁶⁷⁸⁹"


def numerals_of(mentions: Mentions, language: Language) -> Ints:
    """The `Numeral` of each mention, as far as its nearest tokens show it."""
    tokens = mentions.tokens
    third, second, last, following, beyond, farther = mentions.neighbours(3, 3).T
    is_number, length = tokens.kinds(last) == NUMBER, tokens.end[last] - tokens.start[last]
    units = tokens.finals(last) - _ZERO
    tens = tokens.code_points[tokens.end[last] - 2].astype(np.int64) - _ZERO
    is_teen = (length > 1) & (tens == 1)
    is_tail = (
        is_number & tokens.glued[last] & tokens.glued[second] & (tokens.kinds(third) == NUMBER)
    )
    mark = tokens.initials(second)
    is_fraction = is_tail & ((mark == ord(",")) | ((mark == ord(".")) & (length != 3)))
    is_fraction &= (length != 2) | (units > 0) | (tokens.initials(last) != _ZERO)  # `5,00 zł`
    is_quarter = is_tail & (mark == ord("/")) & (length == 1) & (units <= 4)  # `1/2`, `3/4`
    is_fraction |= (
        is_quarter
        & (tokens.end[third] - tokens.start[third] == 1)
        & (tokens.finals(third) - _ZERO < units)
    )
    dotted = (tokens.initials(last) == ord(".")) & tokens.glued[last]
    word = tokens.spellings(np.where(dotted, second, last))
    after_slash = tokens.initials(last) == ord("/")
    numerator = np.where(mark == ord("."), third, second)
    is_same = tokens.type_id[numerator] == tokens.type_id[mentions.first]
    # `5 m/m` is a length, and `0,3% m/m` a change.
    is_same &= tokens.kinds(np.maximum(numerator - 1, -1)) != NUMBER
    kinds = {
        Numeral.COMPARED: after_slash & is_same & (numerator >= 0),
        Numeral.PER: after_slash,
        Numeral.FRACTION: is_fraction | is_any(tokens.initials(last), "½¼¾"),
        Numeral.ORDINAL: (dotted & (tokens.kinds(second) == NUMBER)) | is_roman(word),
        Numeral.ONE: is_number & (length == 1) & (units == 1),
        Numeral.FEW: is_number & (units >= 2) & (units <= 4) & ~is_teen,
        Numeral.MANY: is_number,
    }
    opens_sentence = dotted & is_capitalised(tokens, mentions.first)
    in_words = look_up(word, language.numerals) * ~opens_sentence
    numerals = np.select(list(kinds.values()), list(kinds), in_words)
    numerals |= Numeral.UNCOUNTED * ((numerals == 0) & are_acronyms(mentions))
    is_year = (length > 2) | (tokens.initials(mentions.first) == ord("r"))  # `44 r.`, not `44 l.`
    numerals |= Numeral.LARGE * (is_number & is_year)
    is_round = is_number & (length > 1) & (units == 0) & ((tens == 0) | (tens == 5))
    numerals |= Numeral.ROUND * is_round
    ends_date = is_number & (mark == ord(".")) & tokens.glued[second] & (length == 4)
    ends_date &= (tokens.kinds(third) == NUMBER) & (tokens.end[third] - tokens.start[third] <= 2)
    numerals |= Numeral.DATED * ends_date
    is_blank = is_any(tokens.initials(following), ".…") & ~tokens.glued[following]  # `Nr ...`
    is_numbered = (tokens.kinds(following) == NUMBER) | is_blank
    hedged = np.where(tokens.initials(beyond) == ord("."), farther, beyond)  # `dł. ok. 4 cm`
    rows = np.flatnonzero((tokens.kinds(hedged) == NUMBER) & ~is_number)
    is_numbered[rows] |= is_among(tokens.spellings(following[rows]), language.approximators)
    # In a list of amounts (`15 pkt.`), the next line's number is not this one's.
    is_numbered &= ~(tokens.opens_line(following) & tokens.opens_line(last))
    is_numbered &= ~(is_number & tokens_among(tokens, beyond, _MINUTES))  # `2 godz. 30 min`
    is_lettered = tokens.glued[last] & (tokens.kinds(last) == WORD)  # `ust. 2a pkt 2`
    is_lettered |= is_any(tokens.initials(last), _INDEX_ENDS)  # `art. 62² ust. 1`
    numerals |= Numeral.ORDINAL * (is_numbered & is_lettered & (tokens.kinds(second) == NUMBER))
    numerals |= Numeral.NUMBERED * is_numbered
    has_letter = tokens.glued[beyond] & (tokens.kinds(beyond) == WORD)
    is_closed = is_numbered & (tokens.initials(np.where(has_letter, farther, beyond)) == ord("."))
    numerals |= Numeral.HEADING * (is_closed & is_capitalised(tokens, mentions.first))
    return numerals


def look_up(words: pa.StringArray, table: Mapping[str, Numeral]) -> Ints:
    """0 for a word that is not in the table."""
    rows = pc.index_in(pc.utf8_lower(words), pa.array(table, pa.string())).fill_null(-1)
    found: Ints = np.array([*table.values(), 0], np.int64).take(rows.to_numpy())
    return found
