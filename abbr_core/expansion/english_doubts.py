"""Where an English dictionary's only sense for some letters is still a guess."""

import re
from collections.abc import Sequence

import numpy as np

from abbr_core.acronyms.forms import doubles_a_word, restates
from abbr_core.acronyms.lemmas import words_at
from abbr_core.acronyms.namesakes import are_namesakes, joined_to
from abbr_core.arrays import Bools
from abbr_core.languages import get_language
from abbr_core.languages.english import MEASURE
from abbr_core.lexicon.senses import AMOUNT_CUES, key_of
from abbr_core.text.cues import cues_of
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER, WORD

# `S1` is a heart sound or a vertebra, and `T2` a vertebra, a tumour stage or an MRI weighting.
_SERIES_LABEL = re.compile(r"[CDLMNPSTx]\d{1,2}[a-c]?(?:-[CLST]?\d{1,2})?|III?|VIII?|XII?")
_TITLES = frozenset({"Mr", "Mrs", "Ms", "St"})
_ORDINAL_ENDINGS = frozenset({"st", "nd", "rd", "th"})
_DATE_PARTS = frozenset({"DD", "MM", "YY", "YYYY"})


def are_doubtful(mentions: Mentions, lemmas: Sequence[str]) -> Bools:
    shorts, around = (
        mentions.short.to_pylist(),
        words_at(mentions.tokens, mentions.neighbours(2, 2)),
    )
    labels = (_is_label(short, *around[4 * i : 4 * i + 4]) for i, short in enumerate(shorts))
    # `pH` as `ph`, and `PM` as `pm (afternoon)`, say nothing new.
    pairs = zip(shorts, lemmas, strict=True)
    same = [key_of(short) == key_of(lemma.partition(" (")[0]) for short, lemma in pairs]
    # The `WF` of `SN60WF`.
    glued, kind, first = mentions.tokens.glued, mentions.tokens.kind, mentions.first
    in_code = glued[first] & glued[first - 1] & (kind[first - 1] == NUMBER)
    in_code[in_code] = (kind[first[in_code] - 2] == WORD) & np.array(
        [shorts[i].isupper() for i in np.flatnonzero(in_code)], bool
    )
    doubtful: Bools = np.fromiter(labels, bool, len(shorts)) | np.array(same, bool)
    doubtful |= in_code | _mistakes_a_unit(mentions, shorts, lemmas)
    doubtful |= are_namesakes(mentions, lemmas)
    return doubtful | doubles_a_word(mentions, lemmas) | restates(mentions, lemmas)


def _mistakes_a_unit(mentions: Mentions, shorts: Sequence[str], lemmas: Sequence[str]) -> Bools:
    """The `ng` of `ng tube` is no unit, and the `K` of `201K` is nothing else."""
    counted = cues_of(mentions, get_language("en")) & AMOUNT_CUES != 0
    is_unit = np.array([bool(MEASURE.fullmatch(lemma)) for lemma in lemmas], bool)
    is_capital = np.array([len(short) == 1 and short.isupper() for short in shorts], bool)
    mistaken: Bools = np.where(is_unit, ~counted, counted & is_capital)
    return mistaken


def _is_label(short: str, earlier: str, previous: str, following: str, later: str) -> bool:
    bare = short.removesuffix(".")
    is_initial = len(earlier) == 1 and earlier.isupper()
    if bare.istitle() and previous == "." and (is_initial or earlier in _TITLES | {"Dr"}):
        return len(bare) > 2  # `J. Doe`
    if previous.lower() == "vitamin":
        return True
    if bare == "NO":
        return following.isalpha()  # `NO tremor` denies it
    if bare == "se":
        return previous == "per"
    if bare in _ORDINAL_ENDINGS:
        return previous.isdigit()
    if bare in _DATE_PARTS:
        return not _DATE_PARTS.isdisjoint(joined_to(earlier, previous, following, later))
    if short == "q." and following.isdigit():
        return True  # the dot of `q.4h.` would stay
    if len(bare) == 1:
        return bare.isupper() and following.isdigit()  # `P 84 R 18`: the number before is another's
    return bare in _TITLES or bool(_SERIES_LABEL.fullmatch(bare))
