"""Whether a capital or a number after an abbreviation's dot begins a sentence."""

from functools import lru_cache
from typing import NamedTuple

from abbr_core.languages.polish_words import MONTHS
from abbr_core.languages.protocol import Language
from abbr_core.languages.word_classes import is_personal_noun, nominative_tags
from abbr_core.text.clauses import (
    YEAR_OR_CENTURY,
    Clause,
    awaiting_participle,
    clause_before,
    is_verb,
    verb_follows,
)

_IN_CITATIONS = frozenset({"Dz", "Nr", "Poz"})


class Traits(NamedTuple):
    is_name: bool
    is_noun_like: bool


class Gap(NamedTuple):
    before: list[str]
    """The tokens up to the mention."""
    line: list[str]
    """The same, but empty before the line's start, unless the line is a wrapped one."""
    ahead: list[str]
    """The tokens from the capital or number on."""
    may_lead: bool
    """Whether the mention could be a title before a name."""


def opens_sentence(gap: Gap, language: Language) -> bool:
    before, line, (word, after, *_), may_lead = gap
    if word.isdigit():
        return _number_opens(gap, language)
    traits = traits_of(word, language)
    if word in _IN_CITATIONS and not after.isalpha():
        return False  # `z 2001 r. Nr 12`
    is_listed = before[-1] in (",", ";") and "(" in line and ")" not in line
    if before[-1] in ("(", "[") or (is_listed and traits.is_noun_like):
        return False  # `(fr. La Marseillaise)`
    if not traits.is_noun_like:
        return not (may_lead and len(word) == 1 and after in (".", ","))
    if traits.is_name and (may_lead or not _may_be_subject(word, language)):
        return False  # `5 tys. Polaków`
    if traits.is_name and after.istitle() and _ends_in_office(before, language):
        return False  # `prezydent Korei Płd. Jun Suk Jeol`
    if before[-5:-3] == ["z", "dnia"] or (before[-4] == "z" and before[-5].startswith("ustaw")):
        return False  # `ustawa z dnia 5 maja 1964 r. – Kodeks cywilny`
    if not may_lead and _is_awaited(word, line, language):
        return False
    if not may_lead and _clause_goes_on(gap, traits.is_name, language):
        return False  # but a listed `W EKG b.z.` is a whole finding
    is_amount = before[-1][:1].isdigit() or before[-1].lower() in language.number_words
    if before[-1].isdigit() and len(before[-1]) != 4 and _is_counted(word, language):
        return _parts_two_verbs(gap, language)  # `33 tys. Paczkomatów`
    if not word[1:].islower() and is_amount and len(before[-1]) != 4:
        return is_verb(after, language)  # `1 proc. NaCl`, `5 proc. GUS podał`
    return True


def _is_awaited(word: str, line: list[str], language: Language) -> bool:
    if not (participle := awaiting_participle(line, language)):
        return False
    own, its = ({tag.partition(":")[2] for tag in language.tags(w)} for w in (word, participle))
    return not own or not own.isdisjoint(its)


def _number_opens(gap: Gap, language: Language) -> bool:
    """`Ruszył w 2019 r. 31 maja dotarł`, or `… 22-latek uciekł`."""
    _, after, beyond, *_ = gap.ahead
    may_open = after in MONTHS or (after == "-" and beyond.startswith(("lat", "let")))
    return may_open and gap.before[-1].isdigit() and _parts_two_verbs(gap, language)


def _parts_two_verbs(gap: Gap, language: Language) -> bool:
    """One sentence would have a comma or a conjunction between them."""
    has_verb = clause_before(gap.line, language) is Clause.WITH_VERB
    return has_verb and bool(verb_follows(gap.ahead, language))


def _clause_goes_on(gap: Gap, is_name: bool, language: Language) -> bool:
    word, after, *_ = gap.ahead
    is_proper = is_name or after[:1].isupper() or word.isupper()
    clause = clause_before(gap.line, language)
    if not (is_proper or clause in (Clause.ADVERBIAL, Clause.AMOUNT)):
        return False
    has_verb = verb_follows(gap.ahead, language)
    # A drug's trade name is no word, and opens many a clinician's sentence without a verb.
    is_sure = after.istitle() or (is_name and (language.is_word(word) or bool(has_verb)))
    dates_a_name = is_sure and bool(YEAR_OR_CENTURY.fullmatch(gap.before[-1]))
    match clause:
        case Clause.ADVERBIAL:  # `W 2020 r. Sejm uchwalił`
            return is_proper or has_verb is not False
        case Clause.ASIDE:  # `Według prognozy w 2020 r. PKB wzrósł`
            return dates_a_name or has_verb is not False
        case Clause.AMOUNT:  # `20 proc. MŚP widzi`
            return not nominative_tags(word, language)
        case Clause.PARTICIPLE:  # `Zbudowana w 1987 r. Warta płynie`
            return dates_a_name
        case Clause.WITH_VERB:  # `Był tu w 2010 r. Jan Nowak.`
            return dates_a_name and not has_verb
    return False


@lru_cache(maxsize=1 << 14)
def traits_of(word: str, language: Language) -> Traits:
    return Traits(
        is_name=language.lemma(word)[0].isupper(),
        is_noun_like=word.lower() not in language.function_words
        and language.part_of_speech(word) in ("", "subst", "adj", "depr"),
    )


@lru_cache(maxsize=1 << 14)
def _may_be_subject(name: str, language: Language) -> bool:
    forms = language.inflections(language.lemma(name)) if language.is_word(name) else ()
    tags = [tag for form, tags in forms if form == name for tag in tags]
    return not any(":" in tag for tag in tags) or any(":nom:" in tag for tag in tags)


def _ends_in_office(before: list[str], language: Language) -> bool:
    """Whether they end in a place, after a word for a person whom they have not named."""
    if not before[-1].istitle():
        return False
    for word in reversed(before[:-1]):
        if not word.isalpha() or is_verb(word, language):
            return False
        if word.istitle() and language.is_first_name(word):
            return False
        if is_personal_noun(language.lemma(word.lower()), language):
            return True
    return False


@lru_cache(maxsize=1 << 12)
def _is_counted(word: str, language: Language) -> bool:
    """Whether it can be a genitive plural, and no subject."""
    tags = language.tags(word.lower())
    if not tags:
        return word.endswith("ów")
    return any(":pl:gen:" in tag for tag in tags) and not any(":nom:" in tag for tag in tags)
