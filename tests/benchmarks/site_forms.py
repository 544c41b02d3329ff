"""How often a site's dictionary gets the wrong inflection: `site_forms.py DATA`.

A dictionary abbreviates the commonest nouns and adjectives of the medical exam's held-out
questions. Each use is cut short, one at a time, and `expand` must give the authors' form back.
"""

import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from abbr_core import Expander
from abbr_core.languages import get_language
from abbr_core.training.definition_judge import read_notes
from abbr_core.training.forms.sources import is_held_out

POLISH = get_language("pl")
WORD = re.compile(r"(?<![\w-])[a-ząćęłńóśźż]{7,}(?![\w-])")
BOILERPLATE = ("prawidł", "odpowie")
SHORTEST_QUESTION, LEMMAS, MOST_CUTS = 60, 900, 25


def uses_in(questions):
    uses = defaultdict(list)
    for text in questions:
        for found in WORD.finditer(text):
            word, lemma = found[0], POLISH.lemma(found[0])
            is_nominal = POLISH.part_of_speech(word) in ("subst", "adj")
            if is_nominal and word not in POLISH.function_words and word[:4] == lemma[:4]:
                uses[lemma].append((text[: found.start()], word, text[found.end() :]))
    return uses


def dictionary_of(uses):
    """Each lemma's shortest beginning that ends in a consonant and is no word."""
    lemmas = {}
    for lemma in sorted(uses, key=lambda lemma: -len(uses[lemma]))[:LEMMAS]:
        cuts = (lemma[:size] for size in range(5, len(lemma) - 1))
        cut = next((c for c in cuts if c[-1] not in "aąeęioóuy" and not POLISH.is_word(c)), None)
        if cut and not lemma.startswith(BOILERPLATE):
            lemmas.setdefault(f"{cut}.", lemma)
    return {lemma: short for short, lemma in lemmas.items()}


def main(data):
    notes = (note["text"] for note in read_notes(Path(data, "pl/medical-exam.jsonl.zst")))
    questions = {text.partition("\n")[0] for text in notes if is_held_out(text)}
    uses = uses_in(sorted(text for text in questions if len(text) > SHORTEST_QUESTION))
    shorts = dictionary_of(uses)
    cases = [
        (left, word, f"{left}{shorts[lemma]}{right.removeprefix('.')}")
        for lemma, own in uses.items()
        if lemma in shorts
        for left, word, right in random.Random(0).sample(own, min(MOST_CUTS, len(own)))
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "site.csv")
        path.write_text("short,lemma\n" + "".join(f"{s},{k}\n" for k, s in shorts.items()), "utf-8")
        rows = Expander.load("pl", dictionary=path).expand(case[2] for case in cases)
    applied, wrong = Counter(), Counter()
    for (left, word, _), row in zip(cases, rows, strict=True):
        for mention in row["mentions"]:
            if mention["start"] == len(left) and mention["applied"]:
                kind = POLISH.part_of_speech(word)
                applied[kind] += 1
                wrong[kind] += mention["form"].lower() != word
    for kind, count in applied.most_common():
        print(f"{kind}: {wrong[kind]} of {count} wrong, {wrong[kind] / count:.1%}")


if __name__ == "__main__":
    main(sys.argv[1])
