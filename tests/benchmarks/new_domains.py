"""The figures of docs/new-domains.md, on PolEval's 15 most frequent short forms.

    python tests/benchmarks/new_domains.py DATA WORK [--only table|choice|best] [--base MODEL]

DATA holds `poleval/` and `pl/`. WORK keeps what is made, so a second run is quicker.
"""

import argparse
import csv
import io
import json
import random
import re
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import mean

from abbr_core.corpus.options import CorpusOptions
from abbr_core.corpus.run import run_job
from abbr_core.discovery import sheet, simulation
from abbr_core.discovery.job import DiscoverJob
from abbr_core.discovery.settings import Discovery
from abbr_core.evaluation.poleval import alternatives, read_pairs, read_questions
from abbr_core.evaluation.predict import labels_of, predict
from abbr_core.evaluation.scores import most_frequent, score
from abbr_core.models.loading import ModelSettings
from abbr_core.synth.generator import Materials
from abbr_core.synth.job import SynthJob
from abbr_core.synth.settings import LISTS, Recipe, Sampling
from abbr_core.synth.side_files import read_excluded
from abbr_core.training.request import TrainRequest, train

LABELS, FEW_LABELS, SEEDS = 1231, 300, range(5)
SIMULATED = 15_000
HIDE = "\u200b"  # between a letter and its dot: the same tokens, but no dotted short form
SMALL_CORPUS = ("news-articles", "wikipedia", "balanced")
WHOLE_CORPUS = (*SMALL_CORPUS, "news-leads", "mixed")


def read_gold(folder):
    questions, answers = read_questions(f"{folder}/in.tsv"), read_pairs(f"{folder}/expected.tsv")
    return list(zip(questions, answers, strict=True))


def place(left, right):
    """Recognises an occurrence, however much context is shown and wherever its dot is put."""
    return tuple("".join(filter(str.isalnum, side))[:20] for side in (left[::-1], right))


class Experiment:
    def __init__(self, data, work):
        self.data, self.work = data, work
        work.mkdir(parents=True, exist_ok=True)
        gold = read_gold(data / "poleval/train")
        self.shorts = tuple(dict(Counter(q.short for q, _ in gold).most_common(15)))
        self.gold = [row for row in gold if row[0].short in self.shorts]
        self.test = [r for r in read_gold(data / "poleval/test-A") if r[0].short in self.shorts]
        self.excluded = read_excluded([str(data / "poleval/test-A")])
        self.contexts, self.background = work / "contexts.jsonl", work / "background"
        if not self.contexts.exists():
            notes = (json.dumps({"text": self.running_text(question)}) for question, _ in gold)
            self.contexts.write_text("\n".join(notes))
        if not (self.background / "_vectors").exists():
            job = DiscoverJob(Discovery(abbreviations=self.shorts[:1]))
            self.run(job, self.corpus(["news-leads"]), self.background)

    def running_text(self, question):
        """Only the marked occurrence has an answer, so `discover` must not ask about the others."""
        left, short, right = (re.sub(r"(?<=\b\w)\.", f"{HIDE}.", text) for text in question)
        return left + (question.short if question.short in self.shorts else short) + right

    def corpus(self, names):
        return [self.data / f"pl/{name}.jsonl.zst" for name in names]

    def run(self, job, inputs, output):
        shutil.rmtree(output, ignore_errors=True)
        run_job(job, CorpusOptions(tuple(map(str, inputs)), str(output)))
        return output

    def chosen(self, labels, seed=0):
        """A `discover` folder whose sheet is filled in from the gold answers."""
        folder = self.work / f"chosen-{labels}-{seed}"
        if (folder / "filled").exists():
            return folder
        settings = Discovery(seed=seed, abbreviations=self.shorts, budget=labels)
        self.run(DiscoverJob(settings, vectors=str(self.background)), [self.contexts], folder)
        answers = {place(q.left, q.right): answer for q, answer in self.gold}
        text = (folder / "sheet.csv").read_text("utf-8-sig").replace(HIDE, "")
        rows = list(csv.DictReader(io.StringIO(text)))
        for row in rows:
            if answer := answers.get(place(row["left"], row["right"])):
                self.label(row, answer)
        self.save(rows, folder / "sheet.csv")
        (folder / "filled").touch()
        return folder

    def drawn(self, labels, seed):
        """A sheet of as many random rows."""
        gold = random.Random(seed).sample(self.gold, labels)
        rows = [self.label(question._asdict(), answer) for question, answer in gold]
        return self.save(rows, self.work / f"random-{labels}-{seed}.csv")

    def label(self, row, answer):
        row["form"], row["lemma"] = (alternatives(text)[0] for text in answer)
        return row

    def save(self, rows, path):
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, sheet.COLUMNS)
            writer.writeheader()
            writer.writerows(rows)
        return path

    def simulated(self, labelled, name, acronyms=True, corpus=SMALL_CORPUS, limit=SIMULATED):
        output = self.work / f"sim-{labelled.stem}-{name}-{acronyms}-{len(corpus)}-{limit}"
        if (output / "_SUCCESS").exists():
            return output
        expansions = simulation.substitutions(str(labelled), name, "pl", acronyms=acronyms)
        materials = Materials(("prefix",), expansions=expansions, excluded=self.excluded)
        job = SynthJob(materials, Recipe(), replace(Sampling(), limit=limit))
        self.run(job, [self.contexts, *self.corpus(corpus)], output)
        shutil.rmtree(output / "_candidates")
        return output

    def trained(self, kind, data, pretrain=(), base=None, seed=0, **options):
        model = str(self.work / kind)
        if kind == "bilstm":
            options = {"vectors": str(self.background), **options}
        data, pretrain = tuple(map(str, data)), tuple(map(str, pretrain))
        train(TrainRequest(kind, data, model, pretrain, base, "pl", seed, "cpu", options))
        return self.tested(kind)

    def tested(self, *kinds):
        """The scores of the latest model of a kind, or of several kinds' average."""
        model = ModelSettings(tuple(str(self.work / kind) for kind in kinds), vote="average").load()
        return self.scored(predict(model, [question for question, _ in self.test]))

    def scored(self, answers):
        return score(answers, [answer for _, answer in self.test])


