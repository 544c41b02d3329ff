"""Works out the lemma of a label that gives only the form."""

from itertools import product

from abbr_core.acronyms.polish_names import nominative
from abbr_core.languages.protocol import Language
from abbr_core.languages.word_classes import is_noun
from abbr_core.lexicon.index import lexicon_of

_INFLECTED_WORDS = 4


def lemma_for(short: str, form: str, language: Language) -> str:
    """A sense that the lexicon lists comes first: for `g`, `gramy` are grams and not "we play"."""
    for sense in lexicon_of(language).spelt(short):
        if form == sense.form or _tags(sense.lemma, form, language):
            return sense.lemma
    # `nominative` also knows what to do with terms that Morfeusz lacks.
    return lemma_of(
        nominative(form, {}) if language.code == "pl" and " " in form else form, language
    )


def lemma_of(form: str, language: Language) -> str:
    """A phrase's lemma is the one that inflects to it: `oka prawego` gives `oko prawe`."""
    words = form.split()
    if len(words) == 1:
        lemma = language.lemma(form)
        return lemma if form[:1].isupper() else lemma[:1].lower() + lemma[1:]
    bases = [_bases(word, language) for word in words[:_INFLECTED_WORDS]]
    choices = [(*head, *words[len(head) :]) for head in product(*bases)]
    # The fewer words stay as they were, the likelier that all which agree have been found.
    choices.sort(key=lambda choice: sum(map(str.__eq__, choice, words, strict=False)))
    has_noun = any(is_noun(word, language) for word in words)
    for phrase in map(" ".join, choices):
        tags = _tags(phrase, form, language)
        if tags and not (has_noun and tags[0].startswith("adj")):
            return phrase
    return form


def _tags(lemma: str, form: str, language: Language) -> tuple[str, ...]:
    """Empty if it is no form of the lemma."""
    return next((found.tags for found in language.inflections(lemma) if found.form == form), ())


def _bases(word: str, language: Language) -> list[str]:
    """What the word could be in its phrase's lemma: its own lemma, in any gender, or itself."""
    if word in language.function_words:
        return [word]
    lemma = language.lemma(word)
    genders = [
        inflection.form
        for inflection in language.inflections(lemma)
        if any(tag.startswith("adj:") and ":nom:" in tag for tag in inflection.tags)
    ]
    bases = (word[0] + base[1:] if word[0].isupper() else base for base in [lemma, *genders])
    return list(dict.fromkeys([*bases, word]))
