"""Abbreviates a span of words in every window, by the four strategies of Wróbel et al. (2023)."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, offsets_of, owners, ranges
from abbr_core.corpus.counts import Counts
from abbr_core.corpus.hashing import Hashes
from abbr_core.synth.base_forms import base_forms
from abbr_core.synth.draws import between, chain, choose, salted
from abbr_core.synth.examples import Drafts
from abbr_core.synth.prose import Prose, Spans
from abbr_core.synth.settings import STRATEGIES, Recipe

_TAKES_MIDDLE = np.array(["mid" in name for name in STRATEGIES])
_TAKES_LAST = np.array(["last" in name for name in STRATEGIES])


class _Lemmas:
    """The base forms of a batch's types, each looked up only once a draw falls on it."""

    def __init__(self, prose: Prose, language: str) -> None:
        self._tokens = prose.tokens
        self._base_form = base_forms(language)
        self._lemmas = np.full(len(prose.tokens.types), "", object)
        self._asked = np.zeros(len(self._lemmas), bool)
        self._refused = np.zeros(len(self._lemmas), bool)

    def ask(self, words: Ints) -> Bools:
        """Whether each of these tokens has a base form."""
        types = self._tokens.type_id[words]
        new = np.unique(types[~self._asked[types]])
        self._lemmas[new] = list(map(self._base_form, self._tokens.types.take(new).to_pylist()))
        self._asked[new] = True
        self._refused[new] = self._lemmas[new] == ""
        return ~self._refused[types]

    def refused(self, words: Ints) -> Bools:
        return self._refused[self._tokens.type_id[words]]

    def of(self, words: Ints) -> pa.StringArray:
        return pa.array(self._lemmas[self._tokens.type_id[words]], pa.string())


def draft_algorithmic(prose: Prose, recipe: Recipe, counts: Counts) -> Drafts:
    windows = prose.windows(*recipe.window, recipe.seed)
    words = prose.words(prose.matches(rf"^\pL[\p{{Ll}}\p{{Lo}}\pM]{{{recipe.min_letters - 1},}}$"))
    low, high = np.searchsorted(words, windows.first), np.searchsorted(words, windows.stop)
    words, window = words[ranges(low, high - low)], owners(high - low)
    window_hashes = salted(prose.span_hashes(windows), f"seed {recipe.seed}")
    draws = chain(window_hashes[window], words - windows.first[window])

    lemmas = _Lemmas(prose, recipe.language)
    picks = _pick(words, window, draws, lemmas, recipe.per_window)
    wanted = 1 + choose(draws[picks], "span", recipe.span_weights)
    lengths = _extend(prose, words, window, picks, wanted, lemmas)
    spans = Spans(words[picks], words[picks] + lengths)

    members = ranges(picks, lengths)
    ends_sentence = prose.dot_follows(words[members] + 1)
    shorts, strategies = _abbreviate(prose, words[members], draws[members], ends_sentence, recipe)

    def joined(pieces: pa.StringArray, separator: str) -> pa.StringArray:
        return pc.binary_join(pa.ListArray.from_arrays(offsets_of(lengths), pieces), separator)

    filled = len(np.unique(prose.tokens.note[windows.first]))
    counts.add("short_notes", len(prose.tokens.notes) - filled)
    counts.add("windows", len(windows))
    counts.tally("dropped", {"no suitable word": len(windows) - len(np.unique(window[picks]))})
    return Drafts(
        windows.take(window[picks]),
        spans,
        joined(shorts, " "),
        joined(lemmas.of(words[members]), " "),
        joined(strategies, "+"),
    )


def _pick(words: Ints, window: Ints, draws: Hashes, lemmas: _Lemmas, count: int) -> Ints:
    """In each window, the `count` words with the smallest draws among those with a base form."""
    queue = np.argsort(window << 32 | (draws >> np.uint64(32)).astype(np.int64), kind="stable")
    picks = [queue[:0]]
    while len(queue):
        owner = window[queue]
        sizes = np.bincount(owner)
        leads = np.arange(len(queue)) - offsets_of(sizes)[owner] < count
        unsettled = np.zeros(len(sizes), bool)
        unsettled[owner[leads][~lemmas.ask(words[queue[leads]])]] = True
        picks.append(queue[leads & ~unsettled[owner]])
        queue = queue[unsettled[owner]]
        queue = queue[~lemmas.refused(words[queue])]
    return np.sort(np.concatenate(picks))


def _extend(
    prose: Prose, words: Ints, window: Ints, picks: Ints, wanted: Ints, lemmas: _Lemmas
) -> Ints:
    """How many words each span gets: it ends early at anything but a space and a suitable word."""
    tokens = prose.tokens
    lengths = np.ones(len(picks), np.int64)
    growing = np.arange(len(picks))
    for step in range(1, wanted.max(initial=1)):
        growing = growing[(wanted[growing] > step) & (picks[growing] + step < len(words))]
        new = picks[growing] + step
        gap = tokens.end[words[new - 1]]
        follows = (tokens.start[words[new]] == gap + 1) & (tokens.code_points[gap] == ord(" "))
        growing = growing[follows & (window[new] == window[new - 1])]
        growing = growing[lemmas.ask(words[picks[growing] + step])]
        lengths[growing] += 1
    return lengths


def _abbreviate(
    prose: Prose, words: Ints, draws: Hashes, ends_sentence: Bools, recipe: Recipe
) -> tuple[pa.StringArray, pa.StringArray]:
    """Each word's short form and strategy. It takes a dot unless it keeps the last letter."""
    cut = prose.tokens.slices
    start, end = prose.tokens.start[words], prose.tokens.end[words]
    strategy = choose(draws, "strategy", recipe.strategy_weights)
    has_middle, has_last = _TAKES_MIDDLE[strategy], _TAKES_LAST[strategy]
    # A prefix saves two letters at least: `rok.` for `roku` would be no shorter.
    prefix = np.minimum(1 + choose(draws, "prefix", recipe.prefix_weights), end - start - 2)
    head = np.where(has_middle | has_last, 1, prefix)
    middle = between(draws, "middle", start + 1, end - 2)
    pieces = [cut(start, start + head), cut(middle, middle + has_middle), cut(end - has_last, end)]
    dot = pc.if_else(has_last | ends_sentence, "", ".")
    return pc.binary_join_element_wise(*pieces, dot, ""), pa.array(STRATEGIES).take(strategy)
