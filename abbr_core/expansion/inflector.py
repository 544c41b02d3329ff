"""Fits the senses of dictionaries and of the lexicon to their places."""

from collections.abc import Sequence

import numpy as np

from abbr_core.arrays import Floats, Ints
from abbr_core.expansion.decisions import Decisions
from abbr_core.expansion.refitting import refit
from abbr_core.grammar.english_number import english_forms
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


def write_senses(
    decisions: Decisions,
    rows: Ints,
    senses: Sequence[Sense],
    confidence: Floats | float,
    language: Language,
) -> None:
    """Decides `rows` by these entries of a dictionary or of the lexicon."""
    _write_forms(decisions, rows, senses, language)
    decisions.set(
        rows,
        lemma=[sense.lemma for sense in senses],
        confidence=confidence,
        method="dictionary",
        evidence=[sense.evidence for sense in senses],
    )


def _write_forms(
    decisions: Decisions, rows: Ints, senses: Sequence[Sense], language: Language
) -> None:
    """A Polish model that chose the same sense has already fitted it, and knows its idioms."""
    lemmas = np.array([sense.lemma for sense in senses], object)
    forms = np.array([sense.form for sense in senses], object)
    if ranker := _ranker(language):
        agreed = (forms == "") & decisions.has_guess[rows] & (decisions.lemma[rows] == lemmas)
        forms[agreed] = decisions.form[rows[agreed]]
    decisions.set(rows, form=forms, form_chances=None)
    if not len(open_ := rows[forms == ""]):
        return
    asked = decisions.mentions.take(open_), lemmas[forms == ""].tolist()
    if not ranker:
        decisions.form[open_] = english_forms(*asked)
        return
    for row, lemma, chances in zip(open_, asked[1], ranker.form_chances(*asked), strict=True):
        decisions.form[row] = ranker.paradigms.of(lemma).forms[chances.argmax()]
        decisions.form_chances[row] = chances


def likeliest_forms(
    mentions: Mentions, lemmas: Sequence[str], options: Sequence[list[str]], language: Language
) -> list[str]:
    """Of each lemma's `options`, the form that its place calls for."""
    fitted = ranker.inflect(mentions, lemmas) if (ranker := _ranker(language)) else lemmas
    return [
        form if form in forms else forms[0] for form, forms in zip(fitted, options, strict=True)
    ]


def refit_own_senses(decisions: Decisions, language: Language, has_labels: bool) -> None:
    """`has_labels` if a site taught the model that made the decisions."""
    if decisions.is_own.any() and (ranker := _ranker(language)):
        refit(decisions, ranker, language, has_labels)


def context_odds(mentions: Mentions, senses: Sequence[Sense], language: Language) -> Floats:
    """How much likelier than usual each sense is in its mention's place."""
    ranker = _ranker(language)
    if not (ranker and senses):
        return np.ones(len(senses))
    odds: Floats = np.exp(_CONTEXT_WEIGHT * ranker.fit(mentions, [s.lemma for s in senses]))
    return odds
