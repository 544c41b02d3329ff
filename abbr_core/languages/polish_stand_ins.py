"""Known Polish words that inflect in the place of those that Morfeusz lacks."""

import re
from functools import lru_cache
from typing import NamedTuple

from abbr_core.languages.morfeusz import analyse

# Medicine's terms are often unknown to Morfeusz, but decline as common words of their endings do.
_ANALOGIES = [
    tuple(word.split("-"))
    for word in """f-aza mim-oza witam-ina medyc-yna ak-cja mi-sja wi-zja ane-mia biolo-gia
    sympa-tia teo-ria geogra-fia tera-pia kult-ura techn-ika fiz-yka organ-izm leuko-cyt bad-anie
    lecz-enie zdoln-ość baz-owy baz-owa baz-owe medy-czny medy-czna medy-czne lok-alny lok-alna
    lok-alne akt-ywny akt-ywna akt-ywne spoko-jny spoko-jna spoko-jne wie-rny wie-rna
    wie-rne""".split()  # noqa: SIM905
]
# Morfeusz has only some multiples of a unit, and not all of those decline as the unit does.
_MULTIPLE = re.compile(
    r"((?:femto|piko|nano|mikro|mili|centy|decy|hekto|kilo|mega|giga|tera|peta|niutono|wato|ampero)+)"
    r"(bajt|dżul|ekwiwalent|godzina|gram|litr|metr|mol|niuton|paskal|pik|wat)"
)
# Only the last part of `krążeniowo-oddechowy` declines.
_COMPOUND = re.compile(r"((?:\w{3,}o-)+)(\w+(?:[aeiyą]|ego|ej|emu|[iy]mi?|[iy]ch))")
_LETTERED = re.compile(r"((?:alfa|beta|gamma|[A-Z])-)(\w{5,})")
_OBLIQUE_NOUN = re.compile(r"([^\WA-Z\d]{3,})(az|oz|in|yn|cj|sj|zj|mi|gi|ti|ri|fi|pi)([yiąę])")
# In any case and with a capital too, `obturacyjną` declines as `nową` does.
_ADJECTIVE = re.compile(
    r"(\w{3,}(?:ow|ąc|nicz|(?:al|ar|cz|ij|owa|yj|yw)n))([yaeą]|ego|ej|emu|ymi?|ych)"
)
_MODEL_STEM = "now"
# The endings of drugs' and tests' names, in a spelling that is not English.
_MASCULINE = re.compile(
    r"(?!.*(?:[qvx]|[pt]h|c[^hiyz]))[a-ząćęłńóśźż]{3,}"
    r"(?:[mnz]id|yd|tyk|[dlrtz]ol|yl|grel|mil|[dlrz]on|fen|tan|[lpr]am|mab|nib|wir|[sz]at)"
)
_BY_LAST_LETTER = {
    word[-1]: word
    for word in ("sztab", "lipid", "antybiotyk", "fenol", "program", "hormon", "żwir", "preparat")
}


class StandIn(NamedTuple):
    """A known word that inflects in another's place, and the stems by which they differ."""

    word: str
    stem: str = ""
    real_stem: str = ""

    def restored(self, form: str) -> str:
        return self.real_stem + form.removeprefix(self.stem)


@lru_cache(maxsize=1 << 12)
def stand_in_for(word: str) -> StandIn:
    if multiple := _MULTIPLE.fullmatch(word):
        return StandIn(multiple[2], "", multiple[1])
    if not (compound := _LETTERED.fullmatch(word)) and _is_known(word):
        return StandIn(word)
    if compound := compound or _COMPOUND.fullmatch(word):
        last = stand_in_for(compound[2])
        return last._replace(real_stem=compound[1] + last.real_stem)
    for stem, ending in _ANALOGIES if word.islower() else ():
        if word.endswith(ending) and word != ending:
            return StandIn(stem + ending, stem, word.removesuffix(ending))
    if noun := _OBLIQUE_NOUN.fullmatch(word):
        stem = next(stem for stem, ending in _ANALOGIES if ending == f"{noun[2]}a")
        if _is_known(known := stem + noun[2] + noun[3]):
            return StandIn(known, stem, noun[1])
    if adjective := _ADJECTIVE.fullmatch(word):
        return StandIn(_MODEL_STEM + adjective[2], _MODEL_STEM, adjective[1])
    if _MASCULINE.fullmatch(word):
        return StandIn(model := _BY_LAST_LETTER[word[-1]], model[:-1], word[:-1])
    return StandIn(word)


def _is_known(word: str) -> bool:
    return any(reading.part_of_speech != "ign" for reading in analyse(word))
