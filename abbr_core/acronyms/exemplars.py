"""Compares a note with single training notes, word for word and pair for pair.

A sense's mean blurs what tells near synonyms apart: one research group's or one clinic's turns of
phrase. So each acronym with several senses keeps its notes, and a ridge classifier over them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import sparse

from abbr_core.acronyms.bags import counted
from abbr_core.acronyms.inventory import Candidates
from abbr_core.arrays import Floats, Ints, offsets_of, owners, ranges
from abbr_core.corpus.hashing import hash_strings, mix
from abbr_core.text.tokens import SYMBOL, Tokens

PHRASE_BITS = 21


def phrase_counts(tokens: Tokens, notes: Ints) -> sparse.csr_array:
    """A row for each of `notes`: its words and its pairs of words, hashed."""
    sizes = np.diff(tokens.note_tokens)[notes]
    token, row = ranges(tokens.note_tokens[notes], sizes), owners(sizes)
    kept = tokens.kind[token] != SYMBOL
    words, row = hash_strings(tokens.lower_types)[tokens.type_id[token[kept]]], row[kept]
    same_note = row[1:] == row[:-1]
    pairs = mix(words[:-1] * np.uint64(3) + words[1:])[same_note]
    columns = np.concatenate([words, pairs]) >> np.uint64(64 - PHRASE_BITS)
    rows = np.concatenate([row, row[1:][same_note]])
    return counted(rows, columns, (len(notes), 1 << PHRASE_BITS))


def weighted(counts: sparse.csr_array, idf: Floats) -> sparse.csr_array:
    """Rows of (1 + log count) * idf, of length one."""
    weights = (1 + np.log(counts.data)) * idf.take(counts.indices).astype(np.float32)
    rows = owners(np.diff(counts.indptr))
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows] + 1e-9
    return sparse.csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)


@dataclass(frozen=True, eq=False)
class Exemplars:
    phrases: sparse.csr_array
    """A row for each note, none empty, in the order of their senses."""
    per_sense: Ints
    """How many notes each sense has there: none if its acronym has no other sense."""
    ridge: Floats
    """For each sense in turn, a weight for every note of its acronym."""
    ridge_sizes: Ints

    @cached_property
    def _bounds(self) -> tuple[Ints, Ints]:
        return offsets_of(self.per_sense), offsets_of(self.ridge_sizes)

    @cached_property
    def _notes(self) -> Callable[[int, int], sparse.csr_array]:
        """Those of one acronym, cut out once."""
        return cache(lambda first, stop: self.phrases[first:stop])

    def features(self, phrases: sparse.csr_array, note: Ints, candidates: Candidates) -> Floats:
        """For each candidate, the cosine of its sense's nearest note, and its ridge score."""
        features = np.zeros((2, len(candidates.sense)), np.float32)
        rows, weights = self._bounds
        spread = np.zeros(phrases.shape[1], np.float32)
        own = slice(0, 0)
        for question in np.flatnonzero(candidates.counts > 1).tolist():
            place = candidates.offsets[question]
            count, first = candidates.counts[question], candidates.sense[place]
            if (wanted := slice(*phrases.indptr[note[question] : note[question] + 2])) != own:
                spread[phrases.indices[own]] = 0
                spread[phrases.indices[wanted]], own = phrases.data[wanted], wanted
            cuts = rows[first : first + count + 1]
            cosines = self._notes(cuts[0], cuts[-1]) @ spread
            ridge = self.ridge[weights[first] : weights[first + count]].reshape(count, -1)
            features[0, place : place + count] = np.maximum.reduceat(cosines, cuts[:-1] - cuts[0])
            features[1, place : place + count] = ridge @ cosines
        return features
