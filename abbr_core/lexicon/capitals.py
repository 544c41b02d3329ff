"""Takes the capital off long forms that have one only because every cell of their list does."""

import re
from collections.abc import Sequence
from dataclasses import replace

from abbr_core.languages.protocol import Language
from abbr_core.lexicon.senses import Sense

_HABIT = 0.9
_SENTENCE_CASE = re.compile(r"([^\W\d_]{2,})(?!['’]| (?:palsy|syndrome))\b(.*)")


def as_within_a_sentence(senses: Sequence[Sense], language: Language) -> list[Sense]:
    """Such a list has phrases like `Blood pressure`, and hardly any in lower case."""
    capitalised = [sense.lemma for sense in senses if not sense.lemma[0].islower()]
    has_habit = len(capitalised) >= _HABIT * len(senses)
    if not (has_habit and any(" " in lemma and lemma[1:].islower() for lemma in capitalised)):
        return list(senses)
    return [
        replace(sense, lemma=_lowered(sense.lemma, language), form=_lowered(sense.form, language))
        for sense in senses
    ]


def _lowered(phrase: str, language: Language) -> str:
    """A name keeps its capital, as does a phrase with another such word: `Sąd Najwyższy`."""
    if not (parts := _SENTENCE_CASE.fullmatch(phrase)):
        return phrase
    first, rest = parts.groups()
    is_plain = first.istitle() and not any(word.istitle() and word[1:] for word in rest.split())
    # Many a word is also a surname, but a phrase that goes on in lower case is seldom a name.
    is_name = language.lemma(first).istitle() if rest else language.may_be_name(first)
    return first.lower() + rest if is_plain and not is_name else phrase
