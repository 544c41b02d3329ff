"""Rebuilds the word lists that `Polish` ships: `python -m abbr_core.training.polish_counts DIR`.

DIR is the output of `unabbr tokenize` on Polish text.
"""

import sys
from collections import Counter
from collections.abc import Iterable
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds

from abbr_core.languages import polish, polish_inflection
from abbr_core.text.tokens import WORD, tokenize

_LEMMAS_KEPT = 30_000
_RAREST_COUNTED = 3
_LEAST_SHARE_ALONE = 0.1
_COMMON_PER_MILLION = 1.0
_TIMES_RARER = 3
_LETTERS = "abcćdefghijklłmnoóprsśtuvwzźż"


def count_words(batches: Iterable[pa.StringArray]) -> tuple[Counter[str], Counter[str]]:
    """How often each word occurs, and how often it stands between spaces, as no `ul.` does."""
    anywhere: Counter[str] = Counter()
    alone: Counter[str] = Counter()
    for notes in batches:
        tokens = tokenize(notes)
        types, words = tokens.types.to_pylist(), tokens.kind == WORD
        spaced = words & ~tokens.glued[:-1] & ~tokens.glued[1:]
        for counter, chosen in ((anywhere, words), (alone, spaced)):
            counts = np.bincount(tokens.type_id[chosen])
            for index in np.flatnonzero(counts).tolist():
                counter[types[index]] += int(counts[index])
    return anywhere, alone


def count_lemmas(words: Counter[str]) -> dict[str, float]:
    """Shares each word's count among its lemmas, in proportion to their counts so far."""
    choices = []
    for word, count in words.items():
        weights: dict[str, float] = {}
        for reading in polish.word_readings(word) if count >= _RAREST_COUNTED else ():
            weight = polish.plausibility(reading, word)
            weights[reading.lemma] = max(weight, weights.get(reading.lemma, 0))
        choices.append((count, weights))
    totals: dict[str, float] = {}
    for _ in range(4):
        previous, totals = totals, {}
        for count, weights in choices:
            shares = {lemma: w * previous.get(lemma, 1) for lemma, w in weights.items()}
            for lemma, share in shares.items():
                totals[lemma] = totals.get(lemma, 0) + count * share / sum(shares.values())
    return totals


def rare_forms(lemmas: Iterable[str], words: Counter[str]) -> set[str]:
    """The forms that a rival outnumbers, as `programu` does `programa`."""

    def count(form: str) -> int:
        return words[form] + words[form.capitalize()]

    return {
        form
        for lemma in filter(str.islower, lemmas)
        for rivals in polish_inflection.rival_forms(lemma)
        for form in rivals
        if _TIMES_RARER * (count(form) + 1) < max(map(count, rivals))
    }


def analyser_shorts(lemmas: Iterable[str]) -> list[str]:
    """Morfeusz cannot list its abbreviations, so it is asked about all that could be one."""
    tiny = ("".join(letters) for n in (1, 2, 3) for letters in product(_LETTERS, repeat=n))
    cut = (word[:n] for word in lemmas for n in range(4, min(len(word) - 1, 7)))
    return sorted(filter(polish.Polish().dictionary_senses, {*tiny, *map(str.lower, cut)}))


def write_counts(batches: Iterable[pa.StringArray]) -> None:
    anywhere, alone = count_words(batches)
    lemmas = [item for item in count_lemmas(anywhere).items() if item[0].isalpha()]
    lemmas.sort(key=lambda item: (-round(item[1]), item[0]))
    lines = (f"{lemma}\t{round(count)}\n" for lemma, count in lemmas[:_LEMMAS_KEPT])
    polish.LEMMA_COUNTS.write_text("".join(lines), "utf-8")
    rare = rare_forms((lemma for lemma, _ in lemmas[:_LEMMAS_KEPT]), anywhere)
    polish_inflection.RARE_FORMS.write_text("".join(f"{form}\n" for form in sorted(rare)), "utf-8")
    shorts = analyser_shorts(lemma for lemma, _ in lemmas[:_LEMMAS_KEPT])
    polish.ANALYSER_SHORTS.write_text("".join(f"{short}\n" for short in shorts), "utf-8")
    least = _COMMON_PER_MILLION * anywhere.total() / 1e6
    common = (
        f"{word}\n"
        for word, count in sorted(alone.items())
        if count >= least and word.islower() and len(word) <= polish.LONGEST_DOUBTFUL_WORD
        # Not `proc` with its dot forgotten, nor `pr` for PR.
        if count >= _LEAST_SHARE_ALONE * anywhere[word]
        if any(reading.lemma.islower() for reading in polish.word_readings(word))
    )
    polish.COMMON_WORDS.write_text("".join(common), "utf-8")


if __name__ == "__main__":
    _batches = ds.dataset(sys.argv[1]).to_batches(columns=["text"], batch_size=2000)
    write_counts(batch["text"] for batch in _batches)
