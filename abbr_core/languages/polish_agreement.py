"""The forms that a Polish noun can take after a number: `1 metr`, `2 metry`, `5 metrów`."""

from abbr_core.languages.protocol import Numeral

_SINGULAR = (":sg:",)
_COUNTED = {
    Numeral.ONE: _SINGULAR,
    Numeral.FEW: (":pl:",),
    Numeral.MANY: (":pl:gen", ":pl:dat", ":pl:inst", ":pl:loc"),
    Numeral.FRACTION: (":sg:gen",),
    Numeral.THOUSANDS: (":pl:gen",),
    Numeral.PER: (":sg:acc",),
}
# The number before these is an ordinal: always, or else sometimes, as in `w 53 min`.
_ORDERED = frozenset(
    {"wiek", "kwartał", "piętro", "pułk", "miejsce", "rok życia", "miesiąc życia", "doba życia"}
    | {"tydzień ciąży"}
)
_AT_TIMES_ORDERED = frozenset(
    {"miesiąc", "tydzień", "dzień", "godzina", "minuta", "sekunda", "kilometr", "stopień", "strona"}
)
# In `art. 5 ust. 2 pkt 3`, only the first word takes the sentence's case.
_REFERENCES = frozenset({"ustęp", "punkt", "pozycja", "numer", "paragraf", "mieszkanie"})


def agreeing_tags(lemma: str, numeral: Numeral, is_unit: bool) -> tuple[str, ...]:
    if lemma == "litera" or (lemma in _REFERENCES and Numeral.BETWEEN in numeral):
        return (":sg:nom",)
    if not is_unit:
        return ()
    counted = next((tags for kind, tags in _COUNTED.items() if kind in numeral), _SINGULAR)
    if not numeral & (Numeral.FEW | Numeral.MANY):
        return counted
    if lemma in _ORDERED or (lemma == "rok" and Numeral.LARGE in numeral):
        return _SINGULAR
    if lemma == "rok":
        return counted + _SINGULAR
    return (*counted, ":sg:loc") if lemma in _AT_TIMES_ORDERED else counted
