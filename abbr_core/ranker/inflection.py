"""Picks the form of each lemma that fits its place."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from abbr_core.arrays import Bools, Floats, Ints, offsets_of
from abbr_core.languages.protocol import Language
from abbr_core.ranker.features import lemma_features, window_of
from abbr_core.ranker.network import Network
from abbr_core.ranker.paradigms import Paradigms, form_probabilities
from abbr_core.text.government import numerals_of, prepositions_of
from abbr_core.text.mentions import Mentions


@dataclass(frozen=True, eq=False)
class Inflector:
    """`rows` are the senses' rows among the model's own weights; 0 for a sense that has none."""

    network: Network
    paradigms: Paradigms
    language: Language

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
        numerals = numerals_of(mentions, self.language).tolist()
        governed = lemmas.to_pylist(), numerals, prepositions_of(mentions, self.language)
        form_of_tag = np.array(list(map(self.paradigms.after, *governed)))
        highest = form_of_tag.max(axis=1, keepdims=True)
        # Grammar often leaves one form, and then the network need not be asked.
        doubtful = np.flatnonzero(((form_of_tag >= 0) & (form_of_tag < highest)).any(axis=1))
        probabilities = np.zeros((len(mentions), max(highest.max(), 0) + 1))
        probabilities[np.arange(len(mentions)), highest[:, 0].clip(0)] = 1
        if len(doubtful):
            encoded = lemmas.take(doubtful).dictionary_encode()
            vectors = self.network.lemmas(lemma_features(encoded.dictionary))
            state = self.network.state(window_of(mentions.take(doubtful)))
            scores = self.network.tag_scores(
                state, vectors[encoded.indices.to_numpy()], rows[doubtful]
            )
            width = probabilities.shape[1]
            probabilities[doubtful] = form_probabilities(scores, form_of_tag[doubtful], width)
        return probabilities


def as_one_title(mentions: Mentions, is_title: Bools, is_fixed: Bools) -> Mentions:
    """Widens each title of a run (`dr hab. n. med.`) to the whole run, for all to take one case."""
    touches = np.append(False, mentions.first[1:] == mentions.stop[:-1])
    touches &= ~mentions.tokens.opens_line(mentions.first)
    in_run = is_title | (is_fixed & touches & np.append(False, is_title[:-1]))
    begins = ~(touches & in_run & np.append(False, in_run[:-1]))
    run, firsts = np.cumsum(begins) - 1, np.flatnonzero(begins)
    lasts = np.append(firsts[1:], len(mentions)) - 1
    return Mentions(mentions.tokens, mentions.first[firsts][run], mentions.stop[lasts][run])
