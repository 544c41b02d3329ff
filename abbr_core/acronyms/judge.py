"""Says which start, if any, makes an English bracket a definition.

Letters alone cannot tell that `received daunorubicin (DNR)` begins with a verb, or that
`ryanodine receptor (RyR1)` is near enough. A small network weighs them against the words.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import safetensors.numpy

from abbr_core.acronyms.alignment import Alignment
from abbr_core.acronyms.network import Arrays, scores_of
from abbr_core.acronyms.prefixes import whole_words
from abbr_core.acronyms.starts import Starts, starts_of
from abbr_core.arrays import Floats, Ints
from abbr_core.corpus.hashing import Hashes, hash_strings
from abbr_core.text.tokens import Tokens

ENGLISH_FILE = Path(__file__).with_name("english_judge.safetensors")
_SLIGHT = 0.01


def word_keys(words: pa.StringArray) -> tuple[Hashes, Hashes]:
    """Of each word, and of its ending, which stands in for a rare word."""
    words = pc.utf8_lower(words)
    return hash_strings(words), hash_strings(pc.utf8_slice_codeunits(words, -3), seed=1)


@dataclass(frozen=True, eq=False)
class Habits:
    """The kinds of token that stand next to each word, which say much about its part of speech."""

    keys: Hashes
    """Sorted `word_keys`."""
    shares: Floats
    """A row for each key, and one of zeros."""

    def of(self, words: pa.StringArray) -> Floats:
        rows = np.full(len(words), -1)
        for keys in reversed(word_keys(words)):
            place = np.searchsorted(self.keys, keys)
            rows = np.where(self.keys.take(place, mode="clip") == keys, place, rows)
        return self.shares.take(rows, axis=0)


def features_of(tokens: Tokens, starts: Starts, habits: Habits) -> Floats:
    encoded = tokens.spellings(starts.words.ravel()).dictionary_encode()
    shares = habits.of(encoded.dictionary)[encoded.indices.to_numpy()]
    return np.hstack([starts.features, shares.reshape(len(starts.site), -1)], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Judge:
    habits: Habits
    network: Arrays

    def decide(self, tokens: Tokens, alignment: Alignment) -> tuple[Floats, Ints]:
        """For each site, the chance of its likeliest long form, and that one's first token."""
        chance, first = np.zeros(len(alignment.sites)), alignment.first.copy()
        starts = starts_of(tokens, alignment)
        if len(starts.site):
            scores = scores_of(features_of(tokens, starts, self.habits), self.network)
            odds = np.exp(scores.astype(np.float64).clip(max=60))
            _, bracket = np.unique(alignment.sites.bracket[starts.site], return_inverse=True)
            chances = odds / (1 + np.bincount(bracket, odds))[bracket]
            kept = chances > _SLIGHT
            site = starts.site[kept]
            token = whole_words(tokens, alignment.sites.take(site), starts.token[kept])
            # Starts within one chemical name come to the same.
            keys, same = np.unique(site * len(tokens) + token, return_inverse=True)
            totals = np.bincount(same, chances[kept])
            ranked = np.argsort(-totals, kind="stable")
            site, best = np.unique(keys[ranked] // len(tokens), return_index=True)
            chance[site], first[site] = totals[ranked[best]], keys[ranked[best]] % len(tokens)
        return chance, first


@cache
def load_judge(path: Path = ENGLISH_FILE) -> Judge:
    arrays = safetensors.numpy.load_file(path)
    return Judge(Habits(arrays.pop("keys"), arrays.pop("shares")), arrays)
