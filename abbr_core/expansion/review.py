"""What our lexicon says of a mention, and of a model's answer to it.

A model trained on news knows nothing of where its senses are out of place, so no model's answer is
applied against the lexicon's cues, or chosen among clinical senses, unless a site taught it.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from abbr_core.languages.polish_words import CONCERNING
from abbr_core.languages.protocol import Language
from abbr_core.languages.word_classes import is_personal_noun
from abbr_core.lexicon.index import SenseIndex, lexicon_of
from abbr_core.lexicon.senses import FORWARD_CUES, NUMERIC_CUES, VOWELS, Cue, Sense, key_of
from abbr_core.models.protocol import Model
from abbr_core.ranker.model import Ranker

_TOO_BRIEF = "the note is too brief to show that it is not clinical"


class Verdict(NamedTuple):
    objection: str | None
    """Why the answer must not be applied."""
    leads: bool
    takes_dot: bool
    is_dotless: bool
    is_own: bool
    """Its form deserves a second look: see `Decisions.is_own`."""


class Review:
    """Each method takes a mention as written, its cues, and whether its note is clinical."""

    def __init__(self, language: Language, model: Model) -> None:
        self._language, self._lexicon = language, lexicon_of(language)
        self._taught = SenseIndex(Sense(short, "") for short in model.shorts)
        # A ranker also has its base's senses of those short forms, for which no site has vouched.
        self._taught_senses = model.taught_senses if isinstance(model, Ranker) else None
        self.is_mention = lru_cache(maxsize=1 << 15)(self._is_mention)
        self.verdict = lru_cache(maxsize=1 << 15)(self._verdict)
        self.settled = lru_cache(maxsize=1 << 15)(self._settled)
        self.is_no_word = lru_cache(maxsize=1 << 14)(self._is_no_word)
        self.is_word_and_dot = lru_cache(maxsize=1 << 14)(self._is_word_and_dot)

    def knows(self, written: str) -> bool:
        """Whether the lexicon lists it, or a site taught it to the model."""
        return bool(self._lexicon.spelt(written)) or self._is_taught(written)

    def _is_taught(self, written: str) -> bool:
        return bool(self._taught.spelt(written))

    def _is_vouched_for(self, written: str, lemma: str | None) -> bool:
        senses, sense = self._taught_senses, (key_of(written), key_of(lemma or ""))
        return self._is_taught(written) and (senses is None or sense in senses)

    def _is_mention(self, written: str, cues: int, clinical: bool) -> bool:
        """Letters without a dot of their own are a mention only where a sense could stand."""
        return self._is_taught(written) or self._is_listed_here(written, cues, clinical)

    def _is_listed_here(self, written: str, cues: int, clinical: bool) -> bool:
        if not (senses := self._lexicon.spelt(written)):
            return written.endswith(".") and written.islower()
        return any(s.short.endswith(".") or s.needs_in(clinical) & cues for s in senses)

    def _is_no_word(self, written: str) -> bool:
        """Whether it is still worth listing when the model takes it for no abbreviation."""
        bare = written.rstrip(".")
        is_word = (
            self._language.is_common if self._lexicon.spelt(written) else self._language.is_word
        )
        return bare.islower() and not (self._is_taught(written) or is_word(bare))

    def _is_word_and_dot(self, written: str) -> bool:
        """The analyser lists grunts such as `br`, which end no sentence of a note."""
        word = written.removesuffix(".")
        has_vowel = any(letter in VOWELS for letter in word.lower())
        return word != written and len(word) > 1 and has_vowel and self._language.is_word(word)

    def _settled(self, written: str, cues: int, clinical: bool) -> Sense | None:
        senses = [s for s in self._lexicon.spelt(written) if s.settled_in(clinical) & cues]
        return senses[0] if len({sense.lemma for sense in senses}) == 1 else None

    def _verdict(self, written: str, cues: int, clinical: bool, lemma: str | None) -> Verdict:
        if cues & Cue.BEFORE_SENTENCE:
            cues &= ~int(Cue.BEFORE_NAME)
        senses = self._lexicon.spelt(written)
        own = [sense for sense in senses if key_of(sense.lemma) == key_of(lemma or "")]
        met = _met(own, cues, clinical)
        leads = bool(met & FORWARD_CUES) and not met & NUMERIC_CUES & ~FORWARD_CUES
        leads &= not (cues & Cue.BEFORE_SENTENCE and met & Cue.ANYWHERE)  # `u dr. Powiedział`
        if met == Cue.ANYWHERE and cues & Cue.BEFORE_NAME:  # `prob. Jan Mazur`
            leads = is_personal_noun(own[0].lemma, self._language)
        is_dotless = bool(own) and not any(sense.short.endswith(".") for sense in own)
        # Careless notes go on in lower case after a full stop, as in `10 mg. potem`.
        takes_dot = not is_dotless or (not clinical and self._language.code == "pl")
        takes_dot &= bool(own) or not written[1:].isupper()  # an acronym has no dot of its own
        objection = None
        is_stray = len(written) == 1 and own and not any(sense.needs & cues for sense in own)
        if is_taught := self._is_vouched_for(written, lemma) and not is_stray:
            unit = self._settled(written, cues & Cue.AFTER_SLASH, clinical)
            objection = f"{unit.evidence} makes it a unit" if unit and unit not in own else None
        elif own and not met:
            objection = f"{own[0].evidence} does not allow it here"
        elif self._is_taught(written) and not self._is_listed_here(written, cues, clinical):
            objection = "not a sense that the model was taught for it"
        elif senses and not own and written.isupper():
            objection = f"{senses[0].evidence} gives these capitals another sense"
        elif clinical and not own:
            objection = "not a sense that the lexicon lists for clinical notes"
        elif clinical and self._has_rival(senses, own, cues):
            objection = "one of several clinical senses"
        elif not clinical and met <= Cue.ANYWHERE and self._is_clinicians(senses, own, cues):
            objection = "clinicians write it too, and no cue supports this sense"
        elif not clinical and self._may_be_clinical(own, cues):
            objection = self._verdict(written, cues, True, lemma).objection and _TOO_BRIEF
        is_own = self._taught_senses is not None and (
            is_taught or clinical or bool(cues & Cue.IN_BRIEF_NOTE) or lemma == CONCERNING
        )
        return Verdict(objection, leads, takes_dot, is_dotless, is_own)

    @staticmethod
    def _is_clinicians(senses: list[Sense], own: list[Sense], cues: int) -> bool:
        """A terse clinical note can lack the words by which such notes are known."""
        if any(sense.settled_in(False) & cues for sense in own):
            return False
        return any(s.domain == "clinical" and s.needs & cues and s not in own for s in senses)

    @staticmethod
    def _may_be_clinical(own: list[Sense], cues: int) -> bool:
        """In a brief note, only a cue that settles the sense, a number or a name says otherwise."""
        if not cues & Cue.IN_BRIEF_NOTE or cues & (NUMERIC_CUES | Cue.BEFORE_NAME):
            return False
        return not any(cues & (s.settled_in(False) | s.needs & Cue.AFTER_NAME) for s in own)

    @staticmethod
    def _has_rival(senses: list[Sense], own: list[Sense], cues: int) -> bool:
        if settled := {key_of(s.lemma) for s in senses if s.settled_in(True) & cues}:
            return settled != {key_of(own[0].lemma)}
        rivals = _met([sense for sense in senses if sense not in own], cues, True)
        # A number beside it speaks for a sense that expects one, against those that don't.
        return bool(rivals & NUMERIC_CUES if _met(own, cues, True) & NUMERIC_CUES else rivals)


def _met(senses: Iterable[Sense], cues: int, clinical: bool) -> int:
    met = 0
    for sense in senses:
        met |= sense.needs_in(clinical) & cues
    return met
