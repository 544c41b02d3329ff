"""Finds many runs of tokens at once, by their hashes."""

from collections.abc import Iterator

import numpy as np

from abbr_core.arrays import Ints, owners, ranges
from abbr_core.corpus.hashing import Hashes
from abbr_core.synth.draws import chain
from abbr_core.synth.prose import Spans

_SIEVE_BITS = 22


class Phrases:
    """A set of phrases, each a span of `hashes`."""

    def __init__(self, hashes: Hashes, spans: Spans) -> None:
        lengths = spans.stop - spans.first
        # For each length: the keys of the phrases that long, sorted, with their indices; and the
        # keys of all beginnings that long, so that most places are given up after one token.
        self._levels: list[tuple[Hashes, Ints, Ints]] = []
        alive, keys = np.arange(len(spans)), np.zeros(len(spans), np.uint64)
        for length in range(1, lengths.max(initial=0) + 1):
            keeps = lengths[alive] >= length
            alive = alive[keeps]
            keys = chain(keys[keeps], hashes[spans.first[alive] + length - 1])
            whole = np.flatnonzero(lengths[alive] == length)
            whole = whole[np.argsort(keys[whole], kind="stable")]
            sieve = np.zeros(1 << _SIEVE_BITS, bool)
            sieve[_slots(keys)] = True
            self._levels.append((keys[whole], alive[whole], np.packbits(sieve, bitorder="little")))

    def find(self, hashes: Hashes, note: Ints) -> tuple[Spans, Ints]:
        """Every occurrence that lies within one note, and which phrase it is."""
        nothing = np.zeros(0, np.int64)
        found = zip((nothing, nothing, nothing), *self._by_length(hashes, note), strict=True)
        first, stop, phrase = map(np.concatenate, found)
        return Spans(first, stop), phrase

    def _by_length(self, hashes: Hashes, note: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
        first, keys = np.arange(len(hashes)), np.zeros(len(hashes), np.uint64)
        for length, (whole, phrases, sieve) in enumerate(self._levels, 1):
            room = np.searchsorted(first, len(hashes) - length, side="right")
            keys = chain(keys[:room], hashes[first[:room] + length - 1])
            slots = _slots(keys)
            passed = np.flatnonzero(sieve[slots >> 3] >> (slots & 7) & 1)
            passed = passed[note[first[passed]] == note[first[passed] + length - 1]]
            first, keys = first[passed], keys[passed]
            low = np.searchsorted(whole, keys)
            count = np.searchsorted(whole, keys, side="right") - low
            begin = first[owners(count)]
            yield begin, begin + length, phrases[ranges(low, count)]


def _slots(keys: Hashes) -> Ints:
    return (keys >> np.uint64(64 - _SIEVE_BITS)).astype(np.int32)
