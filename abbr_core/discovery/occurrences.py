"""A sample of each candidate's occurrences, and the pairs of words that it could be initials of."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.discovery.candidates import Candidate
from abbr_core.discovery.counting import Words
from abbr_core.discovery.settings import Discovery
from abbr_core.discovery.vectors import rows_in
from abbr_core.lexicon.senses import key_of
from abbr_core.synth.draws import salted, uniform
from abbr_core.synth.prose import Prose, Spans
from abbr_core.text.guards import are_glosses
from abbr_core.text.mentions import Mentions

CONTEXT_CHARACTERS = 100
_SPARE = 2  # drawn beyond the sample's size, since duplicates are dropped later

OCCURRENCES = pa.schema(
    [
        ("hash", pa.uint64()),
        ("candidate", pa.int32()),
        ("left", pa.string()),
        ("short", pa.string()),
        ("right", pa.string()),
        ("applied", pa.bool_()),
        ("confidence", pa.float32()),
        ("form", pa.string()),
        ("lemma", pa.string()),
    ]
)
"""Equal contexts have equal hashes. The last four say what `expand` did, if anything."""
PAIRS = pa.schema([("pair", pa.string()), ("count", pa.int64())])


def draw(
    prose: Prose, words: Words, candidates: Sequence[Candidate], settings: Discovery
) -> tuple[Spans, dict[str, pa.Array]]:
    """The words drawn, and their columns. Over the corpus, each candidate gets a bounded number."""
    of_spelling = rows_in(pa.array([c.word for c in candidates], pa.string()), words.spellings)
    candidate = of_spelling[words.spelling]
    bare, candidate = words.spans.take(candidate >= 0), candidate[candidate >= 0]
    dotted = prose.dot_follows(bare.stop)
    # Where a short form has no dot of its own, the dot after it is the sentence's.
    own_dot = dotted & np.array([c.short.endswith(".") for c in candidates], bool)[candidate]
    spans = Spans(bare.first, bare.stop + own_dot)
    windows = prose.around(bare, CONTEXT_CHARACTERS)
    hashes = prose.place_hashes(bare, windows)
    windows = Spans(windows.first, np.maximum(windows.stop, spans.stop))
    chances = np.array([_SPARE * settings.sample / c.count for c in candidates])
    counts = dotted | ~np.array([c.dotted_only for c in candidates], bool)[candidate]
    # `expand` leaves these as they are, whatever a label says.
    counts &= ~are_glosses(Mentions(prose.tokens, spans.first, spans.stop))
    if not settings.abbreviations:
        # A lone capital is an initial, a vitamin or a numeral, whatever its small letter is.
        lone = prose.matches(r"^\p{Lu}$")[prose.tokens.type_id[bare.first]]
        counts &= ~lone | (bare.stop - bare.first > 1)
    drawn = counts & (uniform(hashes, f"draw {settings.seed}") < chances[candidate])
    spans = spans.take(drawn)
    left, right = prose.sides(spans, windows.take(drawn))
    columns = {"hash": hashes[drawn], "candidate": candidate[drawn], "left": left, "right": right}
    return spans, {**columns, "short": prose.texts(spans)}


def thinned(occurrences: pa.Table, settings: Discovery) -> pa.Table:
    """At most `sample` distinct occurrences of each candidate, in order of candidate."""
    occurrences = occurrences.sort_by([(name, "ascending") for name in OCCURRENCES.names])
    hashes, first = np.unique(occurrences["hash"].to_numpy(), return_index=True)
    candidate = occurrences["candidate"].to_numpy()[first]
    order = np.lexsort((salted(hashes, f"sample {settings.seed}"), candidate))
    place = np.arange(len(order)) - np.searchsorted(candidate[order], candidate[order])
    return occurrences.take(first[order[place < settings.sample]]).combine_chunks()


def count_pairs(prose: Prose, words: Words, candidates: Sequence[Candidate]) -> pa.RecordBatch:
    """Neighbouring words whose initials spell a two-letter candidate."""
    tokens, first, second = prose.tokens, words.spans.first[:-1], words.spans.first[1:]
    gap = tokens.end[first]
    adjacent = (tokens.start[second] == gap + 1) & (tokens.code_points[gap] == ord(" "))
    adjacent &= tokens.note[first] == tokens.note[second]
    initials = pc.utf8_slice_codeunits(tokens.lower_types, 0, 1).to_numpy(zero_copy_only=False)
    letters = initials.astype("U1").view(np.int32).astype(np.int64)[tokens.type_id]
    pairs = {key_of(c.word) for c in candidates}
    wanted = [ord(pair[0]) << 32 | ord(pair[1]) for pair in pairs if len(pair) == 2]
    first = first[adjacent & np.isin(letters[first] << 32 | letters[second], wanted)]
    totals = pc.value_counts(pc.utf8_lower(prose.texts(Spans(first, first + 2))))
    return pa.record_batch(totals.flatten(), PAIRS)
