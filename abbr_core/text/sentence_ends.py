"""Whether an abbreviation's dot also ends its sentence."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from abbr_core.arrays import Bools, Ints, is_any
from abbr_core.languages.polish_words import MONTHS
from abbr_core.languages.protocol import Language
from abbr_core.languages.word_classes import nominative_tags
from abbr_core.text.cues import is_capitalised, tokens_among
from abbr_core.text.mentions import Mentions
from abbr_core.text.sentence_starts import Gap, opens_sentence, traits_of
from abbr_core.text.tokens import NUMBER, SYMBOL, WORD

_LOOK_BACK, _CLAUSE_REACH, _BRACKET_REACH, _LOOK_AHEAD = 12, 20, 40, 10
_BATCH = 4096
_WITHIN_DATES = MONTHS | {"dnia", "dniem", "dniu"}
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
    is_bracketed = close_asides(mentions)
    ends = (ends_line & ~is_bracketed) | is_ellipsis
    ends |= (tokens.kinds(word) == SYMBOL) & (tokens.initials(word) >= 0x2600)  # an emoji
    # `2)` opens the next item of a list, unless it closes a bracket: `(sobota, godz. 16)`.
    numbered = (tokens.kinds(following) == NUMBER) & (tokens.initials(near[:, 1]) == ord(")"))
    numbered &= ~tokens.glued[following]  # a footnote's number
    marks = tokens.initials(mentions.take(numbered).neighbours(_LOOK_BACK, 0))[:, ::-1]
    depth = np.cumsum((marks == ord("(")).astype(int) - (marks == ord(")")), axis=1)
    ends[numbered] |= (depth <= 0).all(axis=1)

    is_number = (tokens.kinds(word) == NUMBER) & (skipped == 0)
    doubtful = np.flatnonzero((capital | is_number) & ~ends & ~is_bracketed)
    for rows in (doubtful[at : at + _BATCH] for at in range(0, len(doubtful), _BATCH)):
        gaps = _gaps(mentions.take(rows), word[rows], may_lead[rows], language)
        ends[rows] = [opens_sentence(gap, language) for gap in gaps]
    result: Bools = ends
    return result


def close_asides(mentions: Mentions) -> Bools:
    """Last in brackets that opened within a sentence, whose own dot would follow them."""
    tokens = mentions.tokens
    closes = is_any(tokens.initials(_past_markup(mentions).neighbours(0, 1)[:, 0]), ")]")
    before = mentions.take(closes).neighbours(_BRACKET_REACH, 0)[:, ::-1]
    rows, is_opener = np.arange(len(before)), is_any(tokens.initials(before), "([")
    opener = before[rows, is_opener.argmax(axis=1)]
    is_sentence = tokens.opens_line(opener) | is_any(tokens.initials(opener - 1), ".!?")
    is_sentence &= is_opener.any(axis=1) & is_capitalised(tokens, opener + 1)
    closes[closes] = ~is_sentence
    return closes


def _gaps(mentions: Mentions, word: Ints, may_lead: Bools, language: Language) -> Iterator[Gap]:
    tokens, before = mentions.tokens, mentions.neighbours(_CLAUSE_REACH, 0)
    wrapped = (tokens.kinds(before + 1) == WORD) & ~is_capitalised(tokens, before + 1)
    wrapped |= tokens_among(tokens, before, language.prepositions | _WITHIN_DATES)
    line = np.where(tokens.opens_line(before + 1) & ~wrapped, -1, before)
    ahead = Mentions(tokens, word, word).neighbours(0, _LOOK_AHEAD)
    ahead[:, 2:][tokens.opens_line(ahead[:, 2:]) & is_capitalised(tokens, ahead[:, 2:])] = -1
    sides = (
        np.array(tokens.spellings(side.ravel()).to_pylist(), object).reshape(side.shape).tolist()
        for side in (before[:, -_LOOK_BACK:], line, ahead)
    )
    return map(Gap, *sides, may_lead.tolist(), strict=True)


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
    return is_ordinary or not traits_of(following, language).is_noun_like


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
    if not word.istitle() or len(word) == 1 or traits_of(word, language).is_noun_like:
        return False
    return not nominative_tags(word, language)  # `Musiał` is also a surname
