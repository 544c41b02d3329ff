"""Polish: Morfeusz, our lexicon, and word counts that settle what Morfeusz leaves open."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from abbr_core.languages.morfeusz import NOT_WORDS, Reading, analyse, generate
from abbr_core.languages.polish_agreement import agreeing_tags
from abbr_core.languages.polish_inflection import inflections, nominal_tags
from abbr_core.languages.polish_numerals import DETERMINERS, NUMERALS, SEQUELS
from abbr_core.languages.polish_words import (
    ACCUSATIVE_VERBS,
    GENITIVE_SHORTS,
    GENITIVE_VERBS,
    INSTRUMENTAL_VERBS,
    OF_MEASURE,
    PREPOSITIONS,
    SHORTS_OF_MEASURE,
    TIME_NOUNS,
    WORTH,
)
from abbr_core.languages.protocol import Inflection, Numeral
from abbr_core.lexicon.senses import Cue, Sense, read_lexicon

LEMMA_COUNTS = Path(__file__).with_name("polish_lemmas.tsv")
COMMON_WORDS = Path(__file__).with_name("polish_common_words.txt")
CLINICAL_STEMS = Path(__file__).with_name("polish_clinical_stems.txt")
ANALYSER_SHORTS = Path(__file__).with_name("polish_analyser_shorts.txt")
LONGEST_DOUBTFUL_WORD = 5
_GENITIVE = Numeral.DEPENDENT | Numeral.GENITIVE
_SUBJECTLESS = re.compile(r"inf|imps|impt|pcon|pant|(fin|praet|cond):.*:(pri|sec):")


class Polish:
    code = "pl"
    digraphs = ("ch", "cz", "dz", "dź", "dż", "rz", "sz")
    function_words = frozenset(
        """a aby albo ale ani aż bez bo by był była było były być będzie co czy dla do gdy go i ich
        im ja jak jako je jego jej jest jeszcze jeśli jeżeli już która które którego której który
        których którym lub ma mi między mnie może mu na nad nie niż o od on ona oraz po pod ponad
        przed przez przy się są ta tak także te tego tej ten też to tu tych tylko tym u w we więc
        z za ze że""".split()  # noqa: SIM905
    )
    prepositions = frozenset(PREPOSITIONS)
    numerals, determiners, sequels = NUMERALS, DETERMINERS, SEQUELS
    number_words = frozenset(NUMERALS)
    approximators = frozenset(
        """aż blisko dokładnie jedynie maksymalnie minimum najmniej najwyżej nawet niemal niespełna
        ok około ponad prawie przeszło przynajmniej średnio tylko więcej zaledwie
        < > ≤ ≥ ~""".split()  # noqa: SIM905
    )

    @cached_property
    def clinical_stems(self) -> str:
        return "|".join(CLINICAL_STEMS.read_text("utf-8").split())

    @cached_property
    def senses(self) -> Sequence[Sense]:
        return read_lexicon(Path(__file__).with_name("polish.lexicon"))

    @cached_property
    def lemma_counts(self) -> Mapping[str, int]:
        cells = LEMMA_COUNTS.read_text("utf-8").split()
        return dict(zip(cells[::2], map(int, cells[1::2]), strict=True))

    @cached_property
    def _common_words(self) -> frozenset[str]:
        return frozenset(COMMON_WORDS.read_text("utf-8").split())

    def is_word(self, word: str) -> bool:
        return bool(word_readings(word))

    def is_common(self, word: str) -> bool:
        # Morfeusz finds some rare word in most short strings: `proc` is "of slings".
        if len(word) <= LONGEST_DOUBTFUL_WORD:
            return word.lower() in self._common_words
        return self.is_word(word.lower())

    def lemma(self, word: str) -> str:
        reading = self._likeliest(word)
        return reading.lemma if reading else word

    def part_of_speech(self, word: str) -> str:
        reading = self._likeliest(word)
        return reading.part_of_speech if reading else ""

    def tags(self, word: str) -> frozenset[str]:
        return nominal_tags(word, self.lemma(word) if word[:1].isupper() else word)

    def may_be_name(self, word: str) -> bool:
        return any(reading.is_name for reading in analyse(word))

    def is_first_name(self, word: str) -> bool:
        return any(reading.is_first_name for reading in analyse(word))

    def governs_as(self, earlier: str, word: str) -> int:
        if not GENITIVE_SHORTS.isdisjoint({word.lower(), f"{earlier} {word}".lower()}):
            return Numeral.DEPENDENT
        earlier, word = earlier.lower(), word.lower()
        if word.endswith("."):
            return _GENITIVE if self._is_oblique_measure(earlier, word[:-1]) else 0
        if earlier == "w" and word in ("czasie", "wieku"):  # unlike `w tym czasie`, `w XX wieku`
            return _GENITIVE
        if earlier == "nie":
            return _GENITIVE if self._governs_as(word) == Numeral.OBJECT else Numeral.DEPENDENT
        if own := self._governs_as(word):
            return own
        if earlier in OF_MEASURE and self.part_of_speech(word) == "adj":  # `o masie urodzeniowej`
            return _GENITIVE
        is_adverb = word not in self.function_words and self.part_of_speech(word) == "adv"
        is_adverb |= word in ("rano", "wieczorem")
        return self._governs_as(earlier) & Numeral.OBJECT if is_adverb else 0  # `podać doustnie`

    def _is_oblique_measure(self, earlier: str, short: str) -> bool:
        """`o dł. 3 cm` and `rana dł. 3 cm`; after a noun, `śr.` may also be an average."""
        if short not in SHORTS_OF_MEASURE:
            return False
        is_dependent = short != "śr" and self.part_of_speech(earlier) in ("subst", "adj", "ppas")
        return earlier in ("na", "o", "w") or is_dependent

    @cached_property
    def _governs_as(self) -> Callable[[str], int]:
        @lru_cache(maxsize=1 << 14)
        def governs_as(word: str) -> int:
            reading = (
                self._likeliest(word) if word == "ma" or word not in self.function_words else None
            )
            if reading is None:
                return Numeral.OBJECT if word == "co" else 0  # `co 1 godz.`
            if reading.lemma in TIME_NOUNS:  # but `rana` is also a wound
                is_other = word not in TIME_NOUNS and "subst:sg:nom:f" in self.tags(word)
                return Numeral.DEPENDENT if is_other else 0
            if word in WORTH:
                return Numeral.OBJECT
            if word == reading.lemma and "adj:sg:nom:m1" in self.tags(word):  # `nowy` is a noun too
                return 0
            is_negated = reading.part_of_speech == "pact" and reading.tag.endswith(":neg")
            if is_negated or reading.lemma in GENITIVE_VERBS or word in OF_MEASURE:
                return _GENITIVE
            if reading.part_of_speech in ("subst", "ger"):
                return Numeral.DEPENDENT
            is_active = reading.lemma in ACCUSATIVE_VERBS and reading.part_of_speech != "ppas"
            return Numeral.OBJECT if is_active or _is_before_object(reading) else 0

        return governs_as

    def inflections(self, lemma: str) -> Sequence[Inflection]:
        return inflections(lemma)

    def dictionary_senses(self, short: str) -> Sequence[Sense]:
        bare = short.removesuffix(".")
        found = {
            (bare + "." * (reading.tag == "brev:pun"), reading.lemma)
            for reading in analyse(bare + ".")
            if reading.part_of_speech == "brev" and len(reading.lemma) > len(bare)
        }
        return [Sense(spelling, lemma, evidence="Morfeusz") for spelling, lemma in sorted(found)]

    def agreeing_tags(self, lemma: str, numeral: Numeral, preposition: str) -> tuple[str, ...]:
        return agreeing_tags(lemma, numeral, preposition, lemma in self._units)

    @cached_property
    def _units(self) -> frozenset[str]:
        return frozenset(sense.lemma for sense in self.senses if sense.needs & Cue.AFTER_NUMBER)

    @cached_property
    def _likeliest(self) -> Callable[[str], Reading | None]:
        return lru_cache(maxsize=1 << 15)(self._likeliest_reading)

    def _likeliest_reading(self, word: str) -> Reading | None:
        readings, counts = word_readings(word), self.lemma_counts
        if any(reading.tag == "adv" for reading in readings):  # `potem` is seldom of `pot`
            readings = [reading for reading in readings if ":inst:" not in reading.tag]
        if len({(reading.lexeme, reading.part_of_speech) for reading in readings}) <= 1:
            return readings[0] if readings else None

        def likelihood(reading: Reading) -> tuple[float, float, bool]:
            weight = plausibility(reading, word)
            return counts.get(reading.lemma, 0) * weight, weight, reading.part_of_speech != "ger"

        return max(readings, key=likelihood)


def _is_before_object(verb: Reading) -> bool:
    """A noun is not the subject of `obniżyć`, `podaj` or `mierzymy`, so it is their object."""
    if not _SUBJECTLESS.match(verb.tag) or INSTRUMENTAL_VERBS.fullmatch(verb.lemma):
        return False
    return any(form.part_of_speech == "ppas" for form in generate(verb.lexeme))


def word_readings(word: str) -> list[Reading]:
    return [reading for reading in analyse(word) if reading.part_of_speech not in NOT_WORDS]


def plausibility(reading: Reading, word: str) -> float:
    """How readily a word is read this way, before any counts."""
    rare_form = reading.part_of_speech in ("impt", "depr", "adjp") or ":voc:" in reading.tag
    name_in_lower_case = reading.lemma[:1].isupper() and word[0].islower()
    weight = 0.05 ** (reading.is_marked + rare_form + 2 * name_in_lower_case)
    weight *= (0.3 if ":pl:" in reading.tag else 1) * (0.1 if ":dat:" in reading.tag else 1)
    # A verb's count says little about its participles and gerunds, which have homonyms.
    return weight * (0.05 if reading.part_of_speech in ("ger", "ppas", "pact") else 1)
