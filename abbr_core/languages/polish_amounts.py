"""The forms of a Polish unit after its number: `2 metry`, `do 2 metrów`, `w 53 minucie`."""

from itertools import product

from abbr_core.languages.polish_words import CASES, PREPOSITIONS
from abbr_core.languages.protocol import Numeral

Forms = frozenset[tuple[str, str]]
_SELDOM = 0.1


def _forms(number: str, cases: tuple[str, ...] = CASES) -> Forms:
    return frozenset(product([number], cases))


SINGULAR, ANY = _forms("sg"), _forms("sg") | _forms("pl")
_COUNTED = {
    Numeral.FEW: _forms("pl"),
    Numeral.MANY: _forms("pl", ("gen", "dat", "inst", "loc")),
    Numeral.FRACTION: _forms("sg", ("gen",)),
    Numeral.THOUSANDS: _forms("pl", ("gen",)),
    Numeral.COMPARED: _forms("sg", ("gen",)),
    Numeral.PER: _forms("sg", ("acc",)),
}
# The number before these is an ordinal: always, or else sometimes, as in `w 53 min`.
_ORDERED = frozenset(
    {"wiek", "kwartał", "piętro", "pułk", "miejsce", "rok życia", "miesiąc życia", "doba życia"}
    | {"tydzień ciąży"}
)
AT_TIMES_ORDERED = frozenset(
    {"miesiąc", "tydzień", "dzień", "godzina", "minuta", "sekunda", "stopień", "strona"}
)
_POINTS_IN_TIME = frozenset({"tydzień", "dzień", "godzina", "minuta"})
_DOSES = frozenset(
    {"ampułka", "gram", "kapsułka", "łyżka", "mikrogram", "miligram", "mililitr", "tabletka"}
)
_MONEY = frozenset({"cent", "dolar", "grosz", "złoty"})
_SPOKEN_OF = frozenset({"tysiąc", "milion", "miliard", "bilion", "osoba", "punkt", "sztuka"})
_OF_AN_ORDINAL = frozenset({"w", "we", "na", "o", "od", "do"})
_OF_A_STAGE = frozenset(
    {"w", "we", "od", "do", "przed", "między", "pomiędzy", "powyżej", "poniżej", "około", "ok"}
)


def tags_of(forms: Forms, *, of_things: bool) -> tuple[str, ...]:
    # `złoci` and `złotych` are also a nominative and an accusative of men, which no unit has.
    of_men = _forms("pl", ("nom", "acc") if of_things else ())
    genders = dict.fromkeys(of_men, (":m2", ":m3", ":f", ":n"))
    return tuple(f":{n}:{c}{g}" for n, c in sorted(forms) for g in genders.get((n, c), [""]))


def case_of_amount(lemma: str, numeral: Numeral, preposition: str) -> set[str]:
    """Of a preposition's cases, the one that it takes before an amount; empty if that varies."""
    is_time = lemma in _ORDERED | AT_TIMES_ORDERED or lemma == "rok"
    is_rate = Numeral.RATE in numeral or (lemma in _DOSES and Numeral.TIMED in numeral)
    if preposition == "po" and is_rate and Numeral.ONE not in numeral:
        return {"acc"}  # two at a time; the locative would say "after two"
    if preposition == "po" and lemma in _MONEY and Numeral.ONE not in numeral:
        return {"acc"}  # a price apiece
    if preposition == "na" and lemma in ("milion", "miliard", "bilion"):
        return {"acc"}  # `oszacowano na 192 mld`
    if preposition == "po" and (is_time or Numeral.ONE in numeral):
        return {"loc"}
    if preposition == "w" and (lemma in _DOSES or lemma in ("egzemplarz", "litr", "opakowanie")):
        return {"loc"}  # `rozpuścić w 2 ml`, `umowa w 2 egz.`
    if preposition == "za" and lemma not in _ORDERED:
        return {"acc"}
    if Numeral.APPROXIMATE not in numeral:  # `o 2 km`, but `o 2 godz.` and `mowa o 2 mln`
        return {"acc"} if preposition == "o" and not is_time and lemma not in _SPOKEN_OF else set()
    if preposition == "o":
        return {"acc"}
    return {"loc"} if preposition == "w" and not is_time else set()


