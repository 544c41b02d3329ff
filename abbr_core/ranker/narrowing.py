"""Rules out the forms of a Polish title or participle that do not suit the word it goes with.

The network has seen few women's titles, and cannot tell which noun a participle describes.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

import numpy as np

from abbr_core.arrays import Ints
from abbr_core.grammar.persons import persons_of
from abbr_core.languages.morfeusz import analyse
from abbr_core.languages.polish_words import (
    HOLY,
    KIN,
    LANGUAGES,
    LIFE_DATES,
    TIME_NOUNS,
    TITLE_ADJECTIVES,
)
from abbr_core.languages.protocol import Language
from abbr_core.languages.word_classes import agreement_tags, is_noun, is_personal_noun
from abbr_core.ranker.paradigms import Paradigms
from abbr_core.text.mentions import Mentions
from abbr_core.text.neighbours import heads_of, words_before

_REACH = 5
_CAPITAL = "miasto stołeczne"
# Unlike a director's, these titles are followed by nothing but the person's own name.
_DEGREES = frozenset({"docent", "doktor", "inżynier", "magister", "mecenas", "profesor"})
_BARE_NAME = re.compile(r"[A-ZĆŁŚŹŻ][a-ząćęłńóśźż]+[bcćdfgklłnńprsśtzźż]")
_WOMENS_SURNAMES = tuple(stem + end for stem in ("sk", "ck", "dzk") for end in ("a", "iej", "ą"))


def narrowed(
    mentions: Mentions,
    lemmas: Sequence[str],
    form_of_tag: Ints,
    paradigms: Paradigms,
    language: Language,
) -> Ints:
    """`form_of_tag`, a row for each mention, with fewer forms where that leaves any."""
    rows = np.flatnonzero([lemma == _CAPITAL or paradigms.is_title(lemma) for lemma in lemmas])
    asked, form_of_tag = mentions.take(rows), form_of_tag.copy()
    dates = np.array([row for row in rows.tolist() if lemmas[row] in LIFE_DATES], np.int64)
    persons = dict(zip(dates.tolist(), persons_of(mentions.take(dates), language), strict=True))
    places = zip(rows.tolist(), words_before(asked, _REACH), heads_of(asked), strict=True)
    for row, leftwards, (head, second) in places:
        lemma = lemmas[row]
        if _stays_as_it_is(lemma, leftwards[0], head, second, language):
            form_of_tag[row] = np.where(paradigms.of(lemma).form_of_tag == 0, 0, -1)
        elif readings := persons.get(row) or _agrees_with(lemma, leftwards, head, second, language):
            suits = paradigms.agreeing(lemma, readings)
            if (form_of_tag[row, suits] >= 0).any():
                form_of_tag[row, ~suits] = -1
    return form_of_tag


def _stays_as_it_is(lemma: str, previous: str, head: str, second: str, language: Language) -> bool:
    """As in `(ang. Right to Repair)`, `od płk Anny Nowak` and `z panią dr`."""
    if lemma in LANGUAGES:
        return previous == "(" or (previous in (",", ";") and not language.is_word(head))
    if not _is_personal_title(lemma, language):
        return False
    if previous.lower() in ("pani", "panią") or _as_a_woman(head, bool(second), language):
        return True
    return lemma in _DEGREES and _is_undeclined(head, language)


def _is_undeclined(name: str, language: Language) -> bool:
    """`z dr Lis`: a man's surname would have an ending, unless his title has none either."""
    if not _BARE_NAME.fullmatch(name):
        return False
    return "subst:sg:nom:m1" in language.tags(name) or not language.is_word(name)


def _is_personal_title(lemma: str, language: Language) -> bool:
    return is_personal_noun(lemma, language) and lemma not in KIN


