"""Puts a short form in the place of its expansion, wherever the corpus writes that out."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import flags
from abbr_core.corpus.hashing import hash_strings
from abbr_core.synth.examples import Drafts
from abbr_core.synth.phrases import Phrases
from abbr_core.synth.prose import Prose, Spans
from abbr_core.synth.settings import Recipe


class Substitution(NamedTuple):
    form: str
    short: str
    lemma: str
    strategy: str


class Substituter:
    def __init__(self, substitutions: Iterable[Substitution]) -> None:
        # Two dictionaries may both hold a sense: the first one's entry stands.
        distinct: dict[str, Substitution] = {}
        for entry in substitutions:
            distinct.setdefault(f"{entry.form.lower()}\t{entry.short}\t{entry.lemma}", entry)
        entries = list(distinct.values())
        self._groups = hash_strings(pa.array(distinct, pa.string()))
        forms, self._shorts, self._lemmas, self._strategies = (
            pa.array([entry[field] for entry in entries], pa.string()) for field in range(4)
        )
        self._capitalised = np.array([entry.form[0].isupper() for entry in entries], bool)
        self._shouted = flags(pc.utf8_is_upper(forms))
        prose = Prose.of(forms)
        bounds = prose.tokens.note_tokens
        self._phrases = Phrases(prose.hashes, Spans(bounds[:-1], bounds[1:]))

    def draft(self, prose: Prose, recipe: Recipe) -> Drafts:
        spans, entry = self._phrases.find(prose.hashes, prose.tokens.note)
        opening = prose.tokens.type_id[spans.first]
        capitalised = prose.matches(r"^\p{Lu}")[opening]
        shouted = prose.matches(r"^\p{Lu}{2}")[opening]
        window = prose.around(spans, sum(recipe.window) // 4)
        keep = np.flatnonzero(
            prose.stand_alone(spans)
            & (capitalised | ~self._capitalised[entry])
            & (~shouted | self._shouted[entry] | (spans.stop - spans.first > 1))
        )
        spans, entry = spans.take(keep), entry[keep]

        short = self._shorts.take(entry)
        raised = capitalised[keep] & ~self._capitalised[entry] & flags(pc.utf8_is_lower(short))
        short = pc.if_else(raised, pc.utf8_capitalize(short), short)
        short = pc.if_else(prose.dot_follows(spans.stop), pc.utf8_rtrim(short, "."), short)
        lemma, strategy = self._lemmas.take(entry), self._strategies.take(entry)
        return Drafts(window.take(keep), spans, short, lemma, strategy, self._groups[entry])
