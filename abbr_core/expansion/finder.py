"""Finds what may be an abbreviation in running text."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
import pyarrow.compute as pc

from abbr_core.arrays import flags
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.senses import Cue, Sense
from abbr_core.text.cues import is_capitalised
from abbr_core.text.guards import are_labels, within_addresses, within_words
from abbr_core.text.matcher import Matcher, leftmost
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER, WORD, Tokens

_LONGEST_UNKNOWN = 7
# Al, Np and Os are missing on purpose: with a dot they are nearly always abbreviations.
_ELEMENTS = frozenset(
    """Ac Ag Am Ar As At Au Ba Be Bi Br Ca Cd Ce Cl Cm Co Cr Cs Cu Db Ds Dy Er Es Eu Fe Fl Fm Fr Ga
    Gd Ge He Hf Hg Ho Hs In Ir Kr La Li Lr Lu Mc Md Mg Mn Mo Mt Na Nb Nd Ne Ni No Pa Pb Pd Pm Po Pr
    Pt Pu Ra Rb Re Rh Rn Ru Sb Sc Se Si Sm Sn Sr Ta Tb Tc Te Th Ti Tl Tm Xe Yb Zn Zr""".split()  # noqa: SIM905
)


class Finder:
    def __init__(self, language: Language, site: Iterable[Sense], taught: Iterable[str]) -> None:
        """Looks for the lexicon's short forms, a site's dictionary's, and those of a model."""
        symbols = _ELEMENTS | {pair.title() for pair in language.digraphs}  # `Cz. Miłosz`
        spellings = {s for sense in language.senses for s in _spellings(sense, symbols)}
        spellings |= {s for sense in site for s in _spellings(sense, frozenset())}
        spellings |= {s for short in taught for s in (short, *_capitalised(short))}
        self._matcher = Matcher(spellings)
        self._is_common = lru_cache(maxsize=1 << 14)(language.is_common)

    def find(self, tokens: Tokens) -> Mentions:
        """In order, and none overlapping."""
        known, unknown = self._matcher.find(tokens), self._unknown(tokens)
        first, stop = np.append(known.first, unknown.first), np.append(known.stop, unknown.stop)
        order = np.lexsort((-stop, first))
        found = Mentions(tokens, first[order], stop[order])
        found = found.take(leftmost(found.first, found.stop))
        if not len(found):
            return found
        return found.take(~(within_words(found) | within_addresses(found) | are_labels(found)))

    def _unknown(self, tokens: Tokens) -> Mentions:
        """Letters that are no word, with a dot after which the sentence plainly goes on."""
        is_dot = tokens.first_characters[1:-2] == ord(".")
        words = np.flatnonzero(is_dot & (tokens.kind[:-2] == WORD))
        words = words[tokens.glued[words + 1] & ~tokens.opens_line(words + 2)]
        following = words + 2
        goes_on = (tokens.kind[following] == WORD) & ~is_capitalised(tokens, following)
        goes_on = (goes_on | (tokens.kind[following] == NUMBER)) & ~tokens.glued[following]
        words = words[goes_on | (tokens.initials(following) == ord(","))]
        length = tokens.end[words] - tokens.start[words]
        words = words[(length > 1) & (length <= _LONGEST_UNKNOWN)]
        words = words[flags(pc.utf8_is_lower(tokens.spellings(words)))]
        common = map(self._is_common, tokens.spellings(words).to_pylist())
        words = words[~np.fromiter(common, bool, len(words))]
        return Mentions(tokens, words, words + 2)


def _spellings(sense: Sense, symbols: frozenset[str]) -> Iterator[str]:
    short = sense.short
    is_unit = sense.needs & Cue.AFTER_NUMBER and not short.endswith(".")
    capitalised = (
        [] if is_unit else [s for s in _capitalised(short) if s.rstrip(".") not in symbols]
    )
    for spelling in (short, *capitalised):
        yield spelling
        if spelling[-1].isalpha() and not spelling.isupper():
            yield spelling + "."  # `dr.` and `mln.`, rightly or not


def _capitalised(short: str) -> list[str]:
    """As it is written at the start of a sentence, unless that is an initial."""
    is_initial = len(short.rstrip(".")) == 1 or short[1:3] == ". "
    return [short.capitalize()] if short.islower() and not is_initial else []
