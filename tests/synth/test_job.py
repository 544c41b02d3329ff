from collections import Counter

import pytest

from abbr_core.corpus import workspace
from abbr_core.evaluation.poleval import read_pairs, read_questions
from abbr_core.synth import selection
from abbr_core.training.examples import EXAMPLES


@pytest.fixture
def notes(write_notes, polish_notes):
    return write_notes("notes.jsonl", polish_notes(150))


@pytest.fixture
def dictionary(tmp_path):
    path = tmp_path / "site.csv"
    path.write_text("short;lemma\nul.;ulica\ngodz.;godzina\nprof.;profesor\n")
    return "--method=dictionary", f"--dictionary={path}"


def by_id(rows):
    return sorted(rows, key=lambda row: row["id"])


def test_the_same_rows_with_any_splits_buckets_or_workers(
    synth, out, notes, dictionary, unabbr, monkeypatch
):
    arguments = notes, *dictionary, "--method=algorithmic", "--cap=7", "--seed=3"
    expected = by_id(synth(*arguments))
    assert out.table().schema.names == EXAMPLES.names

    spread = out.beside("spread")
    beam = "--workers=2", "--split-mb=0.02", "--", "--job_name=synth"
    ran = unabbr("synth", "-o", spread.path, *arguments, *beam)
    assert ran.returncode == 0, ran.stderr
    assert by_id(spread.table().to_pylist()) == expected

    monkeypatch.setattr(workspace, "BUCKET_BYTES", 50_000)
    monkeypatch.setattr(selection, "_MERGE_ROWS", 10)
    assert by_id(synth(*arguments, "--split-mb=0.02", into=out.beside("buckets"))) == expected
    assert len(list(out.beside("buckets").path.glob("train-*"))) > 2


def test_caps_hold_across_the_corpus_and_a_larger_one_only_adds_rows(synth, notes, dictionary):
    few, more = (synth(notes, *dictionary, f"--cap={cap}", "--split-mb=0.02") for cap in (4, 9))
    for rows, cap in ((few, 4), (more, 9)):
        sizes = Counter(row["form"].lower() for row in rows if row["strategy"] == "dictionary")
        assert sizes == {"ulicy": cap, "godzinach": cap, "profesorem": cap}
    assert {row["id"] for row in few} < {row["id"] for row in more}


def test_copies_are_dropped_and_a_document_has_one_split(synth, out, write_notes, polish_notes):
    texts = polish_notes(60)
    files = write_notes("a.jsonl", texts), write_notes("b.jsonl", texts)
    rows = synth(*files, "--split-weights=2,1,1")
    assert all(row["source_id"].startswith("a-") for row in rows)
    assert len({(row["source_id"], row["split"]) for row in rows}) == 60
    assert {row["split"] for row in rows} == {"train", "dev", "test"}
    card = (out.path / "_README.md").read_text()
    assert f"| duplicate | {len(rows)} |" in card
    assert "b.jsonl` | 60 |" in card


def test_limit_samples_evenly_and_weights_fix_the_mix(synth, notes, dictionary, monkeypatch):
    monkeypatch.setattr(workspace, "BUCKET_BYTES", 50_000)
    rows = synth(notes, "--method=algorithmic=3", *dictionary, "--limit=120")
    assert Counter(row["strategy"] in ("dictionary", "negative") for row in rows)[True] == 30
    assert len(rows) == 120
    thirds = Counter(int(row["source_id"].split("-")[1]) // 50 for row in rows)
    assert min(thirds[third] for third in range(3)) > 25


@pytest.mark.parametrize("given", ["gold", "gold/dev-0/in.tsv", "held.jsonl"])
def test_exclude_drops_what_overlaps(synth, tmp_path, notes, polish_notes, write_notes, given):
    text = polish_notes(150)[5]
    (tmp_path / "gold/dev-0").mkdir(parents=True)
    left, short, right = text.upper().split(" ", 2)
    (tmp_path / "gold/dev-0/in.tsv").write_text(f"{short}\t{left} <mask>  {right}\n")
    write_notes("held.jsonl", [text.replace(".", " ;")])
    sources = {row["source_id"] for row in synth(notes, "--exclude", tmp_path / given)}
    assert sources == {f"notes-{n}" for n in range(150)} - {"notes-5"}


def test_poleval_export(synth, tmp_path, write_notes, polish_notes):
    notes = write_notes("n.jsonl", [text.replace(". ", ".\t\n") for text in polish_notes(30)])
    rows = synth(notes, "--poleval", tmp_path / "tsv", "--split-weights=1,0,0")
    questions = read_questions(f"{tmp_path}/tsv/train/in.tsv")
    assert read_pairs(f"{tmp_path}/tsv/train/expected.tsv") == [
        (r["form"], r["lemma"]) for r in rows
    ]
    for question, row in zip(questions, rows, strict=True):
        assert "".join(question).split() == (row["left"] + row["short"] + row["right"]).split()
    assert "not empty" in synth(notes, "--poleval", tmp_path / "tsv/train", fails=True)


def test_datasets_loads_the_folder_with_its_splits(synth, out, notes, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_DATASETS_OFFLINE", "1")
    import datasets

    sizes = Counter(row["split"] for row in synth(notes, "--split-weights=2,1,1"))
    loaded = datasets.load_dataset(str(out.path), cache_dir=str(tmp_path / "cache"))
    sizes["validation"] = sizes.pop("dev")
    assert loaded.num_rows == sizes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--window 5000 6000", "Lower --window"),
        ("--language xx", "--language takes"),
        ("--language de --method dictionary", "Only --method algorithmic"),
        ("--method prefix", "--discovery"),
        ("--method algorithmic=0", "not all zero"),
        ("--strategy-weights 1,2", "one number for each"),
        ("--exclude nowhere.jsonl", "matches no input"),
    ],
)
def test_mistakes_are_named(synth, out, notes, arguments, message):
    assert message in synth(notes, *arguments.split(), fails=True)
    assert not out.succeeded


def test_a_teacher_labels_real_short_forms_for_a_student(synth, out, write_notes, unabbr, tmp_path):
    texts = [
        f"Mieszka przy ul. Długiej {n} od {1950 + n} r. i J. Nowak o tym wie." for n in range(9)
    ]
    rows = synth(write_notes("a.jsonl", texts), "--method=teacher", "--teacher=pl", "--cap=4")
    assert Counter((r["short"], r["form"], r["lemma"], r["strategy"]) for r in rows) == {
        ("ul.", "ulicy", "ulica", "teacher"): 4,
        ("r.", "roku", "rok", "teacher"): 4,
    }
    assert all(row["left"] + row["short"] + row["right"] in texts for row in rows)
    assert "--teacher" in unabbr("synth", "x", "-o", tmp_path / "y", "--method=teacher").stderr
