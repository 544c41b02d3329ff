"""The figures of docs/acronyms.md. DATA is the folder of English corpora; WORK keeps the models."""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import ab3p
import pyarrow as pa
import pyarrow.parquet as pq

from abbr_core.acronyms.definitions import find_definitions
from abbr_core.acronyms.exploration import Exploration
from abbr_core.acronyms.job import MineJob
from abbr_core.corpus.options import CorpusOptions
from abbr_core.corpus.run import run_job
from abbr_core.evaluation.folds import folds_of
from abbr_core.evaluation.poleval import read_pairs, read_questions
from abbr_core.evaluation.predict import labels_of, predict, questions_of
from abbr_core.evaluation.scores import most_frequent, normalise, score
from abbr_core.languages import get_language
from abbr_core.lexicon.rules import read_rules
from abbr_core.lexicon.variants import long_key, singular_short
from abbr_core.models.loading import load_model, open_model
from abbr_core.text.tokens import tokenize
from abbr_core.training.definition_judge import in_development_half, read_notes
from abbr_core.training.examples import mentions_of, read_examples
from abbr_core.training.request import TrainRequest, train

RULES = str(Path(__file__).with_name("acronym_rules.json"))
UNABBR = str(Path(sys.executable).with_name("unabbr"))
FOLDS, COMMON_NOTES = 3, 5


def timed(work, repeats=3):
    """The result, and the least CPU time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return result, min(times)


def peer_pairs(texts, work, repeats=3):
    """What Ab3P finds, and the least CPU time."""
    notes, pairs = work / "gold.jsonl", work / "ab3p.json"
    work.mkdir(parents=True, exist_ok=True)
    notes.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    run = [*ab3p.command(), notes, pairs]
    # It prints the sentences that it loses.
    times = [float(subprocess.check_output(run, stderr=subprocess.DEVNULL)) for _ in range(repeats)]
    return json.loads(pairs.read_text()), min(times)


def our_pairs(texts, batch=700):
    pairs = []
    for first in range(0, len(texts), batch):
        found = find_definitions(tokenize(texts[first : first + batch]), get_language("en"))
        columns = found.short.short.to_pylist(), found.long.short.to_pylist()
        pairs += zip((found.short.note + first).tolist(), *columns, strict=True)
    return pairs


def definitions(data, work):
    notes = read_notes(data / "definitions-gold.jsonl.zst")
    texts = [note["text"] for note in notes]
    halves = [not in_development_half(note) for note in notes]
    gold = [(i, d["short"], d["long"]) for i, note in enumerate(notes) for d in note["definitions"]]

    results = {"unabbr": timed(lambda: our_pairs(texts)), "pyab3p": peer_pairs(texts, work)}
    for name, (pairs, seconds) in results.items():
        print(f"{name}: {sum(len(text.encode()) for text in texts) / seconds / 1e6:.1f} MB/CPU-s")
        for half, role in enumerate(("development", "reported")):
            given, wanted = (
                {(i, short.lower(), long.lower()) for i, short, long in side if halves[i] == half}
                for side in (pairs, gold)
            )
            right = 100 * len(given & wanted)
            precision, recall = right / len(given), right / len(wanted)
            f1 = 2 * precision * recall / (precision + recall)
            print(f"  {role} half: P {precision:.1f}, R {recall:.1f}, F1 {f1:.1f}")


def mined(data, work, corpus="abstracts"):
    run_job(MineJob(), CorpusOptions((str(data / f"{corpus}.jsonl.zst"),), str(work / corpus)))
    return work / corpus


def trained(examples, output, kind, pretrain=(), **options):
    if not output.exists():
        train(
            TrainRequest(kind, (str(examples),), str(output), pretrain, None, "en", options=options)
        )
    return str(output)


def report(name, answers, expected):
    scores = score(answers, expected, loose=True)
    cells = " | ".join(f"{x:.1f}" for x in (scores.ab, *scores.weighted, *scores.macro))
    print(f"| {name} | {cells} |", flush=True)


def held_out(data, work):
    """On abstracts that were never mined, labelled by another tool."""
    questions = read_questions(str(data / "acronyms-dev/in.tsv"))
    expected, examples = read_pairs(str(data / "acronyms-dev/expected.tsv")), mined(data, work)
    text = (str(data / "trial-reports.jsonl.zst"),)
    for name, kind, options in [
        ("ranker", "ranker", {}),
        ("uad", "uad", {}),
        ("uad-stop-words", "uad", {"stop_words": "true"}),
        ("uad-more-text", "uad", {"pretrain": text}),
    ]:
        model = load_model(trained(examples, work / name, kind, **options))
        report(name, predict(model, questions), expected)
    senses = pq.read_table(examples / "_senses")["sense"].to_pylist()
    known = {normalise(sense, loose=True) for sense in senses}
    missing = sum(normalise(lemma, loose=True) not in known for _, lemma in expected)
    print(f"{missing} of {len(expected)} expected answers are no mined sense")


def one_per_note(examples):
    """The first example of each sense in each note, and the sense of each."""
    columns = (examples[name].to_pylist() for name in ("source_id", "short", "lemma"))
    rows = {}
    for row, (source, short, lemma) in enumerate(zip(*columns, strict=True)):
        rows.setdefault((source, singular_short(short), long_key(lemma)), row)
    return examples.take(list(rows.values())), [key[1:] for key in rows]


def folds(data, work):
    """Cross-validation over the acronyms with several common senses, and the paper's Table 1."""
    examples, senses = one_per_note(read_examples([str(mined(data, work))], "en"))
    common = {sense for sense, notes in Counter(senses).items() if notes >= COMMON_NOTES}
    rivals = Counter(short for short, _ in common)
    asked = pa.array([sense in common and rivals[sense[0]] > 1 for sense in senses]).to_numpy(False)
    fold_of, rules, results = folds_of(examples, FOLDS), read_rules(RULES), {}
    for fold in range(FOLDS):
        place = work / f"fold-{fold}"
        taught, held = examples.filter(fold_of != fold), examples.filter((fold_of == fold) & asked)
        (place / "_examples").mkdir(parents=True, exist_ok=True)
        pq.write_table(taught, place / "_examples/part.parquet")
        models = {kind: trained(place, place / kind, kind) for kind in ("ranker", "uad")}
        for method in ("remove", "average"):
            models[method] = str(place / method)
            Exploration(open_model(models["uad"])).write_ruled(rules, method, models[method])
        models["retrain"] = trained(place, place / "retrain", "uad", rules=RULES)

        questions, labels = questions_of(held), labels_of(held)
        shorts = [question.short for question in questions]
        answers = {name: predict(load_model(model), questions) for name, model in models.items()}
        answers["most frequent"] = most_frequent(
            taught["short"].to_pylist(), labels_of(taught), shorts
        )
        answers["ranker with --rules"] = ruled(answers["ranker"], shorts, rules)
        for name, given in answers.items():
            corrected = name in ("remove", "average", "retrain", "ranker with --rules")
            wanted = ruled(labels, shorts, rules) if corrected else labels
            pairs = zip(given, wanted, strict=True)
            results.setdefault(name, []).extend(pair for pair in pairs if pair[1][1])
    print(f"{asked.sum()} notes, {sum(count > 1 for count in rivals.values())} acronyms")
    for name, pairs in results.items():
        report(name, *zip(*pairs, strict=True))


