"""Takes a second look at the Polish forms of clinical and site senses, once all senses are chosen.

Their neighbours are often abbreviations too, as in `bez obj. niewyd. nerek`, and only when those
are written out do they show what they govern or agree with.
"""

import operator
from collections.abc import Iterator
from functools import lru_cache
from itertools import batched

import numpy as np
import pyarrow.compute as pc

from abbr_core.acronyms.lemmas import words_at
from abbr_core.arrays import Ints, flags, ranges
from abbr_core.expansion.decisions import Decisions, Objects
from abbr_core.grammar.suitability import UNKNOWN_NOUN, is_adjective, suitability
from abbr_core.languages.protocol import Language
from abbr_core.languages.word_classes import is_personal_noun
from abbr_core.lexicon.index import lexicon_of
from abbr_core.lexicon.senses import NUMERIC_CUES, Cue
from abbr_core.ranker.model import Ranker
from abbr_core.text.cues import are_acronyms, cues_of
from abbr_core.text.mentions import Mentions
from abbr_core.text.neighbours import places_before

_BEFORE, _AFTER = 9, 4
_BATCH = 4096
_NETWORK_WEIGHT, _NETWORK_FLOOR = 0.8, 0.02
_LABELS_ODDS = 4
"""For the form that a model chose, having seen the site's labels."""


def refit(decisions: Decisions, ranker: Ranker, language: Language) -> None:
    """Nouns from left to right, each building on those before it; then their adjectives."""
    if not len(rows := _open_rows(decisions, ranker, language)):
        return
    adjectives = rows[[is_adjective(lemma, language) for lemma in decisions.lemma[rows]]]
    # A vetoed guess still shows a word's class.
    written = np.where(decisions.has_guess, decisions.form, UNKNOWN_NOUN)
    owners = _owners(decisions)
    written[adjectives] = ""
    kinds = np.setdiff1d(rows, adjectives), adjectives
    for group in (kind[at : at + _BATCH] for kind in kinds for at in range(0, len(kind), _BATCH)):
        mentions, lemmas = decisions.mentions.take(group), decisions.lemma[group].tolist()
        chances = ranker.form_probabilities(mentions, lemmas, np.zeros(len(group), np.int64))
        network = ((chances + _NETWORK_FLOOR) ** _NETWORK_WEIGHT).tolist()
        places = lemmas, are_acronyms(mentions).tolist(), _sides(mentions, owners, written)
        for row, odds, lemma, is_acronym, sides in zip(group, network, *places, strict=True):
            suits = map(
                operator.mul, suitability(lemma, is_acronym, *sides, language), odds, strict=False
            )
            forms = (form for form, _ in language.inflections(lemma))
            scores = dict(zip(forms, suits, strict=False))
            if decisions.method[row] == "model" and decisions.form[row] in scores:
                scores[decisions.form[row]] *= _LABELS_ODDS
            written[row] = decisions.form[row] = max(scores, key=scores.__getitem__)


def _open_rows(decisions: Decisions, ranker: Ranker, language: Language) -> Ints:
    rows = np.flatnonzero(decisions.is_own & (decisions.confidence > 0))
    if not len(rows):
        return rows
    mentions = decisions.mentions.take(rows)
    places = mentions.short.to_pylist(), decisions.lemma[rows], cues_of(mentions, language).tolist()
    return rows[[_is_open(*place, ranker, language) for place in zip(*places, strict=True)]]


@lru_cache(maxsize=1 << 14)
def _is_open(short: str, lemma: str, cues: int, ranker: Ranker, language: Language) -> bool:
    """Not an amount, a reference, a title or a sense that the ranker had labels for."""
    listed = [sense for sense in lexicon_of(language).spelt(short) if sense.lemma == lemma]
    return len(language.inflections(lemma)) > 1 and not (
        (cues & Cue.AFTER_NUMBER and not short.isupper())
        or (cues & Cue.BEFORE_NAME and is_personal_noun(lemma, language))
        or any(sense.form or sense.needs & NUMERIC_CUES for sense in listed)
        or any(sense.lemma == lemma and sense.count for _, sense in ranker.learnt.resembling(short))
    )


def _owners(decisions: Decisions) -> Ints:
    """For each token, its mention; -1 for none, at -1, and for a dot that may end a sentence."""
    mentions, tokens = decisions.mentions, decisions.mentions.tokens
    before_title = flags(pc.utf8_is_title(tokens.spellings(mentions.neighbours(0, 1)[:, 0])))
    may_end = (~decisions.takes_dot | before_title) & ~decisions.leads
    may_end &= tokens.initials(mentions.stop - 1) == ord(".")
    owners, lengths = np.full(len(tokens) + 1, -1), mentions.stop - mentions.first - may_end
    owners[ranges(mentions.first, lengths)] = np.repeat(np.arange(len(mentions)), lengths)
    return owners


def _sides(
    mentions: Mentions, owners: Ints, written: Objects
) -> Iterator[tuple[list[str], list[str]]]:
    """The words of the line on each side, nearest first, with mentions as `written` by then."""
    tokens = mentions.tokens
    left, right = places_before(mentions, _BEFORE), mentions.neighbours(0, _AFTER)
    right[np.logical_or.accumulate(tokens.opens_line(right), axis=1)] = -1

    def side(places: Ints, step: int) -> Iterator[list[str]]:
        spellings = batched(words_at(tokens, places), places.shape[1], strict=True)
        for spelt, owned in zip(spellings, owners[places].tolist(), strict=True):
            words = []
            for word, owner, last in zip(spelt, owned, [-1, *owned], strict=False):
                if owner < 0:
                    words.append(word)
                elif owner != last:
                    words += written[owner].split()[::step]
            yield [*words, "", ""]

    return zip(side(left, -1), side(right, 1), strict=True)
