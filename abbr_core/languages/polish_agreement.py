"""The forms that Polish allows after a preposition, a verb or a number."""

from abbr_core.languages.polish_amounts import (
    ANY,
    AT_TIMES_ORDERED,
    SINGULAR,
    case_of_amount,
    counted_forms,
    in_case_shown,
    tags_of,
)
from abbr_core.languages.polish_words import LANGUAGES, PLACES, PREPOSITIONS
from abbr_core.languages.protocol import Numeral

_DIMENSIONS = frozenset({"długość", "grubość", "pojemność", "szerokość", "średnica", "wysokość"})
_QUANTITIES = _DIMENSIONS | {"masa", "objętość", "powierzchnia", "temperatura"}
_READINGS = ("ciśnienie", "masa", "saturacja", "temperatura")
# A number after these names one of them. In `art. 5 ust. 2 pkt 3`, only the first takes a case.
_LABELS = frozenset({"numer", "pozycja", "litera", "lokal", "wewnętrzny"})
_SUBDIVISIONS = _LABELS | {"ustęp", "punkt", "paragraf"}
_PROVISIONS = frozenset({"artykuł", "rozdział", "ustęp", "punkt", "paragraf"})
_NUMBERED = _LABELS | _PROVISIONS | {"tom", "część", "rysunek", "rycina", "tabela"}
_OBJECTS = _NUMBERED | _QUANTITIES | {"godzina", "strona", "ulica", "witamina"}
_GAZETTES = frozenset({"Dziennik Urzędowy", "Dziennik Ustaw"})
_PERIODS = frozenset({"bieżący miesiąc", "bieżący rok", "ubiegły rok"})
_UNIQUE = _PERIODS | {"miasto stołeczne", "witamina"}
_BESIDE_THE_NUMBER = Numeral.NUMBERED | Numeral.UNCOUNTED | Numeral.DEPENDENT | Numeral.OBJECT
_BESIDE_THE_NUMBER |= Numeral.DATED | Numeral.HEADING | Numeral.RANGED | Numeral.GENITIVE


def agreeing_tags(lemma: str, numeral: Numeral, preposition: str, is_unit: bool) -> tuple[str, ...]:
    after_number = bool(numeral & ~_BESIDE_THE_NUMBER)
    if preposition in ("z", "od") and lemma in LANGUAGES:
        return (":sg:gen:m",)  # `z ang.` leaves `języka` unsaid
    if preposition == "z" and lemma in ("początek", "połowa") and not after_number:
        return (":sg:gen",)  # `z pocz. XX w.` dates a thing
    if preposition == "na" and lemma in _PERIODS and not after_number:
        return (":sg:acc",)  # `plan na br.`
    if lemma == "dzień" and Numeral.NUMBERED in numeral and not (after_number or preposition):
        return (":sg:gen",)  # a date
    if not (after_number or preposition) and (tags := _after_word(lemma, numeral)):
        return tags
    if lemma == "rok" and Numeral.DATED | Numeral.LARGE in numeral:
        return (":sg:gen",)  # `5 maja 2020 r.`
    if Numeral.SUBJECT in numeral:
        return (":sg:nom",)
    if lemma == "złoty" and Numeral.FRACTION in numeral:
        return ("subst:sg:gen",)  # as an adjective it has other genders too
    is_governed = preposition or Numeral.DEPENDENT in numeral
    if lemma in _PROVISIONS and Numeral.HEADING in numeral and not is_governed:
        return (":sg:nom",)
    if lemma == "strona" and Numeral.NUMBERED in numeral and after_number:
        return (":sg:nom",)  # `zad. 5 str. 12`
    if lemma.startswith("kodeks ") and after_number:
        return (":sg:gen",)  # `art. 5 k.p.c.`
    is_amount = Numeral.PER in numeral or (after_number and preposition)  # `po 1 godz. 20 min`
    if lemma == "litera" or (lemma in _NUMBERED and Numeral.NUMBERED in numeral):
        is_apposed = lemma in (_SUBDIVISIONS if after_number else () if preposition else _LABELS)
        if is_apposed:
            return (":sg:nom",)
        if Numeral.DEPENDENT in numeral and not after_number and lemma in _PROVISIONS:
            return (":sg:gen",)  # `przepis art. 5`
        forms, preposition = SINGULAR, "" if after_number else preposition
    elif lemma == "godzina" and Numeral.NUMBERED in numeral and not is_amount:  # `3:0 g. 17`
        forms, preposition = ANY, "" if after_number else preposition
    elif after_number:
        if numeral & (Numeral.DIRECT | Numeral.OBLIQUE) and (is_unit or lemma in PLACES):
            return in_case_shown(numeral, preposition)
        forms = counted_forms(lemma, numeral, preposition) if is_unit else ANY
        preposition = preposition if is_unit else ""
    else:
        names_one = Numeral.UNCOUNTED in numeral or lemma.istitle() or lemma in _UNIQUE
        forms = SINGULAR if names_one and not is_unit else ANY
    if preposition:
        cases = _cases_after(preposition, lemma, numeral, is_unit)
        governed = {(number, case) for number, case in forms if case in cases}
        if Numeral.MANY in numeral and "acc" in cases and ("pl", "gen") in forms:
            governed.add(("pl", "gen"))  # `na 5 metrów`
        forms = frozenset(governed) or forms
    return () if forms == ANY else tags_of(forms, of_things=is_unit and after_number)


