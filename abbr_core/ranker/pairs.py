"""Each piece beside each of its candidates."""

from dataclasses import dataclass

import numpy as np

from abbr_core.arrays import Bools, Floats, Ints, offsets_of, owners, ranges
from abbr_core.corpus.hashing import Hashes
from abbr_core.lexicon.senses import LEXICON_CUES, NUMERIC_CUES, Cue
from abbr_core.ranker.candidates import KEEP, Candidates, Inventory
from abbr_core.ranker.features import GENDERS, STEM
from abbr_core.text.cues import cues_of
from abbr_core.text.mentions import Mentions
from abbr_core.text.note_kinds import clinical_notes
from abbr_core.text.tokens import compose

_CUE_FLAGS = np.array(LEXICON_CUES[1:])
FACT_COUNT = 43 + len(_CUE_FLAGS)


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pair `i` is piece `piece[i]` with row `candidate[i]` of `candidates`, in order of piece."""

    candidates: Candidates
    piece: Ints
    candidate: Ints
    place: Ints
    """The candidate's place among its short form's: `OTHER`, `KEEP`, then the senses."""
    cues: Ints
    clinical: Ints
    """This and `cues` are by pair, as the piece has them."""

    def __len__(self) -> int:
        return len(self.piece)

    def take(self, which: Ints | Bools) -> Pairs:
        columns = (self.piece, self.candidate, self.place, self.cues, self.clinical)
        return Pairs(self.candidates, *(column[which] for column in columns))

    def facts(self, topic: Hashes, heads: Ints, own: Floats | None = None) -> Floats:
        """What generalises from one short form to another.

        `topic` and `heads`, the next word's traits, are by pair. In training, `own` marks each
        piece's own label, which is taken out of the counts, so that they are trusted only as far
        as they foretell.
        """
        known, row = self.candidates, self.candidate
        count, short_count = known.count[row], known.short_count[row]
        lemma_count = known.lemma_count[row]
        if own is not None:
            count, lemma_count = (np.maximum(total - own, 0) for total in (count, lemma_count))
            short_count = np.maximum(short_count - 1, 0)
        needs = known.needs[row, self.clinical]
        met = needs & self.cues
        gender, head_gender = known.traits[row] & GENDERS, heads & GENDERS
        columns = [
            count > 0,
            np.log1p(count) / 2,
            np.log((count + 0.1) / (short_count + 1)) / 4,
            np.log1p(short_count) / 4,
            np.log1p(lemma_count) / 3,
            met != 0,
            met & ~Cue.ANYWHERE != 0,
            met & NUMERIC_CUES != 0,
            known.settled_by[row, self.clinical] & self.cues != 0,
            (needs != 0) & (met == 0),
            gender & head_gender != 0,
            (gender == head_gender) & (gender != 0),
            (gender != 0) & (head_gender == GENDERS - gender) & (gender != GENDERS),
            gender & 1 != 0,
            head_gender & 1 != 0,
            (topic == known.lemma_features[row, STEM, None]).any(axis=1),
        ]
        parts = [known.facts[row], np.stack(columns, axis=1), self.cues[:, None] & _CUE_FLAGS != 0]
        return np.concatenate(parts, axis=1, dtype=np.float32)


def pairs_of(pieces: Mentions, inventory: Inventory, prune: bool = True) -> Pairs:
    """With `prune`, a piece whose cues settle it is paired only with what they leave open."""
    shorts = compose(pieces.short).dictionary_encode()
    spellings, which = shorts.dictionary.to_pylist(), shorts.indices.to_numpy()
    cues = cues_of(pieces, inventory.language)
    clinical = clinical_notes(pieces.tokens, inventory.language)[pieces.note].astype(np.int64)
    settling = np.array(list(map(inventory.settled_by, spellings)))[which, clinical] & cues * prune
    is_open = np.bincount(which, settling == 0) > 0
    groups = list(map(inventory.of, spellings, is_open.tolist(), strict=True))
    known, offsets = Candidates.joined(groups), offsets_of(np.array([len(g) for g in groups]))
    # The lexicon's senses come first, so a settled piece need not look past the last of them.
    listed = np.where(known.settled_by.any(axis=1), np.arange(len(known)) + 1, 0)
    stops = np.where(settling, np.maximum.reduceat(listed, offsets[:-1])[which], offsets[which + 1])
    lengths = stops - offsets[which]
    piece, candidate = owners(lengths), ranges(offsets[which], lengths)
    place = candidate - offsets[which[piece]]
    pairs = Pairs(known, piece, candidate, place, cues[piece], clinical[piece])

    dotted = np.array([written.endswith(".") for written in spellings])[which]
    goes_on = dotted & (cues & (Cue.BEFORE_NUMBER | Cue.BEFORE_WORD) != 0)
    may_be_word = known.is_word[offsets[which]] & (settling & NUMERIC_CUES == 0) & ~goes_on
    return pairs.take(
        (settling[piece] == 0)
        | (known.settled_by[candidate, pairs.clinical] & pairs.cues != 0)
        | ((place == KEEP) & may_be_word[piece])
    )
