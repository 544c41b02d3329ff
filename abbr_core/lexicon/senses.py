"""A short form's senses, and the format of the lexicons that we write."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntFlag
from functools import lru_cache
from pathlib import Path


class Cue(IntFlag):
    """What stands beside a mention."""

    ANYWHERE = 1
    AFTER_NUMBER = 2
    AFTER_YEAR = 4
    AFTER_ROMAN = 8
    AFTER_SLASH = 16
    AFTER_NAME = 32
    BEFORE_NUMBER = 64
    BEFORE_NAME = 128
    BEFORE_WORD = 256
    BEFORE_MORE = 512
    BEFORE_LETTER = 1024
    BEFORE_SENTENCE = 2048
    """The capital after its dot begins no name."""
    IN_BRIEF_NOTE = 4096
    """Its note has too few words to show whether it is clinical."""


LEXICON_CUES = [cue for cue in Cue if cue < Cue.BEFORE_SENTENCE]
FORWARD_CUES = (
    Cue.BEFORE_NUMBER | Cue.BEFORE_NAME | Cue.BEFORE_WORD | Cue.BEFORE_MORE | Cue.BEFORE_LETTER
)
NUMERIC_CUES = (
    Cue.AFTER_NUMBER | Cue.AFTER_YEAR | Cue.AFTER_ROMAN | Cue.AFTER_SLASH | Cue.BEFORE_NUMBER
)
AMOUNT_CUES = Cue.AFTER_NUMBER | Cue.AFTER_SLASH
"""Where a unit stands."""

VOWELS = "aąeęioóuy"

SETTLED_CONFIDENCE = 0.99
"""Of a sense that its cues leave without a rival."""

# In a lexicon, `_` stands for the short form.
_PATTERNS = ["_", "9_", "Y_", "X_", "/_", "A_", "_9", "_A", "_a", "_x", "_b"]
_CUE_PATTERNS = dict(zip(_PATTERNS, LEXICON_CUES, strict=True))


@dataclass(frozen=True, slots=True)
class Sense:
    """One thing that a short form can stand for."""

    short: str
    """As it is written, with its dots."""
    lemma: str
    form: str = ""
    """The only form that it takes; empty where the lemma inflects to fit."""
    frequency: float | None = None
    """A count or share, comparable among one short form's senses from one source."""
    evidence: str = ""
    """Where the entry stands, such as `site.csv:12`."""
    needs: int = Cue.ANYWHERE
    """The sense is only applied beside one of these cues."""
    settled_by: int = 0
    """Beside one of these cues, the short form has no other sense."""
    domain: str = ""
    """`clinical` or `general` for a sense that is out of place in the other kind of note."""
    is_attested: bool = True
    """False where a dictionary counts spellings, and saw this one for other senses only."""

    def needs_in(self, clinical: bool) -> int:
        """`needs`, in a note of that kind; 0 where the sense has no place."""
        return 0 if self.domain == ("general" if clinical else "clinical") else int(self.needs)

    def settled_in(self, clinical: bool) -> int:
        return self.settled_by & self.needs_in(clinical)


def read_lexicon(path: Path) -> list[Sense]:
    """Reads lines of `spellings | lemma | cues | domain | form`; `#` begins a comment line.

    Spellings are separated by commas, and a short form's commonest sense comes first. Cues are
    patterns such as `9_` (after a number); `!` marks one that settles the sense.
    """
    senses = []
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        if not line or line.startswith("#"):
            continue
        cells = [cell.strip() for cell in line.split("|")]
        spellings, lemma, cues, domain, form = cells + [""] * (5 - len(cells))
        needs = settled_by = 0
        for pattern in cues.split() or ["_"]:
            cue = int(_CUE_PATTERNS[pattern.rstrip("!")])
            needs |= cue
            settled_by |= cue * pattern.endswith("!")
        evidence = f"{path.name}:{number}"
        senses += [
            Sense(short, lemma, form, None, evidence, needs, settled_by, domain)
            for short in spellings.split(", ")
        ]
    return senses


def holds_in_order(text: str, letters: Iterable[str]) -> bool:
    """Whether the text has all these letters in this order, whatever lies between them."""
    rest = iter(text)
    return all(letter in rest for letter in letters)


@lru_cache(maxsize=1 << 15)
def key_of(short: str) -> str:
    """What the spellings of one short form have in common: `M. in.` and `m.in` give `min`."""
    return "".join(short.lower().replace(".", " ").split())
