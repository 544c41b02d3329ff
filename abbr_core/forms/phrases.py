"""A lemma of one word or several, as the form network is asked about it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from abbr_core.arrays import Floats
from abbr_core.forms.words import AGREEMENTS, NOUN, Word, any_noun, as_open, as_written
from abbr_core.languages.polish_inflection import inflections

_PLURAL, _PLURAL_ACRONYM = 0.5, 0.1
"""Against whole words: people abbreviate mostly where the singular is meant."""
_IS_PLURAL = np.array([agreement.startswith("pl") for agreement in AGREEMENTS])


class Phrase(NamedTuple):
    words: tuple[Word, ...]
    """Its head, left open, and what stays unchanged after that: `niewydolność serca`."""
    forms: tuple[str, ...]
    agreements: Floats
    """For each form, the weight of each agreement; 0 for those that it lacks."""

    @property
    def is_noun(self) -> bool:
        return self.words[0].role == NOUN

    def declines_as(self, form: str) -> bool:
        """`dotyczące` is a form that agrees, and `dotyczy` is not."""
        return form in self.forms and bool(self.agreements[self.forms.index(form)].any())


@lru_cache(maxsize=1 << 13)
def phrase_of(lemma: str, is_acronym: bool) -> Phrase | None:
    """None unless it inflects as a noun or an adjective. An acronym seldom stands for several."""
    forms, tags = zip(*inflections(lemma), strict=True)
    # Of a verb, only the participle declines.
    declined = [at for at, own in enumerate(tags) if own[0].startswith(("subst", "adj"))]
    columns = list(zip(*(forms[at].split() for at in declined), strict=False))
    changing = [at for at, column in enumerate(columns) if len(set(column)) > 1]
    words = [as_open(columns[at][0], lemma[0].isupper()) for at in changing]
    if not (words := [word for word in words if word.role is not None]):
        return None
    head = next((word for word in words if word.role == NOUN), words[0])
    # A word such as `chory` has the tags of both classes, and Morfeusz may give it only the other.
    kind = "subst" if head.role == NOUN else "adj"
    kind = kind if any(tag.startswith(kind) for tag in tags[declined[0]]) else ""
    named = [{tag.partition(":")[2] for tag in own if tag.startswith(kind)} for own in tags]
    agreements = np.array([[agreement in own for agreement in AGREEMENTS] for own in named], float)
    if head.role == NOUN:
        agreements[:, _IS_PLURAL] *= _PLURAL_ACRONYM if is_acronym else _PLURAL
        if not (agreements @ head.agreements[NOUN]).any():  # `dna moczanowa` is no form of `dno`
            head = any_noun(lemma[0].isupper())
    rest = (as_written(column[0]) for column in columns[changing[-1] + 1 :])
    return Phrase((head, *rest), forms, agreements) if agreements.any() else None
