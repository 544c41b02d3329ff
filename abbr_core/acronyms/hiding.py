"""Turns a note that defines an acronym into the note that would not have."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from abbr_core.text.tokens import character_offsets

CONTEXT_CHARACTERS = 20_000
"""On each side of an example. It keeps a long note's examples from growing with its square."""

_CLOSING, _SEPARATOR = re.compile(r"[\"'’”]? ?[)\]]"), re.compile(r"[,;:]? ?")
_DASHES = "-‐‑–\n"


class Place(NamedTuple):
    """A stretch of a note that becomes one use of a short form."""

    start: int
    end: int
    short: str
    form: str
    """What the use stands for, where the note says it; otherwise empty."""
    definition: int
    """The index, within the note, of the definition that labels it."""
    tail: str = ""
    """What follows the short form: the bracket of `long form (SF; n = 12)` opens again."""


def definition_place(text: str, start: int, end: int, short: str, form: str, index: int) -> Place:
    """For a definition from the first of its two forms to the end of the second."""
    span = text[start:end]
    if span.count("(") + span.count("[") <= span.count(")") + span.count("]"):
        return Place(start, end, short, form, index)
    if closing := _CLOSING.match(text, end):
        return Place(start, closing.end(), short, form, index)
    separator = _SEPARATOR.match(text, end)
    opener = span[max(span.rfind("("), span.rfind("["))]
    return Place(start, separator.end() if separator else end, short, form, index, f" {opener}")


def searchable(text: str) -> str:
    """The text in lower case and without hyphens, each character still in its place."""
    text = text.replace("İ", "I").lower()
    for dash in _DASHES:  # several times faster than `translate`
        text = text.replace(dash, " ")
    return text


def repeats_of(long: str, folded_text: str) -> Iterator[tuple[int, int]]:
    """Where a long form stands as whole words, in the singular or with a final `s`."""
    sought = searchable(long)
    start = folded_text.find(sought)
    while start >= 0:
        end = start + len(sought)
        end += folded_text[end : end + 1] == "s"
        if not (folded_text[start - 1 : start].isalnum() or folded_text[end : end + 1].isalnum()):
            yield start, end
        start = folded_text.find(sought, end)


def without_overlaps(places: Sequence[Place]) -> list[Place]:
    """In order; of two that overlap, the one that begins first, and then the longer."""
    kept: list[Place] = []
    for place in sorted(places, key=lambda place: (place.start, -place.end)):
        if not kept or place.start >= kept[-1].end:
            kept.append(place)
    return kept


def hide(text: str, places: Sequence[Place]) -> tuple[str, list[int]]:
    """The text with each place's short form in it, and where each of those begins."""
    pieces, starts, length, position = [], [], 0, 0
    for place in places:
        pieces += [text[position : place.start], place.short, place.tail]
        starts.append(length + place.start - position)
        length, position = starts[-1] + len(place.short) + len(place.tail), place.end
    return "".join([*pieces, text[position:]]), starts


def contexts(text: str, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[bytes, bytes]]:
    """What stands on each side of each span, in UTF-8: encoding each would cost the most."""
    data = text.encode()
    at = range(len(data) + 1) if text.isascii() else character_offsets(data)
    for start, end in spans:
        first, last = max(start - CONTEXT_CHARACTERS, 0), min(end + CONTEXT_CHARACTERS, len(text))
        yield data[at[first] : at[start]], data[at[end] : at[last]]
