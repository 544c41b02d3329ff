"""Phrases, many of clinicians, in which a general abbreviation stands for something else.

For each lemma: a pattern with ¤ for the short form, and what it may be there.
"""

_ELECTROLYTE = r"\b(bmp|bun|ca|cl|co2|cr|k|na|phos)"
_NO_CONNECTIVE = r"\b(for|of|with) ¤"
_ENGLISH = {
    "versus": (r"(^|\n) *¤|¤ (are|q ?\d|stable|taken|were|within|wnl)\b", "vital signs"),
    "also known as": (r"\b(an|bilateral|left|post|right|s/p|[lr]) ¤|¤ stump", "an amputation"),
    "hour": (r"\b(bp|rr)/¤|¤[ :=]+([4-9]\d|1\d\d)([ ,;/]|\.?$|\.\s)", "a heart rate"),
    "milligram": (rf"{_ELECTROLYTE}(/¤|[ :=]*[\d.]+ ¤[ :=]*\d)", "magnesium"),
    "minute": (r"\b(cga|mod|sba)/¤|¤ (assist|cue|verbal)", "minimal"),
    "nanogram": (r"¤ tube", "nasogastric"),
    "foot": (r"¤ (births?|deliver|pregnanc)", "full term"),
    "December": (r"¤ \d+ ?(%|mcg|mg|ml|units)", "decreased"),
    "supplement": (r"¤ \d+ ?(l|liters?|lpm)\b", "supplemental"),
    "miscellaneous": (r"(\b\d|\ban?) ¤ (at|in)\b", "a miscarriage"),
    "Doctor": (r"(?-i:\b\d+( [A-Z][a-z]+){1,2}) ¤", "a street"),
    "compare": (_NO_CONNECTIVE, "a disease"),
    "that is": (_NO_CONNECTIVE, "a disease"),
}

# RE2's `\b` knows ASCII letters only, and `\pL` would take 2 ms to compile for each batch.
_START, _END = r"(^|[\s(])", r"([\s.,;:)]|$)"
_IN_TREATMENT = (r"(dawk|dawc|leczeni|stosow|wdroż|włącz)\S* ¤", "a word for a treatment")
_OF_A_CHILD = (r"\d ?¤ (chłopc|dzieck|dziewczynk|niemowl|noworodk)", "an adjective")
_POLISH = {
    "artykuł": (r"(ciśn|niedroż|zwęż)\S* ¤", "arterial"),
    "gram": (
        r"(cewnik|igł|kaniul|[vw]enflon|wkłuci)\S* \d+ ?¤|/(4|6|8|12|24) ?¤",
        "a gauge or hours",
    ),
    "dotyczyć": (rf"{_START}(czuci.|na|przy) ¤", "touch"),
    "w sprawie": (rf"¤ do{_END}", "an indication"),
    "niewydolność": (rf"¤ \S+owo{_END}", "an adjective"),
    "przewlekły": (
        r"(leczon|przyjmuj|stosow|stosuj)\S* ¤|¤ (pali|przyjm|stosuje)",
        "an adverb",
    ),
    "miesiąc życia": (
        r"(dren|nakłu|szmer).*¤|¤ (po stronie|przy|w l\.|w linii)",
        "an intercostal space",
    ),
    "miesiąc": _OF_A_CHILD,
    "tydzień": _OF_A_CHILD,
    "aspirant": (r"¤ (ciał|cienkoig|treści)", "an aspiration"),
    "docent": _IN_TREATMENT,
    "profesor": _IN_TREATMENT,
    "część": (r"¤ \d+ ?zł|(aktywnoś|mutacj|niedob)\S* ¤", "a rent or a factor"),
    "ojciec": (r"blok\S* ¤|¤ \S+ (dodatn|nieobecn|ujemn|\(?[+−])", "a sign or a branch"),
    "imię": (r"(iniekcj|szczepi|wstrzykn|zastrzyk)\S* ¤", "a route"),
    "kwartał": (r"(^|\s)([5-9]|\d\d) ¤", "April"),
    "niemiecki": (rf"{_START}(dla|u) ¤", "an infant"),
    "doktor": (r"\d ?¤[,;]", "doors"),
    "bieżący rok": (r"(^|[,;:(] ?)¤ (?-i:[A-ZŁŚŻ][a-ząęłóśż])", "a goal or a brother"),
    "ksiądz": (rf"¤ (rodzaju|wyjścia|psalmów|[IVX]{{2,}}){_END}", "a book"),
    "dyrektor": (rf"¤ (\d+/\d|unijn|UE{_END})", "a directive"),
    "województwo": (rf"{_START}(?-i:II?) ¤|¤ (domow|polsko-|św\.|światow)", "a war"),
    "około": (
        r"¤ ?\S+ (kości|kręgu|międzyżebrza|palca|przestrzeni|segmentu|zęba|żebra)",
        "a region of the body",
    ),
    "paragraf": (r"(§|par\S*) ?\d+ ¤", "a point"),
    "grosz": (r"\d{3} ?¤", "grams"),
    "brygadier": (r"\d ?¤", "a brigade"),
    "generał": (r"(dyr\.|dyrektor|konsul|prok\.|prokurator|sekr\.|sekretarz) ¤", "an adjective"),
    "sztuka": (r"\b(asp|chor|ogn|sierż)\. ?¤", "part of a rank"),
    "pokój": (r"prz(\.|ew\S*) ¤", "the digestive tract"),
    "święty": (r"(niedz\S* i|woj\.) ¤|¤ (Bożego|pracy|ukończenia|Wielkanoc)", "a noun"),
}

LOOKALIKES = {"en": _ENGLISH, "pl": _POLISH}
