"""The dictionary method: which forms of a sense its short form can stand for, and negatives."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa

from abbr_core.languages.protocol import Inflection, Language
from abbr_core.lexicon.senses import Sense, holds_in_order
from abbr_core.synth.examples import Drafts
from abbr_core.synth.prose import Prose, Spans
from abbr_core.synth.settings import Recipe
from abbr_core.synth.substitution import Substitution

_OTHER_WORD_TAGS = frozenset({"com", "sup", "neg"})


def substitutions(senses: Iterable[Sense], language: Language) -> Iterator[Substitution]:
    for sense in senses:
        for form in [sense.form] if sense.form else _forms(sense, language):
            if sense.short.strip(". ") and len(form) > len(sense.short.rstrip(".")):
                yield Substitution(form, sense.short, sense.lemma, "dictionary")


def _forms(sense: Sense, language: Language) -> list[str]:
    """Leaves out other stems (`lat` for `r.`), other degrees (`najlepszym` for `db.`) and
    spellings that more often belong to another word (`była` for `b.`)."""
    inflections = language.inflections(sense.lemma) or [Inflection(sense.lemma, ())]
    own_marks = _marks(inflections[0].tags)
    spelt = _spells(sense.short, sense.lemma)
    forms = [
        inflection.form
        for inflection in inflections
        if _marks(inflection.tags) <= own_marks
        and inflection.form[:1].lower() == sense.lemma[:1].lower()
        and (not spelt or _spells(sense.short, inflection.form))
    ]
    if not sense.lemma.isalpha():
        return forms
    lemmas = [language.lemma(form) for form in forms]
    # A participle's or plural's forms are all filed under some other lemma.
    filed_under = sense.lemma if sense.lemma in lemmas else language.lemma(sense.lemma)
    return [form for form, lemma in zip(forms, lemmas, strict=True) if lemma == filed_under]


@lru_cache(maxsize=1 << 12)
def _marks(tags: tuple[str, ...]) -> frozenset[str]:
    """The degree or negation that every reading of the form has."""
    readings = [set(re.split("[:.]", tag)) for tag in tags]
    return _OTHER_WORD_TAGS.intersection(*readings) if readings else frozenset()


def _spells(short: str, form: str) -> bool:
    """Whether the short form's letters come in order in the form. An ending may change the last."""
    wanted = [letter for letter in short.lower() if letter.isalpha()]
    return holds_in_order(form.lower(), wanted[: max(len(wanted) - 1, 1)])


class Negatives:
    """Short words before a full stop. One that a dictionary lists might be short for something."""

    def __init__(self, senses: Sequence[Sense], language: Language) -> None:
        shorts = {part.lower() for sense in senses for part in re.findall(r"\w+", sense.short)}
        self._is_negative = lru_cache(maxsize=1 << 17)(
            lambda word: word.lower() not in shorts and language.is_word(word)
        )

    def draft(self, prose: Prose, recipe: Recipe) -> Drafts:
        tokens = prose.tokens
        words = prose.words(prose.matches(r"^\pL\p{Ll}{1,4}$"))
        words = words[prose.dot_follows(words + 1)]
        following = np.minimum(words + 2, len(tokens) - 1)
        ends_note = words + 2 == tokens.note_tokens[tokens.note[words] + 1]
        opens = prose.matches(r"^\p{Lu}")[tokens.type_id[following]] & ~tokens.glued[following]
        words = words[ends_note | opens]

        types, which = np.unique(tokens.type_id[words], return_inverse=True)
        real = np.fromiter(map(self._is_negative, tokens.types.take(types).to_pylist()), bool)
        words = words[real[which]]
        spans = Spans(words, words + 2)
        window, text = prose.around(spans, sum(recipe.window) // 4), prose.texts(spans)
        strategy = pa.repeat("negative", len(spans))
        return Drafts(window, spans, text, text, strategy, prose.hashes[words])
