"""What stands beside each mention: a number, a slash, a name."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, flags, is_any
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.senses import Cue
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER, WORD, Tokens

OPENING_MARKS = "„“\"'‘«»(["
_DOT = ord(".")


def cues_of(mentions: Mentions, language: Language) -> Ints:
    """The `Cue` flags of each mention."""
    tokens = mentions.tokens
    third, second, last, following, beyond, farther = mentions.neighbours(3, 3).T
    # `53. min` and `5 tys. zł`: the dot belongs to the number.
    dotted = (tokens.initials(last) == _DOT) & tokens.glued[last]
    before, earlier = np.where(dotted, second, last), np.where(dotted, third, second)
    after = np.where(is_any(tokens.initials(following), OPENING_MARKS), beyond, following)
    left, right = tokens.spellings(before), tokens.spellings(after)

    in_code = tokens.glued[before] & (tokens.kinds(earlier) == WORD)  # as in B12
    in_code &= ~is_any(tokens.initials(earlier), "xX")  # but not as in 2x5
    digits = (tokens.kinds(before) == NUMBER) & ~in_code
    length = tokens.end[before] - tokens.start[before]
    ends_date = (length == 2) & tokens.glued[before] & is_any(tokens.initials(earlier), "./-'’")
    amount = is_among(left, language.number_words) | is_any(tokens.initials(before), "½¼¾")
    signed = is_any(tokens.initials(after), "+-−~<>§") & (tokens.kinds(beyond) == NUMBER)
    is_initial = tokens.initials(np.minimum(after + 1, len(tokens) - 1)) == _DOT
    grammatical = is_among(right, language.function_words) & ~is_initial
    is_letter = (tokens.kinds(after) == WORD) & (tokens.end[after] - tokens.start[after] == 1)
    # `ok. dwóch` and `ok. godz. 14`
    leads_to_number = (
        is_initial & (tokens.kinds(farther) == NUMBER) & ~is_capitalised(tokens, after)
    )
    leads_to_number &= tokens.end[after] - tokens.start[after] <= 4
    leads_to_number |= is_among(right, language.number_words)
    found = {
        Cue.AFTER_NUMBER: digits | amount,
        Cue.AFTER_YEAR: digits & ~dotted & ((length == 3) | (length == 4) | ends_date),
        Cue.AFTER_ROMAN: is_roman(left),
        Cue.AFTER_SLASH: tokens.initials(last) == ord("/"),
        Cue.AFTER_NAME: is_capitalised(tokens, last) | is_any(tokens.initials(last), '”"'),
        Cue.BEFORE_NUMBER: (tokens.kinds(after) == NUMBER)
        | signed
        | leads_to_number
        | (is_roman(right) & ~is_initial & ~grammatical),
        Cue.BEFORE_NAME: is_capitalised(tokens, after) & ~grammatical,
        Cue.BEFORE_WORD: (tokens.kinds(after) == WORD) & ~is_capitalised(tokens, after),
        Cue.BEFORE_MORE: following >= 0,
        Cue.BEFORE_LETTER: is_letter & ~is_any(tokens.initials(after), "iouwz"),
    }
    cues = np.full(len(mentions), int(Cue.ANYWHERE))
    for cue, present in found.items():
        cues |= present * int(cue)
    return cues


def is_among(strings: pa.StringArray, lower_case_words: frozenset[str]) -> Bools:
    return flags(pc.is_in(pc.utf8_lower(strings), _as_array(lower_case_words)))


def tokens_among(tokens: Tokens, places: Ints, lower_case_words: frozenset[str]) -> Bools:
    """`is_among` for the token at each place, in an array of any shape."""
    return is_among(tokens.spellings(places.ravel()), lower_case_words).reshape(places.shape)


def follow_any(mentions: Mentions, lower_case_words: frozenset[str]) -> Bools:
    return tokens_among(mentions.tokens, mentions.neighbours(1, 0)[:, 0], lower_case_words)


def is_capitalised(tokens: Tokens, places: Ints) -> Bools:
    return np.strings.isupper(tokens.initials(places).astype(np.uint32).view("U1"))


def are_acronyms(mentions: Mentions) -> Bools:
    return flags(pc.and_not(pc.utf8_is_upper(mentions.short), pc.ends_with(mentions.short, ".")))


def is_roman(strings: pa.StringArray) -> Bools:
    return flags(pc.and_(pc.equal(pc.ascii_trim(strings, "IVX"), ""), pc.not_equal(strings, "")))


@cache
def _as_array(words: frozenset[str]) -> pa.StringArray:
    return pa.array(sorted(words), pa.string())
