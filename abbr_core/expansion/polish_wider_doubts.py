"""Doubts about Polish senses that take all mentions at once, most to read their whole note."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow.compute as pc

from abbr_core.arrays import Bools, flags, is_any
from abbr_core.grammar.governors import before_numbers
from abbr_core.text.cues import follow_any, is_capitalised, tokens_among
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER, WORD

_SPANS = "miesiąc|tydzień|godzina|minuta"
MEASURE = r"\w*(metr|gram|litr|bajt|piksel|herc|wat|wolt)( \w+)?|procent|tona|" + _SPANS
_TOPICS = {
    "kodeks .*": r"\bart(\b|yku)|§|kodeks|\bprzepis|\bsąd(u|em|ow|zie)?\b",
    "punkt (bazowy|procentowy)": r"%|proc|st[oó]p|marż|bank|inflac|sondaż|(\bo \S|\d,)\S* p[pb]\b",
}
"""For each pattern of lemmas, the words of which its note has some."""
_OFF_TOPIC = "the note is on another subject"
_TESTIMONY, _TESTIMONY_REACH = r"\bzezna|przesłucha", 60
_PROVISIONS = (
    r"\bart\b|§|\bpkt|mowa w|paragraf|postanowie[nń]|przepis\w*\sust|regulamin|ustaw|zastrzeż"
    "|(dodaje|skreśla|stosuje|uchyla) się"
)
_NEVER_OF_LIPS = frozenset({"w", "we"})
# `ok`, `rys`, `dług`, `kat`, `lok` and `par` are words too.
_SHORTS_LIKE_WORDS = "około|rysunek|długość|kategoria|lokal|paragraf"
_ITEM_REACH, _CHANGE_REACH = 200, 60
_CLOCK = r"((^|\s)o (1?\d|2[0-4])|\d:\d\d) ?¤"
_CHANGE = "dłuż|krót|mniej|późn|przesu|skr[aó]c|szybciej|wcześniej|więcej|większ"
_AFTER_EARLY_YEARS = frozenset({"n", "naszej", "p", "przed", "ż", "życia"})


def _are_off_topic(mentions: Mentions, topic: str) -> Bools:
    """Two or three letters after a number are a unit of every trade: `8 kpc`, `300 pb`, `5 pp.`."""
    is_bare = flags(pc.match_substring_regex(mentions.short, r"^[^.\s]{2,3}\.?$"))
    return is_bare & before_numbers(mentions)[1] & ~_are_on_topic(mentions, topic)


def _are_on_topic(mentions: Mentions, topic: str) -> Bools:
    notes, which = np.unique(mentions.note, return_inverse=True)
    on_topic = pc.match_substring_regex(mentions.tokens.notes.take(notes), topic, ignore_case=True)
    return flags(on_topic)[which]


def _follow_markup(mentions: Mentions) -> Bools:
    """In `5&nbsp;zł` and `<b>2</b> kg`, the form would not agree with the number."""
    tokens, last = mentions.tokens, mentions.neighbours(1, 0)[:, 0]
    ends_entity = (tokens.initials(last) == ord(";")) & tokens.glued[mentions.first]
    follow: Bools = ends_entity | is_any(tokens.initials(last), ">*")
    return follow


def _are_in_testimony(mentions: Mentions) -> Bools:
    """`Św. Anna Lis zeznała`"""
    around = mentions.surroundings(_TESTIMONY_REACH, " ")
    return flags(pc.match_substring_regex(around, _TESTIMONY, ignore_case=True))


def _may_be_lips(mentions: Mentions) -> Bools:
    """`Płukanie ust 3 razy`, in a note that names no provision, and `z ust jednego z posłów`."""
    tokens, (last, following) = mentions.tokens, mentions.neighbours(1, 1).T
    found: Bools = (tokens.kinds(last) == WORD) & ~follow_any(mentions, _NEVER_OF_LIPS)
    in_words = (tokens.kinds(following) == WORD) & ~is_capitalised(tokens, following)
    found[found] = in_words[found] | ~_are_on_topic(mentions.take(found), _PROVISIONS)
    return found


def _may_be_times(mentions: Mentions) -> Bools:
    """`3 r. dziennie` and `1 r., 1 w.` count doses. A year of one digit is of a life or an era."""
    tokens, (last, following) = mentions.tokens, mentions.neighbours(1, 1).T
    found: Bools = (tokens.kinds(last) == NUMBER) & (tokens.end[last] - tokens.start[last] == 1)
    found &= tokens.initials(mentions.first) == ord("r")
    found[found] = ~tokens_among(tokens, following[found], _AFTER_EARLY_YEARS)
    return found


def _may_tell_the_time(mentions: Mentions) -> Bools:
    """`przyjęty o 10 godz.` and `10:30 godz.`, but not `wydłużono o 10 godz.`."""
    found: Bools = mentions.tokens.kinds(mentions.neighbours(1, 0)[:, 0]) == NUMBER
    around = mentions.take(found).surroundings(_CHANGE_REACH)
    at_a_time, by_so_much = (
        flags(pc.match_substring_regex(around, p, ignore_case=True)) for p in (_CLOCK, _CHANGE)
    )
    found[found] = at_a_time & ~by_so_much
    return found


def _end_list_items(mentions: Mentions) -> Bools:
    """`1. Morfologia ok. 2. Mocz`: the number is the next item's, or the next line's."""
    tokens, (number, mark, word) = mentions.tokens, mentions.neighbours(0, 3).T
    found: Bools = (tokens.kinds(number) == NUMBER) & is_any(tokens.initials(mark), ".)")
    found &= (tokens.kinds(word) == WORD) & ~tokens.opens_line(word)
    found &= tokens.end[number] - tokens.start[number] <= 2
    lefts = mentions.take(found).contexts(_ITEM_REACH)[0].to_pylist()
    labels = (tokens.spellings(places[found]).to_pylist() for places in (number, mark))
    found[found] = [
        bool(re.search(rf"(^|\n|[.:] ) *{int(own) - 1}{re.escape(end)} ", left))
        for left, own, end in zip(lefts, *labels, strict=True)
    ]
    found |= tokens.opens_line(number) & (tokens.kinds(number) == NUMBER)
    return found


WIDER_DOUBTS: list[tuple[Callable[[Mentions], Bools], str, str]] = [
    *((partial(_are_off_topic, topic=t), pattern, _OFF_TOPIC) for pattern, t in _TOPICS.items()),
    (_follow_markup, f"{MEASURE}|złoty|milion|miliard", "markup may hide its number"),
    (_are_in_testimony, "święty", "it may be a witness"),
    (_may_be_lips, "ustęp", "it may be an ordinary word"),
    (_may_be_times, "rok", "it may count doses"),
    (_may_tell_the_time, "godzina", "it may be a time of day"),
    (_end_list_items, _SHORTS_LIKE_WORDS, "it may be a word that ends a list's item"),
]
"""Each test, a pattern of the lemmas that it is for, and the reason that provenance gives."""
