"""What the cues of rival senses catch and cost: `rival_senses.py DATA`, the English folder.

Where a note spells out a sense that one of the dictionaries lists, it is abbreviated. Each sense of
those letters is then tried as a site's only one: the author's is right, and any other wrong.
Only half of the notes are scored; the cues were revised with the errors of the other half in view.
"""

import re
import sys
import zlib
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from abbr_core.expansion.decisions import Decisions
from abbr_core.expansion.rivals import contested
from abbr_core.lexicon.dictionary import read_dictionary
from abbr_core.lexicon.rivals import rivals_by_short
from abbr_core.text.mentions import Mentions
from abbr_core.training.definition_judge import read_notes

CORPORA = "sample-notes", "trial-reports"
REACH = 100


def senses_in(folder):
    """Those of several words: one word is seldom what its note would have abbreviated."""
    senses = defaultdict(set)
    for path in sorted(folder.iterdir()):
        for sense in read_dictionary(path):
            if sense.short in rivals_by_short("en") and " " in sense.lemma:
                senses[sense.short].add(sense.lemma.lower())
    return senses


def are_rewordings(one, other):
    stems = [{word[:4] for word in re.findall(r"\w+", name)} for name in (one, other)]
    return 2 * len(stems[0] & stems[1]) >= min(map(len, stems))


def trials(text, senses):
    """Each (left, short, right, lemma, whether that is the author's)."""
    folded = text.lower()
    for short, lemmas in senses.items():
        for meant in sorted(lemmas):
            if meant in folded and (found := re.search(rf"\b{re.escape(meant)}\b(?! \()", folded)):
                start, end = found.span()
                place = text[max(start - REACH, 0) : start], short, text[end : end + REACH]
                yield *place, meant, True
                yield from ((*place, s, False) for s in lemmas if not are_rewordings(s, meant))


def vetoed(asked):
    left, short, right, lemma, _ = zip(*asked, strict=True)
    decisions = Decisions.unresolved(Mentions.from_contexts(left, short, right))
    decisions.set(slice(None), lemma=lemma)
    found = np.zeros(len(asked), bool)
    for rows, _ in contested(decisions, np.ones(len(asked), bool), "en"):
        found[rows] = True
    return found


def main(data):
    senses = senses_in(Path(data, "dictionaries"))
    for corpus in CORPORA:
        notes = read_notes(Path(data, f"{corpus}.jsonl.zst"))
        unread = (note["text"] for note in notes if zlib.crc32(note["text"][:80].encode()) % 2)
        asked = [trial for text in unread for trial in trials(text, senses)]
        tally = Counter(zip((trial[-1] for trial in asked), vetoed(asked), strict=True))
        for is_right, kind in ((False, "wrong"), (True, "right")):
            held, total = tally[is_right, True], tally[is_right, True] + tally[is_right, False]
            print(f"{corpus}: {held} of {total} {kind} senses held back ({held / total:.1%})")


if __name__ == "__main__":
    main(*sys.argv[1:])