def ruled(pairs, shorts, rules):
    ends = (rules.resolve(short, lemma) for short, (_, lemma) in zip(shorts, pairs, strict=True))
    return [(end.lemma or "",) * 2 if end else pair for end, pair in zip(ends, pairs, strict=True)]


def abstention(data, work):
    """What the abstracts' models would apply in whole articles, whose definitions are hidden."""
    parts = sorted((mined(data, work, "trial-reports") / "_examples").glob("*.parquet"))
    for kind in ("ranker", "uad"):
        model, tally = load_model(trained(mined(data, work), work / kind, kind)), Counter()
        known = pq.read_table(work / kind / "senses.parquet").to_pylist()
        known = {(row["short"], long_key(row["sense"])) for row in known}
        for part in parts[::3]:
            examples, senses = one_per_note(pq.read_table(part))
            answers = model.answer(mentions_of(examples))
            rows = (
                senses,
                examples["short"].to_pylist(),
                answers.lemma.to_pylist(),
                answers.confidence,
            )
            for sense, short, lemma, confidence in zip(*rows, strict=True):
                if short in model.shorts:
                    outcome = "right" if long_key(lemma) == sense[1] else "other"
                    met = "met" if sense in known else "new"
                    tally[met, outcome if confidence >= 0.9 else "abstained"] += 1
        print(kind, dict(sorted(tally.items())))


def speed(data, work):
    import spacy

    path = data / "trial-reports.jsonl.zst"
    texts = [note["text"] for note in read_notes(path)]
    size = sum(len(text.encode()) for text in texts) / 1e6

    def peer():
        tokenizer = spacy.blank("en").tokenizer
        return size / timed(lambda: sum(map(len, tokenizer.pipe(texts))), repeats=1)[1]

    def ours(model):
        command = [UNABBR, "expand", path, "-o", work / "out", "--model", model, "--overwrite"]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([*command, "--workers=1"], check=True, capture_output=True)
        return size / (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)

    for model in ["en", *(trained(mined(data, work), work / k, k) for k in ("ranker", "uad"))]:
        # In turns, since a shared host's speed drifts.
        rounds = [(ours(model), peer()) for _ in range(3)]
        (least, _), (ratio, rate), (most, _) = sorted(
            (rate / peers, rate) for rate, peers in rounds
        )
        print(f"{Path(model).name}: {rate:.2f} MB/CPU-s, {ratio:.2f}x ({least:.2f} to {most:.2f})")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (definitions, held_out, folds, abstention, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()
    for name in arguments.only or parts:
        print(f"\n## {name}", flush=True)
        parts[name](arguments.data.absolute(), arguments.work.absolute())
