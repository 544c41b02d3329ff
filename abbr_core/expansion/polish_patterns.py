"""Set patterns that leave a Polish short form one sense, though a model is shy of it.

A letter has many senses in PolEval's labels, so its best guess seldom reaches the threshold alone.
"""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from abbr_core.arrays import flags
from abbr_core.expansion.decisions import Decisions
from abbr_core.languages.polish_words import MONTHS

_CONFIDENCE, _REACH = 0.95, 48
_EVIDENCE = "a set pattern"

# Not the number of a name (`T-64`, `ID.5`), nor one that opens with a zero.
_AMOUNT = r"(^|[\s(\[•/x×–])([1-9]\d*|0)([,.]\d+)?\s$"
# Feeds cut a text in the middle of a word, and `do 12 l…` were years.
_GOES_ON = r"^\s*[A-Za-zÀ-ž)\],;/•]"
_PATIENT = r"(?i:pacjent|chor[aeyą]|kobie[tc]|mężczy[zź]n|chłop|dziewcz|dzieck)\pL*,? \(?$"
_PART_OF_A_YEAR = (
    "(styczni|marc|kwietni|maj|czerwc|lipc|sierpni|wrześni|październik|grudni)u|lutym|listopadzie"
    r"|(końc|kon|kwarta|początk|połow|półrocz)\S+|kw\."
)
_MENTIONED = r"(badani|chor|dolegliwoś|lecz|lek|objaw|pacjen|powod|przyczyn|schorze|zmian)"
_EXAMINED = (
    "dodatkow|EKG|fizykaln|ginekolog|hist|kontroln|lab|MR|neurolog|obrazow|per |(pod|przed)miotow"
    "|RTG|TK|USG"
)
_INSTITUTION = r"(Szpital|Klini[kc]|Instytu|Centrum|Uniwersyte|Fundacj)\pL*( \p{Lu}\pL+)* $"


class _Pattern(NamedTuple):
    short: str
    lemma: str
    before: str
    after: str
    least: float = 0.4
    """Of the model's confidence. At 0, the pattern also lifts the caution for clinical notes."""
    form: str = ""
    leads: bool = False


_PATTERNS = [
    _Pattern("m", "metr", _AMOUNT, _GOES_ON),
    _Pattern("m", "metr", r"\((ok\. )?[1-9]\d{2,3}\s$", r"^[),]", 0.1),
    _Pattern("m", "metr", r"\d\s?$", r"^\s(n\. ?p\. ?m|nad poziomem)", 0.1),
    _Pattern("g", "gram", r"(^|[\s(•–])[1-9]\d{1,2}\s?$", _GOES_ON),  # `5g` is a network
    _Pattern("t", "tona", _AMOUNT + r"|(mln|mld|tys\.) $", _GOES_ON, 0.6),
    _Pattern("l", "litr", r"\d,\d+\s$", _GOES_ON),
    _Pattern("l.", "rok", r"\p{Lu}\pL*\.?,? \(?\+? ?\d{1,2} ?$", r"^\)"),
    _Pattern("l.", "rok", _PATIENT, r"^ ?\d{1,2}([ ),]|$)", 0, "lat"),
    _Pattern("w.", "wiek", r"(^|[\s(/–-])[IVX]*[VX]I* $", ""),
    _Pattern("s.", "strona", r"([(\[]|, )$", r"^ ?\d+([)\].,;:–-]|$)"),
    _Pattern(
        "im.", "imię", _INSTITUTION, r"^ (\p{Lu}\p{Ll}|\p{Lu}\.|św\.|prof\.|dr)", 0, leads=True
    ),
    _Pattern("dol.", "dolar", r"(mln|mld|tys\.) $", "", 0),
    _Pattern("m", "metr", r"(^|[\s(])([5-9]\d|[1-9]\d{2,3}|\d,\d\d) $", r"^([\s.,;)]|$)", 0),
    _Pattern("kg", "kilogram", r"\b(na|w) $", "", 0),
    _Pattern("br.", "bieżący rok", rf"(?i:{'|'.join(sorted(MONTHS))}|{_PART_OF_A_YEAR}) $", "", 0),
    _Pattern("ww.", "wyżej wymieniony", "", rf"^ ({_MENTIONED})", 0),
    _Pattern("odl.", "odległość", r"\b[Wwz] $", r"^ ?\d", 0),
    _Pattern("poz.", "pozycja", r"(Nr\s\d+,?|\d\sr\.,?|Dz\.\s?U\.)\s$", r"^\s?\d", 0),
    _Pattern("wit.", "witamina", "", r"^ [A-EK]\d{0,2}([\s.,;:)]|$)", leads=True),
    _Pattern("bad.", "badanie", "", rf"^ ({_EXAMINED})", 0.2, leads=True),
    _Pattern("kl.", "klasa", "", r"^ (I{1,3}|IV)\b", 0, leads=True),
    _Pattern("sygn.", "sygnatura", "", r"^ (akt|[IVX]+ )", 0, leads=True),
]


def corroborate(decisions: Decisions) -> None:
    """Raises the confidence of each best guess that stands in its pattern."""
    unsure = np.flatnonzero(decisions.has_guess & (decisions.confidence < _CONFIDENCE))
    lemmas = decisions.lemma[unsure]
    guessed = set(lemmas)
    for pattern in (pattern for pattern in _PATTERNS if pattern.lemma in guessed):
        rows = unsure[lemmas == pattern.lemma]
        is_spelt = flags(pc.equal(decisions.mentions.take(rows).short, pattern.short))
        rows = rows[is_spelt & (decisions.confidence[rows] >= pattern.least)]
        if not len(rows):
            continue
        left, right = decisions.mentions.take(rows).contexts(_REACH)
        fits = flags(pc.match_substring_regex(left, pattern.before))
        rows = rows[fits & flags(pc.match_substring_regex(right, pattern.after))]
        decisions.set(rows, confidence=_CONFIDENCE, evidence=_EVIDENCE)
        decisions.leads[rows] |= pattern.leads
        if pattern.form:
            decisions.set(rows, form=pattern.form)
