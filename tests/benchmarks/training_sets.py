"""The figures on quality of docs/training-sets.md.

    python tests/benchmarks/training_sets.py DATA

DATA holds `pl/ud-pdb-dev.conllu.xz` and `mediawiki/enwiki-excerpt.xml.bz2`.
"""

import argparse
import lzma
import re
import tempfile
from pathlib import Path
from statistics import mean

import pyarrow.parquet as pq

from abbr_core.corpus.options import CorpusOptions
from abbr_core.corpus.run import run_job
from abbr_core.languages import get_language
from abbr_core.synth.base_forms import base_forms
from abbr_core.synth.generator import Materials
from abbr_core.synth.job import SynthJob
from abbr_core.synth.settings import Recipe, Sampling

MARKUP = re.compile(r"\[\[|\]\]|[{}|]|''|==|</?[a-zA-Z!]|&#?\w+;|://|\d ?px|__|(File|Category):")


def base_form_accuracy(path):
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        rows = [line.split("\t") for line in lines if re.match(r"\d+\t", line)]
    gold = [(row[1], row[2].lower()) for row in rows if row[1].isalpha() and len(row[1]) >= 5]
    suitable = [(word, lemma) for word, lemma in gold if base_forms("pl")(word)]
    for name, words in (("all words", gold), ("words that synth may abbreviate", suitable)):
        share = mean(get_language("pl").lemma(word).lower() == lemma for word, lemma in words)
        print(f"Base forms, {name}: {share:.2%} of {len(words):,}")


def markup_left(path):
    with tempfile.TemporaryDirectory() as output:
        run_job(
            SynthJob(Materials(), Recipe("en"), Sampling()), CorpusOptions((str(path),), output)
        )
        rows = pq.read_table(output).to_pylist()
    marked = sum(bool(MARKUP.search(row["left"] + row["form"] + row["right"])) for row in rows)
    print(f"Examples with markup: {marked} of {len(rows):,} ({marked / len(rows):.2%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    base_form_accuracy(data / "pl/ud-pdb-dev.conllu.xz")
    markup_left(data / "mediawiki/enwiki-excerpt.xml.bz2")
