"""Finds the uses of the short forms that a note defines, and what to write for each."""

import re
from dataclasses import dataclass
from itertools import repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.acronyms.brackets import begins_with
from abbr_core.acronyms.definitions import Definitions
from abbr_core.acronyms.forms import fitted_forms, restates
from abbr_core.acronyms.lemmas import lemmas_of
from abbr_core.acronyms.redefinitions import are_contested, restated_by
from abbr_core.arrays import Bools, Floats, Ints, flags
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.index import lexicon_of
from abbr_core.lexicon.senses import Cue
from abbr_core.lexicon.variants import is_plural_short, singular_short
from abbr_core.text.matcher import leftmost
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER, SYMBOL, WORD, Tokens, compose

_FIRST_TOKEN = re.compile(r"[^\W\d_]+|\d+|.")
_HYPHENS, _JOINERS = "-‐‑", "_@$\\"
_NUMBERED = re.compile(
    r"\d|\b(?:[IVX]+|one|two|three|first|second|third)\b|(?:di|tri|tetra)[a-z]{3}"
)
_REMARK = re.compile(
    r"^(also|at|currently|gets|has|holding|most|mostly|needs|now|on|only|previously|recently|still"
    r"|takes|taking|usually) | (appears|are|is|not|vs|was|were) "
    r"| (controlled|done|held|managed|ordered|pending|resolved|stable|stopped)$"
)
_DOUBTFUL = 0.3


@dataclass(frozen=True, eq=False)
class Uses:
    """In the order of the text, none overlapping another or a definition."""

    mentions: Mentions
    definition: Ints
    """Which definition governs each: the last before it or else the first, or a surer repeat."""
    form: pa.StringArray
    lemma: pa.StringArray
    holds: Floats
    """The probability that the definition holds here."""
    fits: Floats
    """The probability that the form fits, if it does."""
    evidence: pa.StringArray
    """The definition's place in its note, as in `text[12:48]`."""

    def __len__(self) -> int:
        return len(self.mentions)

    @property
    def confidence(self) -> Floats:
        return (self.holds * self.fits).astype(np.float32)


def defined_uses(definitions: Definitions, language: Language) -> Uses:
    mentions, governing, group = _find_uses(definitions, language)
    if not len(mentions):
        nothing, none = pa.array([], pa.string()), np.zeros(0)
        return Uses(mentions, governing, nothing, nothing, none, none, nothing)
    wanted = np.flatnonzero(np.isin(group, group[governing]))
    used = definitions.take(wanted)
    lemmas = lemmas_of(used.short, used.long, language)
    surest = restated_by(used, group[wanted], lemmas)
    lemmas, nearest = [lemmas[i] for i in surest.tolist()], np.searchsorted(wanted, governing)
    trust = used.confidence * _trust(used, lemmas, language)

    fresh = ~restates(mentions, [lemmas[i] for i in nearest.tolist()])
    mentions, nearest = mentions.take(fresh), nearest[fresh]
    place = surest[nearest]
    forms, fit = fitted_forms(mentions, [lemmas[i] for i in place.tolist()], language)
    shorts = used.short.short.to_pylist()
    may_be_unit = np.fromiter(map(_hides_a_unit, shorts, lemmas, repeat(language)), bool)[place]
    may_be_unit &= mentions.tokens.kinds(mentions.neighbours(1, 0)[:, 0]) == NUMBER
    contested = are_contested(mentions, nearest, used, group[wanted], lemmas)
    doubtful = _shouted_word(mentions, language) | may_be_unit | contested
    holds = trust[place] * np.where(doubtful, _DOUBTFUL, 1)
    lemma, evidence = (pa.array(column, pa.string()) for column in (lemmas, _places(used)))
    return Uses(
        mentions,
        wanted[place],
        pa.array(forms, pa.string()),
        lemma.take(place),
        holds,
        fit,
        evidence.take(place),
    )


def _find_uses(definitions: Definitions, language: Language) -> tuple[Mentions, Ints, Ints]:
    """The uses, the definition of each, and for each definition its (note, short form) group."""
    short, tokens = definitions.short, definitions.short.tokens
    if not len(definitions):
        return short, short.first, short.first
    stems = [singular_short(text) for text in compose(short.short).to_pylist()]
    stem_ids = {stem: number for number, stem in enumerate(dict.fromkeys(stems))}
    plurals = {f"{s}s": n for s, n in stem_ids.items() if is_plural_short(f"{s}s")}
    spellings = (plurals if language.code == "en" else {}) | stem_ids
    group = short.note * len(stem_ids) + np.array([stem_ids[stem] for stem in stems])

    openings = pa.array({_FIRST_TOKEN.findall(spelling)[0] for spelling in spellings})
    opens = flags(pc.is_in(tokens.types, openings))
    starts = np.flatnonzero(opens.take(tokens.type_id))
    notes = np.searchsorted(tokens.note_tokens, starts, "right") - 1
    keep = np.isin(notes, short.note, kind="table") & ~_joined(tokens, starts, -1)
    starts, notes = starts[keep], notes[keep]

    spelled, stem_of = pa.array(list(spellings)), np.array([*spellings.values(), -1])
    stop, key = np.zeros_like(starts), np.zeros_like(starts)
    sizes = short.stop - short.first
    for size in np.unique(sizes):  # shortest first, so that the longest stays
        fits = np.flatnonzero(np.isin(notes, short.note[sizes == size], kind="table"))
        fits = fits[starts[fits] + size <= tokens.note_tokens[notes[fits] + 1]]
        texts = tokens.slices(tokens.start[starts[fits]], tokens.end[starts[fits] + size - 1])
        stem = stem_of[pc.index_in(compose(texts), spelled).fill_null(-1).to_numpy()]
        keys = notes[fits] * len(stem_ids) + stem
        hit = (stem >= 0) & np.isin(keys, group)
        stop[fits[hit]], key[fits[hit]] = starts[fits[hit]] + size, keys[hit]
    starts, stop, key = starts[stop > 0], stop[stop > 0], key[stop > 0]
    free = leftmost(starts, stop)
    free &= ~_joined(tokens, stop - 1, 1) & ~within_definitions(definitions, starts, stop)
    starts, stop, key = starts[free], stop[free], key[free]

    order = np.lexsort((short.first, group))
    rank = np.searchsorted(group[order], group[order]) * len(tokens) + short.first[order]
    first_of_group = np.searchsorted(group[order], key)
    before = np.searchsorted(rank, first_of_group * len(tokens) + starts) - 1
    return Mentions(tokens, starts, stop), order[np.maximum(before, first_of_group)], group


