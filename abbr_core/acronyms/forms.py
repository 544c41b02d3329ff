"""Fits a sense to the place where its acronym is used."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
import pyarrow.compute as pc

from abbr_core.acronyms.lemmas import words_at
from abbr_core.acronyms.namesakes import are_namesakes
from abbr_core.arrays import Bools, Floats, is_any
from abbr_core.languages import get_language
from abbr_core.languages.english import MEASURE, plural, singular, singular_word
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.senses import Cue
from abbr_core.lexicon.variants import is_plural_short
from abbr_core.text.cues import follow_any
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER

_GLOSS_OPENERS, _GLOSS_MARKS = "([,=:", "(,=:–—"
_GLOSS_GAP, _NOT_LETTERS = 6, re.compile(r"\W+")
_FEW_LETTERS, _PAST_A_WORD, _CASE_BIT = 5, 13, 0x20
_DETERMINERS = frozenset(
    """a an another each multiple several single the these this
    one two three four five six""".split()  # noqa: SIM905
)
_ONE_OF = frozenset({"a", "an", "another", "each", "every", "one", "single"})
_MEASURED = frozenset(
    """arm bolus capsule catheter cyst defect dose follow group incision injection interval
    laceration lesion margin mass needle nodule patch period port screw shift stent stone syringe
    tablet trocar tube vial walk""".split()  # noqa: SIM905
)
_ADJECTIVE_ENDS = ("arterial", "atrial", "kinetic", "ous", "scending", "ular")
_LABELLED = frozenset({"fig", "figure", "table"})


def fitted_forms(
    mentions: Mentions, lemmas: Sequence[str], language: Language
) -> tuple[list[str], Floats]:
    """The form to write for each mention, and the probability that it is the right form."""
    if language.code != "pl":
        doubtful = doubles_a_word(mentions, lemmas) | are_namesakes(mentions, lemmas)
        doubtful |= _lack_a_noun(mentions, lemmas, language)
        return english_forms(mentions, lemmas), np.where(doubtful, 0.4, 1.0)
    from abbr_core.acronyms.polish_names import inflected

    forms, chances = [], []
    words = words_at(mentions.tokens, mentions.neighbours(1, 1))
    # `PKP-u` and `S.A.-owski` carry their own endings.
    suffixed = mentions.tokens.glued[mentions.stop] & np.isin(words[1::2], ["-", "'", "’"])
    for index, (form, chance) in enumerate(inflected(mentions, lemmas, language)):
        previous, after = words[2 * index : 2 * index + 2]
        # `PKP Intercity` and `NFZ 2` are other names.
        part_of_name = after[:1].isupper() or (len(previous) > 1 and previous.isupper())
        forms.append(form)
        chances.append(0.0 if suffixed[index] else chance * (0.5 if part_of_name else 1))
    return forms, np.array(chances) * np.where(follows_own_word(mentions, lemmas, language), 0.4, 1)


def english_forms(mentions: Mentions, lemmas: Sequence[str]) -> list[str]:
    """Each lemma in the number that its mention has."""
    numbers = _counted(mentions).tolist(), follow_any(mentions, _ONE_OF).tolist()
    return list(map(_in_number, mentions.short.to_pylist(), lemmas, *numbers, strict=True))


def follows_own_word(mentions: Mentions, lemmas: Sequence[str], language: Language) -> Bools:
    """Whether the word before it, in any form, is one of its long form's: `wirusem HIV`."""
    previous = words_at(mentions.tokens, mentions.neighbours(1, 0))
    pairs = zip(previous, lemmas, strict=True)
    return np.array([_is_word_of(word.lower(), lemma, language) for word, lemma in pairs], bool)


@lru_cache(maxsize=1 << 14)
def _is_word_of(word: str, lemma: str, language: Language) -> bool:
    own = lemma.lower().split()
    if len(own) < 2 or not word.isalpha() or word in language.function_words:
        return False
    return word in own or language.lemma(word) in own


def doubles_a_word(mentions: Mentions, lemmas: Sequence[str]) -> Bools:
    """Whether a neighbour already says part of it (`MCP joints`), or numbers it (`Figure 3D`)."""
    tokens, around = mentions.tokens, mentions.neighbours(2, 2)
    near, far = around[:, 1:3], around[:, ::3]
    places = np.where(tokens.initials(near) == ord("-"), far, near)  # `beta-MHC`
    words = pc.utf8_lower(tokens.spellings(places.ravel())).to_pylist()
    rows = zip(words[::2], words[1::2], map(_outer_words, lemmas), strict=True)
    return np.array(
        [before in left or after in right for before, after, (left, right) in rows], bool
    )


