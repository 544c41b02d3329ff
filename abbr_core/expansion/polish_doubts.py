"""Where the words around a Polish short form speak against a sense that its cues allow."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from abbr_core.arrays import Ints
from abbr_core.expansion.decisions import Decisions
from abbr_core.expansion.polish_wider_doubts import MEASURE, WIDER_DOUBTS
from abbr_core.grammar.governors import before_numbers
from abbr_core.grammar.persons import GENDERED_SURNAME, persons_of
from abbr_core.languages.polish import word_readings
from abbr_core.languages.polish_words import HOLY, LIFE_DATES, PREPOSITIONS, SEASONS, TIME_NOUNS
from abbr_core.languages.protocol import Language
from abbr_core.languages.word_classes import is_noun, is_personal_noun
from abbr_core.lexicon.index import lexicon_of
from abbr_core.text.mentions import Mentions

_PARTICIPLE = re.compile(r"ąc(a|ą|e|ego|ej|emu|y|ych|ym|ymi)$")
_DESCRIBED = frozenset(
    """egzamin informacja konsultacja kontakt nr porada praca rejestracja rozmowa studia studio
    studium wywiad zgłoszenie""".split()  # noqa: SIM905
)
_FINDINGS = frozenset(
    """blizna cysta guz guzek kamień krwiak margines mięśniak nacięcie naciek ognisko owrzodzenie
    polip rana ropień tętniak torbiel ubytek węzeł złóg zmiana""".split()  # noqa: SIM905
)
_PAST = (
    TIME_NOUNS | SEASONS | {"dekada", "doba", "kadencja", "sezon", "stulecie", "weekend", "wiek"}
)
_IN_TITLES = ("emeryt", "hab", "honor", "med", "nadzw", "nauk", "tytular", "wizytuj", "zwycz")
_FORMS_OF_ADDRESS = frozenset({"pan", "pana", "panem", "pani", "panią", "panu"})
_WOMEN = frozenset({"królowa", "matka", "pani", "siostra"})
_OF_THE_WORLD = frozenset({"mistrz", "mistrzostwo", "puchar", "rekord", "wesoły", "wojna"})
_OF_TIME = frozenset({"ciągu", "co", "od", "przed", "przez", "za"})
_TELLING_ENDING = re.compile(r"(ów|ami|ach|[yi]ch|ego|ej|[ąę]|em|owi|[yi]mi?)$")
_REGNAL_NUMBER = re.compile("I{1,3}|I[VX]|[VX]I{0,3}")
_PRINCELY_HOUSES = re.compile(
    "Czartorys|Lubomirs|Ogińs|Ostrogs|Poniatows|Radziwił|Sangusz|Sapie[hż]|Wiśniowiec"
)
_LONGEST_TIME = 72
_USUAL_CASE = 0.1
_FINITE = ("fin", "praet")


class _Place(NamedTuple):
    """Tokens; empty where there is none."""

    short: str
    governor: str
    """Before the mention's number, if it has one."""
    last: str
    following: str
    beyond: str


_Doubt = Callable[[_Place, Language], bool]


def objections(decisions: Decisions, language: Language) -> Iterator[tuple[Ints, str]]:
    """Rows whose answer must not be applied, with the reason."""
    answered = np.flatnonzero(decisions.confidence > 0)
    lemmas = pa.array(decisions.lemma[answered], pa.string()).dictionary_encode()
    distinct, which = lemmas.dictionary.to_pylist(), lemmas.indices.to_numpy()

    def rows_of(pattern: str) -> Ints:
        is_doubted = np.fromiter(map(_matcher(pattern), distinct), bool, len(distinct))
        return answered.compress(is_doubted[which])

    for doubt, pattern, reason in _DOUBTS:
        if len(rows := rows_of(pattern)):
            places = _places(decisions.mentions.take(rows))
            yield rows[[doubt(place, language) for place in places]], reason
    for doubt_all, pattern, reason in WIDER_DOUBTS:
        if len(rows := rows_of(pattern)):
            yield rows[doubt_all(decisions.mentions.take(rows))], reason
    if len(rows := rows_of("|".join(LIFE_DATES))):
        persons = persons_of(decisions.mentions.take(rows), language)
        yield rows[[not tags for tags in persons]], "nothing shows the person's gender"


