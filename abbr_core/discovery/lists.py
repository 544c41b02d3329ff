"""The expansion lists of Mykowiecka and Marciniak (2019) that need no labels.

AL holds every word of the corpus that a short form could abbreviate, and the pairs of words that it
could be the initials of. SL holds those of them whose vector is similar to the short form's.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import unit_rows
from abbr_core.discovery.candidates import Candidate
from abbr_core.discovery.lemmas import lemma_of
from abbr_core.discovery.vectors import Vectors
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.senses import VOWELS, holds_in_order, key_of

LISTS = pa.schema(
    [
        ("short", pa.string()),
        ("form", pa.string()),
        ("lemma", pa.string()),
        ("count", pa.int64()),
        ("similarity", pa.float32()),
        ("in_sl", pa.bool_()),
    ]
)

_LEAST_PAIR_COUNT = 3
_MOST_PAIRS = 30
_CONSONANTS = re.compile(f"[^{VOWELS}]+")


def abbreviates(short: str, word: str, language: Language) -> bool:
    """By keeping its beginning, or with no dot its first letter and consonants to the last."""
    letters = short.lower().removesuffix(".")
    if len(word) <= len(letters):
        return False
    if word.startswith(letters):
        return word[len(letters) - 1 : len(letters) + 1] not in language.digraphs
    contracts = short == letters and _CONSONANTS.fullmatch(letters[1:])
    same_ends = (word[0], word[-1]) == (letters[0], letters[-1])
    return bool(contracts and same_ends and holds_in_order(word[1:-1], letters[1:-1]))


def expansion_lists(
    candidates: Sequence[Candidate],
    words: pa.Table,
    pairs: pa.Table,
    vectors: Vectors,
    language: Language,
    least_similarity: float,
) -> pa.Table:
    """`words` and `pairs` are counts, the most frequent first."""

    @cache
    def lemma(form: str) -> str:
        known = all(language.is_word(word) for word in form.split())
        return lemma_of(form, language) if known else ""

    words = words.select(["word", "count"]).filter(pc.utf8_is_lower(words["word"]))
    rows: list[dict[str, Any]] = [
        {"short": candidate.short, "form": form, "lemma": lemma(form), "count": count}
        for candidate in candidates
        for found in (_words(candidate, words, language), _pairs(candidate, pairs, language))
        for form, count in found
        if lemma(form)
    ]
    table = pa.Table.from_pylist(rows, LISTS).combine_chunks()
    centred = vectors.centred()
    shorts = vectors.rows([row["short"].lower().removesuffix(".") for row in rows])
    first, last = (vectors.rows([row["form"].split()[at] for row in rows]) for at in (0, -1))
    similarity = np.einsum("ij,ij->i", centred[shorts], unit_rows(centred[first] + centred[last]))
    return pa.table([*table.columns[:4], similarity, similarity > least_similarity], LISTS)


def _words(candidate: Candidate, words: pa.Table, language: Language) -> Iterator[tuple[str, int]]:
    letters = candidate.word.lower()
    found = words.filter(pc.starts_with(words["word"], letters[0]))
    found = found.filter(
        pc.or_(pc.starts_with(found["word"], letters), pc.ends_with(found["word"], letters[-1]))
    )
    for word, count in zip(found["word"].to_pylist(), found["count"].to_pylist(), strict=True):
        if abbreviates(candidate.short, word, language) and word not in language.function_words:
            yield word, count


def _pairs(candidate: Candidate, pairs: pa.Table, language: Language) -> list[tuple[str, int]]:
    if len(letters := key_of(candidate.word)) != 2:
        return []
    fits = pc.match_substring_regex(pairs["pair"], rf"^{letters[0]}\S* {letters[1]}\S\S")
    found = pairs.filter(pc.and_(fits, pc.greater_equal(pairs["count"], _LEAST_PAIR_COUNT)))
    return [
        (row["pair"], row["count"])
        for row in found.to_pylist()
        if row["pair"].split()[1] not in language.function_words
    ][:_MOST_PAIRS]
