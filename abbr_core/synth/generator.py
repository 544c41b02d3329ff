"""Candidate examples from a batch of notes, by each of the methods."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.corpus.counts import Counts
from abbr_core.corpus.hashing import hash_strings
from abbr_core.languages import get_language
from abbr_core.lexicon.senses import Sense
from abbr_core.synth.algorithmic import draft_algorithmic
from abbr_core.synth.base_forms import base_forms
from abbr_core.synth.dictionary import Negatives, substitutions
from abbr_core.synth.draws import chain, salted
from abbr_core.synth.examples import Drafts
from abbr_core.synth.exclusion import Exclusion, touches
from abbr_core.synth.prose import Prose
from abbr_core.synth.selection import KEYS
from abbr_core.synth.settings import METHODS, Recipe
from abbr_core.synth.substitution import Substituter, Substitution
from abbr_core.synth.teacher import RealShorts

_TEXTS = ("source_id", "left", "short", "right", "form", "lemma", "strategy")
CANDIDATES = pa.schema([*KEYS, *((name, pa.string()) for name in _TEXTS)])


@dataclass(frozen=True)
class Materials:
    """What the methods work from. It travels with the job, so workers open no side files."""

    methods: tuple[str, ...] = ("algorithmic",)
    senses: tuple[Sense, ...] = ()
    """For `dictionary`."""
    expansions: tuple[Substitution, ...] = ()
    """For `prefix`."""
    excluded: tuple[str, ...] = ()
    site_dictionaries: tuple[tuple[Sense, ...], ...] = ()
    """Those of `senses` that come from files, file by file."""


class Generator:
    def __init__(self, materials: Materials, recipe: Recipe) -> None:
        self._methods, self._recipe = materials.methods, recipe
        self._exclusion = Exclusion(materials.excluded) if materials.excluded else None
        if "algorithmic" in self._methods:
            base_forms(recipe.language)
        if "dictionary" in self._methods:
            language = get_language(recipe.language)
            self._dictionary = Substituter(substitutions(materials.senses, language))
            self._negatives = Negatives([*materials.senses, *language.senses], language)
        if "prefix" in self._methods:
            self._prefix = Substituter(materials.expansions)
        if "teacher" in self._methods:
            self._real = RealShorts(get_language(recipe.language))

    def candidates(
        self, ids: pa.StringArray, texts: pa.StringArray | Sequence[str], counts: Counts
    ) -> pa.RecordBatch:
        prose = Prose.of(texts)
        overlap = self._exclusion.overlap(prose) if self._exclusion else None
        batches = [pa.RecordBatch.from_pylist([], CANDIDATES)]
        for method, drafts in self._drafts(prose, counts):
            batch = self._cut(prose, ids, drafts, METHODS.index(method))
            if overlap is not None:
                batch = batch.filter(~touches(overlap, drafts.window))
                counts.tally("dropped", {"excluded": len(drafts.span) - len(batch)})
            batches.append(batch)
        return pa.concat_batches(batches)

    def _drafts(self, prose: Prose, counts: Counts) -> Iterator[tuple[str, Drafts]]:
        if "algorithmic" in self._methods:
            yield "algorithmic", draft_algorithmic(prose, self._recipe, counts)
        if "dictionary" in self._methods:
            yield "dictionary", self._dictionary.draft(prose, self._recipe)
            yield "dictionary", self._negatives.draft(prose, self._recipe)
        if "prefix" in self._methods:
            yield "prefix", self._prefix.draft(prose, self._recipe)
        if "teacher" in self._methods:
            yield "teacher", self._real.draft(prose, self._recipe)

    def _cut(
        self, prose: Prose, ids: pa.StringArray, drafts: Drafts, method: int
    ) -> pa.RecordBatch:
        span = drafts.span
        left, right = prose.sides(span, drafts.window)
        shorts = hash_strings(pc.utf8_lower(drafts.short))
        hashes = chain(prose.place_hashes(span, drafts.window), shorts)
        columns = [
            salted(hashes, f"seed {self._recipe.seed}"),
            np.zeros(len(span), np.uint64) if drafts.group is None else drafts.group,
            np.full(len(span), method, np.int8),
            pc.equal(drafts.strategy, "negative"),
            ids.take(prose.tokens.note[span.first]),
            left,
            drafts.short,
            right,
            prose.texts(span),
            drafts.lemma,
            drafts.strategy,
        ]
        return pa.record_batch(columns, CANDIDATES)


generator_for = lru_cache(maxsize=1)(Generator)