@lru_cache(maxsize=1 << 15)
def _outer_words(lemma: str) -> tuple[frozenset[str], frozenset[str]]:
    """The words that would double a long form's own before it, and after it."""
    words = lemma.lower().partition(" (")[0].replace("-", " ").split()
    if len(words) < 2:
        return _LABELLED, frozenset()
    last = frozenset({singular_word(words[-1]), plural(words[-1])})
    return last | _LABELLED | {words[0]}, last


def _lack_a_noun(mentions: Mentions, lemmas: Sequence[str], language: Language) -> Bools:
    """`the LV was dilated` is a ventricle, though the note defined `left ventricular`."""
    lacking = np.array([lemma.endswith(_ADJECTIVE_ENDS) for lemma in lemmas], bool)
    around = words_at(mentions.tokens, mentions.take(lacking).neighbours(1, 1))
    lacking[lacking] = [
        before.lower() == "the" and (after in language.function_words or after in ".,;)")
        for before, after in zip(around[::2], around[1::2], strict=True)
    ]
    return lacking


def _counted(mentions: Mentions) -> Bools:
    """Whether a number other than one goes before: `5 mg` and `0.1 mg`, but not `a 5 mg dose`."""
    tokens, around = mentions.tokens, mentions.neighbours(2, 1)
    counted: Bools = (around[:, 1] >= 0) & (tokens.kind[around[:, 1]] == NUMBER)
    words = words_at(tokens, around[counted])
    counted[counted] = [
        not _is_attribute(earlier.lower(), after) and (number != "1" or earlier in (".", "±"))
        for earlier, number, after in zip(words[::3], words[1::3], words[2::3], strict=True)
    ]
    return counted


def _is_attribute(before_number: str, after: str) -> bool:
    """Whether a measure describes the noun after it: `two 3 cm lesions`, `0.5 mg tablets`."""
    return before_number in _DETERMINERS or singular_word(after) in _MEASURED


@cache
def _units() -> frozenset[str]:
    units = {sense.lemma for sense in get_language("en").senses if sense.needs & Cue.AFTER_NUMBER}
    others = {"day", "month", "unit", "tablet", "capsule"}
    return frozenset(unit for unit in units | others if unit.islower())


@lru_cache(maxsize=1 << 14)
def _in_number(short: str, lemma: str, counted: bool, is_one: bool) -> str:
    is_amount = counted and (lemma in _units() or bool(MEASURE.fullmatch(lemma)))
    if is_amount or is_plural_short(short):
        return plural(lemma)
    return _one_of(lemma) if is_one else lemma


def _one_of(lemma: str) -> str:
    """`one AE`, defined as `adverse events`; but the `United States` of `a US study` stay."""
    one = singular(lemma)
    changed = set(one.split()) - set(lemma.split())
    is_plural = all(word.islower() and get_language("en").is_word(word) for word in changed)
    return one if is_plural and not lemma.endswith("ics") else lemma


def restates(mentions: Mentions, lemmas: Sequence[str]) -> Bools:
    """Whether a use stands beside its long form, as in a table's `BMI, body mass index`."""
    tokens = mentions.tokens
    last, following = tokens.initials(mentions.neighbours(1, 1)).T
    marked = is_any(last, _GLOSS_OPENERS) | is_any(following, _GLOSS_MARKS)
    which = np.flatnonzero(marked)
    floor, ceiling = (tokens.note_offsets[mentions.note[which] + side] for side in (0, 1))
    columns = which, mentions.start[which], mentions.end[which], floor, ceiling
    for index, start, end, low, high in zip(*(column.tolist() for column in columns), strict=True):
        reach = len(lemmas[index]) + _GLOSS_GAP
        around = tokens.text[max(low, start - reach) : min(high, end + reach)]
        marked[index] = lemmas[index].lower().replace("-", " ") in around.lower().replace("-", " ")
    return marked | _precedes_own_words(mentions, lemmas, in_list=last == ord(";"))


def _precedes_own_words(mentions: Mentions, lemmas: Sequence[str], in_list: Bools) -> Bools:
    """A glossary may word it otherwise, or have no mark: `HbA1c glycated hemoglobin`."""
    tokens, after = mentions.tokens, mentions.neighbours(0, 2)
    word = np.where(is_any(tokens.initials(after[:, 0]), ",=:-–—"), after[:, 1], after[:, 0])
    initials = np.array(lemmas, "U1").view(np.uint32)
    found: Bools = (word >= 0) & (tokens.initials(word) | _CASE_BIT == initials | _CASE_BIT)
    for index in np.flatnonzero(found).tolist():
        start, ceiling = tokens.start[word[index]], tokens.note_offsets[mentions.note[index] + 1]
        opening = _letters(lemmas[index])[: _FEW_LETTERS if in_list[index] else _PAST_A_WORD]
        found[index] = _letters(tokens.text[start : min(start + 40, ceiling)]).startswith(opening)
    return found


def _letters(phrase: str) -> str:
    return _NOT_LETTERS.sub("", phrase).lower().replace("ae", "e")
