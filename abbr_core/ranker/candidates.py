"""What one written short form could stand for, and what is known of each before any context."""

import math
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, fields
from functools import cache, cached_property, lru_cache
from itertools import islice

import numpy as np
import pyarrow as pa

from abbr_core.arrays import Bools, Floats, Ints
from abbr_core.corpus.hashing import Hashes, hash_strings
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.index import lexicon_of, outline_of, outlines_of, rough_outline, spells
from abbr_core.lexicon.senses import VOWELS, key_of
from abbr_core.ranker.features import lemma_features, traits_of
from abbr_core.ranker.learnt import KEPT, LearntSenses

OTHER, KEEP = 0, 1
"""The first two candidates of every short form: "none of these", and "not an abbreviation"."""

_BY_PREFIX, _BY_LETTERS = 40, 12


@dataclass
class Candidate:
    lemma: str
    form: str = ""
    """The only form that it takes; empty where the lemma inflects."""
    sources: set[str] = field(default_factory=set)
    needs: list[int] = field(default_factory=lambda: [0, 0])
    """The lexicon's cues in a general note, and in a clinical one; `settled_by` likewise."""
    settled_by: list[int] = field(default_factory=lambda: [0, 0])
    count: int = 0
    row: int = 0


@dataclass(frozen=True, eq=False)
class Candidates:
    """Candidates as columns, one row each."""

    lemma: Ints
    """Objects: each `Candidate.lemma`; `form` likewise."""
    form: Ints
    embedded: Ints
    """Objects: the word that the network is shown; for "not an abbreviation", the short form's."""
    facts: Floats
    needs: Ints
    settled_by: Ints
    count: Ints
    short_count: Ints
    lemma_count: Ints
    only_learnt: Bools
    is_word: Bools
    traits: Ints
    row: Ints
    sense_key: Ints
    """Objects: the short form and the lemma together."""

    def __len__(self) -> int:
        return len(self.row)

    @cached_property
    def lemma_features(self) -> Hashes:
        return lemma_features(pa.array(self.embedded, pa.string()))

    @cached_property
    def salt(self) -> Hashes:
        """Added to a feature's hash to find the weight that this sense keeps for it."""
        return hash_strings(pa.array(self.sense_key, pa.string()))

    @classmethod
    def joined(cls, parts: list[Candidates]) -> Candidates:
        columns = ([getattr(part, column.name) for part in parts] for column in fields(cls))
        return cls(*map(np.concatenate, columns))


class Inventory:
    """Draws on the lexicon, the labelled examples, the analyser, and frequent words that fit."""

    def __init__(
        self, language: Language, learnt: LearntSenses, unlisted: Collection[str] = ()
    ) -> None:
        """For training, the lexicon is taken to lack the short forms whose keys are `unlisted`."""
        self.language, self.learnt, self._unlisted = language, learnt, unlisted
        self.of = lru_cache(maxsize=1 << 12)(self._columns)
        self.settled_by = lru_cache(maxsize=1 << 12)(self._settled_by)

    def _settled_by(self, written: str) -> tuple[int, int]:
        """The cues that leave only the lexicon's senses: in a general note, and a clinical one."""
        taught = (s for _, s in self.learnt.resembling(written) if s.taught and s.lemma != KEPT)
        if any(outline_of(sense.short) in outlines_of(written) for sense in taught):
            return 0, 0  # but a site's `Mg` says nothing of `5 mg`
        general = clinical = 0
        for sense in lexicon_of(self.language).spelt(written):
            general, clinical = general | sense.settled_in(False), clinical | sense.settled_in(True)
        return general, clinical

    def _listed(self, written: str, wide: bool) -> list[Candidate]:
        key, found = key_of(written), dict[str, Candidate]()
        kept = Candidate(KEPT, sources={"keep"}, row=LearntSenses.KEPT_ROW)

        def add(lemma: str, source: str) -> Candidate:
            candidate = found.setdefault(lemma.lower(), Candidate(lemma))
            candidate.sources.add(source)
            return candidate

        listed = () if key in self._unlisted else lexicon_of(self.language).resembling(written)
        for sense in listed:
            if not spells(written, sense.short):
                is_slip = rough_outline(sense.short) == rough_outline(written)
                add(sense.lemma, "slip" if is_slip else "resembles")
                continue
            is_first = not any("lexicon" in other.sources for other in found.values())
            candidate = add(sense.lemma, "lexicon")
            is_new = candidate.sources.isdisjoint({"first", "later"})
            candidate.sources.add("first" if is_first else "later")
            candidate.form = sense.form if is_new or sense.form == candidate.form else ""
            for clinical in (False, True):
                candidate.needs[clinical] |= sense.needs_in(clinical)
                candidate.settled_by[clinical] |= sense.settled_in(clinical)
        is_plain = bool(listed) and not written.isupper()
        for row, learnt in self.learnt.resembling(written):
            if learnt.taught and learnt.short.isupper() and is_plain:
                continue  # a site's `HR` says nothing of the lexicon's `hr.`
            if outline_of(learnt.short).count(".") != outline_of(written).count("."):
                if learnt.lemma != KEPT:  # `m.in.` says little about `min.`
                    add(learnt.lemma, "resembles")
                continue
            if not learnt.count:
                add(learnt.lemma, "attested")
                continue
            candidate = kept if learnt.lemma == KEPT else add(learnt.lemma, "learnt")
            candidate.count += learnt.count
            if learnt.taught or candidate is not kept:
                candidate.row = candidate.row if candidate.row > LearntSenses.KEPT_ROW else row
            # One misspelt label must not fix the form of a sense that the lexicon inflects.
            if learnt.taught or "lexicon" not in candidate.sources:
                candidate.form = candidate.form or learnt.form
            candidate.sources |= {"taught"} if learnt.taught else set()
        if kept.row == LearntSenses.KEPT_ROW and any("taught" in c.sources for c in found.values()):
            kept.row = 0  # a site's examples must not shift the weights that all words share
        for sense in self.language.dictionary_senses(outlines_of(written)[-1]):
            add(sense.lemma, "analyser")
        for lemma in _words_that_fit(self.language, key) if wide else ():
            add(lemma, "frequent")
        return [Candidate(KEPT, sources={"other"}), kept, *found.values()]

    def _traits(self, candidate: Candidate) -> int:
        """Only for listed senses: the others are many, and each would cost an analysis."""
        is_listed = not candidate.sources.isdisjoint({"lexicon", "learnt"})
        return traits_of(self.language.tags(candidate.lemma)) if is_listed else 0

    def _columns(self, written: str, wide: bool = True) -> Candidates:
        """Unless `wide`, without the frequent words, which are slow to find."""
        listed, key, bare = self._listed(written, wide), key_of(written), written.rstrip(".")
        is_word = self.language.is_word(bare)
        embedded = [c.lemma or (self.language.lemma(bare) if is_word else bare) for c in listed]
        sense_keys = [
            "" if c.row == LearntSenses.KEPT_ROW else f"{key} {c.lemma.lower()}" for c in listed
        ]
        about_short = _facts_of_short(written, is_word, self.language.is_common(bare))
        counts = self.language.lemma_counts
        facts = [
            _facts_of_lemma(c, key, counts.get(lemma, 0)) + about_short
            for c, lemma in zip(listed, embedded, strict=True)
        ]
        return Candidates(
            lemma=np.array([c.lemma for c in listed], object),
            form=np.array([c.form for c in listed], object),
            embedded=np.array(embedded, object),
            facts=np.array(facts, np.float32),
            needs=np.array([c.needs for c in listed]),
            settled_by=np.array([c.settled_by for c in listed]),
            count=np.array([c.count for c in listed]),
            short_count=np.full(len(listed), sum(c.count for c in listed)),
            lemma_count=np.array(
                [self.learnt.lemma_counts[c.lemma.lower()] * bool(c.lemma) for c in listed]
            ),
            only_learnt=np.array([c.sources - {"taught"} == {"learnt"} for c in listed]),
            is_word=np.full(len(listed), is_word),
            traits=np.array([self._traits(c) for c in listed]),
            row=np.array([c.row for c in listed]),
            sense_key=np.array(sense_keys, object),
        )


