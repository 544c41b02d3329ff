"""Whether an abbreviation's dot also ends its sentence."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from abbr_core.arrays import Bools, is_any
from abbr_core.languages.protocol import Language
from abbr_core.languages.word_classes import is_personal_noun, nominative_tags
from abbr_core.lexicon.index import lexicon_of
from abbr_core.text.cues import is_capitalised
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER, SYMBOL, WORD

_LOOK_BACK = 12
_VERBS = frozenset({"fin", "praet", "imps", "bedzie", "pred", "impt", "winien", "cond", "inf"})
_ASIDE = "\"'”“„’‘«»-–—)]*•"
_MARKUP_OPENERS = "[<¹²³⁴⁵⁶⁷⁸⁹"
_MARKUP = re.compile(r"(?:\[\d{1,3}\]|</?[a-z]\w{0,9} ?/?>|[⁰¹²³⁴-⁹]){1,8}")


def ends_sentence(mentions: Mentions, language: Language, may_lead: Bools) -> Bools:
    """For mentions that end in a dot. One that `may_lead` could be a title before a name."""
    tokens = mentions.tokens
    near = _past_markup(mentions).neighbours(0, 4)
    following, touching = near[:, 0], tokens.initials(near[:, 0])
    skipped = is_any(tokens.initials(near[:, :3]), _ASIDE).cumprod(axis=1).sum(axis=1)
    word = near[np.arange(len(near)), skipped]
    capital = is_capitalised(tokens, word)
    lower = (tokens.kinds(word) == WORD) & ~capital

    new_line = tokens.opens_line(following) | (skipped > 0) & tokens.opens_line(word) & (word >= 0)
    is_label = (tokens.kinds(near[:, 1]) == NUMBER) & (tokens.end[word] - tokens.start[word] == 2)
    # A wrapped line may begin with `Nr 12`.
    wrapped = ((lower | (capital & is_label)) & (skipped == 0)) | (touching == ord("("))
    is_item = lower & (tokens.initials(near[:, 1]) == ord(")"))
    is_ellipsis = (touching == ord(".")) & (following == mentions.stop)
    ends_line = (new_line & (~wrapped | is_item)) | (word < 0)
    is_bracketed = ends_line & is_any(touching, ")]")  # a sentence's dot would follow the bracket
    ends = (ends_line & ~is_bracketed) | is_ellipsis
    ends |= (tokens.kinds(word) == SYMBOL) & (tokens.initials(word) >= 0x2600)  # an emoji
    # `2)` opens the next item of a list, unless it closes a bracket: `(sobota, godz. 16)`.
    numbered = (tokens.kinds(following) == NUMBER) & (tokens.initials(near[:, 1]) == ord(")"))
    numbered &= ~tokens.glued[following]  # a footnote's number
    marks = tokens.initials(mentions.take(numbered).neighbours(_LOOK_BACK, 0))[:, ::-1]
    depth = np.cumsum((marks == ord("(")).astype(int) - (marks == ord(")")), axis=1)
    ends[numbered] |= (depth <= 0).all(axis=1)

    doubtful = np.flatnonzero(capital & ~ends & ~is_bracketed)
    context = np.column_stack(
        [mentions.take(doubtful).neighbours(_LOOK_BACK, 0), word[doubtful], word[doubtful] + 1]
    )
    context[context[:, -1] >= tokens.note_tokens[mentions.note[doubtful] + 1], -1] = -1
    words = np.array(tokens.spellings(context.ravel()).to_pylist(), object).reshape(context.shape)
    ends[doubtful] = [
        _opens_sentence(row, lead, language)
        for row, lead in zip(words.tolist(), may_lead[doubtful].tolist(), strict=True)
    ]
    result: Bools = ends
    return result


def _past_markup(mentions: Mentions) -> Mentions:
    """Each with the footnote marks or HTML tags that touch it: `r.[3] Potem`, `r.</b> Potem`."""
    tokens, stop = mentions.tokens, mentions.stop.copy()
    touched = tokens.glued[stop] & is_any(tokens.initials(stop), _MARKUP_OPENERS)
    for row in np.flatnonzero(touched).tolist():
        limit = tokens.note_offsets[mentions.note[row] + 1]
        if markup := _MARKUP.match(tokens.text, mentions.end[row], limit):
            stop[row] = np.searchsorted(tokens.start, np.int32(markup.end()))
    return Mentions(tokens, mentions.first, stop)


def parts_sentences(word: str, following: str, language: Language) -> bool:
    """Whether a dot between an ordinary word and a capital is a full stop, as in `Podano lek. Ból`.

    After a rare word (`ul.`) it is one only before a verb or the like, which opens no name.
    """
    if not following:
        return language.is_common(word)
    if len(following) == 1 or not following.isalpha():
        return False
    is_ordinary = language.is_common(word) and language.lemma(following).islower()
    return is_ordinary or not _traits(following, language).is_noun_like


def before_sentences(mentions: Mentions, language: Language) -> Bools:
    """Whether a dot and a capital follow that begin no name, as in `u dr. Powiedział, że`."""
    tokens = mentions.tokens
    following, beyond = mentions.neighbours(0, 2).T
    found = is_capitalised(tokens, following) & ~is_capitalised(tokens, beyond)
    found &= tokens.initials(mentions.stop - 1) == ord(".")
    words = tokens.spellings(following[found]).to_pylist()
    found[found] = [_is_no_name(word, language) for word in words]
    return found


@lru_cache(maxsize=1 << 14)
def _is_no_name(word: str, language: Language) -> bool:
    if not word.istitle() or len(word) == 1 or _traits(word, language).is_noun_like:
        return False
    return not nominative_tags(word, language)  # `Musiał` is also a surname


class _Word(NamedTuple):
    is_name: bool
    is_noun_like: bool


def _opens_sentence(words: list[str], may_lead: bool, language: Language) -> bool:
    """Whether the capitalised word that is last but one begins a sentence."""
    *before, word, after = words
    traits = _traits(word, language)
    if not after.isalpha() and lexicon_of(language).spelt(word):
        return False  # `z 2001 r. Nr 12`
    if not traits.is_noun_like:
        return not (may_lead and len(word) == 1 and after in (".", ","))
    is_listed = before[-1] in (",", ";") and "(" in before and ")" not in before
    if before[-1] == "(" or (is_listed and traits.is_name):
        return False  # `(fr. Guerre de la Conquête)`
    if traits.is_name and (may_lead or not _may_be_subject(word, language)):
        return False  # `5 tys. Polaków`
    if traits.is_name and after.istitle() and _ends_in_office(before, language):
        return False  # `prezydent Korei Płd. Jun Suk Jeol`
    if before[-5:-3] == ["z", "dnia"]:
        return False  # `ustawa z dnia 5 maja 1964 r. – Kodeks cywilny`
    if not may_lead and _lacks_verb(before, language):
        return False  # `W 2020 r. Sejm uchwalił`; but a listed `W EKG b.z.` is a whole finding
    is_amount = before[-1][:1].isdigit() or before[-1].lower() in language.number_words
    if before[-1].isdigit() and len(before[-1]) != 4 and _is_counted(word, language):
        return False  # `33 tys. Paczkomatów`
    if not word[1:].islower() and is_amount and len(before[-1]) != 4:
        return _part_of_speech(after, language) in _VERBS  # `1 proc. NaCl`, `5 proc. GUS podał`
    return True


@lru_cache(maxsize=1 << 14)
def _traits(word: str, language: Language) -> _Word:
    return _Word(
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
        if not word.isalpha() or _part_of_speech(word, language) in _VERBS:
            return False
        if word.istitle() and language.is_first_name(word):
            return False
        if is_personal_noun(language.lemma(word.lower()), language):
            return True
    return False


@lru_cache(maxsize=1 << 12)
def _is_counted(word: str, language: Language) -> bool:
    """Whether it can only be a genitive plural."""
    tags = language.tags(word.lower())
    return all(":pl:gen:" in tag for tag in tags) if tags else word.endswith("ów")


def _lacks_verb(before: list[str], language: Language) -> bool:
    """Whether the clause so far is only a phrase of time or place, which cannot stand alone."""
    clause: list[str] = []
    for word in reversed(before):
        is_boundary = word in ("", ":", "!", "?", "–", "—", '"', "„") or (
            word == "," and not (clause and clause[-1].isdigit())
        )
        if is_boundary:
            break
        if _part_of_speech(word, language) in _VERBS:
            return False
        clause.append(word)
        if word.istitle() and _part_of_speech(word, language) == "prep":
            return True
    else:
        return False
    opening = [_part_of_speech(word, language) for word in clause[-2:]]
    # A noun before the preposition makes a headline or a clinician's sentence: `Zwolnienie od`.
    return "prep" in opening and not (clause[-1][0].isupper() and opening[-1] in ("subst", "ger"))


@lru_cache(maxsize=1 << 16)
def _part_of_speech(word: str, language: Language) -> str:
    return language.part_of_speech(word.lower()) if word.isalpha() else ""
