"""Ranks the expansions that a row of the sheet offers."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.discovery.candidates import Candidate
from abbr_core.discovery.sheet import Label
from abbr_core.discovery.vectors import Vectors
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.senses import key_of
from abbr_core.text.mentions import Mentions

SHOWN = 5
_WIDTH = 3
_FIT, _FREQUENCY, _SIMILARITY, _LISTED, _LABELLED = 0.5, 0.5, 6.0, 5.0, 7.0


class Suggester:
    """Weighs how well a word fits the context, how common it is, and who vouches for it."""

    def __init__(
        self, lists: pa.Table, vectors: Vectors, language: Language, labels: Sequence[Label]
    ) -> None:
        self._lists, self._vectors = lists, vectors
        self._vouched: dict[str, dict[str, tuple[str, float]]] = {}
        for sense in language.senses:
            self._vouch(sense.short, sense.form or sense.lemma, sense.lemma, _LISTED)
        for label in labels:
            if label.form and label.form != label.short:
                self._vouch(label.short, label.form, label.lemma, _LABELLED)

    def _vouch(self, short: str, form: str, lemma: str, bonus: float) -> None:
        self._vouched.setdefault(key_of(short), {})[lemma] = form, bonus

    def suggest(self, candidate: Candidate, mentions: Mentions) -> list[list[str]]:
        """For each mention, the best form of each of the best lemmas."""
        vouched = self._vouched.get(key_of(candidate.word), {})
        rows = self._lists.filter(pc.field("short") == candidate.short).to_pylist()
        in_corpus = {row["lemma"] for row in rows}
        rows += [
            {"form": form, "lemma": lemma, "count": 1, "similarity": 0.2}
            for lemma, (form, _) in vouched.items()
            if lemma not in in_corpus
        ]
        priors = [
            _FREQUENCY * np.log(row["count"])
            + _SIMILARITY * row["similarity"]
            + vouched.get(row["lemma"], ("", 0))[1]
            for row in rows
        ]
        vectors = self._vectors
        words = vectors.rows([row["form"].split()[-1].lower() for row in rows])
        contexts = vectors.inputs[vectors.around(mentions, _WIDTH)].mean(axis=1)
        scores = _FIT * contexts @ vectors.outputs[words].T + np.array(priors)

        suggestions = []
        for order in np.argsort(-scores, axis=1, kind="stable")[:, : 20 * SHOWN]:
            best: dict[str, str] = {}
            for index in order:
                best.setdefault(rows[index]["lemma"], rows[index]["form"])
            suggestions.append(list(best.values())[:SHOWN])
        return suggestions