_SOURCES = ("other", "keep", "lexicon", "first", "slip", "resembles", "analyser", "attested")


def _facts_of_lemma(candidate: Candidate, key: str, frequency: int) -> list[float]:
    lemma = candidate.lemma.lower()
    is_prefix = lemma.startswith(key)
    rest = lemma[len(key) :] if is_prefix else ""
    return [
        *(source in candidate.sources for source in _SOURCES),
        is_prefix,
        bool(rest) and rest[0] in VOWELS and key[-1:] not in VOWELS,
        bool(lemma) and not is_prefix and lemma[-1] == key[-1:],
        min(len(rest), 10) / 5,
        math.log1p(frequency) / 5,
        " " in lemma,
        candidate.lemma[:1].isupper(),
        lemma.endswith("ć"),
        lemma.endswith(("y", "i")),
    ]


def _facts_of_short(written: str, is_word: bool, is_common: bool) -> list[float]:
    key = key_of(written)
    return [
        is_word and len(key) > 1,
        is_common and len(key) > 1,
        written.isupper(),
        written[:1].isupper(),
        len(key) == 1,
        len(key) == 2,
        len(key) > 3,
        key[-1:] in VOWELS,
        not any(letter in VOWELS for letter in key),
        "." in written.rstrip("."),
    ]


def _words_that_fit(language: Language, key: str) -> list[str]:
    """The most frequent lemmas that begin with these letters, or hold them in this order."""
    if not key.isalpha() or len(key) > 12:
        return []
    lemmas = _lemmas_by_initial(language).get(key[0], "")
    by_prefix = re.finditer(rf"^{key}\w\w+", lemmas, re.MULTILINE | re.IGNORECASE)
    found = [match[0] for match in islice(by_prefix, _BY_PREFIX // min(len(key), 3))]
    if len(key) > 1:
        gaps = "".join(rf"[^\n{letter}]*{letter}" for letter in key[1:])
        by_letters = re.finditer(
            rf"^(?!{key})(?=\w{{{len(key) + 2}}}){key[0]}{gaps}\w*", lemmas, re.MULTILINE
        )
        found += [match[0] for match in islice(by_letters, _BY_LETTERS)]
    return found


@cache
def _lemmas_by_initial(language: Language) -> dict[str, str]:
    groups = defaultdict(list)
    for lemma in language.lemma_counts:
        groups[lemma[0].lower()].append(lemma)
    return {initial: "\n".join(lemmas) for initial, lemmas in groups.items()}
