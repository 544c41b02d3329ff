"""Which mentions a site's dictionaries list, and with which senses."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, flags
from abbr_core.expansion.decisions import Decisions
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.capitals import as_within_a_sentence
from abbr_core.lexicon.index import SenseIndex, lexicon_of, outline_of
from abbr_core.lexicon.senses import NUMERIC_CUES, Cue, Sense
from abbr_core.lexicon.variants import long_key
from abbr_core.text.cues import cues_of
from abbr_core.text.mentions import Mentions


class Listings:
    def __init__(self, dictionaries: Sequence[Sequence[Sense]], language: Language) -> None:
        self._indexes = [SenseIndex(as_within_a_sentence(d, language)) for d in dictionaries]
        self._language = language
        self.senses_of = lru_cache(maxsize=1 << 14)(self._senses_of)
        self._is_plain = lru_cache(maxsize=1 << 15)(self._plainly_abbreviates)
        self._is_lookalike = lru_cache(maxsize=1 << 15)(self._looks_alike)

    def _senses_of(self, written: str) -> tuple[Sense, ...]:
        """Each distinct sense with its share as `frequency`; every dictionary weighs the same."""
        shares: dict[str, float] = defaultdict(float)
        entries: dict[str, list[Sense]] = defaultdict(list)
        for index in self._indexes:
            spelt = index.spelt(written)
            senses = [s for s in spelt if outline_of(s.short) == outline_of(written)] or spelt
            counted = all(sense.frequency is not None for sense in senses)
            weights = Counter[str]()
            for sense in senses:
                key = long_key(sense.lemma)
                entries[key].append(sense)
                weights[key] = weights[key] + (sense.frequency or 1e-9) if counted else 1  # type: ignore[assignment]
            for key, weight in weights.items():
                shares[key] += weight / weights.total()
        return tuple(
            replace(
                same[0],
                form=same[0].form if len({sense.form for sense in same}) == 1 else "",
                frequency=shares[key] / sum(shares.values()),
                is_attested=any(sense.is_attested for sense in same),
            )
            for key, same in entries.items()
        )

    def listed(self, shorts: list[str], among: Bools) -> Ints:
        rows = np.flatnonzero(among & bool(self._indexes))
        return rows[[bool(self.senses_of(shorts[row])) for row in rows]]

    def claims(self, mentions: Mentions, shorts: list[str], cues: Ints) -> Bools:
        """The mentions that the dictionaries decide, whatever a model says."""
        if not self._indexes:
            return np.zeros(len(mentions), bool)
        listed = np.fromiter(map(bool, map(self.senses_of, shorts)), bool, len(shorts))
        claimed: Bools = listed & self.are_plain(mentions, shorts, cues)
        return claimed

    def are_plain(self, mentions: Mentions, shorts: list[str], cues: Ints) -> Bools:
        around = mentions.tokens.spellings(mentions.neighbours(1, 1).ravel())
        capitals = pc.and_(pc.utf8_is_upper(around), pc.greater(pc.utf8_length(around), 1))
        shouted = flags(capitals).reshape(-1, 2).any(axis=1)
        shouted |= mentions.tokens.opens_line(mentions.first)  # a heading, such as `PLAN:`
        shouted |= mentions.tokens.initials(mentions.neighbours(0, 1)[:, 0]) == ord(":")
        plain = map(self._is_plain, shorts, cues.tolist(), shouted.tolist(), strict=True)
        is_plain: Bools = np.fromiter(plain, bool)
        is_plain[_are_among_dots(mentions) & (cues & NUMERIC_CUES == 0)] = False
        return is_plain

    def _plainly_abbreviates(self, written: str, cues: int, is_shouted: bool) -> bool:
        """Lists hold ordinary words and single letters too, which need a sign of being meant."""
        senses, bare = self.senses_of(written), written.rstrip(".")
        has_dot = any(s.short.endswith(".") for s in senses) if senses else written.endswith(".")
        if len(bare) == 1:
            return (has_dot and bare.islower()) or bool(
                cues & Cue.AFTER_NUMBER and bare not in "aAI"
            )
        if not self._language.is_common(bare):
            return True
        if bare.isupper():
            return not is_shouted
        goes_on = written.endswith(".") and cues & (Cue.BEFORE_WORD | Cue.BEFORE_NUMBER)
        return bool(goes_on) and (has_dot or self._language.code == "pl")

    def mean_another(self, decisions: Decisions, shorts: list[str], rows: Ints) -> Bools:
        """Mentions that a model reads otherwise, and that only look like an entry."""
        cues = cues_of(decisions.mentions.take(rows), self._language).tolist()
        written, is_dotless = (shorts[row] for row in rows), decisions.is_dotless[rows].tolist()
        readings = written, decisions.lemma[rows].tolist(), cues, is_dotless
        return np.fromiter(map(self._is_lookalike, *readings, strict=True), bool)

    def _looks_alike(self, written: str, reading: str, cues: int, is_dotless: bool) -> bool:
        senses = self.senses_of(written)
        if any(sense.lemma == reading for sense in senses):
            return False
        if is_dotless and not cues & Cue.BEFORE_WORD and all(s.short[-1] == "." for s in senses):
            return True  # a listed `l.` is not in `4 mmol/l.`, whose dot is the sentence's
        # Nor is a listed `g`, as a gram, in `o g. 18`: the lexicon knows where that sense stands.
        lexicon = lexicon_of(self._language).spelt(written)
        places = ([s.needs for s in lexicon if s.lemma == sense.lemma] for sense in senses)
        return all(needs and not any(cue & cues for cue in needs) for needs in places)


def _are_among_dots(mentions: Mentions) -> Bools:
    """One letter before an ellipsis (`byłem w...`), or inside a longer short form (`r.u.s.`)."""
    tokens, first = mentions.tokens, mentions.first
    last, following, beyond = np.equal(tokens.initials(mentions.neighbours(1, 2)), ord(".")).T
    is_letter = (tokens.end[first] - tokens.start[first] == 1) & (mentions.stop - first == 2)
    runs_on = tokens.glued[mentions.stop] & beyond
    among: Bools = is_letter & (following | runs_on | (last & tokens.glued[first]))
    return among
