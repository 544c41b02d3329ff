"""From the sampled occurrences to the rows of a sheet."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from abbr_core.discovery.candidates import Candidate
from abbr_core.discovery.choice import Contexts, Pool, choose_rows
from abbr_core.discovery.settings import Discovery
from abbr_core.discovery.settled import are_sure
from abbr_core.discovery.sheet import Label, Question, row_id
from abbr_core.discovery.suggestions import Suggester
from abbr_core.discovery.vectors import Vectors
from abbr_core.training.examples import mentions_of


def ask(
    samples: Sequence[tuple[Candidate, pa.Table]],
    vectors: Vectors,
    suggester: Suggester,
    labels: Sequence[Label],
    settings: Discovery,
) -> list[Question]:
    """By short form, the most useful first, and then by cluster."""
    contexts = Contexts(vectors)
    lemmas = {label.id: label.lemma.lower() for label in labels}
    pools = []
    for candidate, sample in samples:
        # The root keeps the commonest short forms from taking the whole budget.
        weight = candidate.likelihood * np.sqrt(candidate.count / len(sample))
        pool = Pool(contexts, mentions_of(sample), weight, settings)
        ids = [row_id(hash_) for hash_ in sample["hash"].to_pylist()]
        labelled = np.flatnonzero([name in lemmas for name in ids])
        sure = are_sure(sample, settings.unsure_below)
        abstained = ~sample["applied"].fill_null(True).to_numpy()
        pool.resume(labelled, [lemmas[ids[row]] for row in labelled], sure, abstained)
        pools.append(pool)

    chosen: dict[int, list[int]] = {}
    for index, row in choose_rows(pools, settings.budget):
        chosen.setdefault(index, []).append(row)
    questions = []
    for index, rows in chosen.items():
        (candidate, sample), clusters = samples[index], pools[index].clusters
        rows.sort(key=clusters.__getitem__)
        asked = sample.take(rows)
        suggestions = suggester.suggest(candidate, mentions_of(asked))
        for row, offered, number in zip(
            asked.to_pylist(), suggestions, clusters[rows], strict=True
        ):
            text = row["hash"], row["left"], row["short"], row["right"]
            questions.append(Question(*text, offered, f"{candidate.word} #{number + 1}"))
    return questions
