"""Lets a site's dictionaries decide the short forms that they list."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import compress

import numpy as np
import pyarrow.compute as pc

from abbr_core.acronyms.forms import follows_own_word
from abbr_core.arrays import Bools, Floats, Ints, flags, offsets_of, owners
from abbr_core.expansion.decisions import Decisions
from abbr_core.expansion.english_doubts import are_doubtful
from abbr_core.expansion.inflector import context_odds, forms_of
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.index import SenseIndex, outline_of
from abbr_core.lexicon.senses import Cue, Sense, key_of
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
        model: Model | None = None,
    ) -> None:
        self._model = model
        self._indexes, self._language = [SenseIndex(senses) for senses in dictionaries], language
        self.senses_of = lru_cache(maxsize=1 << 14)(self._senses_of)
        self._is_plain = lru_cache(maxsize=1 << 15)(self._plainly_abbreviates)

    def _senses_of(self, written: str) -> tuple[Sense, ...]:
        """Each distinct sense with its share as `frequency`; every dictionary weighs the same."""
        shares: dict[str, float] = defaultdict(float)
        entries: dict[str, list[Sense]] = defaultdict(list)
        for index in self._indexes:
            spelt = index.spelt(written)
            senses = [s for s in spelt if outline_of(s.short) == outline_of(written)] or spelt
            counted = all(sense.frequency is not None for sense in senses)
            weights = Counter[str]()
            for sense in senses:
                key = long_key(sense.lemma)
                entries[key].append(sense)
                weights[key] = weights[key] + (sense.frequency or 1e-9) if counted else 1  # type: ignore[assignment]
            for key, weight in weights.items():
                shares[key] += weight / weights.total()
        return tuple(
            replace(
                same[0],
                form=same[0].form if len({sense.form for sense in same}) == 1 else "",
                frequency=shares[key] / sum(shares.values()),
            )
            for key, same in entries.items()
        )

    def _plainly_abbreviates(self, written: str, cues: int, is_shouted: bool) -> bool:
        """Lists hold ordinary words and single letters too, which need a sign of being meant."""
        senses, bare = self.senses_of(written), written.rstrip(".")
        has_dot = any(s.short.endswith(".") for s in senses) if senses else written.endswith(".")
        if len(bare) == 1:
            return (has_dot and bare.islower()) or bool(
                cues & Cue.AFTER_NUMBER and bare not in "aAI"
            )
        if not self._language.is_common(bare):
            return True
        if bare.isupper():
            return not is_shouted
        goes_on = written.endswith(".") and cues & (Cue.BEFORE_WORD | Cue.BEFORE_NUMBER)
        return bool(goes_on) and (has_dot or self._language.code == "pl")

    def claims(self, mentions: Mentions, shorts: list[str], cues: Ints) -> Bools:
        """The mentions that the dictionaries decide, whatever a model says."""
        if not self._indexes:
            return np.zeros(len(mentions), bool)
        listed = np.fromiter(map(bool, map(self.senses_of, shorts)), bool, len(shorts))
        claimed: Bools = listed & self._are_plain(mentions, shorts, cues)
        return claimed

    def _are_plain(self, mentions: Mentions, shorts: list[str], cues: Ints) -> Bools:
        around = mentions.tokens.spellings(mentions.neighbours(1, 1).ravel())
        capitals = pc.and_(pc.utf8_is_upper(around), pc.greater(pc.utf8_length(around), 1))
        shouted = flags(capitals).reshape(-1, 2).any(axis=1)
        shouted |= mentions.tokens.opens_line(mentions.first)  # a heading, such as `PLAN:`
        shouted |= mentions.tokens.initials(mentions.neighbours(0, 1)[:, 0]) == ord(":")
        return np.fromiter(
            map(self._is_plain, shorts, cues.tolist(), shouted.tolist(), strict=True), bool
        )

    def decide(self, decisions: Decisions, shorts: list[str], claimed: Bools, sure: Bools) -> None:
        """`sure` marks the model's answers that would be applied: they may pick among senses."""
        if self._language.code == "en":
            sure = self._doubt_model(decisions, shorts, sure)
        if not len(rows := self._listed(shorts, claimed | sure)):
            return
        chosen, confidence = self._choose(decisions, shorts, rows, sure)
        decisions.set(
            rows,
            form=forms_of(decisions.mentions.take(rows), chosen, self._language),
            lemma=[sense.lemma for sense in chosen],
            confidence=confidence,
            method="dictionary",
            evidence=[sense.evidence for sense in chosen],
            takes_dot=[self._takes_dot(sense) for sense in chosen],
            is_symbol=[sense.short[0].isupper() for sense in chosen],
        )

    def hold_back(self, decisions: Decisions, shorts: list[str], sure: Bools) -> None:
        """Lets a model be no surer of an answer than these dictionaries would be, with its help."""
        if not len(rows := self._listed(shorts, sure & (decisions.method != "dictionary"))):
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

    def _listed(self, shorts: list[str], among: Bools) -> Ints:
        rows = np.flatnonzero(among & bool(self._indexes))
        return rows[[bool(self.senses_of(shorts[row])) for row in rows]]

    def _choose(
        self, decisions: Decisions, shorts: list[str], rows: Ints, sure: Bools
    ) -> tuple[list[Sense], Floats]:
        """For each of `rows`, its likeliest sense and the chance of that."""
        options = [self.senses_of(shorts[row]) for row in rows]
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
        asked, lemmas = mentions.take(owner), [sense.lemma for sense in senses]
        if self._language.code == "en":
            chances[are_doubtful(asked, lemmas)] *= _DOUBT
        else:
            chances[are_acronyms(asked) & follows_own_word(asked, lemmas, self._language)] *= _DOUBT
        settled = picked & ~is_rare
        chances[settled] = 1 + decisions.confidence[rows[owner[settled]]]
        best = np.lexsort((-chances, owner))[firsts]
        confidence = np.where(chances[best] > 1, chances[best] - 1, chances[best])
        return [senses[at] for at in best], confidence

    def _doubt_model(self, decisions: Decisions, shorts: list[str], sure: Bools) -> Bools:
        """A model that was taught from a list takes its letters, words and labels on trust."""
        rows = np.flatnonzero(sure & (decisions.method != "dictionary"))
        if not len(rows):
            return sure
        mentions, written = decisions.mentions.take(rows), [shorts[row] for row in rows]
        doubtful = ~self._are_plain(mentions, written, cues_of(mentions, self._language))
        doubtful |= are_doubtful(mentions, decisions.lemma[rows].tolist())
        doubtful |= np.fromiter(map(self._misses_a_rival, written), bool, len(rows))
        decisions.confidence[rows[doubtful]] *= _DOUBT
        return sure & ~np.isin(np.arange(len(sure)), rows[doubtful])

    def _misses_a_rival(self, written: str) -> bool:
        """`synth` has no examples of a sense that no note spells out, so none is picked."""
        senses = self.senses_of(written)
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
        """Polish lists often leave out the dot that the notes write."""
        return sense.short.endswith(".") or (self._language.code == "pl" and sense.short.islower())
