"""Works out the lemma of a label that gives only the form."""

from itertools import islice, product

from abbr_core.languages.protocol import Language

_MOST_TRIES = 100


def lemma_of(form: str, language: Language) -> str:
    """A phrase's lemma is the one that inflects to it: `oka prawego` gives `oko prawe`."""
    words = form.split()
    if len(words) == 1:
        lemma = language.lemma(form)
        return lemma if form[:1].isupper() else lemma[:1].lower() + lemma[1:]
    for choice in islice(product(*(_bases(word, language) for word in words)), _MOST_TRIES):
        phrase = " ".join(choice)
        if any(inflection.form == form for inflection in language.inflections(phrase)):
            return phrase
    return form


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
