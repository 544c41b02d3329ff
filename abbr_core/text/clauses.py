"""What the Polish words on each side of a dot lack to make a sentence."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import chain, dropwhile, pairwise

from abbr_core.languages.polish_words import FINITE_VERBS, MONTHS, SEASONS, TIME_NOUNS
from abbr_core.languages.protocol import Language
from abbr_core.languages.word_classes import describes
from abbr_core.lexicon.index import lexicon_of

YEAR_OR_CENTURY = re.compile(r"\d{4}|[IVX]{2,5}")

_FINITE = FINITE_VERBS | {"cond", "imps", "impt", "pred"}
_LEAD_INS = frozenset({"adv", "comp", "conj", "part"})
_PARTICIPLES = frozenset({"adj", "pact", "ppas"})
_SUBORDINATING = frozenset({"gdy", "gdzie", "kiedy", "który"})
_SENTENCE_MARKS = frozenset({"", "!", "?"})
_CONJOINING = frozenset({"a", "ale", "iż", "natomiast", "zaś", "że"})
_BEFORE_ENDINGS = frozenset("'’-")
"""As in `Verne’a`."""
_IN_NUMBER, _NOUN_REACH = re.compile(r"\d+|[IVX]{2,5}|\."), 4
_CLAUSE_MARKS = frozenset(',;:–—"„(')


class Clause(Enum):
    """What the words before a dot amount to."""

    ADVERBIAL = auto()
    """`Po wyborach z 5 maja 2020 r.`, which opens a sentence or a subordinate clause."""
    ASIDE = auto()
    """The same where it may be whole: after a comma, or as in `W wywiadzie ból od 2 tyg.`."""
    AMOUNT = auto()
    """Nothing but a number."""
    PARTICIPLE = auto()
    """`Założona w 1895 r.`, which opens a sentence."""
    WITH_VERB = auto()
    OTHER = auto()
    """A headline, a clinician's sentence or an apposition."""


def clause_before(words: Sequence[str], language: Language) -> Clause:
    """From the words up to a mention. An empty one stands before the start of a line."""
    if language.code != "pl":
        return Clause.OTHER
    for start in range(len(words), 0, -1):
        if _parts_clauses(words, start - 1, language):
            return _verbless(words[start:], words[start - 1] in _CLAUSE_MARKS, language)
        if words[start - 1].istitle() and _is_preposition(words[start - 1], language):
            return _verbless(words[start - 1 :], False, language)
        conjoins = words[start - 1] in _CONJOINING and words[start - 2] not in _BEFORE_ENDINGS
        if conjoins and _is_brief_adverbial(words[start:], language):
            return Clause.ADVERBIAL
        if is_verb(words[start - 1], language):
            return Clause.WITH_VERB
    return Clause.OTHER


def awaiting_participle(words: Sequence[str], language: Language) -> str:
    """The `okupowanym` of `na okupowanym od 2014 r.`, whose noun is still to come; else empty."""
    leftwards = dropwhile(lambda word: _is_within_date(word, language), reversed(words))
    preposition, participle, *earlier = list(chain(leftwards, [""] * 3))
    is_dated = _is_preposition(preposition, language) and YEAR_OR_CENTURY.fullmatch(words[-1])
    kind = _part_of_speech(participle, language)
    # `zmarły` and `zaginiony` count as adjectives, but so does `ten`.
    is_pronoun = kind == "adj" and not _lemma(participle, language).endswith("y")
    if not is_dated or kind not in _PARTICIPLES or is_pronoun:
        return ""
    if _is_preposition(earlier[0], language):
        return participle
    is_predicate = any(":nom:" in tag for tag in language.tags(participle))
    has_noun = any(describes(participle, word, language) for word in earlier[:_NOUN_REACH])
    return "" if is_predicate or has_noun or not earlier[0].isalpha() else participle


def _is_within_date(word: str, language: Language) -> bool:
    return word in MONTHS or bool(_IN_NUMBER.fullmatch(word)) or _is_time(word, language)


