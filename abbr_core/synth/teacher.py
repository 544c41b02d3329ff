"""The teacher method: short forms that a corpus really has, labelled by a stronger model."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import flags
from abbr_core.corpus.counts import Counts
from abbr_core.corpus.hashing import hash_strings
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.index import lexicon_of
from abbr_core.models.loading import ModelSettings
from abbr_core.synth.draws import chain
from abbr_core.synth.examples import Drafts
from abbr_core.synth.prose import Prose, Spans
from abbr_core.synth.settings import Recipe
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import WORD

STRATEGY = "teacher"
_LEAST_CONFIDENCE = 0.6


class RealShorts:
    """Letters before a dot that the lexicon has a sense for, whether or not they are a word."""

    def __init__(self, language: Language) -> None:
        self._resembling = lru_cache(maxsize=1 << 17)(lexicon_of(language).resembling)

    def draft(self, prose: Prose, recipe: Recipe) -> Drafts:
        tokens = prose.tokens
        words = prose.words(prose.matches(r"^(\p{Ll}|\pL\p{Ll}{1,7})$"))
        words = words[prose.dot_follows(words + 1)]
        types, which = np.unique(tokens.type_id[words], return_inverse=True)
        senses = map(self._resembling, tokens.types.take(types).to_pylist())
        words = words[np.fromiter(map(bool, senses), bool)[which]]
        spans = Spans(words, words + 2)
        short = prose.texts(spans)
        # Each kind of place has its own cap, or `r.` would only ever follow a year. A lone letter
        # has the most senses, so it also has one for each initial that goes before it.
        before, after = Mentions(tokens, spans.first, spans.stop).neighbours(1, 1).T
        is_letter = tokens.end[words] - tokens.start[words] == 1
        initial = tokens.initials(before) * (is_letter & (tokens.kinds(before) == WORD))
        place = (initial * 4 + tokens.kinds(before)) * 4 + tokens.kinds(after)
        window = prose.around(spans, sum(recipe.window) // 4)
        strategy = pa.repeat(STRATEGY, len(spans))
        return Drafts(window, spans, short, short, strategy, chain(hash_strings(short), place))


def labelled(candidates: pa.Table, teacher: ModelSettings, counts: Counts) -> pa.Table:
    """Fills in this method's rows, once they have been capped. Those it is unsure of go."""
    asked = pc.equal(candidates["strategy"], STRATEGY).combine_chunks()
    if not asked.true_count:
        return candidates
    rows = candidates.filter(asked)
    sides = (rows[name].combine_chunks() for name in ("left", "short", "right"))
    answers = teacher.load().answer(Mentions.from_contexts(*sides))
    for name, values in (("form", answers.form), ("lemma", answers.lemma)):
        column = pc.replace_with_mask(candidates[name].combine_chunks(), asked, values)
        candidates = candidates.set_column(candidates.schema.get_field_index(name), name, column)
    unsure = np.zeros(len(candidates), bool)
    unsure[flags(asked)] = answers.confidence < _LEAST_CONFIDENCE
    counts.tally("dropped", {"teacher unsure": int(unsure.sum())})
    return candidates.filter(~unsure)
