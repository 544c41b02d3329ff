"""Lets a site's dictionaries decide the short forms that they list."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from abbr_core.acronyms.forms import follows_own_word
from abbr_core.arrays import Bools, Floats, Ints, offsets_of, owners
from abbr_core.expansion.decisions import Decisions
from abbr_core.expansion.english_doubts import are_doubtful
from abbr_core.expansion.inflector import context_odds, write_senses
from abbr_core.expansion.listings import Listings
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.index import lexicon_of
from abbr_core.lexicon.senses import Sense, key_of
from abbr_core.lexicon.variants import long_key
from abbr_core.models.protocol import Model
from abbr_core.ranker.model import Ranker
from abbr_core.text.cues import are_acronyms, cues_of
from abbr_core.text.mentions import Mentions

_DOUBT = 0.5
_RIVAL_SHARE, _FEWEST_EXAMPLES = 0.1, 20
# A model learns from words that notes spell out, and `four` is spelt out far more often than it is
# written `IV`. So against a dictionary's frequencies, its pick is evidence and no verdict.
_RARE, _ODDS_OF_A_PICK = 0.5, 10


class SiteDictionary:
    def __init__(
        self,
        dictionaries: Sequence[Sequence[Sense]],
        language: Language,
        model: Model,
    ) -> None:
        self._model, self._language = model, language
        self.listings = Listings(dictionaries, language)

    def decide(self, decisions: Decisions, shorts: list[str], claimed: Bools, sure: Bools) -> None:
        """`sure` marks the model's answers that would be applied: they may pick among senses."""
        sure = self._doubt_model(decisions, shorts, sure)
        rows = self.listings.listed(shorts, claimed | sure)
        read = rows[decisions.lemma[rows].astype(bool)]
        if len(read):
            rows = np.setdiff1d(rows, read[self.listings.mean_another(decisions, shorts, read)])
        if not len(rows):
            return
        chosen, confidence = self._choose(decisions, shorts, rows, sure)
        write_senses(decisions, rows, chosen, confidence, self._language)
        decisions.set(
            rows,
            is_own=[not sense.form for sense in chosen],
            takes_dot=[self._takes_dot(sense) for sense in chosen],
            is_symbol=[sense.short[0].isupper() for sense in chosen],
        )

    def hold_back(self, decisions: Decisions, shorts: list[str], sure: Bools) -> None:
        """Lets a model be no surer of an answer than these dictionaries would be, with its help."""
        if not len(rows := self.listings.listed(shorts, sure & (decisions.method != "dictionary"))):
            return
        may_pick = sure.copy()
        may_pick[rows] = [not self._misses_a_rival(shorts[row]) for row in rows]
        chosen, limit = self._choose(decisions, shorts, rows, may_pick)
        pairs = zip(decisions.lemma[rows], chosen, strict=True)
        limit *= np.array([long_key(lemma) == long_key(sense.lemma) for lemma, sense in pairs])
        decisions.confidence[rows] = np.minimum(decisions.confidence[rows], limit)
        for row, sense in zip(rows[limit == 0], compress(chosen, limit == 0), strict=True):
            decisions.evidence[row] = f"{sense.evidence} gives it another sense"
        decisions.is_symbol[rows] = [sense.short[0].isupper() for sense in chosen]

    def _choose(
        self, decisions: Decisions, shorts: list[str], rows: Ints, sure: Bools
    ) -> tuple[list[Sense], Floats]:
        """For each of `rows`, its likeliest sense and the chance of that."""
        options = [self.listings.senses_of(shorts[row]) for row in rows]
        lengths = np.array([len(senses) for senses in options])
        owner, senses = owners(lengths), [sense for listed in options for sense in listed]
        mentions = decisions.mentions.take(rows)
        weights = np.array([sense.frequency for sense in senses])
        firsts = offsets_of(lengths)[:-1]
        is_rare = weights < _RARE * np.maximum.reduceat(weights, firsts)[owner]
        open_ = np.flatnonzero(lengths[owner] > 1)
        rivals = [senses[at] for at in open_]
        weights[open_] *= context_odds(mentions.take(owner[open_]), rivals, self._language)
        picked = np.zeros(len(senses), bool)
        picked[open_] = [
            sure[row] and long_key(decisions.lemma[row]) == long_key(sense.lemma)
            for row, sense in zip(rows[owner[open_]], rivals, strict=True)
        ]
        weights[picked & is_rare] *= _ODDS_OF_A_PICK
        chances = weights / np.bincount(owner, weights)[owner]
        unattested = np.array([not sense.is_attested for sense in senses])
        doubtful = self._are_doubtful(mentions.take(owner), [sense.lemma for sense in senses])
        chances[doubtful | unattested] *= _DOUBT
        settled = picked & ~is_rare & ~unattested
        chances[settled] = 1 + decisions.confidence[rows[owner[settled]]]
        best = np.lexsort((-chances, owner))[firsts]
        confidence = np.where(chances[best] > 1, chances[best] - 1, chances[best])
        return [senses[at] for at in best], confidence

    def _are_doubtful(self, mentions: Mentions, lemmas: Sequence[str]) -> Bools:
        if self._language.code == "en":
            return are_doubtful(mentions, lemmas)
        return are_acronyms(mentions) & follows_own_word(mentions, lemmas, self._language)

    def _doubt_model(self, decisions: Decisions, shorts: list[str], sure: Bools) -> Bools:
        """A model that a site taught takes its letters, words and labels on trust."""
        is_polish = self._language.code == "pl"
        if is_polish and not self._model.shorts:
            return sure
        rows = np.flatnonzero(sure & (decisions.method != "dictionary"))
        if is_polish:
            rows = rows[[self._is_unchecked(shorts[row]) for row in rows.tolist()]]
        if not len(rows):
            return sure
        mentions, written = decisions.mentions.take(rows), [shorts[row] for row in rows]
        doubtful = ~self.listings.are_plain(mentions, written, cues_of(mentions, self._language))
        doubtful |= self._are_doubtful(mentions, decisions.lemma[rows].tolist())
        if not is_polish:
            doubtful |= np.fromiter(map(self._misses_a_rival, written), bool, len(rows))
        decisions.confidence[rows[doubtful]] *= _DOUBT
        return sure & ~np.isin(np.arange(len(sure)), rows[doubtful])

    def _is_unchecked(self, written: str) -> bool:
        """The Polish lexicon's cues check its own short forms, and a small letter is no word."""
        is_letter = len(written.rstrip(".")) == 1 and written.islower()
        return not (is_letter or lexicon_of(self._language).spelt(written))

    def _misses_a_rival(self, written: str) -> bool:
        """`synth` has no examples of a sense that no note spells out, so none is picked."""
        senses = self.listings.senses_of(written)
        if len(senses) < 2 or not (examples := self._examples):
            return False
        untaught = (
            sense.frequency or 0
            for sense in senses
            if examples[key_of(written), long_key(sense.lemma)] < _FEWEST_EXAMPLES
        )
        return sum(untaught) >= _RIVAL_SHARE

    @cached_property
    def _examples(self) -> Counter[tuple[str, str]]:
        counts: Counter[tuple[str, str]] = Counter()
        for sense in self._model.learnt.senses if isinstance(self._model, Ranker) else ():
            counts[key_of(sense.short), long_key(sense.lemma)] += sense.count
        return counts

    def _takes_dot(self, sense: Sense) -> bool:
        """Lists leave out a dot that notes write: the last of `b.i.d.`, and in Polish any."""
        return "." in sense.short or (self._language.code == "pl" and sense.short.islower())
