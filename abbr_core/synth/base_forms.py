"""Base forms of the words that are worth abbreviating, in any language that simplemma knows."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial

from abbr_core.errors import UnabbrError
from abbr_core.languages import get_language

FULL_LANGUAGES = ("pl", "en")
_NOUNS_ARE_CAPITALISED = ("de", "lb")


def check_language(code: str, methods: Sequence[str]) -> None:
    if code in FULL_LANGUAGES:
        return
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if code not in SUPPORTED_LANGUAGES:
        known = ", ".join(sorted(SUPPORTED_LANGUAGES))
        raise UnabbrError(f"There is no lemmatiser for {code!r}. --language takes: {known}.")
    if set(methods) != {"algorithmic"}:
        raise UnabbrError(f"Only --method algorithmic knows {code!r}; the others take pl or en.")


@cache
def base_forms(code: str) -> Callable[[str], str]:
    """Gives a word's lemma; nothing for a name, an unknown or grammatical word, or a short form."""
    is_word: Callable[[str], bool]
    lemma_of: Callable[[str], str]
    if code in FULL_LANGUAGES:
        language = get_language(code)
        is_word, lemma_of = language.is_word, language.lemma
        passed_over = language.function_words | {s.short.rstrip(".") for s in language.senses}
    else:
        import simplemma

        is_word = partial(simplemma.is_known, lang=code)
        lemma_of = partial(simplemma.lemmatize, lang=code)
        passed_over = frozenset()

    @lru_cache(maxsize=1 << 18)
    def base_form(word: str) -> str:
        if word.lower() in passed_over or not is_word(word):
            return ""
        lemma = lemma_of(word)
        is_name = lemma != lemma.lower() and code not in _NOUNS_ARE_CAPITALISED
        return "" if is_name else lemma

    return base_form
