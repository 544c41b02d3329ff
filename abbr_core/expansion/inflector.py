"""Fits the senses of dictionaries and of the lexicon to their places."""

from collections.abc import Sequence

import numpy as np

from abbr_core.acronyms.forms import fitted_forms
from abbr_core.arrays import Floats
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.senses import Sense
from abbr_core.models.loading import load_model
from abbr_core.ranker.model import Ranker
from abbr_core.text.mentions import Mentions

# The bundled ranker has not read the site's notes, so its opinion counts for half.
_CONTEXT_WEIGHT = 0.5


def _ranker(language: Language) -> Ranker | None:
    model = load_model(language.code)
    return model if isinstance(model, Ranker) else None


def forms_of(mentions: Mentions, senses: Sequence[Sense], language: Language) -> list[str]:
    forms = [sense.form for sense in senses]
    if open_rows := [row for row, form in enumerate(forms) if not form]:
        asked, lemmas = mentions.take(np.array(open_rows)), [senses[row].lemma for row in open_rows]
        ranker = _ranker(language)
        fitted = (
            ranker.inflect(asked, lemmas) if ranker else fitted_forms(asked, lemmas, language)[0]
        )
        for row, form in zip(open_rows, fitted, strict=True):
            forms[row] = form
    return forms


def context_odds(mentions: Mentions, senses: Sequence[Sense], language: Language) -> Floats:
    """How much likelier than usual each sense is in its mention's place."""
    ranker = _ranker(language)
    if not (ranker and senses):
        return np.ones(len(senses))
    odds: Floats = np.exp(_CONTEXT_WEIGHT * ranker.fit(mentions, [s.lemma for s in senses]))
    return odds
