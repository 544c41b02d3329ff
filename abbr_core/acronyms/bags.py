"""Notes as bags of hashed words, and the words next to an acronym's uses."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from abbr_core.arrays import Bools, Floats, Ints, owners, ranges
from abbr_core.corpus.hashing import Hashes, hash_strings, mix
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER, SYMBOL, Tokens, tokenize

_STEM_LENGTH = {"en": 8, "pl": 6}
_NEAR = 4
_SPREAD_CELLS = 1 << 20


def counted(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each (row, column) occurs."""
    bits = shape[1].bit_length()
    narrow = np.min_scalar_type(max(shape[0] << bits, 1 << 16))  # which sorts twice as fast
    cells = rows.astype(narrow, copy=False) << bits | columns.astype(narrow, copy=False)
    cells, counts = np.unique(cells, return_counts=True)
    bounds = np.searchsorted(cells, np.arange(shape[0] + 1, dtype=narrow) << bits).astype(np.int32)
    data = counts.astype(np.float32), (cells & ((1 << bits) - 1)).astype(np.int32), bounds
    return sparse.csr_array(data, shape=shape)


def row_lengths(weights: Floats, bounds: Ints) -> Floats:
    """For each weight, the Euclidean length of its row; never 0."""
    filled = np.diff(bounds) > 0
    squares = np.add.reduceat(weights**2, bounds[:-1][filled], dtype=np.float64)
    return np.repeat((np.sqrt(squares) + 1e-9).astype(weights.dtype), np.diff(bounds)[filled])


@dataclass(frozen=True, eq=False)
class Bags:
    """`counts[row, column]` is how often `hashes[column]` occurs. The hashes are distinct."""

    counts: sparse.csr_array
    hashes: Hashes

    @classmethod
    def of(cls, rows: Ints, columns: Ints, hashes: Hashes, size: int) -> Bags:
        """Counts each `hashes[columns[i]]` once for `rows[i]`."""
        distinct, place = np.unique(hashes, return_inverse=True)
        return cls(counted(rows, place[columns], (size, len(distinct))), distinct)

    def over(self, vocabulary: Vocabulary) -> sparse.csr_array:
        """Rows of (1 + log count) * idf, of length one with the unknown words counted in."""
        place = np.searchsorted(vocabulary.hashes, self.hashes)
        known = np.append(vocabulary.hashes, np.uint64(0))[place] == self.hashes
        idf = np.where(known, np.append(vocabulary.idf, 0)[place], vocabulary.unknown_idf)
        counts, size = self.counts, self.counts.shape[0]
        weights = (1 + np.log(counts.data)) * idf[counts.indices]
        weights /= row_lengths(weights, counts.indptr)
        kept = np.flatnonzero(known[counts.indices])
        bounds = np.searchsorted(kept, counts.indptr).astype(np.int32)
        data = (
            weights[kept].astype(np.float32),
            place[counts.indices[kept]].astype(np.int32),
            bounds,
        )
        return sparse.csr_array(data, shape=(size, len(vocabulary.hashes)))


@dataclass(frozen=True, eq=False)
class Vocabulary:
    hashes: Hashes
    """Sorted."""
    idf: Floats

    @property
    def unknown_idf(self) -> float:
        return float(self.idf.max(initial=1))


def type_hashes(tokens: Tokens, language: str) -> Hashes:
    """One for each of `tokens.types`; the same for most forms of a word."""
    stems = pc.utf8_slice_codeunits(tokens.lower_types, 0, _STEM_LENGTH[language])
    longer = pc.greater(pc.utf8_length(stems), 3)
    capitals = pc.utf8_is_upper(pc.utf8_slice_codeunits(tokens.types, 0, 2))
    plural_short = pc.and_(capitals, pc.ends_with(tokens.types, "s"))
    return hash_strings(pc.if_else(pc.or_(longer, plural_short), pc.utf8_rtrim(stems, "s"), stems))


def note_bags(tokens: Tokens, hashes: Hashes, notes: Ints) -> Bags:
    """A row for each of `notes`."""
    type_id, row = types_in_notes(tokens, notes, tokens.kind < NUMBER)
    return Bags.of(row, type_id, hashes, len(notes))


