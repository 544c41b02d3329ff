"""English words: simplemma's word list, and our own for the short ones."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from types import MappingProxyType

from abbr_core.languages.protocol import Inflection, Numeral
from abbr_core.lexicon.senses import Sense, read_lexicon

_FUNCTION_WORDS = {
    "det": "a an the this that these those each every some any no all both either neither "
    "another such",
    "prep": "of in to for with on at by from as into about than between through during after "
    "before under over without within against among per via versus upon",
    "conj": "and or but nor if because while whereas although though when where whether so",
    "pron": "i you he she it we they me him her us them my your his its our their who whom whose "
    "which what there",
    "aux": "is are was were be been being am has have had do does did will would shall should can "
    "could may might must",
    "adv": "not also very only however then thus",
}  # fmt: skip
_PARTS_OF_SPEECH = {word: part for part, words in _FUNCTION_WORDS.items() for word in words.split()}

# Word lists hold `pt`, `hr` and `neg` as words, so the short ones are listed here.
_SHORT_WORDS = frozenset(
    """ace act ad add age ago aid ail aim air al ala ale ant ape apt arc arm art ash ask ate awe
    axe bad bag ban bar bat bay bed bee beg bet bib big bin bit bob bog bow box boy bra bud bug
    bun bus buy bye cab cap car cat cod cog cop cor cot cow cry cub cue cup cut dab dad dam day de
    den dew die dig dim dip dog don dot dry dub due dug dye ear eat ebb eel egg ego elm end era et
    eve ex eye fad fan far fat fax fed fee few fig fin fit fix flu fly foe fog fox fry fun fur gag
    gap gas gay gel gem get gin go god got gum gun gut guy gym ham hat hay hem hen hey hi hid hip
    hit hog hop hot how hub hue hug hum hut ice icy id ill ink inn ion ivy jab jam jar jaw jet job
    jog joy jug key kid kin kit lab lad lag lap law lax lay led leg let lid lie lip lit log lot
    low mad mal man map mat men met mid mix mob mom mop mud mug mum nap net new nil nod non now
    nun nut oak oat odd off oh oil ok old one opt os out ova owe owl own pad pal pan pat paw pay
    pea peg pen pes pet pie pig pin pit pod pop pot pox pre pro pub pup pus put rag ram ran rat
    raw ray re red rib rid rig rim rip rob rod rot row rub rug rum run rye sac sad sag sap sat saw
    say sea see set sew sex shy sin sip sir sit six ski sky son sow soy spa spy sub sue sum sun
    tag tan tap tar tax tea ten tic tie tin tip toe ton too top tow toy try tub tug two up use van
    vas vet vow war wax way web wed wet why wig win wit won yes yet zip zoo""".split()  # noqa: SIM905
)
# Clippings that the word list counts as words.
_CLIPPED = frozenset(
    """approx carb cath circ comp cont creat crit dept diff eval kcal meds msec nebs peds perf phos
    pred pres prog psych recs resp segs spec stim tabs temp""".split()  # noqa: SIM905
)
MEASURE = re.compile(
    "(?i)(cubic |square )?(kilo|deci|centi|milli|micro|nano|pico)?"
    "(equivalent|gram|liter|litre|meter|metre|mole)s?"
)
_VOWEL = re.compile("[aeiouy]")
_AFTER_HEAD = "of|in|for|on|per|to|with|under|between|after|during|against|without|from|at"
_HEAD = re.compile(rf"(.*?)([A-Za-z]+)((?: (?:{_AFTER_HEAD}) .*)?)", re.DOTALL)
_ACRONYMS = re.compile("[A-Z]{2}s$")
_IRREGULAR_PLURALS = {
    "bacterium": "bacteria", "child": "children", "criterion": "criteria", "foot": "feet",
    "index": "indices", "locus": "loci", "man": "men", "matrix": "matrices", "medium": "media",
    "mouse": "mice", "nucleus": "nuclei", "species": "species", "stimulus": "stimuli",
    "tooth": "teeth", "woman": "women", "calf": "calves", "half": "halves", "knife": "knives",
    "midwife": "midwives", "wife": "wives",
}  # fmt: skip
_IRREGULAR_SINGULARS = {plural: singular for singular, plural in _IRREGULAR_PLURALS.items()}


class English:
    code = "en"
    digraphs = ("ch", "ph", "sh", "th")
    clinical_stems = ""
    prepositions: frozenset[str] = frozenset()
    numerals: Mapping[str, Numeral] = MappingProxyType({})
    determiners: Mapping[str, Numeral] = MappingProxyType({})
    approximators: frozenset[str] = frozenset()
    sequels: Mapping[str, Numeral] = MappingProxyType({})
    function_words = frozenset(_PARTS_OF_SPEECH)
    number_words = frozenset(
        """one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty
        forty fifty sixty hundred thousand million few several""".split()  # noqa: SIM905
    )

    @cached_property
    def senses(self) -> Sequence[Sense]:
        return read_lexicon(Path(__file__).with_name("english.lexicon"))

    @property
    def lemma_counts(self) -> Mapping[str, int]:
        return {}

    def is_word(self, word: str) -> bool:
        """In any case: whether `ALL` is the word or the leukaemia is for its context to say."""
        word = word.lower()
        if word in _PARTS_OF_SPEECH or word in _SHORT_WORDS:
            return True
        if len(word) <= 3 or word in _CLIPPED or not _VOWEL.search(word):
            return False
        return word in _word_list()

    def is_common(self, word: str) -> bool:
        return self.is_word(word)

    def lemma(self, word: str) -> str:
        import simplemma

        return simplemma.lemmatize(word, "en") if word else word

    def part_of_speech(self, word: str) -> str:
        return _PARTS_OF_SPEECH.get(word.lower(), "")

    def inflections(self, lemma: str) -> Sequence[Inflection]:
        many = plural(lemma)
        if many == lemma:
            return [Inflection(lemma, ("noun:sg", "noun:pl"))]
        return [Inflection(lemma, ("noun:sg",)), Inflection(many, ("noun:pl",))]

    def agreeing_tags(self, lemma: str, numeral: Numeral, preposition: str) -> tuple[str, ...]:
        return ()

    def tags(self, word: str) -> frozenset[str]:
        return frozenset()

    def may_be_name(self, word: str) -> bool:
        return not self.lemma(word).islower()

    def is_first_name(self, word: str) -> bool:
        return False

    def governs_as(self, earlier: str, word: str) -> int:
        return 0

    def dictionary_senses(self, short: str) -> Sequence[Sense]:
        return []


@cache
def _word_list() -> Mapping[str, str]:
    """Takes a third of a second to load. Names are in it only with their capital."""
    from simplemma.strategies.dictionaries.dictionary_factory import DEFAULT_DICTIONARY_FACTORY

    return DEFAULT_DICTIONARY_FACTORY.get_dictionary("en")


@lru_cache(maxsize=1 << 14)
def plural(phrase: str) -> str:
    """`range of motion` gives `ranges of motion`. A plural stays as it is."""
    if not (parts := _HEAD.fullmatch(phrase)) or singular(phrase) != phrase:
        return phrase
    before, head, after = parts.groups()
    if head in _IRREGULAR_PLURALS:
        head = _IRREGULAR_PLURALS[head]
    elif head.endswith("sis"):
        head = head[:-2] + "es"
    elif re.search("[^aeiou]y$", head):
        head = head[:-1] + "ies"
    else:
        head += "es" if head.endswith(("s", "x", "z", "ch", "sh")) else "s"
    return before + head + after


def singular(phrase: str) -> str:
    """`ranges of motion` gives `range of motion`. It goes by endings, so loads no word list."""
    parts = _HEAD.fullmatch(phrase)
    return parts[1] + singular_word(parts[2]) + parts[3] if parts else phrase


@lru_cache(maxsize=1 << 16)
def singular_word(word: str) -> str:
    if word in _IRREGULAR_SINGULARS:
        return _IRREGULAR_SINGULARS[word]
    if _ACRONYMS.search(word):
        return word[:-1]
    if len(word) <= 3 or not word.endswith("s") or word.endswith(("ss", "us", "is", "diabetes")):
        return word
    if word.endswith(("yses", "theses", "gnoses", "stoses", "roses")):
        return word[:-2] + "is"
    if word.endswith("ies") and len(word) > 4 and word not in ("series", "calories", "caries"):
        return word[:-3] + "y"
    if word.endswith(
        ("sses", "xes", "shes", "iruses", "nuses", "tuses", "tches", "oaches", "nches")
    ):
        return word[:-2]
    return word if word in ("series", "caries", "herpes", "measles") else word[:-1]
