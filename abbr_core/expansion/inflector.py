"""Fits the senses of dictionaries and of the lexicon to their places."""

from collections.abc import Sequence

import numpy as np

from abbr_core.acronyms.forms import english_forms, fitted_forms
from abbr_core.arrays import Floats
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.senses import AMOUNT_CUES, Sense
from abbr_core.models.loading import load_model
from abbr_core.ranker.model import Ranker
from abbr_core.text.cues import are_acronyms, cues_of
from abbr_core.text.mentions import Mentions

# The bundled ranker has not read the site's notes, so its opinion counts for half.
_CONTEXT_WEIGHT = 0.5
_PLAIN_CASE = 0.9


def _ranker(language: Language) -> Ranker | None:
    model = load_model(language.code)
    return model if isinstance(model, Ranker) else None


def forms_of(mentions: Mentions, senses: Sequence[Sense], language: Language) -> list[str]:
    forms = [sense.form for sense in senses]
    if open_rows := [row for row, form in enumerate(forms) if not form]:
        asked, lemmas = mentions.take(np.array(open_rows)), [senses[row].lemma for row in open_rows]
        for row, form in zip(open_rows, _fitted(asked, lemmas, language), strict=True):
            forms[row] = form
    return forms


def _fitted(mentions: Mentions, lemmas: Sequence[str], language: Language) -> list[str]:
    ranker = _ranker(language)
    if not ranker:
        return english_forms(mentions, lemmas)
    forms = ranker.inflect(mentions, lemmas)
    # The ranker learnt from words, which stand where acronyms do not: `w zapisie EKG`.
    uncounted = cues_of(mentions, language) & AMOUNT_CUES == 0
    rows = np.flatnonzero(
        are_acronyms(mentions) & uncounted & ~mentions.tokens.opens_line(mentions.first)
    )
    if len(rows):
        ruled = fitted_forms(mentions.take(rows), [lemmas[row] for row in rows.tolist()], language)
        for row, form, chance in zip(rows, *ruled, strict=True):
            forms[row] = form if chance >= _PLAIN_CASE else forms[row]
    return forms


def context_odds(mentions: Mentions, senses: Sequence[Sense], language: Language) -> Floats:
    """How much likelier than usual each sense is in its mention's place."""
    ranker = _ranker(language)
    if not (ranker and senses):
        return np.ones(len(senses))
    odds: Floats = np.exp(_CONTEXT_WEIGHT * ranker.fit(mentions, [s.lemma for s in senses]))
    return odds
