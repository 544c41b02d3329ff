"""Whether generated text can be an expansion of a short form at all."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from abbr_core.languages import get_language
from abbr_core.lexicon.senses import holds_in_order, key_of

_WORD = re.compile(r"[^\W_]+")
_STEM = 4


class Plausibility:
    def __init__(self, language: str, taught: Iterable[Iterable[str]]) -> None:
        """`taught` holds a short form, a form and a lemma for each answer seen in training."""
        self._language = get_language(language)
        self._senses: defaultdict[str, set[str]] = defaultdict(set)
        self._pairs: set[tuple[str, str]] = set()
        listed = ((s.short, s.form or s.lemma, s.lemma) for s in self._language.senses)
        for short, form, lemma in (*taught, *listed):
            self._senses[key_of(short)].add(lemma.lower())
            self._pairs.add((form.lower(), lemma.lower()))
        self.allows = lru_cache(maxsize=1 << 16)(self._allows)

    def _allows(self, short: str, form: str, lemma: str) -> bool:
        if ";" in form + lemma:  # alternatives can be reported, but not written into a note
            return False
        if form == short:
            return True
        if not self._belongs(form, lemma):
            return False
        # A known sense need not be spelled like its short form: `h.` is `godzina`.
        if lemma.lower() in self._senses.get(key_of(short), ()):
            return True
        given = _WORD.findall(short.lower())
        new = [word for word in _WORD.findall(form) if word.lower() not in given]
        return _spells(short, form) and bool(new) and all(map(self._language.is_word, new))

    def _belongs(self, form: str, lemma: str) -> bool:
        if (form.lower(), lemma.lower()) in self._pairs:
            return True
        words, bases = form.lower().split(), lemma.lower().split()
        return len(words) == len(bases) and all(map(self._inflects, words, bases, strict=True))

    def _inflects(self, word: str, base: str) -> bool:
        if word == base or any(i.form.lower() == word for i in self._language.inflections(base)):
            return True
        # Inside a phrase a base form may keep its gender or number: `maksymalnej`, `maksymalna`.
        return word[:_STEM] == base[:_STEM] and self._language.lemma(word) == self._language.lemma(
            base
        )


def _spells(short: str, form: str) -> bool:
    """Whether the form begins as the short form does, and holds all its letters in order."""
    letters, full = "".join(_WORD.findall(short.lower())), form.lower()
    return letters[:1] == full[:1] and holds_in_order(full, letters)
