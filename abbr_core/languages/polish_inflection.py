"""The forms of a Polish word or phrase.

Tags are Morfeusz's, one reading each and cut down to what context decides: `subst:sg:gen:m3`,
`adj:pl:loc:f` (participles too), `fin:sg`, or `fixed` for what does not inflect.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import product
from pathlib import Path

from abbr_core.languages.morfeusz import Reading, analyse, generate
from abbr_core.languages.polish_stand_ins import StandIn, stand_in_for
from abbr_core.languages.protocol import Inflection

Paradigm = dict[str, str]

RARE_FORMS = Path(__file__).with_name("polish_rare_forms.txt")

_CLASSES = {"subst": "subst", "ger": "subst", "adj": "adj", "pact": "adj", "ppas": "adj"}
_VARIANTS = frozenset({"pos", "com", "sup", "aff", "neg"})


@lru_cache(maxsize=1 << 13)
def inflections(lemma: str) -> tuple[Inflection, ...]:
    words = lemma.split()
    stand_ins = [stand_in_for(word) for word in words]
    known = [stand_in.word for stand_in in stand_ins]
    paradigm = {
        tag: " ".join(map(StandIn.restored, stand_ins, form.split(), strict=False))
        for tag, form in (_of_word(known[0]) if len(words) == 1 else _of_phrase(known)).items()
    }
    tags: dict[str, list[str]] = {lemma: [] if lemma in paradigm.values() else ["fixed"]}
    for tag, form in paradigm.items():
        tags.setdefault(form, []).append(tag)
    return tuple(Inflection(form, tuple(readings)) for form, readings in tags.items())


@lru_cache(maxsize=1 << 15)
def nominal_tags(word: str, lemma: str) -> frozenset[str]:
    """Nearly any name is also some woman's surname, so only those of the likeliest lemma count."""
    readings = [r for r in analyse(word) if r.part_of_speech in _CLASSES]
    if lemma[:1].isupper():
        readings = [r for r in readings if r.lemma == lemma]
        readings = [r for r in readings if r.is_first_name] or readings
    return frozenset(tag for reading in readings for tag in _simple_tags(reading.tag))


@cache
def _simple_tags(tag: str) -> tuple[str, ...]:
    kind, *fields = tag.split(":")
    if kind in _CLASSES:
        values = [field.split(".") for field in fields[:3]]
        return tuple(map(":".join, product([_CLASSES[kind]], *values)))
    if kind in ("inf", "imps", "pcon"):
        return (kind,)
    if (kind == "fin" and "ter" in fields) or (kind == "impt" and "sec" in fields):
        return (f"{kind}:{fields[0]}",)
    if kind == "praet" and "pri" not in fields and "sec" not in fields:
        return tuple(f"praet:{fields[0]}:{gender}" for gender in fields[1].split("."))
    return ()


@cache
def _variant(tag: str) -> tuple[str, frozenset[str]]:
    kind, *fields = tag.split(":")
    return kind, _VARIANTS.intersection(fields)


@lru_cache(maxsize=1 << 10)
def _declension(reading: Reading) -> Paradigm:
    """Every case of a nominative, in its own degree and polarity."""
    variant = _variant(reading.tag)
    forms = [form for form in generate(reading.lexeme) if _variant(form.tag) == variant]
    paradigm = _paradigm(forms, like=reading.form)
    if reading.part_of_speech == "subst" and ":sg" not in reading.tag:
        return {tag: form for tag, form in paradigm.items() if ":pl:" in tag}
    return paradigm


def _conjugation(reading: Reading) -> Paradigm:
    forms = [
        f for f in generate(reading.lexeme) if ":neg" not in f.tag and ":ger" not in f":{f.tag}"
    ]
    return _paradigm(sorted(forms, key=lambda f: f.part_of_speech == "ppas"), like=reading.form)


def _paradigm(forms: list[Reading], like: str) -> Paradigm:
    paradigm: Paradigm = {}

    def oddness(reading: Reading) -> tuple[bool, bool, bool]:
        # Of rival forms: `wymieniony` over `wymiony`, and `5 watów` over `5 wat`.
        unchanged_genitive = reading.form == like and ":gen" in reading.tag
        return reading.is_marked, not reading.form.startswith(like[:-1]), unchanged_genitive

    for reading in sorted(forms, key=oddness):
        form = reading.form
        is_usual = not (reading.is_marked or form == like or form in _rare_forms())
        if like[0].isupper():
            form = form.upper() if like.isupper() else form[0].upper() + form[1:]
        for tag in _simple_tags(reading.tag):
            # A rare form is replaced where it stands: rankers know forms by their order.
            if tag not in paradigm or (is_usual and paradigm[tag].lower() in _rare_forms()):
                paradigm[tag] = form
    return paradigm


@cache
def _rare_forms() -> frozenset[str]:
    return frozenset(RARE_FORMS.read_text("utf-8").split())


