"""A definition's long form as a dictionary would give it."""

import re

import numpy as np

from abbr_core.arrays import Ints
from abbr_core.languages.english import singular
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.senses import holds_in_order
from abbr_core.lexicon.variants import is_plural_short, singular_short
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import Tokens, compose

_OPENING_WORD = re.compile(r"[A-ZĆŁŚŹŻ][a-ząćęłńóśźż]+(?![\w'’]|[-–][A-Z])")
_TITLE_WORD = re.compile(r"\b[A-ZĆŁŚŹŻ][a-ząćęłńóśźż]{2}")
_EDITORS_MARK = re.compile(r"^(?:z )?(?:ang|fr|łac|niem)\. | [-–] (?:przyp\. )?red\.?$")
# The `(OT)` of `oxytocin (OT) receptor`, but not the `(II)` of `copper (II) sulfate`.
_INNER_SHORT = re.compile(r" \((?![IVX]+\))[a-z]?[A-Z][a-z]?[A-Z][A-Z\d. -]*s?\)(?![^ -])")
_CLOSED_SHORT = re.compile(r" \([A-Z]{2,}\)$")
# `(12)`, `(50 mg)`, `(Lee 2001)`; not the `(1-7)` of an angiotensin, nor `poly (vinyl chloride)`.
_ASIDE = r"\d[\d,.]*(?:[ %][^()]*)?|(?:see|Fig|Table|n ?=)[^()]*|[^()]* (?:19|20)\d\d"
_SIGN_OR_ASIDE = re.compile(rf"^± ?| ?\[\d[\d,– -]*\]$| \((?:{_ASIDE})\)$")
# `(1)chronic`, `1Visual` and `disease(3)`; not the `(13)C` of an isotope, nor `vitamin D(3)`.
_TOUCHING_NUMBER = re.compile(r"^(?:\(\d\)|\d(?=[A-Z]))(?=.[a-z]{2})|(?<=[a-z]{4})\(\d[\d,]*\)$")
_BROKEN_WORD = re.compile(r"\b([^\W\d]{2,})- ([^\W\d]+)")
_LONGER_THAN_NAMES = 11
_SURNAME_END = re.compile("(b[eu]rg|dt|mann|off|ou|ov|ski|sky|stein|ung|vich)$")


def words_at(tokens: Tokens, places: Ints) -> list[str]:
    """The tokens at `places`; empty for -1."""
    words: list[str] = tokens.spellings(places.ravel()).to_pylist()
    return words


def long_forms(long: Mentions, language: Language) -> list[str]:
    """On one line, without inner definitions, citations or a capital that opened the sentence."""
    forms = [_INNER_SHORT.sub("", " ".join(t.split())) for t in compose(long.short).to_pylist()]
    forms = [_SIGN_OR_ASIDE.sub("", form) or form for form in forms]
    forms = [_unwrapped(form, language) if "- " in form else form for form in forms]
    if language.code == "pl":
        forms = [_EDITORS_MARK.sub("", form) for form in forms]
    for index, form in enumerate(forms):
        word = _OPENING_WORD.match(form)
        if word and not _TITLE_WORD.search(form, 1) and _opens_sentence(long, index):
            is_term = len(word[0]) >= _LONGER_THAN_NAMES and not _SURNAME_END.search(word[0])
            ordinary = is_term or language.is_word(word[0].lower())
            forms[index] = form[0].lower() + form[1:] if ordinary else form
    return forms


def _unwrapped(long: str, language: Language) -> str:
    """A line that broke at a hyphen leaves `kid- ney` or `self- examination`."""

    def mended(halves: re.Match[str]) -> str:
        first, second = halves.groups()
        if second in language.function_words:
            return halves[0]  # `pre- and postnatal`
        return first + second if language.is_word(first + second) else f"{first}-{second}"

    return _BROKEN_WORD.sub(mended, long)


def _opens_sentence(long: Mentions, index: int) -> bool:
    start = long.start[index]
    floor = max(start - 4, long.tokens.note_offsets[long.note[index]])
    return long.tokens.text[floor:start].rstrip(" ")[-1:] in ".:?!\n"


def lemmas_of(short: Mentions, long: Mentions, language: Language) -> list[str]:
    forms = long_forms(long, language)
    if language.code == "pl":
        from abbr_core.acronyms.polish_names import nominatives

        # What follows the bracket shows the case of the long form before it.
        stop = np.where(long.first < short.first, short.stop + 1, long.stop)
        stop = np.minimum(stop, long.tokens.note_tokens[long.note + 1])
        return nominatives(Mentions(long.tokens, long.first, stop), forms)
    shorts = short.short.to_pylist()
    forms = list(map(_unnumbered, shorts, forms, strict=True))
    forms = [_without_possessive(*pair, language) for pair in zip(shorts, forms, strict=True)]
    pairs = zip(shorts, map(_own_side, shorts, forms, strict=True), strict=True)
    return [singular(form) if is_plural_short(written) else form for written, form in pairs]


def _unnumbered(short: str, long: str) -> str:
    """A number that the short form lacks is a citation, or an item's."""
    is_own = not (long[0].isdigit() or "(" in long) or any(map(str.isdigit, short))
    return long if is_own else _TOUCHING_NUMBER.sub("", long)


def _without_possessive(short: str, long: str, language: Language) -> str:
    """`the World Health Organization's (WHO) advice` names the organization; `Crohn's` stays."""
    if not long.endswith(("'s", "’s")) or not short.isalpha():
        return long
    last = long[:-2].rpartition(" ")[2]
    return long[:-2] if last[:1].upper() == short[-1] and language.is_word(last) else long


def _own_side(short: str, long: str) -> str:
    """In `5-FU/leucovorin (LV)` the slash parts two names, unlike in `kidney/pancreas (KP)`."""
    before, slash, after = long.rpartition("/")
    if not (slash and after) or "/" in short:
        return long
    letters = [letter for letter in singular_short(short).lower() if letter.isalnum()]
    initial = "".join(letters[:1])
    is_other = before.isupper() or not before.lower().startswith(initial)
    spells_it = after.lower().startswith(initial) and holds_in_order(after.lower(), letters)
    return after if (is_other and spells_it) or _CLOSED_SHORT.search(before) else long
