"""Finds where notes define their own short forms: `long form (SF)`, `SF (long form)` and more."""

import re
from dataclasses import dataclass

import numpy as np

from abbr_core.acronyms.alignment import Alignment, align
from abbr_core.acronyms.brackets import find_sites, used_again
from abbr_core.acronyms.conventional import conventional_sites
from abbr_core.acronyms.glossaries import glossary_sites, with_entries_judged
from abbr_core.acronyms.judge import load_judge
from abbr_core.acronyms.prefixes import is_unbalanced, whole_words
from abbr_core.arrays import Bools, Floats, Ints
from abbr_core.languages.protocol import Language
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import Tokens, compose

_LIKELY, _CONVENTIONAL = 0.6, 0.98
_PLAIN_SHORT = re.compile(r"([A-Za-z][a-z]{2,})(?: (?:\d+|[A-Z]|[IVX]+))?")
_WORDS = re.compile(r"\w+")
_PARTS = re.compile(r"[\s()\[\],]")
_IN_WORDS = re.compile(r"[a-zß-ž]{3}|[^\W\d]{3}[\s-]+[^\W\d]{3}|[^\W\d]{8}")


@dataclass(frozen=True, eq=False)
class Definitions:
    """Definition `i` says that `short[i]` stands for `long[i]`; in the order of `short`."""

    short: Mentions
    long: Mentions
    confidence: Floats

    def __len__(self) -> int:
        return len(self.short)

    def take(self, which: Ints | Bools) -> Definitions:
        return Definitions(self.short.take(which), self.long.take(which), self.confidence[which])


def find_definitions(
    tokens: Tokens, language: Language, among: Mentions | None = None
) -> Definitions:
    """Given the other mentions of the batch, `among`, it may leave out what changes nothing.

    That is a definition whose short form is none of them, and is not used again.
    """
    sites = find_sites(tokens).joined(glossary_sites(tokens))
    if among is not None and language.code != "en":  # in English, `SNPs` is used again as `SNP`
        sites = sites.take(used_again(tokens, sites) | np.isin(sites.short_first, among.first))
    chance: Floats = np.zeros(0)
    long_first = sites.long_floor
    if len(sites):
        alignment = align(tokens, sites, language)
        sites = alignment.sites
        chance, long_first = (_judged if language.code == "en" else _as_aligned)(tokens, alignment)
        chance = with_entries_judged(tokens, sites, chance, long_first)
        likely = chance > _LIKELY
        sites, chance, long_first = sites.take(likely), chance[likely], long_first[likely]
    short = Mentions(tokens, sites.short_first, sites.short_stop)
    long = Mentions(tokens, long_first, sites.long_stop)
    found = Definitions(short, long, chance.astype(np.float32))
    if not len(found):
        return found
    pairs = list(zip(*(compose(side.short).to_pylist() for side in (short, long)), strict=True))
    sound = np.flatnonzero([_says_more(*pair) for pair in pairs])
    if language.code == "pl":
        from abbr_core.acronyms.polish_pairs import is_definition

        sound = sound[[is_definition(pairs[i][0], pairs[i][1], language) for i in sound]]
    by_bracket = sound[np.lexsort((-chance[sound], sites.bracket[sound]))]
    best = by_bracket[np.unique(sites.bracket[by_bracket], return_index=True)[1]]
    return found.take(best[np.unique(sites.short_first[best], return_index=True)[1]])


def _as_aligned(tokens: Tokens, alignment: Alignment) -> tuple[Floats, Ints]:
    """For each site, the chance that it is a definition, and its long form's first token."""
    first, found = alignment.first.copy(), alignment.score > 0
    first[found] = whole_words(tokens, alignment.sites.take(found), first[found])
    return found / (1 + np.exp(-1.5 - alignment.score.clip(min=0))), first


def _judged(tokens: Tokens, alignment: Alignment) -> tuple[Floats, Ints]:
    chance, long_first = load_judge().decide(tokens, alignment)
    for site, first in conventional_sites(tokens, alignment.sites):
        if chance[site] < _CONVENTIONAL or first < long_first[site]:
            chance[site], long_first[site] = max(chance[site], _CONVENTIONAL), first
    return chance, long_first


def _says_more(short: str, long: str) -> bool:
    """`BSA (BSA0.5)`, `DC vaccine (DC)` and `RAG1 (RAG2)` explain nothing."""
    if short.endswith(("&lt", "&gt")):  # `(P&lt;0.05)`, in text that came from HTML
        return False
    if len(long) <= len(short) + 1 or not _IN_WORDS.search(long) or is_unbalanced(long):
        return False
    plain = _PLAIN_SHORT.fullmatch(short)
    if plain and plain[1].lower() in _WORDS.findall(long.lower()):
        return False  # `group (Group 2)`
    if short not in long or len(short) == 1:
        return True
    extends = long.startswith(short) and short.isupper() and " " not in long
    return not extends and short not in _PARTS.split(long)