def _after_word(lemma: str, numeral: Numeral) -> tuple[str, ...]:
    """With neither a number nor a preposition before it."""
    head = lemma.partition(" ")[0]
    is_hour = lemma == "godzina" and Numeral.NUMBERED in numeral  # `zapraszamy godz. 18`
    if Numeral.OBJECT in numeral and head in _OBJECTS and not is_hour:
        # `skreśla się poz. 88` and `obniż temp.`; pages often come as a range
        return (":acc",) if lemma == "strona" else (":sg:acc",)
    dependents = _QUANTITIES if Numeral.NUMBERED in numeral else _OBJECTS
    if Numeral.GENITIVE in numeral and head in dependents:
        return (":gen",)  # `używać temp. 40`, `szukać nr konta`
    if Numeral.NUMBERED not in numeral:
        return ()
    if Numeral.DEPENDENT in numeral:
        return (":sg:gen",) if lemma in _DIMENSIONS else ()  # `rana dł. 3 cm`
    return (":sg:nom",) if head == "masa" else ()


def _cases_after(preposition: str, lemma: str, numeral: Numeral, is_unit: bool) -> set[str]:
    cases = {case for case, share in PREPOSITIONS[preposition].items() if share > 0.02}
    is_year = lemma == "rok" and Numeral.LARGE in numeral
    is_hour = lemma == "godzina" and Numeral.NUMBERED in numeral
    is_provision = lemma in _PROVISIONS and Numeral.NUMBERED in numeral
    is_stage = lemma in AT_TIMES_ORDERED and Numeral.ORDINAL in numeral
    if preposition in ("w", "we") and (is_year or is_provision or is_stage or lemma in _GAZETTES):
        return {"loc"}  # `w 2020 r.`, `w art. 5`, `w 3. mies.`, `w Dz.U.`
    if lemma == "witamina" and preposition == "w":
        return {"acc"}  # `bogaty w wit. C`
    if is_provision and preposition == "po":
        return {"loc"}
    if (is_year and preposition in ("na", "za")) or (is_hour and preposition == "na"):
        return {"acc"}  # `plan na 2020 r.`, `na godz. 20`
    is_reading = numeral & ~Numeral.RANGED == Numeral.NUMBERED and lemma.startswith(_READINGS)
    if preposition == "z" and is_reading:  # `pacjent z temp. 39`, but `spadek z temp. 39 do 37`
        return {"gen" if Numeral.RANGED in numeral else "inst"}
    if is_hour and preposition == "o":
        return {"loc"}
    if is_unit and numeral & (Numeral.ONE | Numeral.FEW | Numeral.MANY | Numeral.THOUSANDS):
        return case_of_amount(lemma, numeral, preposition) or cases
    return cases
