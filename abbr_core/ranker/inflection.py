"""Picks the form of each lemma that fits its place."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from abbr_core.arrays import Bools, Floats, Ints, offsets_of
from abbr_core.corpus.hashing import Hashes, mix
from abbr_core.grammar.english_number import english_forms
from abbr_core.grammar.government import government_of
from abbr_core.grammar.references import first_conjuncts
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.senses import Cue
from abbr_core.ranker.candidates import Candidates
from abbr_core.ranker.concord import Concord
from abbr_core.ranker.features import (
    ADJECTIVE,
    head_readings,
    lemma_features,
    local_features,
    window_of,
)
from abbr_core.ranker.learnt import KEPT
from abbr_core.ranker.narrowing import narrowed
from abbr_core.ranker.network import Array, Network
from abbr_core.ranker.paradigms import MAX_TAGS, Paradigms, form_probabilities
from abbr_core.ranker.places import inflect_places
from abbr_core.text.cues import follow_any
from abbr_core.text.mentions import Mentions

_FEW_READINGS = 2
_ACTING = "pełniący obowiązki"
"""The title after it is a genitive, whatever its own case."""
_LEADING_CUES = Cue.BEFORE_NAME | Cue.BEFORE_WORD | Cue.BEFORE_MORE


@dataclass(frozen=True, eq=False)
class FormQuestions:
    """All that the network is shown to choose forms, one row a mention."""

    window: Hashes
    lemma: Hashes
    agrees: Floats
    """For each tag, how surely its form agrees with the next word."""
    own: Hashes
    has_own: Bools
    form_of_tag: Ints

    def take(self, which: Ints) -> FormQuestions:
        return FormQuestions(*(column[which] for column in vars(self).values()))

    def scores(self, network: Network) -> Array:
        scores = network.tag_scores(network.state(self.window), network.lemmas(self.lemma))
        scores = scores + network.as_array(self.agrees) * network.weights["agree"]
        own = network.own_form_scores(self.own) * network.as_array(self.has_own[:, None])
        form = self.form_of_tag.clip(0, own.shape[1] - 1).astype(np.int64)
        return scores + own[np.arange(len(form))[:, None], form]


@dataclass(frozen=True, eq=False)
class Inflector:
    """`rows` are the senses' rows among the model's own weights; 0 for a sense that has none."""

    network: Network
    paradigms: Paradigms
    language: Language

    def of_senses(self, pieces: Mentions, known: Candidates, chosen: Ints) -> pa.StringArray:
        """The form of each piece's chosen candidate, with pieces that touch made to agree."""
        lemmas, forms = known.lemma[chosen], known.form[chosen]
        forms[self._ruled_out(pieces, lemmas, forms)] = ""
        is_fixed = forms != ""
        inflects = ~is_fixed & (lemmas != KEPT)
        if self.language.code != "pl":  # only the number is open, and rules settle that
            forms[inflects] = english_forms(pieces.take(inflects), lemmas[inflects].tolist())
            return pa.array(forms, pa.string())
        places = self.places(pieces, lemmas.tolist(), is_fixed)
        asked = pa.array(lemmas[inflects], pa.string()), known.row[chosen[inflects]]
        forms[inflects] = self.best(places.take(inflects), *asked).to_pylist()
        is_adjective = inflects & (known.traits[chosen] & ADJECTIVE != 0)
        trails = is_adjective & (known.needs[chosen].max(axis=1) & _LEADING_CUES == 0)
        concord = Concord(pieces, lemmas, forms, self.paradigms, self.language)
        concord.with_nouns_after(is_adjective, inflects)
        concord.with_nouns_before(trails, inflects, places)
        inflect_places(pieces, lemmas, forms, self.language)
        return pa.array(forms, pa.string())

    def _ruled_out(self, pieces: Mentions, lemmas: Ints, forms: Ints) -> Ints:
        """Fixed forms that a preposition forbids, as `w` does `bieżącego roku` for `br.`."""
        rows = np.flatnonzero(forms != "")
        rows = rows[follow_any(pieces.take(rows), self.language.prepositions)]
        if not len(rows):
            return rows
        possible = self.possible_forms(pieces.take(rows), pa.array(lemmas[rows], pa.string()))
        listed = (self.paradigms.of(lemma).forms for lemma in lemmas[rows])
        cases = zip(forms[rows], listed, possible, strict=True)
        return rows[
            [form in all_of and all_of.index(form) not in fit for form, all_of, fit in cases]
        ]

    def best(self, mentions: Mentions, lemmas: pa.StringArray, rows: Ints) -> pa.StringArray:
        encoded = lemmas.dictionary_encode()
        forms = [self.paradigms.of(lemma).forms for lemma in encoded.dictionary.to_pylist()]
        lengths, lemma = np.array(list(map(len, forms)), np.int64), encoded.indices.to_numpy()
        choice, inflects = offsets_of(lengths)[lemma], np.flatnonzero(lengths[lemma] > 1)
        if len(inflects):
            asked = mentions.take(inflects), lemmas.take(inflects), rows[inflects]
            choice[inflects] += self.probabilities(*asked).argmax(axis=1)
        return pa.array([form for listed in forms for form in listed], pa.string()).take(choice)

    def probabilities(self, mentions: Mentions, lemmas: pa.StringArray, rows: Ints) -> Floats:
        """For each mention, the probability of each of `paradigms.of(lemma).forms`."""
        form_of_tag = self.possible_forms(mentions, lemmas)
        if self.language.code == "pl":
            listed = lemmas.to_pylist()
            form_of_tag = narrowed(mentions, listed, form_of_tag, self.paradigms, self.language)
        highest = form_of_tag.max(axis=1, keepdims=True)
        # Grammar often leaves one form, and then the network need not be asked.
        doubtful = np.flatnonzero(((form_of_tag >= 0) & (form_of_tag < highest)).any(axis=1))
        width = max(int(highest.max()), 0) + 1
        probabilities = np.zeros((len(mentions), width))
        probabilities[np.arange(len(mentions)), highest[:, 0].clip(0)] = 1
        if len(doubtful):
            asked = mentions.take(doubtful), lemmas.take(doubtful), rows[doubtful]
            scores = self.questions(*asked, form_of_tag[doubtful]).scores(self.network)
            probabilities[doubtful] = form_probabilities(scores, form_of_tag[doubtful], width)
        return probabilities

    def possible_forms(self, mentions: Mentions, lemmas: pa.StringArray) -> Ints:
        """Each lemma's `form_of_tag`, without the forms that a number or preposition rules out."""
        initials = mentions.tokens.initials(mentions.first).tolist()
        listed = lemmas.to_pylist()
        may_be_object = np.fromiter(map(self.paradigms.may_be_object, listed), bool, len(listed))
        governed = listed, *government_of(mentions, may_be_object, self.language), initials
        possible = list(map(self.paradigms.after, *governed, strict=True))
        return np.array(possible, np.int8).reshape(-1, MAX_TAGS)

    def questions(
        self, mentions: Mentions, lemmas: pa.StringArray, rows: Ints, form_of_tag: Ints
    ) -> FormQuestions:
        window, heads = window_of(mentions), head_readings(mentions, self.language)
        agrees = np.array(
            list(map(self.paradigms.agreeing, lemmas.to_pylist(), heads, strict=True)), np.float32
        )
        # A word with few readings, as a first name has, leaves little doubt.
        agrees[[len(readings) <= _FEW_READINGS for readings in heads]] *= 2.5
        own = local_features(window, heads) + mix(rows.astype(np.uint64))[:, None]
        known = pa.array(list(map(self.paradigms.head, lemmas.to_pylist())), pa.string())
        features = lemma_features(known), agrees.reshape(-1, MAX_TAGS), own
        return FormQuestions(window, *features, rows > 0, form_of_tag)

    def places(self, pieces: Mentions, lemmas: Sequence[str], is_fixed: Bools) -> Mentions:
        """Widens each title of a run (`dr hab. n. med.`) to the run, for all to take one case.

        A noun's place begins with its adjective, to reach the preposition of `z przewl. niewyd.`.
        A later item in a list of references takes the place of the first.
        """
        is_title = np.fromiter(map(self.paradigms.is_title, lemmas), bool) & ~is_fixed
        touches = np.append(False, pieces.first[1:] == pieces.stop[:-1])
        touches &= ~pieces.tokens.opens_line(pieces.first)
        touches[1:] &= np.array([lemma != _ACTING for lemma in lemmas[:-1]], bool)
        in_run = is_title | (is_fixed & touches & np.append(False, is_title[:-1]))
        begins = ~(touches & in_run & np.append(False, in_run[:-1]))
        run, firsts = np.cumsum(begins) - 1, np.flatnonzero(begins)
        lasts = np.append(firsts[1:], len(pieces)) - 1
        first = pieces.first[firsts][run]
        is_led = touches & ~in_run & ~is_fixed & np.append(False, is_title[:-1])
        for at in np.flatnonzero(is_led).tolist():
            if self.paradigms.is_adjective(lemmas[at - 1]):
                first[at] = first[at - 1]
        return first_conjuncts(Mentions(pieces.tokens, first, pieces.stop[lasts][run]))
