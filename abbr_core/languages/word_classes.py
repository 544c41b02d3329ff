"""What a word's tags say of it. All are false or empty in a language that has no such tags."""

from functools import lru_cache

from abbr_core.languages.protocol import Language


def is_noun(word: str, language: Language) -> bool:
    """By its likeliest reading; a gerund counts."""
    return language.part_of_speech(word) in ("subst", "ger")


@lru_cache(maxsize=1 << 12)
def is_personal_noun(lemma: str, language: Language) -> bool:
    """Whether it names a man, as a title does."""
    tags = language.inflections(lemma)[0].tags
    return "subst:sg:nom:m1" in tags and "adj:sg:nom:m1" not in tags


def nominative_tags(word: str, language: Language) -> frozenset[str]:
    """Its tags in the nominative singular."""
    return frozenset(tag for tag in language.tags(word) if ":sg:nom:" in tag)


def agreement_tags(word: str, language: Language) -> frozenset[str]:
    """The tags that another word may agree with, which leaves out the vocative."""
    return frozenset(tag for tag in language.tags(word) if ":voc:" not in tag)


def describes(word: str, noun: str, language: Language) -> bool:
    """Whether they are an adjective and a noun that agree."""
    if language.part_of_speech(word) not in ("adj", "ppas") or word in language.function_words:
        return False
    own, theirs = ({tag.partition(":")[2] for tag in language.tags(w)} for w in (word, noun))
    return is_noun(noun, language) and not own.isdisjoint(theirs)