def rival_forms(noun: str) -> Iterable[set[str]]:
    """For each tag of a noun, the forms that Morfeusz offers for it as equally usual."""
    rivals = defaultdict(set)
    for reading in _nominatives(noun, "subst")[:1]:
        for form in generate(reading.lexeme):
            # Datives are too rare for their counts to tell.
            if form.part_of_speech == "subst" and not form.is_marked and ":dat" not in form.tag:
                for tag in _simple_tags(form.tag):
                    rivals[tag].add(form.form)
    return rivals.values()


def _nominatives(word: str, kind: str) -> list[Reading]:
    """The word's readings as a nominative of that class, the most usual first."""
    readings = [
        reading
        for reading in analyse(word)
        if any(tag.startswith(kind) and ":nom:" in tag for tag in _simple_tags(reading.tag))
    ]
    return sorted(readings, key=lambda r: (r.is_name, ":sg" not in r.tag, r.is_marked))


def _of_word(word: str) -> Paradigm:
    paradigm: Paradigm = {}
    if any(reading.part_of_speech in ("prep", "adv") for reading in analyse(word)) and not any(
        reading.lemma == word and not reading.is_marked for reading in _nominatives(word, "subst")
    ):
        return paradigm
    nouns = _nominatives(word, "subst")
    for reading in nouns:
        # Homonyms add their genders: a woman's title (`profesor`) does not inflect.
        if reading is nouns[0] or not (
            reading.is_marked or reading.is_name or ":sg" not in reading.tag
        ):
            paradigm = _declension(reading) | paradigm
    for reading in _nominatives(word, "adj")[:1]:
        paradigm = paradigm | _declension(reading)
    for reading in [r for r in analyse(word) if r.part_of_speech == "inf"][:1]:
        paradigm = _conjugation(reading) | paradigm
    return paradigm


def _of_phrase(words: list[str]) -> Paradigm:
    """Inflects the head and the adjectives that agree with it; all else stays as it is."""
    # `miasto` is a preposition only in old texts.
    if not words or any(r.part_of_speech == "prep" and not r.is_marked for r in analyse(words[0])):
        return {}
    if any({r.part_of_speech for r in analyse(word)} == {"fin"} for word in words):
        return {}  # a sentence that serves as a name
    options = [
        _around(words, head, noun)
        for head, word in enumerate(words[:4])
        for noun in sorted(_nominatives(word, "subst")[:2], key=_oddness_as_head)
    ]
    options = [
        option for option in options if option and not (0 in option and _is_adverb(words[0]))
    ]
    if options:
        inflected = max(options, key=len)
        return {
            tag: " ".join(inflected.get(i, {}).get(tag, word) for i, word in enumerate(words))
            for tag in next(iter(inflected.values()))
        }
    for head, word in enumerate(words):
        for adjective in _nominatives(word, "adj"):
            if any(tag.startswith("adj:sg:nom:m") for tag in _simple_tags(adjective.tag)):
                return {
                    tag: " ".join([*words[:head], form, *words[head + 1 :]])
                    for tag, form in _declension(adjective).items()
                }
        if not _is_adverb(word):
            break
    return {}


def _oddness_as_head(noun: Reading) -> tuple[bool, bool, bool]:
    """`Rzecznik` is an office, not a woman's title, which would not inflect; `lek` is no coin.

    Nor are `Wojska` and `Polska` the women's names that decline as adjectives.
    """
    is_adjectival = _declension(noun).get("subst:sg:gen:f", "").endswith("ej")
    return ".dat." in noun.tag, is_adjectival, noun.tag.endswith(":m2")


def _around(words: list[str], head: int, noun: Reading) -> dict[int, Paradigm]:
    """The paradigm of each word that inflects with this head; empty if it cannot be the head."""
    inflected = {head: _declension(noun)}
    agreement = {"adj" + tag[5:] for tag in _simple_tags(noun.tag) if ":nom:" in tag}
    for index, word in enumerate(words):
        agreeing = [r for r in _nominatives(word, "adj") if agreement & set(_simple_tags(r.tag))]
        if index == head or word == "i":  # `małe i średnie przedsiębiorstwa`
            continue
        if agreeing:
            inflected[index] = {"subst" + t[3:]: f for t, f in _declension(agreeing[0]).items()}
        elif index < head:
            if index + 1 == head or not _is_adverb(word):  # but `świeżo mrożone osocze`
                return {}
        else:
            return inflected | _second_head(words, index, noun)
    return inflected


def _second_head(words: list[str], index: int, first: Reading) -> dict[int, Paradigm]:
    """`Gazownictwo` in `Polskie Górnictwo Naftowe i Gazownictwo`, under the first head's tags."""
    nouns = _nominatives(words[index], "subst")[:1] if words[index - 1] == "i" else []
    if not nouns or nouns[0].is_name or ":sg" not in nouns[0].tag:
        return {}
    by_case = {tag.rpartition(":")[0]: form for tag, form in _declension(nouns[0]).items()}
    cases = {tag: tag.rpartition(":")[0] for tag in _declension(first)}
    return {index: {tag: by_case[case] for tag, case in cases.items() if case in by_case}}


def _is_adverb(word: str) -> bool:
    return any(r.part_of_speech == "adv" and not r.is_marked for r in analyse(word))
