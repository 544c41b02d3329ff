"""Whether a note is clinical, and whether it is in another language."""

from functools import cache, lru_cache

import numpy as np
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, flags
from abbr_core.languages.protocol import Language
from abbr_core.text.cues import is_among
from abbr_core.text.tokens import WORD, Tokens

_CLINICAL_SHARE = 0.02
_FOREIGN_SHARE = 0.08
_WORDS_WITHOUT_A_SIGN = 30

_GRAMMAR = {
    "en": """the of and is was with for that this are were has have had not from he she his her
    it in at be or an will been you they no any as on to by""",
    "pl": "się nie jest że oraz dla przez od przy bez jak ale lub po na w z ze czy są był była",
    "de": "der die das und ist mit nicht ein eine den von für auf im dem des wurde bei zu sich",
    "fr": "le la les et est des une dans pour avec pas sur du au que qui il elle de",
    "es": "el los las y es una por con para del que se en de la al",
    "it": "il di che è per con una non della sono gli nel la del",
    "cs": "je se že pro jsou byl byla jako při ve nebo podle který která sa pre",
}
_LETTERS = {"pl": "[ąćęłńśźż]"}
_OTHER_LETTERS = r"[ěřůőű]|^[^\p{Latin}\P{L}]{3}"


@lru_cache(maxsize=1)  # the models and the expander ask about the same batch
def clinical_notes(tokens: Tokens, language: Language) -> Bools:
    """Errs towards yes, since that only makes `expand` more careful."""
    if not language.clinical_stems:
        return np.zeros(len(tokens.notes), bool)
    clinical = flags(pc.match_substring_regex(tokens.lower_types, language.clinical_stems))
    return _count(tokens, clinical) > _CLINICAL_SHARE * _words(tokens)


def foreign_notes(tokens: Tokens, language: Language) -> Bools:
    """Notes that are plainly in another language; one that gives no sign either way is not."""
    ours, theirs = _signs(language)
    types = tokens.lower_types
    own = is_among(types, ours)
    if language.code in _LETTERS:
        own |= flags(pc.match_substring_regex(types, _LETTERS[language.code]))
    others = [_OTHER_LETTERS, *(v for code, v in _LETTERS.items() if code != language.code)]
    other = is_among(types, theirs) | flags(pc.match_substring_regex(types, "|".join(others)))
    words, own_signs, other_signs = _words(tokens), _count(tokens, own), _count(tokens, other)
    outweighed = (other_signs > 3 * own_signs) & (other_signs >= _FOREIGN_SHARE * words)
    silent = (own_signs == 0) & (other_signs > 0) & (words >= _WORDS_WITHOUT_A_SIGN)
    foreign: Bools = outweighed | silent
    return foreign


@cache
def _signs(language: Language) -> tuple[frozenset[str], frozenset[str]]:
    """Words that tell for the language and words that tell against it; shared ones do neither."""
    ours = language.function_words | set(_GRAMMAR.get(language.code, "").split())
    theirs = {w for code, words in _GRAMMAR.items() if code != language.code for w in words.split()}
    shared = {"a", "i", "o", "u", "do", "we", "go", "ten", "ma", "mi", "no", "de", "la", "al", "se"}
    return frozenset(ours - theirs - shared), frozenset(theirs - ours - shared)


def _words(tokens: Tokens) -> Ints:
    return _sum_by_note(tokens, tokens.kind == WORD)


def _count(tokens: Tokens, chosen_types: Bools) -> Ints:
    return _sum_by_note(tokens, chosen_types.take(tokens.type_id))


def _sum_by_note(tokens: Tokens, chosen: Bools) -> Ints:
    return np.diff(np.searchsorted(np.flatnonzero(chosen), tokens.note_tokens))
