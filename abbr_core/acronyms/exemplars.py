"""Compares a note with single training notes, word for word and pair for pair.

A sense's mean blurs what tells near synonyms apart: one research group's or one clinic's turns of
phrase. So each acronym with several senses keeps its notes, and a ridge classifier over them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from operator import itemgetter

import numpy as np
from scipy import sparse

from abbr_core.acronyms.bags import counted, row_lengths, types_in_notes
from abbr_core.acronyms.inventory import Candidates
from abbr_core.arrays import Floats, Ints, offsets_of
from abbr_core.corpus.hashing import hash_strings, mix
from abbr_core.languages import get_language
from abbr_core.text.cues import is_among
from abbr_core.text.tokens import WORD, Tokens

PHRASE_BITS = 21


def phrase_counts(tokens: Tokens, notes: Ints, language: str) -> sparse.csr_array:
    """A row for each of `notes`: its content words, alone and in pairs, hashed."""
    is_content = ~is_among(tokens.types, get_language(language).function_words)
    wanted = (tokens.kind == WORD) & is_content.take(tokens.type_id)
    type_id, row = types_in_notes(tokens, notes, wanted)
    words = hash_strings(tokens.lower_types).take(type_id)
    same_note = row[1:] == row[:-1]
    pairs = mix(words[:-1] * np.uint64(3) + words[1:])[same_note]
    columns = np.concatenate([words, pairs]) >> np.uint64(64 - PHRASE_BITS)
    rows = np.concatenate([row, row[1:][same_note]])
    return counted(rows, columns, (len(notes), 1 << PHRASE_BITS))


def weighted(counts: sparse.csr_array, idf: Floats) -> sparse.csr_array:
    """Rows of (1 + log count) * idf, of length one."""
    weights = (1 + np.log(counts.data)) * idf.take(counts.indices).astype(np.float32)
    weights /= row_lengths(weights, counts.indptr)
    return sparse.csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)


@dataclass(frozen=True, eq=False)
class Exemplars:
    phrases: sparse.csr_array
    """A row for each note, in the order of their senses."""
    per_sense: Ints
    """How many notes each sense has there: none if its acronym has no other sense."""
    ridge: Floats
    """For each sense in turn, a weight for every note of its acronym."""
    ridge_sizes: Ints

    @cached_property
    def _of_acronym(self) -> Callable[[int, int], tuple[sparse.csr_array, Ints, Floats]]:
        """By its first sense and their count: its notes, where each sense's begin, its ridge."""
        rows, weights = offsets_of(self.per_sense), offsets_of(self.ridge_sizes)

        @cache
        def cut_out(first: int, count: int) -> tuple[sparse.csr_array, Ints, Floats]:
            cuts = rows[first : first + count + 1]
            ridge = self.ridge[weights[first] : weights[first + count]].reshape(count, -1)
            notes = self.phrases[cuts[0] : cuts[-1]]
            return notes, cuts[:-1] - cuts[0], ridge.astype(np.float32)

        return cut_out

    def features(self, phrases: sparse.csr_array, note: Ints, candidates: Candidates) -> Floats:
        """For each candidate, the cosine of its sense's nearest note, and its ridge score."""
        features = np.zeros((2, len(candidates.sense)), np.float32)
        spread = np.zeros(phrases.shape[1], np.float32)
        asked = np.flatnonzero(candidates.counts > 1)
        places = candidates.offsets[asked]
        questions = np.c_[note[asked], places, candidates.sense[places], candidates.counts[asked]]
        for row, of_note in groupby(questions.tolist(), itemgetter(0)):
            own = slice(*phrases.indptr[row : row + 2])
            columns = phrases.indices[own].astype(np.intp)
            spread[columns] = phrases.data[own]
            for _, place, first, count in of_note:
                notes, cuts, ridge = self._of_acronym(first, count)
                cosines = notes @ spread
                features[0, place : place + count] = np.maximum.reduceat(cosines, cuts)
                features[1, place : place + count] = ridge @ cosines
            spread[columns] = 0
        return features