@cache
def _matcher(pattern: str) -> Callable[[str], bool]:
    return lru_cache(maxsize=1 << 12)(lambda lemma: bool(re.fullmatch(pattern, lemma)))


def _places(mentions: Mentions) -> Iterator[_Place]:
    tokens = mentions.tokens
    around = np.column_stack([before_numbers(mentions)[0], mentions.neighbours(1, 2)])
    around[tokens.opens_line(around[:, 2]), 2:] = -1
    words = tokens.spellings(around.ravel()).to_pylist()
    return map(
        _Place, mentions.short.to_pylist(), *(words[column::4] for column in range(4)), strict=True
    )


def _is_adjective(place: _Place, language: Language) -> bool:
    """`5 cm guz`. A measure takes the genitive, so a noun in another case is its head."""
    if not place.last.isdigit() or place.beyond.isdigit():
        return False
    if not (cases := _cases_of_head(place.following, language)):
        return False
    if governed := PREPOSITIONS.get(place.governor.lower()):
        return any(governed.get(case, 0) > _USUAL_CASE for case in cases)
    # After `ważący` or `o mocy`, the measure is theirs.
    return not (_PARTICIPLE.search(place.governor) or is_noun(place.governor, language))


@lru_cache(maxsize=1 << 13)
def _cases_of_head(word: str, language: Language) -> frozenset[str]:
    """Empty unless it is a noun that cannot be a genitive."""
    if not word.islower() or word in language.function_words or lexicon_of(language).spelt(word):
        return frozenset()
    if not is_noun(word, language) or language.lemma(word) in TIME_NOUNS:
        return frozenset()
    is_only_a_noun = all(r.part_of_speech not in ("adv", "prep") for r in word_readings(word))
    cases = frozenset(tag.split(":")[2] for tag in language.tags(word))
    return cases if is_only_a_noun and "gen" not in cases else frozenset()


def _may_be_size(place: _Place, language: Language) -> bool:
    """`usunięcie 5 cm guza` removes a tumour of that size, and not so much of one."""
    is_finding = place.following.islower() and language.lemma(place.following) in _FINDINGS
    return place.last.isdigit() and is_finding


def _describes_last(place: _Place, language: Language) -> bool:
    """`kontakt tel.`, `nr tel.` and `studia inż.` describe, unless a number or a name follows."""
    if language.lemma(place.last.lower()) not in _DESCRIBED or place.following in (":", "+", "("):
        return False
    return not (place.following.isdigit() or language.lemma(place.following).istitle())


def _may_be_time(place: _Place, language: Language) -> bool:
    """`co 12 g` are hours, and `za 2 t.` are weeks."""
    is_span = place.last.isdecimal() and len(place.last) < 3 and int(place.last) <= _LONGEST_TIME
    is_ago = "temu" in (place.following, place.beyond)
    return is_span and (is_ago or place.governor.lower() in _OF_TIME)


def _names_nothing(place: _Place, language: Language) -> bool:
    """`Pomógł im. Jan wrócił` and `zastrzyk im. w udo`: a name, or its title, follows a thing."""
    leads_to_name = place.beyond in (".", "-") or place.beyond[:1].isupper()
    if place.following.isalnum() and not (place.following[0].isupper() or leads_to_name):
        return True
    return language.part_of_speech(place.last) in (*_FINITE, "adv", "imps", "impt", "inf", "part")


def _may_be_hive(place: _Place, language: Language) -> bool:
    """Without its dot, `ul` after a masculine adjective is the ordinary word."""
    return place.short.isalpha() and "adj:sg:nom:m3" in language.tags(place.last.lower())


