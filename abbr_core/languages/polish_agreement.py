"""The forms that Polish allows after a preposition or a number: `do 2 metrów`, `na 2 metry`."""

import re
from collections.abc import Mapping
from itertools import product

from abbr_core.languages.protocol import Numeral

PREPOSITIONS: Mapping[str, Mapping[str, float]] = {
    word: cases
    for words, cases in [
        ("bez dla do od ode u według wg wobec wokół spoza wśród oprócz zamiast obok", {"gen": 1.0}),
        ("powyżej poniżej podczas koło około ok ds ws nt", {"gen": 1.0}),
        ("mimo pomimo naprzeciw spod spośród sprzed wskutek znad zza", {"gen": 1.0}),
        ("przez poprzez", {"acc": 1.0}),
        ("ku dzięki przeciw przeciwko wbrew", {"dat": 1.0}),
        ("przy", {"loc": 1.0}),
        ("w we po", {"loc": 0.96, "acc": 0.04}),
        ("o na", {"loc": 0.5, "acc": 0.5}),
        ("przed nad między pomiędzy poza", {"inst": 0.98, "acc": 0.02}),
        ("pod za", {"inst": 0.6, "acc": 0.4}),
        ("z ze", {"gen": 0.5, "inst": 0.5}),
    ]
    for word in words.split()
}
"""The cases that each governs, and how often it governs each before a name."""
# A noun of time belongs to the verb, not to what comes after it: `podał we wtorek GUS`.
TIME_NOUNS = frozenset(
    """poniedziałek wtorek środa czwartek piątek sobota niedziela styczeń luty marzec kwiecień maj
    czerwiec lipiec sierpień wrzesień październik listopad grudzień rok miesiąc tydzień dzień czas
    raz rano wieczór kwartał komunikat procent złoty""".split()  # noqa: SIM905
)
GENITIVE_VERBS = frozenset(
    """brakować chcieć domagać dotyczyć oczekiwać potrzebować sięgać sięgnąć szukać udzielić
    udzielać użyć używać wymagać zabraknąć zażądać żądać""".split()  # noqa: SIM905
)
GENITIVE_SHORTS = frozenset({"dot.", "na podst."})
# One rides along a street, and governs a commune, in the instrumental.
INSTRUMENTAL_VERBS = re.compile(
    r"\w*(biec|biegać|chodzić|jechać|jeździć|jeżdżać|jść|kierować|prowadzić|rządzać|rządzić)"
    r"|dysponować|iść|nazwać|nazywać|oznaczać|oznaczyć|opatrzyć|podążać"
)
ACCUSATIVE_VERBS = frozenset(
    """brać czekać dodać dodawać dostać dostawać kupić mieć otrzymać otrzymywać podać podawać
    połknąć potrwać przyjąć przyjmować skreślać stosować trwać uchylać wynieść wynosić wziąć zająć
    zajmować zalecać zalecić zażyć zażywać""".split()  # noqa: SIM905
)
OF_MEASURE = frozenset(
    """ciągu dawce dawką długości głębokości grubości ilości objętości odległości prędkością
    przeciągu szerokości średnicy trakcie upływie wielkości wysokości""".split()  # noqa: SIM905
)
WORTH = frozenset({"wart", "warta", "warte", "warty"})
LANGUAGES = frozenset(
    """angielski arabski chiński czeski francuski grecki hebrajski hiszpański japoński łaciński
    niemiecki rosyjski serbski ukraiński włoski""".split()  # noqa: SIM905
)
TITLE_ADJECTIVES = frozenset({"błogosławiony", "habilitowany", "młodszy", "starszy", "święty"})
LIFE_DATES = frozenset({"urodzony", "zmarły"})
# Before a woman's name these are a man of hers, where any other title is her own.
KIN = frozenset({"brat", "mąż", "ojciec", "syn", "wnuk"})

_Forms = frozenset[tuple[str, str]]
_SELDOM = 0.1
_CASES = ("nom", "gen", "dat", "acc", "inst", "loc")


def _forms(number: str, cases: tuple[str, ...] = _CASES) -> _Forms:
    return frozenset(product([number], cases))


