import pyarrow.parquet as pq

from abbr_core.acronyms.hiding import CONTEXT_CHARACTERS
from abbr_core.acronyms.job import MineJob
from abbr_core.training.examples import EXAMPLES

NOTES = [
    "Non-small cell cancers (NSCCs) grow. One NSCC shrank.",
    "A non-small cell cancer (NSCC; n = 3) and a heart rate (HR). This nonsense has no NSCC2.",
    "😀 The NSCC (non-small cell cancer) and later Non-small cell cancer again.",
    "Nonsmall cell cancer (NSCC).",
    "Nothing is defined, not even NSCC.",
]


def examples(out, source):
    rows = out.table("_examples").to_pylist()
    return [
        f"{r['left']}<{r['short']}|{r['form']}>{r['right']}"
        for r in rows
        if r["source_id"] == source
    ]


def test_variants_merge_into_one_counted_sense_across_splits(write_notes, out):
    out.run(
        *(write_notes(f"{n}.jsonl", [note]) for n, note in enumerate(NOTES)),
        job=MineJob(),
        split_bytes=1,
    )
    senses = {row["short"]: row for row in out.table("_senses").to_pylist()}
    assert (senses["NSCC"]["sense"], senses["NSCC"]["notes"]) == ("non-small cell cancer", 4)
    assert len(senses["NSCC"]["variants"]) > 1
    for row in pq.read_table(out.path).to_pylist():
        text = NOTES[int(row["id"][0])]
        assert text[row["short_start"] : row["short_end"]] == row["short"]
        assert text[row["long_start"] : row["long_end"]] == row["long"]
        assert row["sense"] == senses[row["short"].rstrip("s")]["sense"]
    assert len(out.table()) == 5


def test_examples_hide_their_own_definition_and_its_repeats(write_notes, out):
    out.run(write_notes("n.jsonl", NOTES), job=MineJob())
    assert out.table("_examples").schema.equals(EXAMPLES)
    assert examples(out, "n-0") == [
        "<NSCCs|non-small cell cancers> grow. One NSCC shrank.",
        "NSCCs grow. One <NSCC|non-small cell cancer> shrank.",
    ]
    assert examples(out, "n-1") == [
        "A <NSCC|non-small cell cancer> (n = 3) and a heart rate (HR). This nonsense has no NSCC2.",
        "A non-small cell cancer (NSCC; n = 3) and a <HR|heart rate>. This nonsense has no NSCC2.",
    ]
    assert examples(out, "n-2")[1] == "😀 The NSCC and later <NSCC|non-small cell cancer> again."
    assert examples(out, "n-4") == []


def test_a_common_noun_is_not_taken_for_a_case_of_a_surname(write_notes, out):
    note = "Wzrost stóp\nRada Polityki Pieniężnej (RPP) milczy."
    out.run(write_notes("n.jsonl", [note]), job=MineJob("pl"))
    assert out.rows("sense") == ["Rada Polityki Pieniężnej"]


def test_polish_cases_merge_under_the_nominative(write_notes, out):
    notes = [
        "List do Najwyższej Izby Kontroli (NIK).",
        "Spór z Najwyższą Izbą Kontroli (NIK). Szef NIK milczy.",
    ]
    out.run(write_notes("n.jsonl", notes), job=MineJob("pl"))
    assert out.rows("sense") == ["Najwyższa Izba Kontroli"] * 2
    assert examples(out, "n-1")[1] == "Spór z NIK. Szef <NIK|Najwyższej Izby Kontroli> milczy."


def test_a_later_night_adds_to_the_counts(write_notes, out):
    first = write_notes("a.jsonl", NOTES[:2])
    out.run(first, job=MineJob())
    out.run(first, write_notes("b.jsonl", NOTES[2:]), job=MineJob())
    assert sorted(out.table("_senses")["notes"].to_pylist()) == [1, 4]
    assert len(out.table()) == 5


def test_a_long_notes_examples_are_cut_by_characters(write_notes, out):
    between = " fell 😀 é" * 5_000 + " and "
    out.run(write_notes("n.jsonl", [f"The heart rate (HR){between}HR rose."]), job=MineJob())
    assert [(row["left"], row["right"]) for row in out.table("_examples").to_pylist()] == [
        ("The ", between[:CONTEXT_CHARACTERS]),
        (between[-CONTEXT_CHARACTERS:], " rose."),
    ]


def test_a_corpus_without_definitions_gives_empty_tables(write_notes, out):
    out.run(write_notes("n.jsonl", ["Nothing here.", ""]), job=MineJob())
    assert out.succeeded
    assert pq.read_table(out.path).num_rows == 0


def test_the_command_runs_on_beam(write_notes, out, unabbr):
    notes = write_notes("n.jsonl", NOTES * 40)
    result = unabbr("mine", notes, "-o", out.path, "--workers=2", "--split-mb=0.005")
    assert result.returncode == 0, result.stderr
    assert "200 definitions in 160 notes" in result.stdout + result.stderr
    assert len(out.table()) == 200
