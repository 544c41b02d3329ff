"""Hashed features of the tokens around each mention, and of lemmas."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Ints, flags
from abbr_core.corpus.hashing import Hashes, hash_strings, mix
from abbr_core.languages.protocol import Language
from abbr_core.text.mentions import Mentions
from abbr_core.text.neighbours import heads_of
from abbr_core.text.tokens import Tokens

BEFORE, AFTER = 7, 5
TOPIC_REACH = 20
WORD, STEM, ENDING, SHAPE, LAYOUT = range(5)
TRAITS = [re.compile(tag) for tag in (".*:sg:.*:m1", ".*:sg:.*:f", ".*:pl:.*:m1", "subst", "adj")]
GENDERS, ADJECTIVE = 0b11, 0b10000
"""Bits of `traits_of`."""
OUTSIDE = np.uint64(0)
"""The hash of every feature of a place beyond the note's ends."""


@dataclass(frozen=True, eq=False)
class Spellings:
    """What `WORD`, `STEM`, `ENDING` and `SHAPE` stand for, in that order."""

    strings: pa.StringArray

    def words(self) -> Hashes:
        return hash_strings(pc.utf8_lower(self.strings), WORD)

    def stems(self) -> Hashes:
        return hash_strings(pc.utf8_lower(pc.utf8_slice_codeunits(self.strings, 0, 5)), STEM)

    def endings(self) -> Hashes:
        return hash_strings(pc.utf8_lower(pc.utf8_slice_codeunits(self.strings, -3)), ENDING)

    def shapes(self) -> Hashes:
        """Case and length, and for a number the last digit too, which its noun agrees with."""
        length = np.minimum(pc.utf8_length(self.strings).to_numpy(), 5)
        traits = [pc.utf8_is_lower, pc.utf8_is_upper, pc.utf8_is_title, pc.utf8_is_decimal]
        shape = length.astype(np.uint64)
        for trait in traits:
            shape = shape * np.uint64(2) + flags(trait(self.strings))
        last = pc.utf8_slice_codeunits(self.strings, -1)
        return mix(shape + hash_strings(pc.utf8_lower(last), SHAPE))


def window_of(mentions: Mentions) -> Hashes:
    """For each mention, each of its nearest tokens, each of the five features."""
    tokens, near = mentions.tokens, mentions.neighbours(BEFORE, AFTER)
    spellings, which = _distinct(tokens, near)
    by_type = [spellings.words(), spellings.stems(), spellings.endings(), spellings.shapes()]
    table = np.zeros((len(spellings.strings) + 1, 5), np.uint64)
    table[:-1, :LAYOUT] = np.stack(by_type, axis=1)
    window = table[which]
    # The gap on the side that faces the mention: none, a space, or a break of line or paragraph.
    after_gap = np.clip(near + (np.arange(BEFORE + AFTER) < BEFORE), 1, len(tokens) - 1)
    gap = np.minimum(tokens.start[after_gap] - tokens.end[after_gap - 1], 2)
    gap[tokens.code_points[tokens.start[after_gap] - 1] == ord("\n")] = 2
    window[:, :, LAYOUT] = np.where(near < 0, 0, gap + 1)
    return window


def topic_of(mentions: Mentions) -> Hashes:
    """The stems of a wider ring of tokens around each mention."""
    spellings, which = _distinct(mentions.tokens, mentions.neighbours(TOPIC_REACH, TOPIC_REACH))
    return np.append(spellings.stems(), OUTSIDE)[which]


def head_readings(mentions: Mentions, language: Language) -> list[frozenset[str]]:
    """The tags that the word after each mention can have, and the name after that can share."""
    return [_shared_tags(first, second, language) for first, second in heads_of(mentions)]


@lru_cache(maxsize=1 << 14)
def _shared_tags(first: str, second: str, language: Language) -> frozenset[str]:
    tags = language.tags(first) if first else frozenset()
    if tags and first.islower() and not (second and language.is_first_name(second)):
        # A woman's title does not inflect, so it would agree with anything.
        is_a_man = "subst:sg:nom:m1" in tags and "subst:sg:inst:f" in tags
        return frozenset(tag for tag in tags if not (is_a_man and tag.endswith(":f")))
    if not (tags and second):
        return tags
    shared = {tag.partition(":")[2] for tag in language.tags(second)}
    return frozenset(tag for tag in tags if tag.partition(":")[2] in shared) or tags


@lru_cache(maxsize=1 << 12)
def traits_of(readings: frozenset[str]) -> int:
    """What tells `p. Jana` from `p. Anny`: one bit for each of `TRAITS` that some reading has."""
    return sum(any(map(trait.match, readings)) << bit for bit, trait in enumerate(TRAITS))


def local_features(window: Hashes, heads: Sequence[frozenset[str]]) -> Hashes:
    """What a sense keeps a weight of its own for: near tokens, alone and in pairs."""

    def at(offset: int, feature: int) -> Hashes:
        return window[:, BEFORE + offset - (offset > 0), feature]

    def outline(offset: int) -> Hashes:
        return at(offset, SHAPE) + at(offset, LAYOUT)

    singles = [at(offset, WORD) for offset in (-3, -2, -1, 1, 2, 3)]
    singles += [at(offset, feature) for offset in (-1, 1) for feature in (STEM, ENDING)]
    singles += [outline(offset) for offset in (-3, -2, -1, 1, 2, 3)]
    singles.append(np.array(list(map(traits_of, heads)), np.uint64))
    three = np.uint64(3)
    pairs = [at(a, WORD) * three + at(b, WORD) for a, b in ((-2, -1), (-1, 1), (1, 2))]
    pairs += [outline(a) * three + at(b, WORD) for a, b in ((-1, -2), (1, -1), (1, 2), (-1, 1))]
    features = np.stack([np.zeros(len(window), np.uint64), *singles, *pairs], axis=1)
    return mix(features + np.arange(1, features.shape[1] + 1, dtype=np.uint64) * np.uint64(1 << 40))


def lemma_features(lemmas: pa.StringArray) -> Hashes:
    spellings = Spellings(lemmas)
    return np.stack([spellings.words(), spellings.stems(), spellings.endings()], axis=1)


def rows_of(hashes: Hashes, table_rows: int) -> Ints:
    """Each feature's row in a table. Multiplying and shifting is cheaper than a remainder."""
    low = hashes.astype(np.uint32).astype(np.int64)
    return np.where(low < 4, low, low * table_rows >> 32)


def _distinct(tokens: Tokens, places: Ints) -> tuple[Spellings, Ints]:
    """The spellings at these places, and each place's index into them (-1 stays -1)."""
    type_id = np.where(places < 0, -1, tokens.type_id[places])
    used = np.zeros(len(tokens.types) + 1, bool)
    used[type_id] = True
    index = np.cumsum(used) - 1
    index[-1] = -1
    return Spellings(tokens.types.take(np.flatnonzero(used[:-1]))), index[type_id]