def _may_be_flat(place: _Place, language: Language) -> bool:
    """`Polna 5 m 12`, but not `1 m 80 cm`."""
    is_between = place.last.isdigit() and place.following.isdigit() and place.beyond != "cm"
    return is_between and place.governor.istitle()


def _is_no_saint(place: _Place, language: Language) -> bool:
    """`II wojna św.` is the world's, and `św. Kowalski` is a witness."""
    before, after = (language.lemma(word) for word in (place.last.lower(), place.following))
    is_witness = after.istitle() and bool(GENDERED_SURNAME.search(after))
    return is_witness or before in _OF_THE_WORLD


def _hallows_nothing(place: _Place, language: Language) -> bool:
    """`bł. bębenkowa` and `św. krew`: a saint has a name or a title, or the word follows a mass."""
    if not place.following.islower() or place.beyond == ".":
        return False
    is_holy = language.lemma(place.last.lower()) in HOLY
    return not (is_holy or _is_person(place.following, language))


def _names_no_one(place: _Place, language: Language) -> bool:
    """`do lekarza ps.`: a pseudonym has a capital or quotation marks."""
    return place.short.lower() == "ps." and (place.following.islower() or not place.following)


def _has_no_noun(place: _Place, language: Language) -> bool:
    """`poinformowano ww. o ryzyku` is of a person, whose gender nothing shows."""
    is_alone = place.following in language.prepositions or place.following in ("", ",", ";")
    return is_alone and not is_noun(place.last.lower(), language)


def _is_person(word: str, language: Language) -> bool:
    lemma = language.lemma(word)
    return lemma in _WOMEN or is_personal_noun(lemma, language)


def _may_be_room(place: _Place, language: Language) -> bool:
    """`s. 12` is a Saturday only before a date or an hour."""
    is_dated = place.beyond in (".", ":", "-") or language.lemma(place.beyond) in TIME_NOUNS
    return len(place.short) == 2 and not is_dated


def _may_be_road(place: _Place, language: Language) -> bool:
    """`dr. krajowa`, `dr. oddechowe` and `rozwiązanie dr. cięcia`: no name or degree follows."""
    is_word = place.following.islower() and place.following not in language.function_words
    is_word &= not place.following.startswith(_IN_TITLES) and place.beyond != "."
    return place.short.endswith(".") and is_word and place.last.lower() not in _FORMS_OF_ADDRESS


def _may_be_professional(place: _Place, language: Language) -> bool:
    """`prof. sprzęt` and `prof. aluminiowy`"""
    word = place.following
    if not word.islower() or word.startswith(_IN_TITLES):
        return False
    if _cases_of_head(word, language):
        return not is_personal_noun(language.lemma(word), language)
    tags = language.tags(word)
    return bool(tags) and all(tag.startswith("adj") for tag in tags)


def _may_be_fibrosis(place: _Place, language: Language) -> bool:
    """`W TK zwł. płuc`: as `zwłaszcza`, it follows a mark or a conjunction."""
    return place.last.isalpha() and place.last not in language.function_words


def _may_be_defect(place: _Place, language: Language) -> bool:
    """`ub. przegrody` is an `ubytek`: only a time is past."""
    lemmas = {language.lemma(word) for word in (place.last, place.following)}
    return lemmas.isdisjoint(_PAST) and place.following not in ("mies", "r", "tyg", "w")


def _may_be_thighs(place: _Place, language: Language) -> bool:
    """Beats are counted by the minute."""
    return place.following not in ("/", "na")


def _may_be_fracture(place: _Place, language: Language) -> bool:
    """`po zł. kości udowej` and `guz zł. piersi`: money has a number, and seldom a dot."""
    is_counted = place.last.isdigit() or place.last == "." or place.last in language.number_words
    return place.short.endswith(".") and place.following.islower() and not is_counted


