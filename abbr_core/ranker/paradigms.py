"""Which form of a lemma each grammatical tag stands for."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from abbr_core.arrays import Bools, Floats, Ints
from abbr_core.languages.protocol import Language, Numeral

MAX_TAGS = 160
_MAX_FORMS = 127


class Paradigm(NamedTuple):
    forms: tuple[str, ...]
    form_of_tag: Ints
    """An index into `forms` for each of the model's tags; -1 where the lemma lacks the tag."""


class Paradigms:
    def __init__(self, language: Language, tags: Sequence[str], learning: bool = False) -> None:
        self._language, self._learning = language, learning
        self._index = {tag: index for index, tag in enumerate(tags)}
        self.of = lru_cache(maxsize=1 << 15)(self._build)
        self.after = lru_cache(maxsize=1 << 14)(self._after)
        self.head = lru_cache(maxsize=1 << 12)(self._head)
        self.agreeing = lru_cache(maxsize=1 << 14)(self._agreeing)
        self.is_title = lru_cache(maxsize=1 << 12)(self._is_title)
        self.may_be_object = lru_cache(maxsize=1 << 12)(self._may_be_object)

    @property
    def tags(self) -> list[str]:
        return list(self._index)

    def is_adjective(self, lemma: str) -> bool:
        return "adj:sg:nom:m1" in self._language.inflections(lemma)[0].tags

    def _head(self, lemma: str) -> str:
        """The noun of a phrase, which the network knows where it has never met the phrase."""
        if " " not in lemma or any(sense.lemma == lemma for sense in self._language.senses):
            return lemma
        words = lemma.split()
        nouns = (w for w in words if any(tag.startswith("subst") for tag in self._language.tags(w)))
        return next(nouns, lemma)

    def _is_title(self, lemma: str) -> bool:
        """Whether it names or describes a person, and so takes the case of the name after it."""
        if not lemma:
            return False
        tags = {tag for inflection in self._language.inflections(lemma) for tag in inflection.tags}
        counted = self._language.agreeing_tags(lemma, Numeral.MANY, "")
        return not counted and not tags.isdisjoint({"subst:pl:nom:m1", "adj:sg:nom:m1"})

    def _may_be_object(self, lemma: str) -> bool:
        """Whether a verb before it can settle its case."""
        return bool(self._language.agreeing_tags(lemma, Numeral.OBJECT, ""))

    def _agreeing(self, lemma: str, readings: frozenset[str]) -> Bools:
        """For each tag, whether its form can agree with a word that has these readings."""
        form_of_tag = self.of(lemma).form_of_tag
        if not self.is_title(lemma):
            readings = frozenset(tag for tag in readings if tag.startswith("adj"))
        wanted = frozenset(tag.partition(":")[2] for tag in readings)
        return _among(form_of_tag, form_of_tag[_tags_of_cases(tuple(self._index), wanted)])

    def _after(self, lemma: str, numeral: int, preposition: str, initial: int) -> Ints:
        """`form_of_tag`, with only the forms that agree with what stands before the lemma.

        They also begin with the short form's `initial`: `l.` is `lat`, and `r.` is `roku`.
        """
        forms, form_of_tag = self.of(lemma)
        if alike := [at for at, form in enumerate(forms) if form.startswith(chr(initial))]:
            form_of_tag = np.where(_among(form_of_tag, alike), form_of_tag, -1)
        wanted = self._language.agreeing_tags(lemma, Numeral(numeral), preposition)
        if not wanted:
            return form_of_tag
        agrees = _tags_holding(tuple(self._index), wanted)
        # A form keeps all of its tags: the network cannot tell which of them it has learnt.
        narrowed = np.where(_among(form_of_tag, form_of_tag[agrees]), form_of_tag, -1)
        return narrowed if narrowed.max() >= 0 else form_of_tag

    def _build(self, lemma: str) -> Paradigm:
        inflections = self._language.inflections(lemma) if lemma else ()
        form_of_tag = np.full(MAX_TAGS, -1, np.int8)
        for index, inflection in enumerate(inflections[:_MAX_FORMS]):
            for tag in inflection.tags:
                if self._learning and len(self._index) < MAX_TAGS:
                    self._index.setdefault(tag, len(self._index))
                if tag in self._index:
                    form_of_tag[self._index[tag]] = index
        return Paradigm(tuple(inflection.form for inflection in inflections), form_of_tag)


def _among(form_of_tag: Ints, forms: Ints | list[int]) -> Bools:
    """For each tag, whether the lemma has it in one of `forms`."""
    chosen = np.zeros(_MAX_FORMS + 1, bool)
    chosen[forms] = True
    chosen[-1] = False
    return chosen.take(form_of_tag)


@lru_cache(maxsize=1 << 10)
def _tags_of_cases(tags: tuple[str, ...], cases: frozenset[str]) -> list[int]:
    """A case is all of a tag but its word class, as `sg:gen:f` is."""
    return [at for at, tag in enumerate(tags) if tag.partition(":")[2] in cases]


@lru_cache(maxsize=1 << 10)
def _tags_holding(tags: tuple[str, ...], parts: tuple[str, ...]) -> list[int]:
    return [at for at, tag in enumerate(tags) if any(part in tag for part in parts)]


def form_probabilities(tag_scores: Floats, form_of_tag: Ints, width: int) -> Floats:
    """For each row, the probability of each of its forms: the sum over the form's tags."""
    count = len(form_of_tag)
    row, tag = np.nonzero(form_of_tag >= 0)
    weights = np.exp(tag_scores[row, tag].clip(-60, 60))
    cells = row * width + form_of_tag[row, tag]
    mass = np.bincount(cells, weights, count * width).reshape(count, width)
    probabilities: Floats = mass / mass.sum(axis=1, keepdims=True)
    return probabilities