def _is_brief_adverbial(words: Sequence[str], language: Language) -> bool:
    """Nothing but a preposition and a date."""
    preposition, *date = words or [""]
    is_date = bool(date) and bool(YEAR_OR_CENTURY.fullmatch(date[-1]))
    is_date = is_date and all(_is_within_date(word, language) for word in date)
    return is_date and _is_preposition(preposition, language)


def verb_follows(words: Sequence[str], language: Language) -> bool | None:
    """Whether their first clause has a finite verb; None if a comma or the like hides that."""
    for place, word in enumerate(words):
        if _part_of_speech(word, language) in _FINITE:
            return True
        if _parts_clauses(words, place, language) or word in ("a", "i", "oraz"):
            return False if word in (".", *_SENTENCE_MARKS) else None
    return None


def is_verb(word: str, language: Language) -> bool:
    return _part_of_speech(word, language) in (*_FINITE, "inf")


def _parts_clauses(words: Sequence[str], place: int, language: Language) -> bool:
    mark = words[place]
    if mark not in (".", ","):
        return mark in _SENTENCE_MARKS or mark in _CLAUSE_MARKS
    last = words[place - 1] if place else ""
    following = words[place + 1] if place + 1 < len(words) else "0"
    if last.isdigit() and _IN_NUMBER.fullmatch(following):  # `lat 90. XX w.`
        return False
    if mark == "," or not following:
        return True
    if following.istitle() and _leads_in(following, language):
        return True
    is_short = (len(last) == 1 and last.isalpha()) or lexicon_of(language).spelt(f"{last}.")
    return not (is_short or following[0].islower())


def _verbless(words: Sequence[str], is_inner: bool, language: Language) -> Clause:
    rest = list(dropwhile(lambda word: _leads_in(word, language), words))
    if any(_subordinates(word, language) for word in words[: len(words) - len(rest)]):
        is_inner = False
    if rest and all(word.isdigit() or word == "," for word in rest):
        return Clause.AMOUNT
    if not _open_adverbial(rest, language):
        is_participle = bool(rest) and _part_of_speech(rest[0], language) in _PARTICIPLES
        opens = is_participle and not is_inner and _open_adverbial(rest[1:], language)
        return Clause.PARTICIPLE if opens else Clause.OTHER
    free = (word for last, word in pairwise(rest) if not _is_preposition(last, language))
    is_whole = is_inner or any(_is_nominative_noun(word, language) for word in free)
    return Clause.ASIDE if is_whole else Clause.ADVERBIAL


def _leads_in(word: str, language: Language) -> bool:
    is_small = word.lower() in language.function_words and not _is_preposition(word, language)
    return is_small or _part_of_speech(word, language) in _LEAD_INS


@lru_cache(maxsize=1 << 14)
def _is_nominative_noun(word: str, language: Language) -> bool:
    is_noun = _part_of_speech(word, language) in ("subst", "ger") and not _is_time(word, language)
    return is_noun and any(":nom:" in tag for tag in language.tags(word.lower()))


def _is_preposition(word: str, language: Language) -> bool:
    return word.lower() in language.prepositions or _part_of_speech(word, language) == "prep"


def _subordinates(word: str, language: Language) -> bool:
    return _part_of_speech(word, language) == "comp" or _lemma(word, language) in _SUBORDINATING


def _open_adverbial(words: Sequence[str], language: Language) -> bool:
    word, *following = words or [""]
    if word.isdigit():
        return "." in following[:1] or not MONTHS.isdisjoint(following[:3])
    # `Wiosną 1968 r.`, but not `Wiosna`.
    is_when = _is_time(word, language) and _lemma(word, language) != word.lower()
    return is_when or _is_preposition(word, language)


def _is_time(word: str, language: Language) -> bool:
    return _lemma(word, language) in TIME_NOUNS or _lemma(word, language) in SEASONS


@lru_cache(maxsize=1 << 14)
def _lemma(word: str, language: Language) -> str:
    return language.lemma(word.lower()) if word.isalpha() else ""


@lru_cache(maxsize=1 << 16)
def _part_of_speech(word: str, language: Language) -> str:
    return language.part_of_speech(word.lower()) if word.isalpha() else ""
