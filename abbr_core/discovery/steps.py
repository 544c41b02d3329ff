"""The corpus-wide work of `discover`. All of it but the sampling works on bounded tables."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
import pyarrow as pa

from abbr_core.corpus.counts import Counts
from abbr_core.corpus.hashing import hash_strings
from abbr_core.corpus.job import ROWS
from abbr_core.corpus.notes import evened
from abbr_core.corpus.workspace import Workspace
from abbr_core.discovery import occurrences, sheet
from abbr_core.discovery.candidates import CANDIDATES, LIKELY, Candidate, find_candidates, ranked
from abbr_core.discovery.counting import WORDS, add_up, words_of
from abbr_core.discovery.folder import LISTS_TABLE, PART, SETTLED_TABLE, VECTORS_TABLE, read_vectors
from abbr_core.discovery.lists import LISTS, expansion_lists
from abbr_core.discovery.occurrences import OCCURRENCES, PAIRS
from abbr_core.discovery.outcomes import outcomes
from abbr_core.discovery.questions import ask
from abbr_core.discovery.rounds import publish_sheet
from abbr_core.discovery.settings import Discovery
from abbr_core.discovery.settled import settled_examples
from abbr_core.discovery.suggestions import Suggester
from abbr_core.discovery.vectors import VECTORS, Vectors
from abbr_core.errors import UnabbrError
from abbr_core.languages import get_language
from abbr_core.models.loading import ModelSettings
from abbr_core.synth.draws import uniform
from abbr_core.synth.prose import Prose
from abbr_core.training.examples import EXAMPLES

NOTES_TABLE, WORDS_TABLE = "_notes", "_words"
_TOTALS, _RANKED, _DRAWN, _PAIRS = "_totals", "_ranked", "_drawn", "_pairs"
_TRIED = 2
"""`expand` is tried on this many times `top`: it resolves some of the likeliest candidates."""


@dataclass(frozen=True)
class RankCandidates:
    settings: Discovery
    label = "Rank candidates"

    def tasks(self, workspace: Workspace) -> Sequence[str]:
        return [PART]

    def run(self, task: str, workspace: Workspace, counts: Counts) -> None:
        words = add_up(workspace.read(WORDS_TABLE), WORDS)
        candidates = find_candidates(words, get_language(self.settings.language), self.settings)
        if not any(candidate.likelihood >= LIKELY for candidate in candidates):
            raise UnabbrError(
                f"Nothing that looks like an abbreviation occurs {self.settings.min_count} times. "
                "Give more notes, lower --min-count, or name one with --abbreviation."
            )
        workspace.write(_TOTALS, task, WORDS, [words], scratch=True)
        workspace.write(_RANKED, task, CANDIDATES, [_table_of(candidates)], scratch=True)


@dataclass(frozen=True)
class SampleOccurrences:
    """Also trains the word vectors, as one long task beside the others."""

    settings: Discovery
    models: ModelSettings | None
    vectors: str | None
    label = "Sample occurrences, and learn word vectors"

    def tasks(self, workspace: Workspace) -> Sequence[tuple[int, str]]:
        return list(enumerate([VECTORS_TABLE, *workspace.parts(NOTES_TABLE)]))

    def run(self, task: tuple[int, str], workspace: Workspace, counts: Counts) -> None:
        number, part = task
        if part == VECTORS_TABLE:
            vectors = read_vectors(self.vectors) if self.vectors else self._train(workspace)
            workspace.write(VECTORS_TABLE, PART, VECTORS, [vectors.to_table()])
            return
        settings = self.settings
        candidates = _tried(_read_ranked(workspace), settings)
        drawn, pairs = [], []
        for notes in evened(workspace.read(NOTES_TABLE, parts=[part])):
            prose = Prose.of(notes["text"])
            words = words_of(prose)
            spans, columns = occurrences.draw(prose, words, candidates, settings)
            columns |= outcomes(prose, spans, self.models)
            drawn.append(pa.RecordBatch.from_pydict(columns, OCCURRENCES))
            pairs.append(occurrences.count_pairs(prose, words, candidates))
        workspace.write(_DRAWN, f"{number:06}", OCCURRENCES, drawn, scratch=True)
        workspace.write(_PAIRS, f"{number:06}", PAIRS, [add_up(pairs, PAIRS)], scratch=True)

    def _train(self, workspace: Workspace) -> Vectors:
        tokens, most = workspace.counts.counters["tokens"], self.settings.vector_tokens

        def sample() -> Iterator[pa.StringArray]:
            for notes in evened(workspace.read(NOTES_TABLE)):
                texts = notes["text"]
                yield texts.filter(uniform(hash_strings(texts), "vectors") * tokens < most)

        return Vectors.train(sample(), min(tokens, most), self.settings.seed)


@dataclass(frozen=True)
class WriteSheet:
    settings: Discovery
    tried_expand: bool
    labels: tuple[sheet.Label, ...]
    label = "Cluster, and write the sheet"

    def tasks(self, workspace: Workspace) -> Sequence[str]:
        return [PART]

    def run(self, task: str, workspace: Workspace, counts: Counts) -> None:
        settings, language = self.settings, get_language(self.settings.language)
        everything = _read_ranked(workspace)
        samples = dict(self._samples(workspace, _tried(everything, settings)))
        measured = {candidate.word: candidate for candidate in samples}
        candidates = ranked([measured.get(c.word, c) for c in everything])
        chosen = [c for c in candidates if c in samples]
        chosen = chosen if settings.abbreviations else chosen[: settings.top]

        vectors = Vectors.from_table(workspace.read_all(VECTORS_TABLE))
        words, pairs = workspace.read_all(_TOTALS), add_up(workspace.read(_PAIRS), PAIRS)
        lists = expansion_lists(chosen, words, pairs, vectors, language, settings.list_similarity)
        suggester = Suggester(lists, vectors, language, self.labels)
        questions = ask(
            [(c, samples[c]) for c in chosen], vectors, suggester, self.labels, settings
        )

        workspace.write(ROWS, "candidates", CANDIDATES, [_table_of(candidates)])
        sure = (settled_examples(samples[c], settings.unsure_below) for c in samples)
        workspace.write(SETTLED_TABLE, PART, EXAMPLES, sure)
        workspace.write(LISTS_TABLE, PART, LISTS, [lists])
        workspace.write_file("candidates.csv", _render(candidates))
        counts.add("round", publish_sheet(workspace, sheet.render_sheet(questions)))
        counts.add("candidates", len(candidates))
        counts.add("likely", sum(candidate.likelihood >= LIKELY for candidate in candidates))
        counts.add("sheet_rows", len(questions))
        counts.add("sheet_shorts", len({question.cluster.split()[0] for question in questions}))
        counts.add("labels", len(self.labels))
        counts.add("AL", len(lists))
        counts.add("SL", np.sum(lists["in_sl"].to_numpy()))

    def _samples(
        self, workspace: Workspace, candidates: Sequence[Candidate]
    ) -> Iterator[tuple[Candidate, pa.Table]]:
        settings = self.settings
        drawn = occurrences.thinned(workspace.read_all(_DRAWN), settings)
        bounds = np.searchsorted(drawn["candidate"].to_numpy(), np.arange(len(candidates) + 1))
        for candidate, start, stop in zip(candidates, bounds, bounds[1:], strict=False):
            if len(sample := drawn[start:stop]):
                left = 1 - float(sample["applied"].fill_null(False).to_numpy().mean())
                yield replace(candidate, unresolved=left if self.tried_expand else None), sample


def _tried(candidates: Sequence[Candidate], settings: Discovery) -> Sequence[Candidate]:
    likely = [candidate for candidate in candidates if candidate.likelihood >= LIKELY]
    return likely if settings.abbreviations else likely[: _TRIED * settings.top]


def _read_ranked(workspace: Workspace) -> list[Candidate]:
    return [Candidate(**row) for row in workspace.read_all(_RANKED).to_pylist()]


def _table_of(candidates: Sequence[Candidate]) -> pa.Table:
    return pa.Table.from_pylist(list(map(asdict, candidates)), CANDIDATES)


def _render(candidates: Sequence[Candidate]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["short", "count", "likelihood", "unresolved"])
    for c in candidates:
        unresolved = "" if c.unresolved is None else f"{c.unresolved:.2f}"
        writer.writerow([c.short, c.count, f"{c.likelihood:.2f}", unresolved])
    return text.getvalue().encode("utf-8-sig")
