"""Fits a sense to the place where its acronym is used."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow.compute as pc

from abbr_core.acronyms.lemmas import words_at
from abbr_core.acronyms.namesakes import are_namesakes
from abbr_core.arrays import Bools, Floats, is_any
from abbr_core.grammar.english_number import english_forms
from abbr_core.languages.english import plural, singular_word
from abbr_core.languages.protocol import Language
from abbr_core.text.mentions import Mentions

_GLOSS_OPENERS, _GLOSS_MARKS = "([,=:", "(,=:–—"
_GLOSS_GAP, _NOT_LETTERS = 6, re.compile(r"\W+")
_FEW_LETTERS, _PAST_A_WORD, _CASE_BIT = 5, 13, 0x20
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


def follows_own_word(mentions: Mentions, lemmas: Sequence[str], language: Language) -> Bools:
    """Whether the word before it, in any form, is one of its long form's: `wirusem HIV`."""
    previous = words_at(mentions.tokens, mentions.neighbours(1, 0))
    pairs = zip(previous, lemmas, strict=True)
    return np.array([_is_word_of(word.lower(), lemma, language) for word, lemma in pairs], bool)


@lru_cache(maxsize=1 << 14)
def _is_word_of(word: str, lemma: str, language: Language) -> bool:
    own = lemma.lower().split()
    if not word.isalpha() or word in language.function_words:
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
