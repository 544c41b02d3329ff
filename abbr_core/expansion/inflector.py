"""Fits the senses of dictionaries and of the lexicon to their places."""

from collections.abc import Sequence

import numpy as np

from abbr_core.acronyms.forms import english_forms, fitted_forms
from abbr_core.arrays import Floats, Ints
from abbr_core.expansion.decisions import Decisions, Objects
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


def forms_of(
    decisions: Decisions, rows: Ints, senses: Sequence[Sense], language: Language
) -> list[str]:
    """A model that chose the same sense has already fitted it, and knows its idioms."""
    lemmas = np.array([sense.lemma for sense in senses], object)
    forms = np.array([sense.form for sense in senses], object)
    # With neither a confidence nor a veto, the model itself has disowned its form.
    is_sound = (decisions.confidence[rows] > 0) | decisions.evidence[rows].astype(bool)
    inflects = forms == ""
    agreed = inflects & is_sound & (decisions.lemma[rows] == lemmas)
    forms[agreed] = decisions.form[rows[agreed]]
    mentions, ranker = decisions.mentions.take(rows), _ranker(language)
    if (open_ := inflects & ~agreed).any():
        fit = ranker.inflect if ranker else english_forms
        forms[open_] = fit(mentions.take(open_), lemmas[open_].tolist())
    if ranker and inflects.any():
        asked = mentions.take(inflects), lemmas[inflects], forms[inflects]
        forms[inflects] = in_plain_cases(*asked, language)
    return list(forms)


def in_plain_cases(
    mentions: Mentions, lemmas: Objects, forms: Objects, language: Language
) -> Objects:
    """Corrects acronyms' forms: a network learns from words, which stand where they do not."""
    uncounted = cues_of(mentions, language) & AMOUNT_CUES == 0
    is_asked = are_acronyms(mentions) & uncounted & ~mentions.tokens.opens_line(mentions.first)
    # The `USG` of `w badaniu USG` may be an adjective, which agrees instead.
    rows = [row for row in np.flatnonzero(is_asked) if not _is_adjective(lemmas[row], language)]
    forms = forms.copy()
    if rows:
        ruled = fitted_forms(mentions.take(np.array(rows)), lemmas[rows].tolist(), language)
        for row, form, chance in zip(rows, *ruled, strict=True):
            forms[row] = form if chance >= _PLAIN_CASE else forms[row]
    return forms


def _is_adjective(lemma: str, language: Language) -> bool:
    return any(tag.startswith("adj") for tag in language.inflections(lemma)[0].tags)


def context_odds(mentions: Mentions, senses: Sequence[Sense], language: Language) -> Floats:
    """How much likelier than usual each sense is in its mention's place."""
    ranker = _ranker(language)
    if not (ranker and senses):
        return np.ones(len(senses))
    odds: Floats = np.exp(_CONTEXT_WEIGHT * ranker.fit(mentions, [s.lemma for s in senses]))
    return odds