def figures(scores):
    return f"{scores.weighted.f1 / 100:.3f} / {scores.macro.f1 / 100:.3f}"


def table(experiment, _):
    """The paper's Table 6."""
    labelled = experiment.chosen(LABELS)
    print("| Weighted / macro F1 |", " | ".join(LISTS), "|\n|---|---|---|---|")
    for name in ("ANOT", "SIM", "SIM-ac", "ANOT+SIM", "ANOT+SIM-ac"):
        cells = []
        for listed in LISTS:
            data = [labelled] if "ANOT" in name else []
            if "SIM" in name:
                data.append(experiment.simulated(labelled, listed, acronyms="-ac" in name))
            cells.append(experiment.trained("bilstm", data, list=listed, vectors=str(labelled)))
        print(f"| {name} |", " | ".join(map(figures, cells)), "|", flush=True)


def choice(experiment, _):
    """Our rows against random rows."""
    results = {"discover": [], "random": []}
    for seed in SEEDS:
        ours = experiment.chosen(FEW_LABELS, seed)
        theirs = experiment.drawn(len(sheet.read_labels(str(ours), "pl")), seed)
        for scores, labelled in zip(results.values(), (ours, theirs), strict=True):
            scores.append(experiment.trained("bilstm", [labelled], seed=seed))
    for name, scores in results.items():
        macro = [s.macro.f1 / 100 for s in scores]
        weighted = mean(s.weighted.f1 / 100 for s in scores)
        print(f"{name}: {weighted:.3f} / {mean(macro):.3f} ({min(macro):.3f} to {max(macro):.3f})")


def best(experiment, base):
    labelled = experiment.chosen(LABELS)
    examples = sheet.read_examples(str(labelled), "pl")
    asked = [question.short for question, _ in experiment.test]
    baseline = most_frequent(examples["short"].to_pylist(), labels_of(examples), asked)
    print(f"{len(examples)} labels, {len(asked)} test rows")
    print("most frequent:", figures(experiment.scored(baseline)))
    simulated = experiment.simulated(labelled, "CL", corpus=WHOLE_CORPUS, limit=4 * SIMULATED)
    print("bilstm:", figures(experiment.trained("bilstm", [labelled, simulated])), flush=True)
    print("ranker:", figures(experiment.trained("ranker", [labelled], [simulated], base)))
    print("their vote:", figures(experiment.tested("ranker", "bilstm")))


def main():
    parts = {part.__name__: part for part in (best, choice, table)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--base", help="a ranker to start from that saw none of PolEval's labels")
    arguments = parser.parse_args()
    experiment = Experiment(arguments.data, arguments.work)
    for name in [arguments.only] if arguments.only else parts:
        parts[name](experiment, arguments.base)


if __name__ == "__main__":
    main()
