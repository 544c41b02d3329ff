"""Set patterns that leave a Polish short form one sense, though a model is shy of it.

A letter has many senses in PolEval's labels, so its best guess seldom reaches the threshold alone.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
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
_GRADED = (
    "blok|dysplazj|nadciśnieni|nagrod|niedomykalnoś|odleżyn|oparzeni|otyłoś|retinopati|skręceni"
    "|studi[aió]|wodonercz|żylak"
)
_GRADES = r"((I{1,3}|IV)(/| i | lub ))?(I{1,3}|IV|[1-4])"
_INSTITUTION = r"(Szpital|Klini[kc]|Instytu|Centrum|Uniwersyte|Fundacj)\pL*( \p{Lu}\pL+)* $"


class _Pattern(NamedTuple):
    short: str
    lemma: str
    before: str
    after: str
    least: float = 0.4
    """Of the model's confidence. At 0, the pattern also lifts the caution for clinical notes."""
    form: str = ""
    """With one, the pattern holds whatever the model guessed."""
    leads: bool = False


_PATTERNS = [
    _Pattern("m", "metr", _AMOUNT, _GOES_ON),
    _Pattern("m", "metr", r"\((ok\. )?[1-9]\d{2,3}\s$", r"^[),]", 0.1),
    _Pattern("m", "metr", r"\d\s?$", r"^\s(n\. ?p\. ?m|nad poziomem)", 0.1),
    _Pattern("g", "gram", r"(^|[\s(•–])[1-9]\d{1,2}\s?$", _GOES_ON),  # `5g` is a network
    _Pattern("t", "tona", _AMOUNT + r"|(mln|mld|tys\.) $", _GOES_ON, 0.6),
    _Pattern("l", "litr", r"\d,\d+\s$", _GOES_ON),
    _Pattern("l.", "rok", r"\p{Lu}\pL*\.?,? \(?\+? ?\d{1,2} ?$", r"^\)"),
    _Pattern("l.", "rok", _PATIENT, r"^ ?\d{1,2}(\.?(\s|$)|[),])", 0, "lat"),
    _Pattern("w.", "wiek", r"(^|[\s(/–-])[IVX]*[VX]I* $", ""),
    _Pattern("w.", "wiek", r"(^|[\s(/–-])X[IVX]* $", "", 0),
    _Pattern("min.", "minuta", _AMOUNT, r"^([,;)\n]|$| (po|przed|temu) )"),
    _Pattern("pow.", "powiat", r"(\(|, |\b[Ww] )$", r"^ [a-zà-ž]{4,}(sk|ck|dzk)im?([\s.,;)]|$)", 0),
    _Pattern("św.", "święty", r"(?i)\b(duch|komuni|msz|ojc|pi[sś]m)\S* $", "", 0),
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
    _Pattern("st.", "stopień", rf"(?i:{_GRADED})\S*( \S{{4,}})* {_GRADES} $", "", 0, "stopnia"),
    _Pattern("str.", "strona", r"\b[Pp]o $", r"^ (lewej|prawej)", 0, "stronie"),
    _Pattern("str.", "strona", r"\b[Pp]o (lewej|prawej) $", "", 0, "stronie"),
    _Pattern("wym.", "wymiar", r"\so $", r"^ [\d,.]+ ?(cm|mm)? ?[x×]", 0, "wymiarach"),
    _Pattern("dn.", "dzień", r"\b[Ww] $", r"^ ?\d{1,2} ?[-–] ?\d{1,2}[. ]", 0, "dniach"),
    _Pattern("Dot.", "dotyczyć", r"(^|\n)\s*$", r"^(:| \S+(u|y|i|ów|nia)\b)", 0, "dotyczy", True),
    _Pattern("sygn.", "sygnatura", "", r"^ (akt|[IVX]+ )", 0, leads=True),
]


def corroborate(decisions: Decisions) -> None:
    """Raises the confidence of each best guess that stands in its pattern."""
    shorts = [pattern.short for pattern in _PATTERNS]
    spelling = pc.index_in(decisions.mentions.short, pa.array(shorts)).fill_null(-1).to_numpy()
    listed = np.flatnonzero((spelling >= 0) & decisions.has_guess)
    for pattern in _PATTERNS:
        rows = listed[spelling[listed] == shorts.index(pattern.short)]
        if not pattern.form:
            rows = rows[decisions.lemma[rows] == pattern.lemma]
            rows = rows[decisions.confidence[rows] < _CONFIDENCE]
        if not len(rows := rows[decisions.confidence[rows] >= pattern.least]):
            continue
        left, right = decisions.mentions.take(rows).contexts(_REACH)
        fits = flags(pc.match_substring_regex(left, pattern.before))
        rows = rows[fits & flags(pc.match_substring_regex(right, pattern.after))]
        decisions.set(rows, confidence=_CONFIDENCE, evidence=_EVIDENCE)
        decisions.leads[rows] |= pattern.leads
        if pattern.form:
            fixed = {"form": pattern.form, "lemma": pattern.lemma, "is_own": False}
            decisions.set(rows, method="dictionary", **fixed)
