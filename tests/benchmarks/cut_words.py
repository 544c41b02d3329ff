"""Whether `expand` misreads medical words that are cut short: `cut_words.py DATA`.

Each word of the medical exam that begins with one of the lexicon's short forms is cut to it, one at
a time, as `brzucha` is to `br.`. The commonest misreadings are printed, for the lexicon's sake.
"""

import random
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from abbr_core import Expander
from abbr_core.languages import get_language
from abbr_core.training.definition_judge import read_notes

POLISH = get_language("pl")
WORD = re.compile(r"(?<![\w-])[a-ząćęłńóśźż]{5,}(?![\w-])")
FEWEST_USES, MOST_CUTS = 3, 12


def cuts(texts):
    """Each (left, short, right, lemma), for nouns, adjectives and adverbs."""
    shorts, places = {sense.short.removesuffix(".") for sense in POLISH.senses}, defaultdict(list)
    for text in texts:
        for found in WORD.finditer(text):
            word = found[0]
            for short in shorts & {word[:size] for size in range(2, len(word) - 1)}:
                if short[-1] not in "aąeęioóuy":
                    places[short, POLISH.lemma(word)].append((text, *found.span()))
    draw = random.Random(0)
    for (short, lemma), uses in sorted(places.items()):
        if len(uses) >= FEWEST_USES and POLISH.part_of_speech(lemma) in ("adj", "adv", "subst"):
            for text, start, end in draw.sample(uses, min(len(uses), MOST_CUTS)):
                yield text[:start], f"{short}.", text[end:].removeprefix("."), lemma


def in_sentence(left, short, right, lemma):
    return re.split(r"\n|\. ", left)[-1], short, re.split(r"\n|(?<=\.) ", right)[0], lemma


def is_same(given, lemma):
    """Endings aside."""
    size = max(4, min(len(given), len(lemma)) - 4)
    return given[:size].lower() == lemma[:size]


def main(data):
    notes = read_notes(Path(data, "pl/medical-exam.jsonl.zst"))
    whole, expander = list(cuts(note["text"] for note in notes)), Expander.load("pl")
    for name, cases in (("question", whole), ("sentence", [in_sentence(*c) for c in whole])):
        rows = expander.expand("".join(case[:3]) for case in cases)
        misread = Counter(
            f"{short} as {mention['lemma']}"
            for (left, short, _, lemma), row in zip(cases, rows, strict=True)
            for mention in row["mentions"]
            if mention["start"] == len(left) and mention["applied"]
            if not is_same(mention["lemma"], lemma)
        )
        print(f"in its {name}: {misread.total()} of {len(cases)} misread", misread.most_common(8))


if __name__ == "__main__":
    main(*sys.argv[1:])