def types_in_notes(tokens: Tokens, notes: Ints, wanted: Bools) -> tuple[Ints, Ints]:
    """The type of each `wanted` token of `notes`, and its note's place among them."""
    places = np.flatnonzero(wanted)
    bounds = np.searchsorted(places, tokens.note_tokens)
    sizes = np.diff(bounds)[notes]
    rows = np.repeat(np.arange(len(notes), dtype=np.uint32), sizes)
    return tokens.type_id.take(places.take(ranges(bounds[notes], sizes))), rows


def neighbour_bags(asked: Mentions, hashes: Hashes) -> Bags:
    """A row for each mention: what stands near any use of its short form in its note."""
    tokens = asked.tokens
    _, stem = np.unique(hashes, return_inverse=True)
    wanted = np.zeros(len(hashes), bool)
    wanted[stem[tokens.type_id[asked.first]]] = True
    uses = np.flatnonzero(wanted[stem][tokens.type_id])
    note = np.searchsorted(tokens.note_tokens, uses, "right") - 1
    keys = note * len(hashes) + stem[tokens.type_id[uses]]
    order = np.argsort(keys, kind="stable")
    own = asked.note * len(hashes) + stem[tokens.type_id[asked.first]]
    low, high = (np.searchsorted(keys[order], own, side) for side in ("left", "right"))
    size = np.minimum(high - low, 64)
    row, first = np.repeat(np.arange(len(asked)), size), uses[order][ranges(low, size)]
    stop = np.minimum(first + (asked.stop - asked.first)[row], len(tokens))

    around = Mentions(tokens, first, stop).neighbours(_NEAR, _NEAR)
    words = np.where(tokens.kind[around] == NUMBER, np.uint64(1), hashes[tokens.type_id[around]])
    # The two tokens that touch a use count by their side, marks too; the others as plain words.
    side = np.zeros(2 * _NEAR, np.uint64)
    side[_NEAR - 1 : _NEAR + 1] = 1, 2
    kept = (around >= 0) & ((side > 0) | (tokens.kind[around] != SYMBOL))
    features = mix(words + side)[kept]
    rows = np.broadcast_to(row[:, None], kept.shape)[kept]
    return Bags.of(rows, np.arange(len(rows)), features, len(asked))


def text_bags(texts: list[str], language: str) -> Bags:
    tokens = tokenize(pa.array(texts, pa.string()))
    return note_bags(tokens, type_hashes(tokens, language), np.arange(len(texts)))


def row_dots(left: sparse.csr_array, rows: Ints, right: sparse.csr_array, others: Ints) -> Floats:
    """`left[rows[i]] @ right[others[i]]` for each i, where `rows` never falls.

    A few rows of `left` at a time are spread out, so that a long note is not read for each sense.
    """
    width = left.shape[1]
    step = max(_SPREAD_CELLS // max(width, 1), 1)
    spread, dots = np.zeros(min(step, left.shape[0]) * width, np.float32), np.zeros(len(rows))
    cuts = np.flatnonzero(np.diff(rows // step, prepend=-1, append=-1))
    for first, stop in pairwise(cuts.tolist()):
        bounds = left.indptr[rows[first] : rows[stop - 1] + 2]
        own = slice(bounds[0], bounds[-1])
        cells = owners(np.diff(bounds)) * width + left.indices[own]
        spread[cells] = left.data[own]
        theirs = right[others[first:stop]]
        sizes = np.diff(theirs.indptr)
        met = np.repeat((rows[first:stop] - rows[first]) * width, sizes) + theirs.indices
        moved = sparse.csr_array((theirs.data, met, theirs.indptr), (stop - first, len(spread)))
        dots[first:stop] = moved @ spread
        spread[cells] = 0
    return dots


def holds_all(whole: sparse.csr_array, rows: Ints, parts: sparse.csr_array) -> Bools:
    """Whether each `whole[rows[i]]` has every column that `parts[i]` has. Columns are sorted."""
    cells = owners(np.diff(whole.indptr)) * whole.shape[1] + whole.indices
    owner = owners(np.diff(parts.indptr))
    wanted = rows[owner] * whole.shape[1] + parts.indices
    # SciPy's own indexing would scan a row for each cell.
    missing = np.append(cells, -1)[np.searchsorted(cells, wanted)] != wanted
    lacking: Ints = np.bincount(owner[missing], minlength=len(rows))
    return np.logical_not(lacking)
