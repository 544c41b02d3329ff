"""Gives a Polish street or district its case, where the name after it shows none: `ul. Chopina`.

There the network falls back on the nominative, which is the case of an address.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from abbr_core.arrays import Bools
from abbr_core.languages.polish_words import PLACES
from abbr_core.languages.protocol import Language, Numeral
from abbr_core.text.cues import follow_any
from abbr_core.text.mentions import Mentions
from abbr_core.text.neighbours import heads_of, words_before

_NAME_REACH = 8
_JOINS = frozenset({"i", "oraz", "lub"})
_NAMED = PLACES | {"odcinek"}  # `uniesienie odc. ST`
_INTO = frozenset({"na", "w"})
# These are followed by their own address: `wieś gm. Dąbrowa`.
_ADDRESSED = frozenset({"adres", "miasto", "miejscowość", "wieś", "zamieszkanie"})


def inflect_places(
    pieces: Mentions, lemmas: NDArray[Any], forms: NDArray[Any], language: Language
) -> None:
    """Changes `forms`, which has one for each piece, in place."""
    rows = np.flatnonzero([lemma in _NAMED for lemma in lemmas.tolist()]).tolist()
    if not rows:
        return
    asked = pieces.take(np.array(rows))
    around = words_before(asked, _NAME_REACH), heads_of(asked)
    for at, earlier, leftwards, (name, _) in zip(rows, [rows[0], *rows[:-1]], *around, strict=True):
        own = _cases_of(forms[at], language)
        if _is_name_and_join(leftwards[: max(pieces.first[at] - pieces.stop[earlier], 0)]):
            cases = _cases_of(forms[earlier], language)
        else:
            cases = _cases_after(leftwards, language) if "nom" in own else set()
        # An adjective for a name has already shown the network the case.
        is_named = any(tag.startswith("adj") for tag in language.tags(name.lower()))
        is_named &= not (lemmas[at] == "gmina" and name.istitle())  # `gminy Biała Podlaska`
        if is_named and name.endswith("ą") and not own & {"acc", "inst"}:  # `w ul. Krótką`
            cases, is_named = {"acc" if leftwards[0].lower() in _INTO else "inst"}, False
        if cases and own and not (own & cases or is_named):
            forms[at] = _singular(lemmas[at], cases, language)


def may_be_listed(mentions: Mentions) -> Bools:
    """Whether a later mention that follows a conjunction is within a name's reach of each."""
    joined = np.append(mentions.first[follow_any(mentions, _JOINS)], np.iinfo(np.int32).max)
    near: Bools = joined[np.searchsorted(joined, mentions.stop)] - mentions.stop < _NAME_REACH
    return near


def _is_name_and_join(leftwards: list[str]) -> bool:
    """As between the two of `ul. Kałuży i al.`."""
    is_name = all(word[:1].isupper() or word.isdigit() or word == "." for word in leftwards[1:])
    return 1 < len(leftwards) < _NAME_REACH and is_name and leftwards[0] in _JOINS


def _cases_after(leftwards: list[str], language: Language) -> set[str]:
    """`przebudowa ul. Chopina`, `zamknięto ul. Chopina`; after a proper name, it is an address."""
    word, lemma = leftwards[0], language.lemma(leftwards[0])
    is_common = word.islower() or (lemma.islower() and leftwards[1] in ("", "."))
    governs = language.governs_as(leftwards[1], word) if is_common else 0
    if not governs or lemma in _ADDRESSED:
        return set()
    return {"acc"} if governs == Numeral.OBJECT else {"gen"}


def _cases_of(form: str, language: Language) -> set[str]:
    """In the singular."""
    return {tag.split(":")[2] for tag in language.tags(form) if ":sg:" in tag}


def _singular(lemma: str, cases: set[str], language: Language) -> str:
    """The first form that is in one of the cases, or else the lemma."""
    forms = (form for form, _ in language.inflections(lemma))
    return next((form for form in forms if cases & _cases_of(form, language)), lemma)
