"""Who decides, first to last: rules, a definition, a dictionary, the model, our lexicon."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.acronyms.definitions import find_definitions
from abbr_core.acronyms.uses import defined_uses, within_definitions
from abbr_core.arrays import Bools, Ints, flags, ranges
from abbr_core.expansion.decisions import Decisions, objects
from abbr_core.expansion.finder import Finder
from abbr_core.expansion.glosses import are_spoken_of
from abbr_core.expansion.inflector import likeliest_forms, refit_own_senses, write_senses
from abbr_core.expansion.lookalikes import lookalikes
from abbr_core.expansion.polish_doubts import objections
from abbr_core.expansion.polish_patterns import corroborate
from abbr_core.expansion.review import Review
from abbr_core.expansion.rivals import contested
from abbr_core.expansion.site_dictionary import SiteDictionary
from abbr_core.languages import get_language
from abbr_core.lexicon.rules import Rules, like_forms
from abbr_core.lexicon.senses import NUMERIC_CUES, SETTLED_CONFIDENCE, Cue, Sense
from abbr_core.models.protocol import Model
from abbr_core.text.cues import cues_of
from abbr_core.text.guards import within_addresses
from abbr_core.text.mentions import Mentions
from abbr_core.text.note_kinds import brief_notes, clinical_notes, terse_notes
from abbr_core.text.sentence_ends import before_sentences, parts_sentences
from abbr_core.text.tokens import Tokens, compose

_UNSURE = 0.9
_GLOSS = "it is quoted, or glosses the words before it"


class Decider:
    def __init__(
        self,
        model: Model,
        dictionaries: Sequence[Sequence[Sense]],
        rules: Rules,
        min_confidence: float,
        taught_from: Sequence[Sequence[Sense]] = (),
    ) -> None:
        self._model, self._rules, self._min_confidence = model, rules, min_confidence
        self.language = language = get_language(model.language)
        self._finder = Finder(
            language, (s for senses in dictionaries for s in senses), model.shorts
        )
        self._review = Review(language, model)
        self._dictionary = SiteDictionary(dictionaries, language, model)
        self._taught_from = SiteDictionary(taught_from, language, model)
        self._has_site_senses = bool(dictionaries or model.shorts)
        self._model_has_a_say = lru_cache(maxsize=1 << 14)(self._may_be_disputed)
        self._ruling = lru_cache(maxsize=1 << 14)(rules.apply)

    def decide(self, tokens: Tokens, skipped: Bools) -> Decisions:
        """For the mentions of all notes but the `skipped`, in order. A vetoed answer is at 0."""
        found = self._finder.find(tokens)
        definitions = find_definitions(tokens, self.language, among=found)
        uses = defined_uses(definitions, self.language)
        defined = Decisions.unresolved(uses.mentions)
        free = ~skipped[found.note]
        if len(definitions):
            free &= ~within_definitions(definitions, found.first, found.stop)
        if len(uses):
            columns = {name: objects(getattr(uses, name)) for name in ("form", "lemma", "evidence")}
            defined.set(
                slice(None),
                confidence=uses.confidence,
                method="definition",
                is_symbol=True,
                takes_dot=flags(pc.ends_with(uses.mentions.short, ".")),
                **columns,
            )
            defined = defined.take(
                np.flatnonzero(~skipped[uses.mentions.note] & ~within_addresses(uses.mentions))
            )
            taken = ranges(uses.mentions.first, uses.mentions.stop - uses.mentions.first)
            free &= np.searchsorted(taken, found.first) == np.searchsorted(taken, found.stop)
        decisions = self._decide_found(found.take(free)).merged(defined)
        if len(self._rules):
            self._apply_rules(decisions)
        if self._has_site_senses:
            sure = self.are_sure(decisions)
            for doubtful, reason in contested(decisions, sure, self.language.code):
                decisions.set(doubtful, confidence=0, evidence=reason)
        return decisions

    def are_sure(self, decisions: Decisions) -> Bools:
        """Which would be applied. A veto is a confidence of 0, which no threshold lifts."""
        return (decisions.confidence >= self._min_confidence) & (decisions.confidence > 0)

    def _decide_found(self, found: Mentions) -> Decisions:
        if not len(found):
            return Decisions.unresolved(found)
        shorts, cues = objects(compose(found.short)), cues_of(found, self.language)
        cues[before_sentences(found, self.language)] |= Cue.BEFORE_SENTENCE
        cues[brief_notes(found.tokens, self.language)[found.note]] |= Cue.IN_BRIEF_NOTE
        batch = found.tokens, self.language
        clinical = (clinical_notes(*batch) | terse_notes(*batch))[found.note]
        claimed = self._dictionary.listings.claims(found, shorts.tolist(), cues)
        listed = map(
            self._review.is_mention, shorts.tolist(), cues.tolist(), clinical.tolist(), strict=True
        )
        rows = np.flatnonzero(claimed | np.fromiter(listed, bool, len(found)))
        decisions = Decisions.unresolved(found.take(rows))
        if not len(rows):
            return decisions
        places = shorts[rows].tolist(), cues[rows].tolist(), clinical[rows].tolist()
        is_open = ~claimed[rows]
        is_open[~is_open] = list(map(self._model_has_a_say, shorts[rows[~is_open]]))
        asked = np.flatnonzero(is_open)
        is_word = self._ask_model(decisions, asked) | self._ends_in_word(decisions.mentions, places)
        self._veto(decisions, places, np.arange(len(rows)))
        settled = self._ask_lexicon(decisions, places, is_word)
        is_word[settled] = False
        self._veto(decisions, places, settled)
        if self.language.code == "pl":
            corroborate(decisions)
        sure = self.are_sure(decisions) & ~is_word
        self._dictionary.decide(decisions, places[0], claimed[rows], sure)
        self._taught_from.hold_back(decisions, places[0], sure)
        spoken_of = are_spoken_of(decisions.mentions, decisions.lemma.tolist())
        decisions.set(spoken_of, confidence=0, evidence=_GLOSS)

        kept = np.flatnonzero(is_word & (decisions.method != "dictionary"))
        decisions.set(kept, form=None, lemma=None, confidence=0, method="unresolved", evidence=None)
        dropped = [row for row in kept if not self._review.is_no_word(places[0][row])]
        decisions = decisions.take(np.delete(np.arange(len(rows)), dropped))
        for doubtful, reason in lookalikes(decisions, self.language):
            decisions.set(doubtful, confidence=0, evidence=reason)
        if self.language.code == "pl":
            for doubtful, reason in objections(decisions, self.language):
                decisions.set(doubtful, confidence=0, evidence=reason)
            refit_own_senses(decisions, self.language, has_labels=bool(self._model.shorts))
        return decisions

    def _may_be_disputed(self, listed: str) -> bool:
        """Against a dictionary's only sense, a model that never met the letters just guesses."""
        return self._review.knows(listed) or len(self._dictionary.listings.senses_of(listed)) > 1

    def _ask_model(self, decisions: Decisions, rows: Ints) -> Bools:
        """Gives the mentions that the model takes for no abbreviation."""
        is_word = np.zeros(len(decisions), bool)
        if not len(rows):
            return is_word
        answers = self._model.answer(asked := decisions.mentions.take(rows))
        voted = answers.votes["mention"].to_numpy()
        decisions.votes = answers.votes.set_column(0, "mention", pa.array(rows[voted]))
        answered = flags(answers.form.is_valid())
        decisions.set(rows, form=objects(answers.form), lemma=objects(answers.lemma))
        decisions.set(rows[answered], confidence=answers.confidence[answered], method="model")
        decisions.set(rows[answered & (np.bincount(voted, minlength=len(rows)) > 1)], method="vote")
        is_word[rows] = answers.leave_alone(asked)
        return is_word

    def _ends_in_word(self, mentions: Mentions, places: _Places) -> Bools:
        """`Zjadł por. Wtedy`: an ordinary word, and after its dot a new sentence, or nothing."""
        shorts, cues = places[0], np.array(places[1])
        may_end = (cues & Cue.BEFORE_NAME != 0) | (cues & Cue.BEFORE_MORE == 0)
        rows = np.flatnonzero(may_end & (cues & NUMERIC_CUES == 0))
        rows = rows[[self._review.is_word_and_dot(shorts[row]) for row in rows]]
        following = mentions.tokens.spellings(mentions.neighbours(0, 1)[rows, 0]).to_pylist()
        is_word = np.zeros(len(mentions), bool)
        is_word[rows] = [
            parts_sentences(shorts[row][:-1], word, self.language)
            for row, word in zip(rows, following, strict=True)
        ]
        return is_word

    def _ask_lexicon(self, decisions: Decisions, places: _Places, is_word: Bools) -> Ints:
        """Settles what the model has no answer to, and beside a number what it is unsure of.

        In English it settles all of those, as notes seldom spell out a unit for a model to learn.
        """
        unsure = is_word | (decisions.confidence < min(self._min_confidence, _UNSURE))
        unsure |= self.language.code == "en"
        unanswered = (decisions.confidence == 0) & ~is_word
        senses = {}
        shorts, cues, clinical = places
        telling = np.where(unanswered, cues, np.array(cues) & NUMERIC_CUES * unsure).tolist()
        for row in np.flatnonzero(telling).tolist():
            if sense := self._review.settled(shorts[row], telling[row], clinical[row]):
                senses[row] = sense
        rows, chosen = np.array(list(senses), np.int64), list(senses.values())
        write_senses(decisions, rows, chosen, SETTLED_CONFIDENCE, self.language)
        return rows

    def _veto(self, decisions: Decisions, places: _Places, rows: Ints) -> None:
        if not len(rows):
            return
        asked = ([column[row] for row in rows.tolist()] for column in places)
        verdicts = list(
            map(self._review.verdict, *asked, decisions.lemma[rows].tolist(), strict=True)
        )
        decisions.set(
            rows,
            leads=[verdict.leads for verdict in verdicts],
            takes_dot=[verdict.takes_dot for verdict in verdicts],
            is_dotless=[verdict.is_dotless for verdict in verdicts],
            is_own=[verdict.is_own for verdict in verdicts],
        )
        reasons = np.array([verdict.objection for verdict in verdicts], object)
        vetoed = reasons.astype(bool) & (decisions.confidence[rows] > 0)
        decisions.set(rows[vetoed], confidence=0, evidence=reasons[vetoed])

    def _apply_rules(self, decisions: Decisions) -> None:
        shorts, open_ = compose(decisions.mentions.short).to_pylist(), {}
        for row, (short, form, lemma) in enumerate(
            zip(shorts, decisions.form, decisions.lemma, strict=True)
        ):
            if lemma and (ruled := self._ruling(short, form, lemma, self.language)):
                decisions.method[row], decisions.evidence[row] = "rule", ruled.name
                decisions.form[row], decisions.lemma[row] = ruled.form, ruled.lemma
                decisions.confidence[row] *= ruled.form is not None
                if not (ruled.lemma and self.language.code == "pl"):
                    continue
                # `tomografii` does not show which of three cases `badanie` must take.
                if len(forms := like_forms(form, lemma, ruled.lemma, self.language)) > 1:
                    open_[row] = forms
        if len(rows := np.array(list(open_), np.int64)):
            asked = decisions.mentions.take(rows), decisions.lemma[rows].tolist()
            decisions.form[rows] = likeliest_forms(*asked, list(open_.values()), self.language)


_Places = tuple[list[str], list[int], list[bool]]
"""Each mention as written, its cues, and whether its note is clinical."""