def in_case_shown(numeral: Numeral, preposition: str) -> tuple[str, ...]:
    """`po dwie tabl.` and `w ostatnich 12 mies.`"""
    if Numeral.DIRECT in numeral:
        return tags_of(
            _forms("pl", ("acc",) if Numeral.FEW in numeral else ("gen",)), of_things=True
        )
    if not preposition:  # it may stand farther back: `po takich ośmiu godz.`
        return (":pl:gen", ":pl:loc")
    usual = (case for case, share in PREPOSITIONS[preposition].items() if share > _SELDOM)
    return tuple(f":pl:{'gen' if case == 'acc' else case}" for case in usual)  # `na całych 5 lat`


def counted_forms(lemma: str, numeral: Numeral, preposition: str) -> Forms:
    counted = next((forms for kind, forms in _COUNTED.items() if kind in numeral), SINGULAR)
    # A verb that governs a case other than these is too rare to guess at.
    is_free = not preposition and Numeral.DEPENDENT not in numeral
    cases = ("nom", "acc") if is_free and Numeral.MANY not in numeral else ("nom", "gen", "acc")
    is_ordered = lemma in _ORDERED or lemma == "rok"
    if Numeral.GENITIVE in numeral and numeral & (Numeral.ONE | Numeral.FEW) and not is_ordered:
        return _forms("pl" if Numeral.FEW in numeral else "sg", ("gen",))
    is_stage = Numeral.STAGE in numeral and lemma in AT_TIMES_ORDERED
    is_year = lemma == "rok" and Numeral.LARGE in numeral
    if Numeral.OBJECT in numeral and (lemma in _ORDERED or is_year or is_stage):
        return _forms("sg", ("acc",))  # `ukończył 18 r.ż.`
    is_span = is_free and lemma in _POINTS_IN_TIME and Numeral.TIMED in numeral  # `1 godz. temu`
    if Numeral.ONE in numeral and (Numeral.OBJECT in numeral or is_span):
        return _forms("sg", ("acc",))
    if Numeral.ONE in numeral and is_free and not is_ordered and Numeral.STAGE not in numeral:
        return _forms("sg", cases)
    if not numeral & (Numeral.FEW | Numeral.MANY):
        return counted
    if lemma in _ORDERED or is_year:
        return SINGULAR
    if lemma == "rok":
        return counted | SINGULAR
    if not preposition:
        return counted & _forms("pl", cases)
    is_exact = Numeral.APPROXIMATE not in numeral
    if lemma == "metr" and preposition == "na" and Numeral.ROUND in numeral:
        return _forms("pl", ("gen",))  # `bieg na 400 m`
    if lemma in ("metr", "kilometr") and preposition == "na" and is_exact:  # `wylądował na 122 m`
        return counted | _forms("sg", ("loc",))
    if is_stage and preposition in _OF_A_STAGE:
        return SINGULAR
    if preposition in ("w", "we") and lemma in _POINTS_IN_TIME:
        # `poród w 39 tyg.` and `w 4 godz.`; only months are counted in the locative
        return counted - _forms("pl", ("loc",)) | _forms("sg", ("loc",))
    if preposition == "od" and lemma in ("godzina", "miesiąc", "tydzień"):
        return counted  # `ból od 2 godz.`
    if preposition == "na" and lemma in ("miesiąc", "tydzień", "minuta", "sekunda"):
        return counted - _forms("pl", ("loc",))  # `na 2 tyg. przed zabiegiem`
    may_be_ordinal = lemma in AT_TIMES_ORDERED and preposition in _OF_AN_ORDINAL and is_exact
    return counted | SINGULAR if may_be_ordinal else counted
