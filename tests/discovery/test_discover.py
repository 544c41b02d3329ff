from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest

from abbr_core.discovery.candidates import LIKELY, find_candidates
from abbr_core.discovery.clustering import cluster, rows_for
from abbr_core.discovery.counting import WORDS, add_up, count_words
from abbr_core.discovery.folder import read_lists
from abbr_core.discovery.lists import abbreviates
from abbr_core.discovery.settings import Discovery
from abbr_core.languages import get_language
from abbr_core.synth.prose import Prose


def test_abbreviations_rank_above_short_words(clinic):
    candidates = pq.read_table(clinic.folder / "candidates.parquet").to_pylist()
    assert {c["short"] for c in candidates[:3]} == {"op.", "OP", "zab."}
    assert all(0 <= c["unresolved"] <= 1 for c in candidates[:3])
    assert {"rano", "szwy", "na"} <= {c["word"] for c in candidates if c["likelihood"] < LIKELY}
    assert "gipsowy" not in {c["word"] for c in candidates}


def test_english_candidates_and_the_least_count():
    notes = [
        "The pt has SOB on exam, takes it b.i.d. as told, see www.xqz.org and the PLAN."
    ] * 16 + ["No CXR yet."] * 15
    words = add_up([count_words(Prose.of(notes))], WORDS)
    found = find_candidates(words, get_language("en"), Discovery("en"))
    assert {c.short for c in found if c.likelihood >= LIKELY} == {"pt", "SOB", "b.i.d."}
    assert not {"xqz", "CXR"} & {c.word for c in found}


@pytest.mark.parametrize(
    ("short", "word", "fits"),
    [
        ("cz.", "część", True),
        ("c.", "część", False),
        ("pr", "przewód", False),
        ("pr", "prawy", True),
        ("dr", "doktor", True),
        ("dr.", "doktor", False),
        ("op", "op", False),
    ],
)
def test_what_a_short_form_can_abbreviate(short, word, fits):
    assert abbreviates(short, word, get_language("pl")) == fits


def test_lists_hold_words_and_two_word_acronyms(clinic):
    lists = read_lists(str(clinic.folder)).to_pylist()
    pairs = {(row["short"], row["lemma"]) for row in lists}
    assert {("op.", "opakowanie"), ("op.", "opatrunek"), ("OP", "oko prawe")} <= pairs
    similar = {(row["short"], row["lemma"]) for row in lists if row["in_sl"]}
    assert ("zab.", "zabieg") in similar
    assert ("zab.", "założyć") not in pairs


def test_the_sheet_covers_every_sense_within_its_budget(clinic):
    rows = clinic.rows()
    assert len({row["id"] for row in rows}) == len(rows) <= 40
    assert len({clinic.sense_of(row) for row in rows}) == 4
    assert max(Counter(row["cluster"] for row in rows).values()) <= 6
    assert len({(row["cluster"], clinic.sense_of(row)) for row in rows}) == len(
        {row["cluster"] for row in rows}
    )
    assert all(clinic.sense_of(row) in row["suggestions"] for row in rows)
    assert not any(row["form"] or row["lemma"] for row in rows)


def test_clusters_and_their_rows():
    noise = np.random.default_rng(0).normal(0, 0.05, (30, 3))
    contexts = np.repeat(np.eye(3), [20, 9, 1], axis=0) + noise
    assert cluster(contexts, 0.7, 0).tolist() == [0] * 20 + [1] * 9 + [2]
    assert not cluster(np.ones((50, 3)), 0.7, 0).any()
    assert rows_for(np.array([1, 2, 3, 4, 20, 500]), 2, 6).tolist() == [1, 2, 2, 3, 5, 6]


def test_a_rerun_on_beam_gives_the_same_sheet(clinic, unabbr):
    before = (clinic.folder / "sheet.csv").read_bytes()
    options = "--budget=40", "--workers=2", "--", "--job_name=discover"
    ran = unabbr("discover", clinic.notes, "-o", clinic.folder, "--reprocess", *options)
    assert ran.returncode == 0, ran.stderr
    assert (clinic.folder / "sheet.csv").read_bytes() == before
    assert not (clinic.folder / "sheet-2.csv").exists()


def test_a_second_round_keeps_the_labels_and_asks_what_is_still_unsure(clinic, tmp_path):
    clinic.fill_in(only=["opakowanie", "opatrunek"])
    labelled = (clinic.folder / "sheet.csv").read_bytes()
    clinic.run("train", clinic.folder, "-o", tmp_path / "model", "--kind=bilstm", "--set=epochs=8")
    clinic.discover("--model", tmp_path / "model", "--vectors", clinic.folder, "--overwrite")
    assert (clinic.folder / "sheet.csv").read_bytes() == labelled
    asked = {row["short"] for row in clinic.rows("sheet-2.csv")}
    assert "zab." in asked
    assert "op." not in asked


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--abbreviation=xyz", "not in the notes"),
        ("--abbreviation=s/p", "letters and dots only"),
        ("--min-count=9999", "lower --min-count"),
        ("--vectors=nowhere", "no readable _vectors"),
    ],
)
def test_mistakes_are_named(clinic, option, message):
    assert message in clinic.discover(option, fails=True)