def _agrees_with(
    lemma: str, leftwards: list[str], head: str, second: str, language: Language
) -> frozenset[str]:
    """The readings of the word that it describes; empty if unknown."""
    if lemma.endswith("ć"):
        return _subject_tags(leftwards, language)
    if lemma == _CAPITAL:  # `Prezydent m.st. Warszawy`; a bare `Warszawa` stands in any case
        cases = (tag.split(":")[2] for tag in agreement_tags(head, language) if ":sg:" in tag)
        return frozenset(f"adj:sg:{case}:n" for case in cases if case != "nom")
    if lemma == "święty" and _is_holy(leftwards[0], head, language):
        return agreement_tags(leftwards[0].lower(), language)
    if "".join(reversed(leftwards[:4])).lower() == "p.o." and _is_personal_title(lemma, language):
        return frozenset({"subst:sg:gen:m1"})
    if lemma in TITLE_ADJECTIVES:
        return _as_a_woman(head, bool(second), language)
    # `p.` is also how a man is addressed, which his surname does not show.
    is_title = _is_personal_title(lemma, language) and lemma != "pan"
    return _as_a_man(head, language) if is_title else frozenset()


def _is_holy(previous: str, head: str, language: Language) -> bool:
    """`w Piśmie św.` and `Ojciec św.`, but not `ojciec św. Teresy`."""
    return language.lemma(previous.lower()) in HOLY and not language.is_first_name(head)


def _subject_tags(leftwards: list[str], language: Language) -> frozenset[str]:
    """After another noun, the subject matter is a genitive: `projekt ustawy dot.`."""
    if not (described := _subject_matter(leftwards, language)):
        return frozenset()
    tags, earlier = agreement_tags(described, language), leftwards[leftwards.index(described) + 1 :]
    owner = earlier[0] if earlier else ""
    is_dependent = _is_thing(owner, language) and language.lemma(owner) not in TIME_NOUNS
    return frozenset(tag for tag in tags if is_dependent and ":gen:" in tag) or tags


def _subject_matter(leftwards: list[str], language: Language) -> str:
    """The nearest noun that names a thing: `słowach` in `po słowach premiera RP dot.`."""
    phrase = takewhile(lambda w: _is_nominal(w, language), leftwards[leftwards[0] == "," :])
    things = [word for word in phrase if _is_thing(word, language)]
    # Of a name such as `Rozporządzenie Rady`, the first word is the head.
    return next(filter(str.islower, things), things[-1] if things else "")


def _is_thing(word: str, language: Language) -> bool:
    if word.isupper() or word in language.function_words or not is_noun(word, language):
        return False
    lemma = language.lemma(word)
    return lemma.islower() and "subst:sg:nom:m1" not in language.tags(lemma)


def _is_nominal(word: str, language: Language) -> bool:
    if not word[:1].isalpha() or word.lower() in language.function_words:
        return False
    return language.part_of_speech(word) in ("", "subst", "ger", "adj", "ppas", "pact")


@lru_cache(maxsize=1 << 12)
def _as_a_woman(word: str, before_capital: bool, language: Language) -> frozenset[str]:
    """The word's tags, if it can only be a woman's name."""
    if not word.istitle():
        return frozenset()
    first_names = [reading.tag for reading in analyse(word) if reading.is_first_name]
    tags = frozenset(tag for tag in agreement_tags(word, language) if ":sg:" in tag)
    if word.endswith(_WOMENS_SURNAMES) and not before_capital:  # but `dyr. Polskiej Agencji`
        tags = frozenset(tag for tag in tags if tag.startswith("subst"))
    is_hers = all(tag.startswith("subst") and tag.endswith(":f") for tag in [*first_names, *tags])
    return tags if is_hers and (first_names or word.endswith(_WOMENS_SURNAMES)) else frozenset()


@lru_cache(maxsize=1 << 12)
def _as_a_man(word: str, language: Language) -> frozenset[str]:
    """The word's tags as a man's name, where a title before it has to take that case.

    `Nowak` may be a woman's in any case, but her title is then as his nominative. A genitive
    settles nothing: it may be whatever the title's bearer heads.
    """
    names = [reading for reading in analyse(word) if reading.is_name and ":sg" in reading.tag]
    if not word.istitle() or not all(reading.tag.endswith((":m1", ":f")) for reading in names):
        return frozenset()
    tags = frozenset(tag for tag in agreement_tags(word, language) if ":sg:" in tag)
    his = frozenset(tag for tag in tags if tag.startswith("subst") and tag.endswith(":m1"))
    if not names or any(":gen:" in tag for tag in his):
        return frozenset()
    if "subst:sg:nom:m1" in his:
        return his | {"subst:pl:nom:m1"}  # the first of several
    return his if tags == his else frozenset()
