"""Whose birth or death a Polish `ur.` or `zm.` tells of, which decides its gender."""

import re
from itertools import takewhile

import numpy as np

from abbr_core.languages.protocol import Language
from abbr_core.languages.word_classes import agreement_tags, is_noun, nominative_tags
from abbr_core.text.mentions import Mentions
from abbr_core.text.neighbours import words_before

_BRACKET_REACH, _NAME_REACH = 40, 5
GENDERED_SURNAME = re.compile(r"(sk|ck|dzk)[ai]$|ová$|ówna$")
_WITHIN_NAMES = frozenset({"-", "da", "de", "domu", "primo", "van", "von", "voto", "z", "ze"})


def persons_of(mentions: Mentions, language: Language) -> list[frozenset[str]]:
    """For each mention, the tags of a word that names that person; empty if there is none."""
    after = mentions.tokens.spellings(mentions.neighbours(0, _BRACKET_REACH).ravel()).to_pylist()
    rightwards = np.array(after, object).reshape(-1, _BRACKET_REACH).tolist()
    return [
        _described_after(right, language) or _named_before(left, language)
        for left, right in zip(words_before(mentions, _BRACKET_REACH), rightwards, strict=True)
    ]


def _described_after(rightwards: list[str], language: Language) -> frozenset[str]:
    """An encyclopaedia's `(ur. 1951) – walijska piosenkarka` shows more than a foreign name."""
    rest = _past_bracket(rightwards, ")")
    if len(rest) < 2 or rest[0] not in ("–", "—", "-") or not rest[1].islower():
        return frozenset()
    tags = nominative_tags(rest[1], language)
    his, hers = (frozenset(tag for tag in tags if tag.endswith(end)) for end in (":m1", ":f"))
    return frozenset() if his and hers else his or hers


def _named_before(leftwards: list[str], language: Language) -> frozenset[str]:
    """As in `Marta Nowak (ur.`, `Anny Nowak, ur.` and `dla dzieci ur.`."""
    outside = _past_bracket(leftwards, "(")
    name = list(takewhile(lambda word: word[:1].isupper() or word in _WITHIN_NAMES, outside))
    if first_name := _first_name(name, language):
        return nominative_tags(first_name, language)
    if name and (surname := GENDERED_SURNAME.search(name[0])):
        return frozenset({"subst:sg:nom:m1" if surname[0].endswith("i") else "subst:sg:nom:f"})
    name = list(takewhile(str.istitle, leftwards[leftwards[0] == "," : _NAME_REACH]))
    word = _first_name(name, language) if len(name) > 1 else ""
    if not word and is_noun(leftwards[0], language) and language.lemma(leftwards[0]).islower():
        word = leftwards[0]
    return agreement_tags(word, language)


def _past_bracket(words: list[str], bracket: str) -> list[str]:
    """The words beyond the first bracket, if it is this one."""
    inside = len(list(takewhile(lambda word: word not in ("(", ")"), words)))
    return words[inside + 1 :] if words[inside : inside + 1] == [bracket] else []


def _first_name(leftwards: list[str], language: Language) -> str:
    return next((w for w in leftwards[::-1] if w[0].isupper() and language.is_first_name(w)), "")
