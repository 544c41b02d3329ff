"""Precision and recall of applied rewrites on UD Polish-PDB: `running_text.py DATA [MODEL]`.

Precision is over all applied mentions: one that overlaps no `Abbr=Yes` token is wrong. Recall is
over abbreviated words, which leaves out symbols, initials and all-capital acronyms.
"""

import json
import re
import sys
from pathlib import Path

from abbr2words import abbr2words_with_replacements

from abbr_core import Expander


def words(lemma):
    return re.findall(r"[^\W_]+", lemma.lower())


def is_right(mention, gold, fields):
    """The treebank may cut one short form in several tokens."""
    expected = [word for token in gold for word in words(token["lemma"])]
    return bool(gold) and any(words(mention[field]) == expected for field in fields)


def is_abbreviated_word(token):
    short = token["short"]
    return short[0].isalpha() and not short.isupper() and words(token["lemma"]) != words(short)


def peer_rewrites(text):
    """abbr2words does not inflect, so what it writes stands for its lemma. It copies numbers."""
    return [
        {"start": found.start, "end": found.end, "lemma": re.sub(r"[\d.,]", "", found.text)}
        for found in abbr2words_with_replacements(text, lang="pl").replacements
    ]


def report(name, sentences, rewrites, fields):
    wanted = sum(is_abbreviated_word(token) for s in sentences for token in s["abbreviations"])
    applied = [
        (m, [t for t in s["abbreviations"] if t["start"] < m["end"] and m["start"] < t["end"]])
        for s, mentions in zip(sentences, rewrites, strict=True)
        for m in mentions
    ]
    right = [gold for mention, gold in applied if is_right(mention, gold, fields)]
    found = sum(is_abbreviated_word(token) for gold in right for token in gold)
    print(
        f"{name}, by {' or '.join(fields)}: precision {len(right) / len(applied):.1%} of "
        f"{len(applied)}, recall {found / wanted:.1%} of {wanted}"
    )


def main(data, model="pl"):
    lines = Path(data, "pl/ud-pdb-dev-abbreviations.jsonl").read_text("utf-8").splitlines()
    sentences = list(map(json.loads, lines))
    rows = Expander.load(model).expand(sentence["text"] for sentence in sentences)
    ours = [[mention for mention in row["mentions"] if mention["applied"]] for row in rows]
    # The treebank gives some short forms an inflected lemma: `im.` is `imienia`.
    for fields in (["lemma"], ["lemma", "form"]):
        report(model, sentences, ours, fields)
    report("abbr2words", sentences, [peer_rewrites(s["text"]) for s in sentences], ["lemma"])


if __name__ == "__main__":
    main(*sys.argv[1:])
