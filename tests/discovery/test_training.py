import numpy as np
import pyarrow.parquet as pq
import pytest

from abbr_core.discovery.outcomes import outcomes
from abbr_core.models.loading import ModelSettings, load_model
from abbr_core.synth.prose import Prose, Spans
from abbr_core.text.mentions import Mentions

NOTES = [
    "Przepisano syrop 45 op. na receptę dzisiaj.",
    "Na ranę palca założono op. gipsowy oraz szwy, np. rano.",
]


def simulate(clinic, output, *options):
    method = "--method=prefix", "--discovery", clinic.folder
    clinic.run("synth", clinic.notes, "-o", output, *method, *options)
    return {(row["short"], row["lemma"]) for row in pq.read_table(output).to_pylist()}


def test_simulated_sets_follow_their_list(clinic, tmp_path):
    clinic.fill_in(only=["opakowanie", "oko prawe"])
    assert simulate(clinic, tmp_path / "sim") == {("op.", "opakowanie")}
    with_acronyms = simulate(clinic, tmp_path / "sim-ac", "--acronyms")
    assert with_acronyms == {("op.", "opakowanie"), ("OP", "oko prawe")}
    everything = simulate(clinic, tmp_path / "al", "--list=AL")
    assert {("op.", "opatrunek"), ("zab.", "zabieg")} <= everything
    assert ("zab.", "zabieg") in simulate(clinic, tmp_path / "sl", "--list=SL") <= everything


@pytest.mark.parametrize(
    ("training", "beside"),
    [
        ("--kind=bilstm --set=epochs=3", ["--model=pl"]),
        ("--kind=bilstm --set=epochs=3 --set=window=5 --set=pos=no --set=list=AL", []),
        ("--kind=ranker --base=pl", []),
    ],
)
def test_a_trained_model_expands_new_notes(clinic, tmp_path, write_notes, out, training, beside):
    clinic.fill_in()
    simulate(clinic, tmp_path / "sim", "--acronyms")
    model = tmp_path / "model"
    clinic.run("train", clinic.folder, tmp_path / "sim", "-o", model, *training.split())
    notes = write_notes("new.jsonl", NOTES)
    clinic.run("expand", notes, "-o", out.path, "--model", model, *beside)
    (package,), (dressing, ordinary) = out.rows("mentions")
    votes = [{v["model"]: v["lemma"] for v in m["votes"]}["model"] for m in (package, dressing)]
    assert votes == ["opakowanie", "opatrunek"]
    assert beside or (package["applied"] and dressing["applied"])
    assert (ordinary["lemma"], ordinary["applied"]) == ("na przykład", True)


def test_bilstm_in_english_from_a_lone_sheet(clinic, tmp_path):
    rows = ["left,short,right,form"]
    for n in range(10):
        rows += [f"the {n} year old ,pt, is well,patient", f"refer to ,PT, for {n} weeks,therapy"]
        rows += [f"she let out a ,sob, {n} times,-", "he has ,sob, at rest,shortness of breath"]
    (tmp_path / "mine.csv").write_text("\n".join(rows))
    options = "--kind=bilstm", "--language=en", "--set=epochs=3"
    clinic.run("train", tmp_path / "mine.csv", "-o", tmp_path / "model", *options)
    asked = [
        ("the 7 year old ", "pt", " is well"),
        ("refer to ", "PT", " for 12 weeks"),
        ("she let out a ", "sob", " 3 times"),
        ("an ", "MRI", ""),
    ]
    model, mentions = (
        load_model(str(tmp_path / "model")),
        Mentions.from_contexts(*zip(*asked, strict=True)),
    )
    assert model.answer(mentions).form.to_pylist() == ["patient", "therapy", "sob", None]
    assert len(model.answer(mentions.take(slice(0))).form) == 0


def test_a_new_sense_does_not_drive_out_one_that_was_already_resolved(
    clinic, tmp_path, write_notes, out
):
    notes = [f"Pacjent zjadł {n} g cukru, stężenie wynosi {n} g/dl." for n in range(30, 60)]
    notes += [f"Kamień ma {n} mm i leży w g części moczowodu." for n in range(2, 9)]
    clinic.notes, clinic.folder = write_notes("notes.jsonl", notes), tmp_path / "own"
    clinic.discover()
    rows = [row for row in clinic.rows() if row["short"] == "g"]
    assert rows
    assert all(row["left"].endswith("leży w ") for row in rows)
    lines = [f"{row['id']};{row['left']};g;{row['right']};górnej" for row in rows]
    (clinic.folder / "sheet.csv").write_text("\n".join(["id;left;short;right;form", *lines]))
    clinic.run("train", clinic.folder, "-o", tmp_path / "m", "--kind=bilstm", "--set=epochs=3")
    new = write_notes("new.jsonl", ["Pacjent zjadł 7 g cukru. Kamień leży w g części moczowodu."])
    clinic.run("expand", new, "-o", out.path, "--model", tmp_path / "m")
    assert [mention["lemma"] for mention in out.rows("mentions")[0]] == ["gram", "górny"]


def test_a_longer_unit_is_no_settled_use_of_its_first_letter():
    prose = Prose.of(["Pokój ma 20 m2 i 3 m wysokości."])
    first = np.flatnonzero(np.array(prose.tokens.spellings(np.arange(9)).to_pylist()) == "m")
    found = outcomes(prose, Spans(first, first + 1), ModelSettings())
    assert found["lemma"].to_pylist() == [None, "metr"]
