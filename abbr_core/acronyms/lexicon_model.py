"""A model with no weights, such as `en`: definitions and the language's lexicon do all the work."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from abbr_core.acronyms.forms import fitted_forms
from abbr_core.languages import get_language
from abbr_core.lexicon.senses import key_of
from abbr_core.models.protocol import Answers
from abbr_core.models.storage import ModelFolder
from abbr_core.text.mentions import Mentions


@dataclass(frozen=True, eq=False)
class LexiconModel:
    """Guesses the lexicon's first sense, with confidence 0: only a cue makes `expand` apply it."""

    name: str
    language: str
    shorts: frozenset[str] = frozenset()

    @cached_property
    def _lemmas(self) -> dict[str, str]:
        senses = get_language(self.language).senses
        return {key_of(sense.short): sense.lemma for sense in reversed(senses)}

    def answer(self, mentions: Mentions) -> Answers:
        lemmas = [self._lemmas.get(key_of(short)) for short in mentions.short.to_pylist()]
        known = np.flatnonzero([lemma is not None for lemma in lemmas])
        fitted, _ = fitted_forms(
            mentions.take(known), list(filter(None, lemmas)), get_language(self.language)
        )
        forms = iter(fitted)
        return Answers.of_model(
            self.name, [lemma and next(forms) for lemma in lemmas], lemmas, np.zeros(len(lemmas))
        )


def load(folder: ModelFolder, device: str) -> LexiconModel:
    return LexiconModel(folder.name, folder.language)
