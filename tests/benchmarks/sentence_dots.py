"""How often `expand` knows whether a dot also ends its sentence: `sentence_dots.py DATA`.

A unit that a corpus writes out before a capital or a number is shortened, so that `roku Sejm` and
`roku. Sejm` both become `r. Sejm`. The author's full stop, or its absence, is the answer.
"""

import re
import sys
import zlib
from collections import Counter
from pathlib import Path

from abbr_core import Expander
from abbr_core.training.definition_judge import read_notes

CORPORA = "news-articles", "wikipedia", "balanced", "news-leads", "mixed"
SHORTS = {
    word: short
    for words, short in [
        ("dolarów", "dol."),
        ("godzin godziny", "godz."),
        ("miesiące miesięcy", "mies."),
        ("procent", "proc."),
        ("roku", "r."),
        ("sztuk", "szt."),
        ("tygodni", "tyg."),
        ("tysiąca tysiące tysięcy", "tys."),
        ("wieku", "w."),
    ]
    for word in words.split()
}
PLACE = re.compile(rf'(?<=[\dIVX] )({"|".join(SHORTS)})(\.?)(?= [„"]?[A-ZĆŁŚŹŻ\d])')


def cases(data):
    """Each distinct (left, shortened rest, whether the sentence ends)."""
    found = {}
    for corpus in CORPORA:
        for note in read_notes(Path(data, f"pl/{corpus}.jsonl.zst")):
            for place in PLACE.finditer(text := note["text"]):
                left, right = text[: place.start()][-200:], text[place.end() :][:160]
                case = left, SHORTS[place[1]] + right, bool(place[2])
                found.setdefault((left[-14:], right[:15]), case)
    return list(found.values())


def main(data):
    asked, tally = cases(data), Counter()
    rows = Expander.load("pl").expand(left + rest for left, rest, _ in asked)
    for (left, _, ends), row in zip(asked, rows, strict=True):
        for mention in row["mentions"]:
            if mention["start"] == len(left) and mention["applied"]:
                kept = row["text"][mention["end"]] == "."
                tally[zlib.crc32(left.encode()) % 2, ends, kept] += 1
    for half, role in enumerate(("development", "other")):
        for ends, fault in ((False, "stops added"), (True, "stops lost")):
            wrong, right = tally[half, ends, not ends], tally[half, ends, ends]
            print(f"{role} half: {wrong} {fault} in {wrong + right}")


if __name__ == "__main__":
    main(*sys.argv[1:])