def within_definitions(definitions: Definitions, first: Ints, stop: Ints) -> Bools:
    """Whether each range of tokens overlaps a definition, which must stay as it is."""
    low = np.minimum(definitions.short.first, definitions.long.first)
    high = np.maximum(definitions.short.stop, definitions.long.stop)
    order = np.argsort(low)
    reach = np.append(0, np.maximum.accumulate(high[order]))
    inside: Bools = reach[np.searchsorted(low[order], stop)] > first
    return inside


def _joined(tokens: Tokens, edge: Ints, side: int) -> Bools:
    """Whether the text on one side makes a longer name: `IL6`, `RT-PCR`, `MS/MS`; not `IL-6`."""
    near, far = (np.clip(edge + step * side, 0, len(tokens) - 1) for step in (1, 2))
    touches = tokens.glued[edge + (side > 0)]
    bridged = begins_with(_HYPHENS, tokens, near) & tokens.glued[near + (side > 0)]
    first_letter = tokens.code_points[tokens.start[far]]
    capital = (first_letter >= ord("A")) & (first_letter <= ord("Z"))
    brief = tokens.end[far] - tokens.start[far] <= 2
    code = capital & (brief | (tokens.finals(far) <= ord("Z")))
    code |= brief & (side < 0)
    direct = (tokens.kind[near] != SYMBOL) | begins_with(_JOINERS, tokens, near)
    direct |= begins_with("/", tokens, near) & (tokens.type_id[far] == tokens.type_id[edge])
    return touches & (direct | (bridged & code))  # type: ignore[no-any-return]


def _trust(used: Definitions, lemmas: list[str], language: Language) -> Floats:
    """Less for a short form that is also a letter or a word, or has a number of its own."""
    trust = np.where(_are_remarks(used), _DOUBTFUL, 1)
    for index, short in enumerate(used.short.short.to_pylist()):
        is_word = short[1:].islower() and language.is_common(short)
        if len(short) == 1 or is_word or _loses_number(short, lemmas[index]):
            trust[index] = _DOUBTFUL
    return trust


def _are_remarks(used: Definitions) -> Bools:
    """A clinician's aside may have the letters by chance: `DM (diet managed)`."""
    remarks: Bools = used.short.first < used.long.first
    remarks[remarks] = [bool(_REMARK.search(s)) for s in used.long.take(remarks).short.to_pylist()]
    return remarks


def _loses_number(short: str, lemma: str) -> bool:
    """`FGF-22` is not just any `fibroblast growth factor`."""
    return short[-1].isdigit() and not _NUMBERED.search(lemma)


def _hides_a_unit(short: str, lemma: str, language: Language) -> bool:
    """A table's `Circumference (cm)` says nothing of `0.5 cm`."""
    units = [s for s in lexicon_of(language).spelt(short) if s.needs & Cue.AFTER_NUMBER]
    return bool(units) and not any(lemma.lower().startswith(unit.lemma[:4]) for unit in units)


def _shouted_word(mentions: Mentions, language: Language) -> Bools:
    """`OR` beside another word in capitals is a heading's or a query's, not an odds ratio."""
    tokens = mentions.tokens
    words = pa.array(list(language.function_words))
    shouted = flags(pc.is_in(pc.utf8_lower(mentions.short), words))
    around = mentions.take(shouted).neighbours(1, 1).ravel()
    texts = tokens.slices(tokens.start[around], tokens.end[around])
    loud = pc.and_(pc.utf8_is_upper(texts), pc.greater(pc.utf8_length(texts), 1))
    loud = flags(loud) & (around >= 0) & (tokens.kind[around] == WORD)
    shouted[shouted] = loud.reshape(-1, 2).any(axis=1)
    return shouted


def _places(definitions: Definitions) -> list[str]:
    short, long = definitions.short, definitions.long
    origin = short.tokens.note_offsets[short.note]
    start, end = np.minimum(short.start, long.start), np.maximum(short.end, long.end)
    end = end + np.isin(short.tokens.code_points.take(end, mode="clip"), [ord(")"), ord("]")])
    return [f"text[{a}:{b}]" for a, b in zip(start - origin, end - origin, strict=True)]
