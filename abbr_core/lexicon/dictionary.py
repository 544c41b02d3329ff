"""Reads a site's own dictionary: a table of short forms and what they stand for."""

import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from abbr_core.corpus.files import Location, shown
from abbr_core.corpus.tables import Row, read_table
from abbr_core.errors import UnabbrError
from abbr_core.lexicon.senses import Sense

COLUMNS = {
    "short": ["abbreviation", "acronym", "short form", "abbr", "abbrev", "abr", "sf", "skrót",
              "skrot"],
    "lemma": ["long form", "expansion", "sense", "meaning", "long", "full form", "base form", "lf",
              "definition", "rozwinięcie", "rozwiniecie", "znaczenie", "lemat"],
    "form": ["inflected form", "inflected", "forma"],
    "frequency": ["freq", "count", "weight", "probability", "częstość", "liczba"],
    "variation": ["variations", "variants", "spellings"],
}  # fmt: skip
MAX_SHORT_LENGTH = 64

# What lists add for their readers: `hour(s)`, `axis – second vertebra`, `one name aka another`.
# So are a translation in brackets, and a full stop after a whole word.
_GLOSS = re.compile(
    r"(?<=[a-z])\(s\)$|(?<=[a-z])(?: aka | – (?=[a-z])).*"
    r"| \((?:z |od )?(?:ang|fr|łac|niem)\.:? [^()]*\)\.?$|(?<=[a-ząćęłńóśźż]{7})\.$"
)
_COUNTED = re.compile(r"(.+?)(?:_(\d+))?")
# A sense that was never seen in one spelling of its short form is unlikely there, not impossible.
_UNSEEN_SPELLING = 1


def read_dictionary(location: Location, encoding: str | None = None) -> list[Sense]:
    """Each distinct (short, lemma, form) once, with the file and row as its evidence."""
    table = read_table(location, COLUMNS, ("short", "lemma"), encoding)
    if not table.rows:
        raise UnabbrError(
            f"{table.name}: the dictionary has no entries. Add some, or leave it out."
        )
    senses = [_sense_of(row, table.name) for row in table.rows]
    if "variation" in table.columns:
        senses = list(_as_spelled(senses, [row["variation"] for row in table.rows]))
    merged: dict[tuple[str, str, str], Sense] = {}
    for sense in senses:
        first = merged.setdefault(key := (sense.short, sense.lemma.casefold(), sense.form), sense)
        if first is not sense and sense.frequency:
            merged[key] = replace(first, frequency=(first.frequency or 0) + sense.frequency)
    return list(merged.values())


def _sense_of(row: Row, name: str) -> Sense:
    short, lemma, form = (" ".join(row[column].split()) for column in ("short", "lemma", "form"))
    lemma, place = _GLOSS.sub("", lemma), f"{name}, row {row.number}"
    if not short or not lemma:
        missing = "long" if short else "short"
        raise UnabbrError(f"{place}: the {missing} form is empty. Fill it in, or remove the row.")
    if len(short) > MAX_SHORT_LENGTH:
        raise UnabbrError(
            f"{place}: the short form is over {MAX_SHORT_LENGTH} characters. "
            "Check that the columns are not swapped."
        )
    evidence = f"{posixpath.basename(shown(name))}:{row.number}"
    return Sense(short, lemma, form, _frequency_of(row["frequency"], place), evidence)


def _frequency_of(cell: str, place: str) -> float | None:
    if not cell:
        return None
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", cell):
        raise UnabbrError(
            f"{place}: the comma in the frequency {cell} may mark thousands or decimals. "
            "Write it without one."
        )
    try:
        number = float("".join(cell.split()).removesuffix("%").replace(",", "."))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise UnabbrError(f"{place}: the frequency is not a count or share, such as 12 or 0.4.")
    return number / 100 if cell.endswith("%") else number


def _as_spelled(senses: Sequence[Sense], variations: Sequence[str]) -> Iterator[Sense]:
    """Trades a normalised short form (`a_p`) for its counted spellings (`A/P_2|a/p_4`).

    A sense's frequency is shared out among them, so that `PT` and `pt` favour different senses.
    """
    entries: dict[str, list[tuple[Sense, Counter[str]]]] = defaultdict(list)
    for sense, cell in zip(senses, variations, strict=True):
        entries[sense.short].append((sense, _spellings_of(cell or sense.short.replace("_", "/"))))
    for group in entries.values():
        spellings = dict.fromkeys(spelling for _, counts in group for spelling in counts)
        for sense, counts in group:
            total = counts.total() + _UNSEEN_SPELLING * len(spellings)
            for spelling in spellings:
                share = (counts[spelling] + _UNSEEN_SPELLING) / total
                frequency = None if sense.frequency is None else sense.frequency * share
                is_attested = spelling in counts or not counts
                yield replace(sense, short=spelling, frequency=frequency, is_attested=is_attested)


def _spellings_of(cell: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for part in cell.split("|"):
        if counted := _COUNTED.fullmatch(part.strip().lstrip(".")):
            counts[counted[1]] += int(counted[2] or 1)
    # Beside `meds`, the dot of `meds.` is a sentence's.
    for dotted in [s for s in counts if s.count(".") == 1 and s.endswith(".") and s[:-1] in counts]:
        counts[dotted[:-1]] += counts.pop(dotted)
    return counts
