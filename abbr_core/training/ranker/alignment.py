"""Shares a phrase's label out among its pieces."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from abbr_core.lexicon.senses import holds_in_order, key_of
from abbr_core.ranker.learnt import KEPT


class Label(NamedTuple):
    form: str
    lemma: str
    """`KEPT` where the piece is not an abbreviation."""


def align(pieces: Sequence[str], form: str, lemma: str) -> list[Label] | None:
    """One label a piece; nothing where the words cannot be told apart."""
    forms, lemmas = form.split(), lemma.split()
    if len(pieces) == 1:
        return [_label(pieces[0], form, lemma)]

    @cache
    def best(piece: int, word: int) -> tuple[float, tuple[int, ...]]:
        if piece == len(pieces) or word == len(forms):
            return (0.0 if (piece, word) == (len(pieces), len(forms)) else -1e9), ()
        options = []
        for end in range(word + 1, min(word + 5, len(forms)) + 1):
            score, ends = best(piece + 1, end)
            options.append((score + _likeness(pieces[piece], forms[word:end]), (end, *ends)))
        return max(options)

    score, ends = best(0, 0)
    if score < 0 or len(forms) != len(lemmas):
        return None
    return [
        _label(piece, " ".join(forms[start:end]), " ".join(lemmas[start:end]))
        for piece, start, end in zip(pieces, (0, *ends), ends, strict=False)
    ]


def _label(piece: str, form: str, lemma: str) -> Label:
    # PolEval sometimes gives a whole word its lemma too, as in `tys. lat.`: `tysiąc rok`.
    is_kept = key_of(form) == key_of(piece) == key_of(lemma)
    return Label(piece, KEPT) if is_kept else Label(form, lemma)


def _likeness(piece: str, words: Sequence[str]) -> float:
    """High where the piece's letters run through the words and begin each of them."""
    key, lower = key_of(piece), [word.lower() for word in words]
    if not (lower[0].startswith(key[:1]) and holds_in_order("".join(lower), key)):
        return -0.5 * len(words)
    return 1.0 + sum(0.5 if word[0] in key[1:] else -0.5 for word in lower[1:])