def _may_be_prince(place: _Place, language: Language) -> bool:
    """`wielki ks. litewski`, `ks. Władysław II` and `ks. Józef Poniatowski`"""
    is_numbered = place.following.istitle() and bool(_REGNAL_NUMBER.fullmatch(place.beyond))
    is_of_a_house = any(map(_PRINCELY_HOUSES.match, (place.following, place.beyond)))
    return is_numbered or is_of_a_house or language.lemma(place.last.lower()) == "wielki"


def _may_be_noon(place: _Place, language: Language) -> bool:
    """`po poł.` is the afternoon, unless it goes on to say of what it is the half."""
    is_halved = place.following[:1].isupper() or place.following.isdigit()
    is_halved |= any(":gen:" in tag for tag in language.tags(place.following))
    return place.last.lower() in ("po", "przed", "w") and not is_halved


def _may_be_plaintiff(place: _Place, language: Language) -> bool:
    """`Pow. wniósł o`: a county would have a name."""
    return place.following.islower() and language.part_of_speech(place.following) in _FINITE


def _may_be_symbol(place: _Place, language: Language) -> bool:
    """`wskaźnika Ww.`: within a sentence, an adjective has no capital."""
    return place.short.istitle() and place.last.islower()


def _may_be_italian(place: _Place, language: Language) -> bool:
    """`Pompeje (wł. Pompei)`"""
    return place.short == "wł." and place.following[:1].isupper()


def _may_be_lord(place: _Place, language: Language) -> bool:
    """`jw. pan starosta` is `jaśnie wielmożny`."""
    word = place.following
    return language.is_first_name(word) or (word.islower() and _is_person(word, language))


def _has_nothing_to_agree_with(place: _Place, language: Language) -> bool:
    """`tzw. lex Tusk` and `tzw. adblocki`: an unknown word shows no gender, number or case."""
    if place.following.isdigit():
        return place.beyond != "."  # which makes it an ordinal
    word = place.following if place.following.isalpha() else place.beyond
    return not (language.tags(word) or _TELLING_ENDING.search(word))


_DOUBTS: list[tuple[_Doubt, str, str]] = [
    (_is_adjective, MEASURE, "a measure that may serve as an adjective"),
    (_may_be_size, "centymetr|milimetr", "a measure that may serve as an adjective"),
    (_describes_last, "telefon|inżynier|magister", "it may be an adjective"),
    (_may_be_time, "gram|tona", "it may be a unit of time"),
    (_names_nothing, "imię", "it may be a pronoun or a route"),
    (_may_be_hive, "ulica", "it may be an ordinary word"),
    (_may_be_flat, "metr", "it may be a flat's number"),
    (_hallows_nothing, "święty|błogosławiony", "no name follows it"),
    (_is_no_saint, "święty", "it may be the world or a witness"),
    (_names_no_one, "pseudonim", "no name follows it"),
    (_has_no_noun, "wyżej wymieniony", "nothing shows its gender and case"),
    (_may_be_room, "piątek|sobota|niedziela", "it may be a room or a page"),
    (_may_be_road, "doktor", "it may be a road"),
    (_may_be_professional, "profesor", "it may be an adjective or a profile"),
    (_may_be_fibrosis, "zwłaszcza", "it may be a noun"),
    (_may_be_defect, "ubiegły", "it may be a noun"),
    (_may_be_thighs, "uderzenie", "it may be an ordinary word"),
    (_may_be_fracture, "złoty", "it may be a fracture or a tumour"),
    (_may_be_prince, "ksiądz", "it may be a prince"),
    (_may_be_noon, "połowa", "it may be noon"),
    (_may_be_plaintiff, "powiat", "it may be a plaintiff"),
    (_may_be_symbol, "wyżej wymieniony|po polsku", "it may be a symbol or a name"),
    (_may_be_lord, "jak wyżej", "it may be a title"),
    (_may_be_italian, "właściwie", "it may be Italian"),
    (_has_nothing_to_agree_with, "tak zwany", "nothing shows its gender and case"),
]
"""Each test, a pattern of the lemmas that it is for, and the reason that provenance gives."""
