"""What the rest of the code asks of a language."""

from collections.abc import Hashable, Mapping, Sequence
from enum import IntFlag, auto
from typing import NamedTuple, Protocol

from abbr_core.lexicon.senses import Sense


class Inflection(NamedTuple):
    form: str
    tags: tuple[str, ...]
    """Each reading of the form, such as `subst:sg:gen:m3`. No two forms share one."""


class Numeral(IntFlag):
    """The number before a mention: one of the first eight, and any of the rest."""

    ONE = auto()
    FEW = auto()
    MANY = auto()
    FRACTION = auto()
    THOUSANDS = auto()
    """A word that takes the genitive plural, as `tysiąc` and `pięć` do."""
    ORDINAL = auto()
    COMPARED = auto()
    """The same letter and a slash, as in `m/m`."""
    PER = auto()
    """Any other slash."""
    LARGE = auto()
    """It may be a year."""
    NUMBERED = auto()
    """A number follows the mention, whether or not one goes before."""
    DEPENDENT = auto()
    """The word before the mention, or before its number, may take the genitive."""
    GENITIVE = auto()
    """It is `DEPENDENT`, and an amount after it has no other case: `wielkości 2 cm`."""
    UNCOUNTED = auto()
    """No number at all, before an acronym, which then names one thing."""
    OBJECT = auto()
    """The word before the mention, or before its number, is a verb that takes the accusative."""
    APPROXIMATE = auto()
    """One of `approximators` stands before the number, which has a preposition."""
    STAGE = auto()
    """A week or a minute is one by its number, as of life or of a match."""
    TIMED = auto()
    """The amount is a dose in a schedule, or the time to an event: `2 tabl. rano`."""
    DATED = auto()
    """A month stands before the number."""
    HEADING = auto()
    """The mention has a capital, and a full stop closes the number after it: `Art. 5.`."""
    RATE = auto()
    """It is `TIMED`, and recurs: `12 godz. dziennie`."""
    RANGED = auto()
    """The number after the mention opens a range: `z temp. 39 do 37`."""
    DIRECT = auto()
    """The number shows a nominative or an accusative: `dwie`, `kolejne 24`."""
    OBLIQUE = auto()
    """The number shows another case: `dwóch`, `ostatnich 12`."""
    ROUND = auto()
    """It is a multiple of fifty."""
    SUBJECT = auto()
    """Nothing governs this year or reading: `cały 2023 r.`, `przy przyjęciu temp. 38`."""


class Language(Hashable, Protocol):
    """Word-level calls are slow: make them once for each distinct word."""

    @property
    def code(self) -> str: ...

    @property
    def digraphs(self) -> tuple[str, ...]:
        """Letter pairs that an abbreviation does not cut in two."""

    @property
    def function_words(self) -> frozenset[str]:
        """Its commonest grammatical words, in lower case."""

    @property
    def prepositions(self) -> frozenset[str]:
        """Those that govern a case, in lower case and without dots."""

    @property
    def number_words(self) -> frozenset[str]:
        """Words that a unit can follow, in lower case."""

    @property
    def numerals(self) -> Mapping[str, Numeral]:
        """How each of `number_words` governs a unit; may be empty."""

    @property
    def determiners(self) -> Mapping[str, Numeral]:
        """Adjectives that stand before a number, such as last, with the case that each shows."""

    @property
    def approximators(self) -> frozenset[str]:
        """Words that can stand between a preposition and a number, such as nearly."""

    @property
    def sequels(self) -> Mapping[str, Numeral]:
        """Words that follow an amount and show how it is meant, such as daily."""

    @property
    def clinical_stems(self) -> str:
        """A pattern that finds clinicians' words in lower case; empty to take no note as theirs."""

    @property
    def senses(self) -> Sequence[Sense]:
        """The lexicon that we wrote."""

    @property
    def lemma_counts(self) -> Mapping[str, int]:
        """Frequent lemmas, the most frequent first; may be empty."""

    def is_word(self, word: str) -> bool:
        """Whether this is an ordinary word, as opposed to unknown or only an abbreviation."""

    def is_common(self, word: str) -> bool:
        """Whether a reader would take it for an ordinary word rather than for an abbreviation."""

    def lemma(self, word: str) -> str:
        """The likeliest base form of a word, out of context."""

    def part_of_speech(self, word: str) -> str:
        """Its likeliest part of speech; empty where unknown."""

    def tags(self, word: str) -> frozenset[str]:
        """Every tag that a word can have as a noun or adjective; may be empty."""

    def may_be_name(self, word: str) -> bool:
        """Whether it names a place, a person or a body when it has its capital."""

    def is_first_name(self, word: str) -> bool: ...

    def governs_as(self, earlier: str, word: str) -> int:
        """`DEPENDENT` after a noun or a negated verb, `OBJECT` after a transitive one, or 0.

        `word` comes with its dot, if it has one.
        """

    def inflections(self, lemma: str) -> Sequence[Inflection]:
        """The distinct forms of a word or phrase, the lemma itself first."""

    def dictionary_senses(self, short: str) -> Sequence[Sense]:
        """What the language's own analyser says that a short form stands for; may be empty."""

    def agreeing_tags(self, lemma: str, numeral: Numeral, preposition: str) -> tuple[str, ...]:
        """After those two, the lemma's tag holds one of these strings; empty if any will do."""
