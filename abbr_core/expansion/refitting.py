"""Takes a second look at the Polish forms of clinical and site senses, once all senses are chosen.

The ranker sees only spellings, and learnt from the press. The form network is shown each word's
grammar, and neighbours that are abbreviations too, as in `bez obj. niewyd. nerek`, written out.
"""

from collections.abc import Mapping
from functools import lru_cache
from itertools import repeat

import numpy as np

from abbr_core.arrays import Floats, Ints
from abbr_core.expansion.decisions import Decisions
from abbr_core.expansion.form_context import SPARE_TOKENS, FormContext
from abbr_core.forms.bundled import BATCH, bundled_network
from abbr_core.forms.network import BEFORE
from abbr_core.forms.phrases import Phrase, phrase_of
from abbr_core.languages.polish_words import CONCERNING, SHORTS_OF_MEASURE
from abbr_core.languages.protocol import Language, Numeral
from abbr_core.languages.word_classes import is_personal_noun
from abbr_core.lexicon.index import lexicon_of
from abbr_core.lexicon.senses import NUMERIC_CUES, Cue
from abbr_core.ranker.model import Ranker
from abbr_core.text.cues import are_acronyms, cues_of

_ROUNDS = 3
_QUANTITIES = SHORTS_OF_MEASURE | {"temp"}
_RANKER_WEIGHT, _RANKER_FLOOR, _RULED_OUT = 0.2, 0.02, 1e-4
_LABELS_ODDS = 4
"""For the form that a model chose, having seen the site's labels."""


def refit(decisions: Decisions, ranker: Ranker, language: Language, has_labels: bool) -> None:
    """Nouns first, again wherever one may build on the noun before it; then their adjectives."""
    if not (phrases := _open_phrases(decisions, ranker, language)):
        return
    priors = _priors(decisions, phrases, ranker, has_labels)
    context = FormContext(decisions, {row: phrase.words for row, phrase in phrases.items()})

    def choose(rows: Ints, *, sees_later_forms: bool) -> Ints:
        """Gives the rows whose words this changed."""
        for at in range(0, len(rows), BATCH):
            group = rows[at : at + BATCH]
            windows = context.windows(group, sees_later_forms=sees_later_forms)
            all_odds = bundled_network().odds(context.words, windows)
            for row, odds in zip(group.tolist(), all_odds, strict=True):
                _, forms, agreements = phrases[row]
                decisions.form[row] = forms[(agreements @ odds * priors[row]).argmax()]
        return rows[context.write(rows, decisions.form[rows])]

    nouns = np.array([row for row, phrase in phrases.items() if phrase.is_noun], np.int64)
    first, rows = decisions.mentions.first, nouns
    for _ in range(_ROUNDS):
        changed = np.append(-np.inf, first[choose(rows, sees_later_forms=False)])
        nearest = changed[np.searchsorted(changed, first[nouns]) - 1]
        rows = nouns[first[nouns] - nearest <= BEFORE + SPARE_TOKENS]
    choose(np.setdiff1d(list(phrases), nouns), sees_later_forms=True)


def _open_phrases(decisions: Decisions, ranker: Ranker, language: Language) -> dict[int, Phrase]:
    rows = np.flatnonzero(decisions.is_own & (decisions.confidence > 0))
    mentions = decisions.mentions.take(rows)
    places = mentions.short.to_pylist(), decisions.lemma[rows], cues_of(mentions, language).tolist()
    is_open = np.fromiter(map(_is_open, *places, repeat(ranker), repeat(language)), bool, len(rows))
    rows, is_acronym = rows[is_open], are_acronyms(mentions)[is_open]
    phrases = map(phrase_of, decisions.lemma[rows], is_acronym.tolist(), strict=True)
    return {
        row: phrase
        for row, phrase in zip(rows.tolist(), phrases, strict=True)
        if phrase and phrase.declines_as(decisions.form[row])
    }


@lru_cache(maxsize=1 << 14)
def _is_open(short: str, lemma: str, cues: int, ranker: Ranker, language: Language) -> bool:
    """Not an amount, a reference, a title or a sense that the ranker had labels for."""
    listed = [sense for sense in lexicon_of(language).spelt(short) if sense.lemma == lemma]
    if lemma == CONCERNING or (listed and short[:-1].lower() in _QUANTITIES):
        return not cues & Cue.AFTER_NUMBER
    is_counted = cues & NUMERIC_CUES & ~Cue.BEFORE_NUMBER
    return not (
        (is_counted and language.agreeing_tags(lemma, Numeral.MANY, ""))
        or (cues & Cue.BEFORE_NAME and is_personal_noun(lemma, language))
        or (listed and short[0].isupper() and cues & Cue.AFTER_NAME)
        or any(sense.form or sense.needs & cues & NUMERIC_CUES for sense in listed)
        or any(sense.lemma == lemma and sense.count for _, sense in ranker.learnt.resembling(short))
    )


def _priors(
    decisions: Decisions, phrases: Mapping[int, Phrase], ranker: Ranker, has_labels: bool
) -> dict[int, Floats]:
    """The ranker's say in each form, which holds the rules for numbers and prepositions."""
    priors: dict[int, Floats] = {row: np.ones(len(each.forms)) for row, each in phrases.items()}
    # The rule for `dot.` errs more often than the network does.
    chances = {r: decisions.form_chances[r] for r in phrases if decisions.lemma[r] != CONCERNING}
    rows = np.array([row for row, own in chances.items() if own is None], np.int64)
    asked = decisions.mentions.take(rows), decisions.lemma[rows].tolist()
    chances.update(zip(rows.tolist(), ranker.form_chances(*asked), strict=True))
    for row, own in chances.items():
        forms, prior = phrases[row].forms, priors[row]
        prior[:] = _RULED_OUT
        allowed = own.nonzero()[0]
        prior[allowed] = (own[allowed] + _RANKER_FLOOR) ** _RANKER_WEIGHT
        if has_labels and decisions.method[row] == "model":
            prior[forms.index(decisions.form[row])] *= _LABELS_ODDS
    return priors
