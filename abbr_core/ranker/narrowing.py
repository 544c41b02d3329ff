"""Rules out the forms of a Polish title or participle that do not suit the word it goes with.

The network has seen few women's titles, and cannot tell which noun a participle describes.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

import numpy as np

from abbr_core.arrays import Ints
from abbr_core.languages.morfeusz import analyse
from abbr_core.languages.polish_agreement import KIN, LANGUAGES, LIFE_DATES, TITLE_ADJECTIVES
from abbr_core.languages.protocol import Language
from abbr_core.ranker.paradigms import Paradigms
from abbr_core.text.government import heads_of
from abbr_core.text.mentions import Mentions

_REACH = 5
_WOMENS_SURNAMES = tuple(stem + end for stem in ("sk", "ck", "dzk") for end in ("a", "iej", "ą"))


def narrowed(
    mentions: Mentions,
    lemmas: Sequence[str],
    form_of_tag: Ints,
    paradigms: Paradigms,
    language: Language,
) -> Ints:
    """`form_of_tag`, a row for each mention, with fewer forms where that leaves any."""
    rows = np.flatnonzero(np.fromiter(map(paradigms.is_title, lemmas), bool, len(lemmas)))
    asked, form_of_tag = mentions.take(rows), form_of_tag.copy()
    words = _words_before(asked)
    for place, (row, (head, _)) in enumerate(zip(rows.tolist(), heads_of(asked), strict=True)):
        lemma, leftwards = lemmas[row], words[place * _REACH : (place + 1) * _REACH]
        if _stays_as_it_is(lemma, leftwards[0], head, language):
            form_of_tag[row] = np.where(paradigms.of(lemma).form_of_tag == 0, 0, -1)
        elif readings := _agrees_with(lemma, leftwards, head, language):
            suits = paradigms.agreeing(lemma, readings)
            if (form_of_tag[row, suits] >= 0).any():
                form_of_tag[row, ~suits] = -1
    return form_of_tag


def _words_before(mentions: Mentions) -> list[str]:
    """`_REACH` for each mention, the nearest first; empty beyond the start of its line."""
    tokens, before = mentions.tokens, mentions.neighbours(_REACH, 0)[:, ::-1]
    cut_off = np.logical_or.accumulate(tokens.opens_line(before + 1), axis=1)
    words: list[str] = tokens.spellings(np.where(cut_off, -1, before).ravel()).to_pylist()
    return words


def _stays_as_it_is(lemma: str, previous: str, head: str, language: Language) -> bool:
    """As in `(ang. Right to Repair)` and `od płk Anny Nowak`."""
    if lemma in LANGUAGES:
        return previous == "(" and not (head.islower() and _is_noun(head, language))
    tags = language.inflections(lemma)[0].tags
    is_title = "subst:sg:nom:m1" in tags and "adj:sg:nom:m1" not in tags and lemma not in KIN
    return is_title and bool(_as_a_woman(head, language))


def _agrees_with(lemma: str, leftwards: list[str], head: str, language: Language) -> frozenset[str]:
    """The readings of the word that an adjective or participle describes; empty if unknown."""
    if lemma in LIFE_DATES or lemma.endswith("ć"):
        described = (_person if lemma in LIFE_DATES else _subject_matter)(leftwards, language)
        return _readings(described, language) if described else frozenset()
    return _as_a_woman(head, language) if lemma in TITLE_ADJECTIVES else frozenset()


def _person(leftwards: list[str], language: Language) -> str:
    """`Anna` in `Anna Nowak, ur.`, and `dzieci` in `dla dzieci ur.`."""
    name = list(takewhile(str.istitle, leftwards[leftwards[0] == "," :]))
    first_names = [word for word in name if language.is_first_name(word)]
    if first_names and len(name) > 1:
        return first_names[-1]
    last = leftwards[0]
    return last if _is_noun(last, language) and language.lemma(last).islower() else ""


def _subject_matter(leftwards: list[str], language: Language) -> str:
    """The nearest noun that names a thing: `słowach` in `po słowach premiera RP dot.`."""
    phrase = takewhile(lambda w: _is_nominal(w, language), leftwards[leftwards[0] == "," :])
    things = [
        word
        for word in phrase
        if not word.isupper()
        and _is_noun(word, language)
        and (lemma := language.lemma(word)).islower()
        and "subst:sg:nom:m1" not in language.tags(lemma)
    ]
    # Of a name such as `Rozporządzenie Rady`, the first word is the head.
    return next(filter(str.islower, things), things[-1] if things else "")


def _is_nominal(word: str, language: Language) -> bool:
    if not word[:1].isalpha() or word.lower() in language.function_words:
        return False
    return language.part_of_speech(word) in ("", "subst", "ger", "adj", "ppas", "pact")


def _is_noun(word: str, language: Language) -> bool:
    return language.part_of_speech(word) in ("subst", "ger")


def _readings(word: str, language: Language) -> frozenset[str]:
    return frozenset(tag for tag in language.tags(word) if ":voc:" not in tag)


@lru_cache(maxsize=1 << 12)
def _as_a_woman(word: str, language: Language) -> frozenset[str]:
    """The word's tags, if it can only be a woman's name."""
    if not word.istitle():
        return frozenset()
    first_names = [reading.tag for reading in analyse(word) if reading.is_first_name]
    tags = frozenset(tag for tag in _readings(word, language) if ":sg:" in tag)
    is_hers = all(tag.startswith("subst") and tag.endswith(":f") for tag in [*first_names, *tags])
    return tags if is_hers and (first_names or word.endswith(_WOMENS_SURNAMES)) else frozenset()
