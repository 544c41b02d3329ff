import re
import unicodedata

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from abbr_core.corpus.counts import Counts
from abbr_core.synth.generator import Generator, Materials
from abbr_core.synth.prose import Prose
from abbr_core.synth.settings import Recipe

ANY_TEXT = st.lists(
    st.sampled_from(
        ["lekarza", "Badanie", " ", " ", ".", "\r\n", "\u00a0", "e\u0301", "😀", "x" * 50]
    )
).map("".join)


def examples(notes, **recipe):
    ids = pa.array([str(n) for n in range(len(notes))], pa.string())
    return Generator(Materials(), Recipe(**recipe)).candidates(ids, notes, Counts()).to_pylist()


def test_every_window_gives_one_example_of_its_source(polish_notes):
    notes = polish_notes(40)
    rows = examples(notes)
    assert len(rows) == len(Prose.of(notes).windows(140, 200, 0)) >= 80
    for row in rows:
        text = row["left"] + row["form"] + row["right"]
        assert text in notes[int(row["source_id"])]
        assert 140 <= len(text) <= 200
        assert ".." not in row["left"] + row["short"] + row["right"]


def test_each_strategy_keeps_the_letters_that_it_names(polish_notes):
    seen = set()
    for row in examples(polish_notes(60)):
        parts = row["short"].split(), row["form"].split(), row["strategy"].split("+")
        for short, word, strategy in zip(*parts, strict=True):
            seen.add(strategy)
            first, middle, last = word[0], f"[{word[1:-1]}]", word[-1]
            pattern = {
                "first": "(" + "|".join(word[:n] for n in range(1, 5)) + r")\.",
                "first_last": first + last,
                "first_mid": first + middle + r"\.",
                "first_mid_last": first + middle + last,
            }[strategy]
            shares_dot = row["right"].startswith(".") and "last" not in strategy
            assert re.fullmatch(pattern, short + "." * (shares_dot and "." not in short))
    assert len(seen) == 4


def test_weights_and_examples_per_window(polish_notes):
    notes = polish_notes(20)
    weights = {"strategy_weights": (1, 0, 0, 0), "prefix_weights": (0, 0, 1), "span_weights": (1,)}
    rows = examples(notes, per_window=3, **weights)
    assert len({row["hash"] for row in rows}) == 3 * len(examples(notes))
    assert all(row["short"].rstrip(".") == row["form"][:3] for row in rows)


@pytest.mark.parametrize(
    ("language", "word", "lemma"),
    [("pl", "tabletkami", "tabletka"), ("en", "hospitals", "hospital"), ("da", "bilerne", "bil")],
)
def test_base_forms(language, word, lemma):
    (row,) = examples([f"1 2 3 4 {word} 5 6"], language=language, window=(19, 30))
    assert (row["form"], row["lemma"]) == (word, lemma)


def test_names_addresses_capitals_and_unknown_words_are_left_alone():
    note = "Wrocławiu https://szpital.pl/badanie lekarz@szpital.pl BADANIE qwertyzx biało-czerwony"
    assert examples([note], window=(70, 200)) == []


def test_rows_depend_on_the_seed_and_not_on_batches_or_accents(polish_notes):
    def texts(rows):
        return sorted((row["hash"], row["left"], row["short"], row["form"]) for row in rows)

    notes = polish_notes(12)
    whole = texts(examples(notes))
    assert whole == texts(row for note in notes for row in examples([note]))
    assert whole == texts(examples([unicodedata.normalize("NFD", note) for note in notes]))
    assert [row[1:] for row in whole] != [row[1:] for row in texts(examples(notes, seed=1))]


@given(st.lists(ANY_TEXT, max_size=4))
def test_windows_and_examples_lie_within_their_notes(notes):
    prose = Prose.of(notes)
    windows, tokens = prose.windows(12, 30, 0), prose.tokens
    assert all(12 <= len(text) <= 30 for text in prose.texts(windows).to_pylist())
    assert np.all(windows.first[1:] >= windows.stop[:-1])
    assert np.all(tokens.note[windows.first] == tokens.note[windows.stop - 1])
    for row in examples(notes, window=(12, 30)):
        source = unicodedata.normalize("NFC", notes[int(row["source_id"])])
        assert row["left"] + row["form"] + row["right"] in source
