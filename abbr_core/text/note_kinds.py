"""Whether a note is clinical, terse or brief, and whether it is in another language."""

import re
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, flags, owners, ranges
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.senses import Cue
from abbr_core.text.cues import is_among, is_capitalised
from abbr_core.text.tokens import SYMBOL, WORD, Tokens

_CLINICAL_SHARE = 0.02
_TERSE_SHARE = 0.08
_FEW_WORDS = 8
_FOREIGN_SHARE = 0.08
_PLAINLY_OURS = 0.08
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
_SHARED = {"a", "i", "o", "u", "do", "we", "go", "ten", "ma", "mi", "no", "de", "la", "al", "se"}
# Latin and short forms, which are all the grammar of `25 mg po bid` or `500 mg per os`.
_CLINICIANS_WORDS = frozenset("au die et im in le na non od per po pre pro w".split())  # noqa: SIM905
# Greek to Hangul, by ranges: Arrow compiles a pattern at each call, and `\p{L}` takes it 2 ms.
_OTHER_SCRIPTS = r"[\x{370}-\x{1CFF}\x{1F00}-\x{1FFF}\x{3040}-\x{D7FF}]"
_LETTERS = {"pl": "[ąćęłńśźż]", "others": f"[ěřůőű]|^{_OTHER_SCRIPTS}{{3}}"}

# The models and the expander ask about the same batch, which must not outlive them: it is large.
_CLINICAL: WeakKeyDictionary[Tokens, dict[str, Bools]] = WeakKeyDictionary()


def clinical_notes(tokens: Tokens, language: Language) -> Bools:
    """Errs towards yes, since that only makes `expand` more careful."""
    if not language.clinical_stems:
        return np.zeros(len(tokens.notes), bool)
    known = _CLINICAL.setdefault(tokens, {})
    if language.code not in known:
        clinical = flags(pc.match_substring_regex(tokens.lower_types, language.clinical_stems))
        known[language.code] = _count(tokens, clinical) > _CLINICAL_SHARE * tokens.word_counts
    return known[language.code]


def terse_notes(tokens: Tokens, language: Language) -> Bools:
    """Notes that cut words short as the press does not, and so hide their clinical words too."""
    if not language.clinical_stems:
        return np.zeros(len(tokens.notes), bool)
    dots = np.flatnonzero(tokens.kind[1:-1] == SYMBOL) + 1
    dots = dots[(tokens.initials(dots) == ord(".")) & tokens.glued[dots] & ~tokens.glued[dots + 1]]
    # Only in mid-sentence is a dot surely an abbreviation's: `Zab. rytmu`.
    dots = dots[(tokens.kind[dots - 1] == WORD) & (tokens.kind[dots + 1] == WORD)]
    dots = dots[~is_capitalised(tokens, dots + 1) & ~tokens.opens_line(dots + 1)]
    cuts = dots[~is_among(tokens.spellings(dots - 1), _established_shorts(language))]
    return tokens.count_by_note(cuts) > _TERSE_SHARE * tokens.word_counts


def brief_notes(tokens: Tokens, language: Language) -> Bools:
    """Notes that may be clinical, and still have no word that shows it."""
    return tokens.word_counts < _FEW_WORDS * bool(language.clinical_stems)


@cache
def _established_shorts(language: Language) -> frozenset[str]:
    """The words of the general short forms that the lexicon gives a cue."""
    return frozenset(
        word
        for sense in language.senses
        if sense.domain != "clinical" and (sense.settled_by or sense.needs != Cue.ANYWHERE)
        for word in re.findall(r"\w+", sense.short.lower())
    )


def foreign_notes(tokens: Tokens, language: Language) -> Bools:
    """Notes that are plainly in another language; one that gives no sign either way is not."""
    grammar, is_ours = _signs(language)
    place = pc.index_in(tokens.lower_types, grammar).fill_null(-1).to_numpy()
    ours, theirs = (np.append(side, False)[place] for side in (is_ours, ~is_ours))
    # The `IL` of `IL-6` is no Italian.
    theirs[theirs] = ~flags(pc.match_substring_regex(tokens.types.filter(theirs), "^[A-Z]{2}$"))
    own_signs, other_signs = _count(tokens, ours), _count(tokens, theirs)
    words = tokens.word_counts
    # Letters are slower to look at, and most notes have shown their language already.
    unsure = np.flatnonzero(own_signs < _PLAINLY_OURS * words)
    lengths = np.diff(tokens.note_tokens)[unsure]
    spellings = pc.utf8_lower(tokens.spellings(ranges(tokens.note_tokens[unsure], lengths)))
    for code, letters in _LETTERS.items():
        found = np.bincount(
            owners(lengths), flags(pc.match_substring_regex(spellings, letters)), len(unsure)
        )
        (own_signs if code == language.code else other_signs)[unsure] += found.astype(np.int64)
    outweighed = (other_signs > 3 * own_signs) & (other_signs >= _FOREIGN_SHARE * words)
    silent = (own_signs == 0) & (other_signs > 1) & (words >= _WORDS_WITHOUT_A_SIGN)
    foreign: Bools = outweighed | silent
    return foreign


@cache
def _signs(language: Language) -> tuple[pa.StringArray, Bools]:
    """Words that tell for or against the language, and which tell for it."""
    ours = language.function_words | set(_GRAMMAR.get(language.code, "").split())
    theirs = {w for code, words in _GRAMMAR.items() if code != language.code for w in words.split()}
    telling = sorted((ours ^ theirs) - _SHARED - (_CLINICIANS_WORDS - ours))
    return pa.array(telling), np.array([word in ours for word in telling])


def _count(tokens: Tokens, chosen_types: Bools) -> Ints:
    return tokens.count_by_note(np.flatnonzero(chosen_types.take(tokens.type_id)))
