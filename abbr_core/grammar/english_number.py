"""Whether an English sense is written in the singular or the plural."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import compress

import numpy as np

from abbr_core.arrays import Bools, is_any
from abbr_core.languages import get_language
from abbr_core.languages.english import MEASURE, plural, singular
from abbr_core.lexicon.senses import Cue
from abbr_core.lexicon.variants import is_plural_short
from abbr_core.text.cues import follow_any, tokens_among
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER, WORD

_NUMBER_REACH = 10
_ONE_OF = frozenset({"a", "an", "another", "each", "every", "one", "single"})
_DETERMINERS = _ONE_OF - {"every"} | frozenset(
    "multiple several the these this two three four five six".split()  # noqa: SIM905
)
_ENDS_PHRASE = get_language("en").function_words | _DETERMINERS | {"half", "post", "pre"}
_BY = frozenset({"x", "×"})
_MEASURED = frozenset(
    form
    for noun in """aliquot area arm balloon blade bolus capsule catheter cyst decrease defect
    difference dose drill follow gradient graft group hematoma improvement incision increase
    injection interval laceration layer lesion line margin mass needle nodule patch period plate
    polyp port reduction scale screw section session shift slice stent stone syringe tablet trial
    trocar tube vial walk""".split()  # noqa: SIM905
    for form in (noun, plural(noun))
)
_PORTIONS = frozenset({"capsule", "day", "month", "pack per day", "tablet", "unit"})


def english_forms(mentions: Mentions, lemmas: Sequence[str]) -> list[str]:
    """Each lemma in the number that its mention has."""
    after_number = mentions.tokens.kinds(mentions.neighbours(1, 0)[:, 0]) == NUMBER
    is_amount, is_one = after_number.copy(), follow_any(mentions, _ONE_OF)
    is_amount[after_number] = [_is_unit(lemma) for lemma in compress(lemmas, after_number)]
    if is_amount.any():
        is_one[is_amount] = _take_singular(mentions.take(is_amount))
    places = mentions.short.to_pylist(), lemmas, is_amount.tolist(), is_one.tolist()
    return list(map(_in_number, *places, strict=True))


def _take_singular(amounts: Mentions) -> Bools:
    """`1 mg`, and a measure that describes a noun: `a 2.5 x 3 cm cyst`, `0.5 mg oral tablets`."""
    tokens, before = amounts.tokens, amounts.neighbours(_NUMBER_REACH, 0)[:, ::-1]
    joins = (
        is_any(tokens.initials(before), ".-–/") & tokens.glued[before] & tokens.glued[before + 1]
    )
    joins |= tokens_among(tokens, before, _BY)
    in_number = tokens.kinds(before) == NUMBER
    in_number[:, 1::2] = joins[:, 1::2] & np.roll(in_number, -1, axis=1)[:, 1::2]
    length = in_number.argmin(axis=1)
    opener = before[np.arange(len(before)), length]
    is_one = tokens_among(tokens, before[:, 0], frozenset({"1"})) & (length == 1)
    is_one &= ~is_any(tokens.initials(opener), ".±")

    after = amounts.neighbours(0, 2)
    is_plain = (tokens.kinds(after) == WORD) & ~tokens.opens_line(after)
    is_plain &= ~tokens_among(tokens, after, _ENDS_PHRASE)
    is_measured = tokens_among(tokens, after, _MEASURED) & is_plain
    describes = is_measured[:, 0] | (is_plain[:, 0] & is_measured[:, 1])
    describes &= tokens.initials(amounts.stop - 1) != ord(".")
    is_determined = tokens_among(tokens, opener, _DETERMINERS) & (is_plain[:, 0] | (length == 1))
    is_letter = (tokens.initials(opener) == ord("A")) & ~tokens.opens_line(opener)
    is_determined &= ~(is_letter & (tokens.kinds(opener - 1) == WORD))  # `vitamin A 300 mcg`
    found: Bools = is_one | describes | is_determined
    return found


@lru_cache(maxsize=1 << 14)
def _in_number(short: str, lemma: str, is_amount: bool, is_one: bool) -> str:
    if is_amount:
        return singular(lemma) if is_one else plural(lemma)
    if is_plural_short(short):
        return plural(lemma)
    return _one_of(lemma) if is_one else lemma


@lru_cache(maxsize=1 << 14)
def _is_unit(lemma: str) -> bool:
    return singular(lemma) in _units() or bool(MEASURE.fullmatch(lemma))


@cache
def _units() -> frozenset[str]:
    listed = (sense.lemma for sense in get_language("en").senses if sense.needs & Cue.AFTER_NUMBER)
    return _PORTIONS | frozenset(filter(str.islower, listed))


def _one_of(lemma: str) -> str:
    """`one AE`, defined as `adverse events`; but the `United States` of `a US study` stay."""
    one = singular(lemma)
    changed = set(one.split()) - set(lemma.split())
    is_plural = all(word.islower() and get_language("en").is_word(word) for word in changed)
    return one if is_plural and not lemma.endswith("ics") else lemma