_SINGULAR, _ANY = _forms("sg"), _forms("sg") | _forms("pl")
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
_AT_TIMES_ORDERED = frozenset(
    {"miesiąc", "tydzień", "dzień", "godzina", "minuta", "sekunda", "stopień", "strona"}
)
_POINTS_IN_TIME = frozenset({"tydzień", "dzień", "godzina", "minuta"})
_DOSES = frozenset(
    {"ampułka", "gram", "kapsułka", "łyżka", "mikrogram", "miligram", "mililitr", "tabletka"}
)
_DIMENSIONS = frozenset({"długość", "grubość", "pojemność", "szerokość", "średnica", "wysokość"})
_QUANTITIES = _DIMENSIONS | {"masa", "objętość", "powierzchnia", "temperatura"}
_READINGS = ("ciśnienie", "masa", "saturacja", "temperatura")
PLACES = frozenset({"aleja", "gmina", "osiedle", "plac", "powiat", "ulica", "województwo"})
# A number after these names one of them. In `art. 5 ust. 2 pkt 3`, only the first takes a case.
_LABELS = frozenset({"numer", "pozycja", "litera", "lokal", "wewnętrzny"})
_SUBDIVISIONS = _LABELS | {"ustęp", "punkt", "paragraf"}
_PROVISIONS = frozenset({"artykuł", "rozdział", "ustęp", "punkt", "paragraf"})
_NUMBERED = _LABELS | _PROVISIONS | {"tom", "część", "rysunek", "rycina", "tabela"}
_OBJECTS = _NUMBERED | _QUANTITIES | PLACES | {"godzina", "klasa", "strona", "telefon"}
_GAZETTES = frozenset({"Dziennik Urzędowy", "Dziennik Ustaw"})
_PERIODS = frozenset({"bieżący miesiąc", "bieżący rok", "ubiegły rok"})
_UNIQUE = _PERIODS | {"miasto stołeczne"}
_SPOKEN_OF = frozenset({"tysiąc", "milion", "miliard", "bilion", "osoba", "punkt", "sztuka"})
_OF_AN_ORDINAL = frozenset({"w", "we", "na", "o", "od", "do"})
_OF_A_STAGE = frozenset({"w", "we", "od", "do", "przed", "powyżej", "poniżej", "około", "ok"})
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
    if lemma == "złoty" and Numeral.FRACTION in numeral:
        return ("subst:sg:gen",)  # as an adjective it has other genders too
    is_governed = preposition or Numeral.DEPENDENT in numeral
    if lemma in _PROVISIONS and Numeral.HEADING in numeral and not is_governed:
        return (":sg:nom",)
    is_amount = Numeral.PER in numeral or (after_number and preposition)  # `po 1 godz. 20 min`
    if lemma.startswith("kodeks ") and after_number:
        return (":sg:gen",)  # `art. 5 k.p.c.`
    if lemma == "litera" or (lemma in _NUMBERED and Numeral.NUMBERED in numeral):
        is_apposed = lemma in (_SUBDIVISIONS if after_number else () if preposition else _LABELS)
        if is_apposed:
            return (":sg:nom",)
        if Numeral.DEPENDENT in numeral and not after_number and lemma in _PROVISIONS:
            return (":sg:gen",)  # `przepis art. 5`
        forms, preposition = _SINGULAR, "" if after_number else preposition
    elif lemma == "godzina" and Numeral.NUMBERED in numeral and not is_amount:  # `3:0 g. 17`
        forms, preposition = _ANY, "" if after_number else preposition
    elif after_number:
        if numeral & (Numeral.DIRECT | Numeral.OBLIQUE) and (is_unit or lemma in PLACES):
            return _in_case_shown(numeral, preposition)
        forms = _after_number(lemma, numeral, preposition) if is_unit else _ANY
        preposition = preposition if is_unit else ""
    else:
        names_one = Numeral.UNCOUNTED in numeral or lemma.istitle() or lemma in _UNIQUE
        forms = _SINGULAR if names_one and not is_unit else _ANY
    if preposition:
        cases = _cases_after(preposition, lemma, numeral, is_unit)
        governed = {(number, case) for number, case in forms if case in cases}
        if Numeral.MANY in numeral and "acc" in cases and ("pl", "gen") in forms:
            governed.add(("pl", "gen"))  # `na 5 metrów`
        forms = frozenset(governed) or forms
    return () if forms == _ANY else _tags(forms, of_things=is_unit and after_number)


def _tags(forms: _Forms, *, of_things: bool) -> tuple[str, ...]:
    # `złoci` and `złotych` are also a nominative and an accusative of men, which no unit has.
    of_men = _forms("pl", ("nom", "acc") if of_things else ())
    genders = dict.fromkeys(of_men, (":m2", ":m3", ":f", ":n"))
    return tuple(f":{n}:{c}{g}" for n, c in sorted(forms) for g in genders.get((n, c), [""]))


