"""Builds the whole-note ranker's profiles from any part of the training notes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from abbr_core.acronyms.exemplars import Exemplars
from abbr_core.acronyms.inventory import Candidates, Inventory
from abbr_core.acronyms.note_ranker import Contexts, Profiles
from abbr_core.arrays import Bools, Floats, Ints, owners, ranges, unit_rows
from abbr_core.training.choice_network import Lessons

_RIDGE = 0.3
_EXEMPLARS_PER_SENSE, _EXEMPLARS_PER_SHORT = 100, 1_000


@dataclass(frozen=True, eq=False)
class ProfileBuilder:
    contexts: Contexts
    """One for each training note."""
    sense: Ints
    defines: Bools
    """The other notes only spell the sense out: they say nothing of how often it is abbreviated."""
    inventory: Inventory
    names: sparse.csr_array
    name_spelling: Floats
    own_words: sparse.csr_array
    """Each sense's short form, which is in all its notes and so says nothing."""
    embedding: Floats
    size: int
    """The most words that a profile, or a note kept as an exemplar, holds."""

    def profiles(self, taught: Bools, rows: Ints) -> Profiles:
        """Of the senses in `rows`, from the `taught` notes. Each of those senses has some."""
        shape = len(self.inventory), len(self.sense)
        notes = np.flatnonzero(taught)
        ones = np.ones(len(notes), np.float32)
        members = sparse.csr_array((ones, (self.sense[notes], notes)), shape=shape)[rows]
        share = (self._defining(taught) / self._defining(self.defines))[rows]
        words, names = members @ self.contexts.words, self.names[rows]
        return Profiles(
            words=_largest(words - words.multiply(self.own_words[rows]), self.size),
            neighbours=_largest(members @ self.contexts.neighbours, self.size),
            name=sparse.csr_array(names.multiply(names)),
            topic=unit_rows(members @ self.contexts.topic),
            name_topic=unit_rows(names @ self.embedding),
            spelling=np.sign(self.name_spelling[rows]),
            notes=np.rint(share * self.inventory.notes[rows]).astype(np.int64),
            exemplars=self._exemplars(members, rows),
        )

    def held_out(self, held: Bools) -> Lessons:
        """The held notes' candidates, against profiles of the other notes."""
        notes = np.flatnonzero(held & self.defines)
        first, count = self._spans[self.sense[notes]].T
        sense, owner = ranges(first, count), owners(count)
        taught = self._defining(~held)[sense] > 0
        sense, owner = sense[taught], owner[taught]
        asked, counts = np.unique(owner, return_counts=True)
        rows, place = np.unique(sense, return_inverse=True)
        neighbours = self.contexts.neighbours[notes[asked]]
        contexts = replace(self.contexts, note=notes[asked], neighbours=neighbours)
        features = self.profiles(~held, rows).features(contexts, Candidates(place, counts))
        return Lessons(features, counts, sense == self.sense[notes[owner]])

    def _defining(self, notes: Bools) -> Ints:
        """How many of these notes define each sense."""
        return np.bincount(self.sense[notes & self.defines], minlength=len(self.inventory))

    @cached_property
    def _spans(self) -> Ints:
        """For each sense, the first row and the number of rows of its short form."""
        spans = np.array(list(self.inventory.spans.values()))
        return spans[owners(spans[:, 1])]

    @cached_property
    def _phrases(self) -> sparse.csr_array:
        return _largest(self.contexts.phrases.copy(), self.size)

    def _exemplars(self, members: sparse.csr_array, rows: Ints) -> Exemplars:
        _, short, rivals = np.unique(self._spans[rows, 0], return_inverse=True, return_counts=True)
        room = np.clip(_EXEMPLARS_PER_SHORT // rivals, 1, _EXEMPLARS_PER_SENSE) * (rivals > 1)
        per_sense = np.minimum(np.diff(members.indptr), room[short])
        per_short = np.bincount(short, per_sense).astype(np.int64)
        notes = members.indices[ranges(members.indptr[:-1], per_sense)]
        phrases = self._phrases[notes]

        # With columns of its own for each short form, one product gives all their kernels.
        keys = np.repeat(owners(per_short), np.diff(phrases.indptr)) * phrases.shape[1]
        columns, place = np.unique(keys + phrases.indices, return_inverse=True)
        apart = sparse.csr_array((phrases.data, place, phrases.indptr), (len(notes), len(columns)))
        kernels, sense, ridge = apart @ apart.T, owners(per_sense), [np.zeros(0)]
        for stop, size in zip(np.cumsum(per_short).tolist(), per_short.tolist(), strict=True):
            if size:
                own = slice(stop - size, stop)
                labels = np.eye(sense[stop - 1] - sense[own.start] + 1)[
                    sense[own] - sense[own.start]
                ]
                kernel = kernels[own, own].toarray() + _RIDGE * np.eye(size)
                ridge.append(np.linalg.solve(kernel, labels - labels.mean(axis=0)).T.ravel())
        return Exemplars(
            phrases, per_sense, np.concatenate(ridge).astype(np.float32), per_short[short]
        )


def _largest(matrix: sparse.csr_array, size: int) -> sparse.csr_array:
    """Each row cut to its `size` largest entries, and scaled to unit length."""
    for row in np.flatnonzero(np.diff(matrix.indptr) > size):
        values = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        values[np.argsort(-values, kind="stable")[size:]] = 0
    matrix.eliminate_zeros()
    matrix.sort_indices()
    rows = owners(np.diff(matrix.indptr))
    matrix.data /= np.sqrt(np.bincount(rows, matrix.data**2))[rows]
    return matrix
