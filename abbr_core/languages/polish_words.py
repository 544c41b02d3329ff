"""Small classes of Polish words, by what they govern or agree with."""

import re
from collections.abc import Mapping

CASES = ("nom", "gen", "dat", "acc", "inst", "loc")
WITH, ABOUT = "wraz z", "mowa o"
PHRASAL_PREPOSITIONS = {
    WITH: "(porównaniu|razem|wraz|wspólnie|zestawieniu|zgodnie|związku) ze?",
    ABOUT: r"(dane|danych|doniesieni|donos|(po)?inform|mowa|mówi|wspomin|wspomni)\S* o",
}
"""For each, the pairs of words that govern as it does."""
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
} | {WITH: {"inst": 1.0}, ABOUT: {"loc": 1.0}}
"""The cases that each governs, and how often it governs each before a name."""
# A noun of time belongs to the verb, not to what comes after it: `podał we wtorek GUS`.
TIME_NOUNS = frozenset(
    """poniedziałek wtorek środa czwartek piątek sobota niedziela styczeń luty marzec kwiecień maj
    czerwiec lipiec sierpień wrzesień październik listopad grudzień rok miesiąc tydzień dzień czas
    raz rano wieczór kwartał komunikat procent złoty""".split()  # noqa: SIM905
)
FINITE_VERBS = frozenset({"bedzie", "fin", "praet", "winien"})
"""The classes of those that have a subject."""
SEASONS = frozenset(
    {"jesień", "koniec", "lato", "noc", "początek", "połowa", "przełom", "wiosna", "zima"}
)
MONTHS = frozenset(
    """stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada
    grudnia""".split()  # noqa: SIM905
)
GENITIVE_VERBS = frozenset(
    """brakować chcieć domagać dotrzymać dotyczyć oczekiwać pilnować poszukiwać potrzebować
    przestrzegać sięgać sięgnąć szukać udzielić udzielać unikać uniknąć użyć używać wymagać
    zabraknąć zapomnieć zażądać żądać""".split()  # noqa: SIM905
)
GENITIVE_SHORTS = frozenset({"dot.", "na podst."})
# One rides along a street, and governs a commune, in the instrumental.
INSTRUMENTAL_VERBS = re.compile(
    r"\w*(biec|biegać|chodzić|jechać|jeździć|jeżdżać|jść|kierować|prowadzić|rządzać|rządzić)"
    r"|dysponować|iść|nazwać|nazywać|oznaczać|oznaczyć|opatrzyć|podążać"
    r"|ruszać|ruszyć|skręcać|skręcić|wędrować|wracać|wrócić"
)
BY_MEANS_OF = re.compile(
    "^((leczon|obciążon|powikłan|spowodowan|wywołan|zagrożon|zakażon)[yaeą]|zatruci[eau]"
    "|(przemy|przepłuka|płuka)(ć|no|to)|znieczulono)$"
)
"""A disease or a dose after these is in the instrumental."""
OCCASIONS = frozenset(
    """dializie dobie operacji pobytu porodzie posiłku przyjęciu spoczynku wizycie wizyty wypisie
    wysiłku wywiadzie zabiegu""".split()  # noqa: SIM905
)
"""These say when a reading was taken, and do not govern it: `przy przyjęciu temp. 38`."""
ACCUSATIVE_VERBS = frozenset(
    """brać czekać ćwiczyć dodać dodawać dostać dostawać kończyć kupić mieć odczekać osiągnąć
    otrzymać otrzymywać podać podawać połknąć potrwać pracować przekroczyć przespać przyjąć
    przyjmować siedzieć skończyć skreślać spać stosować trwać uchylać ukończyć wynieść wynosić wziąć
    zająć zajmować zakończyć zalecać zalecić zażyć zażywać""".split()  # noqa: SIM905
)
OF_MEASURE = frozenset(
    """ciągu czasie dawce dawką długości głębokości grubości ilości masie mocy objętości odległości
    okresie pojemności powierzchni prędkością przeciągu szerokości średnicy terminie trakcie upływie
    wadze wielkości wymiarze wysokości""".split()  # noqa: SIM905
)
SHORTS_OF_MEASURE = frozenset({"dł", "głęb", "odl", "poj", "pow", "szer", "śr", "wys"})
CONCERNING = "dotyczyć"
"""The noun that its participle agrees with may be far off."""
WORTH = frozenset({"wart", "warta", "warte", "warty"})
LANGUAGES = frozenset(
    """angielski arabski chiński czeski francuski grecki hebrajski hiszpański japoński łaciński
    niemiecki rosyjski serbski ukraiński włoski""".split()  # noqa: SIM905
)
TITLE_ADJECTIVES = frozenset({"błogosławiony", "habilitowany", "młodszy", "starszy", "święty"})
HOLY = frozenset({"chrzest", "duch", "komunia", "msza", "ojciec", "pismo", "trójca", "ziemia"})
LIFE_DATES = frozenset({"urodzony", "zmarły"})
# Before a woman's name these are a man of hers, where any other title is her own.
KIN = frozenset({"brat", "mąż", "ojciec", "syn", "wnuk"})

PLACES = frozenset({"aleja", "gmina", "osiedle", "plac", "powiat", "ulica", "województwo"})