def _after_word(lemma: str, numeral: Numeral) -> tuple[str, ...]:
    """With neither a number nor a preposition before it."""
    head = lemma.partition(" ")[0]
    if Numeral.OBJECT in numeral:
        return (":sg:acc",) if head in _OBJECTS else ()  # `skreśla się poz. 88`, `obniż temp.`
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
    if preposition in ("w", "we") and (is_year or is_provision or lemma in _GAZETTES):
        return {"loc"}  # `w 2020 r.`, `w art. 5`, `w Dz.U.`
    if is_provision and preposition == "po":
        return {"loc"}
    if (is_year and preposition in ("na", "za")) or (is_hour and preposition == "na"):
        return {"acc"}  # `plan na 2020 r.`, `na godz. 20`
    if preposition == "z" and numeral == Numeral.NUMBERED and lemma.startswith(_READINGS):
        return {"inst"}  # `pacjent z temp. 39`
    if is_hour and preposition == "o":
        return {"loc"}
    if is_unit and numeral & (Numeral.ONE | Numeral.FEW | Numeral.MANY | Numeral.THOUSANDS):
        return _case_of_amount(lemma, numeral, preposition) or cases
    return cases


def _case_of_amount(lemma: str, numeral: Numeral, preposition: str) -> set[str]:
    """Of a preposition's cases, the one that it takes before an amount; empty if that varies."""
    is_time = lemma in _ORDERED | _AT_TIMES_ORDERED or lemma == "rok"
    if preposition == "po" and (is_time or Numeral.ONE in numeral):
        return {"loc"}
    if preposition == "po" and lemma in _DOSES and Numeral.TIMED in numeral:
        return {"acc"}  # two at a time; the locative would say "after two"
    if preposition == "za" and lemma not in _ORDERED:
        return {"acc"}
    if Numeral.APPROXIMATE not in numeral:  # `o 2 km`, but `o 2 godz.` and `mowa o 2 mln`
        return {"acc"} if preposition == "o" and not is_time and lemma not in _SPOKEN_OF else set()
    if preposition == "o":
        return {"acc"}
    return {"loc"} if preposition == "w" and not is_time else set()


def _in_case_shown(numeral: Numeral, preposition: str) -> tuple[str, ...]:
    """`po dwie tabl.` and `w ostatnich 12 mies.`"""
    if Numeral.DIRECT in numeral:
        return _tags(_forms("pl", ("acc",) if Numeral.FEW in numeral else ("gen",)), of_things=True)
    if not preposition:  # it may stand farther back: `po takich ośmiu godz.`
        return (":pl:gen", ":pl:loc")
    usual = (case for case, share in PREPOSITIONS[preposition].items() if share > _SELDOM)
    return tuple(f":pl:{'gen' if case == 'acc' else case}" for case in usual)  # `na całych 5 lat`


def _after_number(lemma: str, numeral: Numeral, preposition: str) -> _Forms:
    counted = next((forms for kind, forms in _COUNTED.items() if kind in numeral), _SINGULAR)
    # A verb that governs a case other than these is too rare to guess at.
    is_free = not preposition and Numeral.DEPENDENT not in numeral
    cases = ("nom", "acc") if is_free and Numeral.MANY not in numeral else ("nom", "gen", "acc")
    is_ordered = lemma in _ORDERED or lemma == "rok"
    if Numeral.GENITIVE in numeral and numeral & (Numeral.ONE | Numeral.FEW) and not is_ordered:
        return _forms("pl" if Numeral.FEW in numeral else "sg", ("gen",))
    is_span = is_free and lemma in _POINTS_IN_TIME and Numeral.TIMED in numeral  # `1 godz. temu`
    if Numeral.ONE in numeral and (Numeral.OBJECT in numeral or is_span):
        return _forms("sg", ("acc",))
    if Numeral.ONE in numeral and is_free and lemma not in _ORDERED | _AT_TIMES_ORDERED:
        return _forms("sg", cases)
    if not numeral & (Numeral.FEW | Numeral.MANY):
        return counted
    if lemma in _ORDERED or (lemma == "rok" and Numeral.LARGE in numeral):
        return _SINGULAR
    if lemma == "rok":
        return counted | _SINGULAR
    if not preposition:
        return counted & _forms("pl", cases)
    if lemma in ("metr", "kilometr") and preposition == "na":  # `wylądował na 122 m`
        return counted | _forms("sg", ("loc",))
    if Numeral.STAGE in numeral and lemma in _AT_TIMES_ORDERED and preposition in _OF_A_STAGE:
        return _SINGULAR
    if preposition in ("w", "we") and lemma in _POINTS_IN_TIME:
        # `poród w 39 tyg.` and `w 4 godz.`; only months are counted in the locative
        return counted - _forms("pl", ("loc",)) | _forms("sg", ("loc",))
    if preposition == "na" and lemma in ("miesiąc", "tydzień", "minuta", "sekunda"):
        return counted - _forms("pl", ("loc",))  # `na 2 tyg. przed zabiegiem`
    may_be_ordinal = lemma in _AT_TIMES_ORDERED and preposition in _OF_AN_ORDINAL
    return counted | _SINGULAR if may_be_ordinal else counted
