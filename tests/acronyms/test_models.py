import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from abbr_core import Expander
from abbr_core.acronyms.job import MineJob
from abbr_core.corpus.options import CorpusOptions
from abbr_core.corpus.run import run_job
from abbr_core.errors import UnabbrError
from abbr_core.evaluation.folds import cross_validate
from abbr_core.lexicon.rules import Rules
from abbr_core.models.loading import load_model, open_model
from abbr_core.text.mentions import Mentions
from abbr_core.training.request import TrainRequest, train
from runners.cli import main

AIDED, ASSISTED = "computer-aided diagnosis", "computer-assisted diagnosis"


@pytest.fixture(params=["uad", "ranker"])
def model(request):
    return request.getfixturevalue(request.param)


def ask(model, *notes):
    """Each note holds `{short}`."""
    parts = [(left, *rest.split("}")) for left, rest in (note.split("{") for note in notes)]
    return load_model(model).answer(Mentions.from_contexts(*zip(*parts, strict=True)))


def test_the_whole_note_picks_the_sense(model, note_about):
    far = "{RA}. " + "And so it is. " * 50 + note_about("vitamins", "it")
    answers = ask(
        model, note_about("heart", "{CAD}"), note_about("joints", "{RAs}"), far, "An {XYZ}."
    )
    assert answers.lemma.to_pylist() == [
        "coronary artery disease",
        "rheumatoid arthritis",
        "retinoic acid",
        None,
    ]
    assert answers.confidence[0] > 0.9
    assert answers.confidence[3] == 0


def test_it_abstains_on_a_sense_that_it_has_not_met(model):
    note = "The bank quoted {CAD} against the dollar, and traders sold bonds before the holiday."
    assert ask(model, note).confidence[0] < 0.5


def test_answers_do_not_depend_on_the_batch(model, note_about):
    notes = [note_about("images", "{CAD}"), "{RA}", note_about("joints", "{RA}") + " RA, CAD"]
    alone = [ask(model, note).confidence[0] for note in notes]
    assert np.allclose(ask(model, *notes).confidence, alone, atol=1e-4)


def test_a_definition_outranks_the_model_and_stays_as_it_is(model, note_about):
    undefined, defined = (
        note_about("heart", "CAD"),
        note_about("heart", "cold agglutinin disease (CAD) or CAD"),
    )
    first, second = Expander.load(model).expand([undefined, defined])
    assert first["expanded_text"] == undefined.replace("CAD", "coronary artery disease")
    assert second["expanded_text"] == defined.replace("or CAD", "or cold agglutinin disease")
    assert [m["method"] for m in first["mentions"] + second["mentions"]] == ["model", "definition"]


def test_both_kinds_vote(uad, ranker, note_about):
    (mention,) = Expander.load([uad, ranker]).expand([note_about("joints", "RA")])[0]["mentions"]
    assert (mention["method"], mention["lemma"]) == ("vote", "rheumatoid arthritis")
    assert [vote["model"] for vote in mention["votes"]] == ["uad", "ranker"]


def test_a_seed_gives_the_same_model(train_on, uad, ranker):
    assert open_model(train_on("uad", "again")).fingerprint == open_model(uad).fingerprint
    assert open_model(train_on("ranker", "twice")).fingerprint == open_model(ranker).fingerprint


def test_uad_takes_stop_words_and_unlabelled_text(train_on, uad, write_notes):
    text = write_notes("more.jsonl", ["A zebra crossed the road."] * 5)
    wider = train_on("uad", "wider", (str(text),), stop_words="true", examples="0")
    assert {"the", "zebra"} <= set(load_model(wider).words.text.to_pylist())
    assert not {"the", "zebra"} & set(load_model(uad).words.text.to_pylist())
    assert not any(open_model(wider).read_table("usage.parquet")["examples"].to_pylist())


def test_cross_validation_beats_the_commonest_sense(mined):
    result = cross_validate(TrainRequest("ranker", (str(mined),), "", language="en"), 2, loose=True)
    assert result.model.ab > 85 > 60 > result.most_frequent.ab


def test_rules_apply_in_three_ways(uad, train_on, tmp_path):
    rules = tmp_path / "rules.json"
    rules.write_text(
        Rules().with_rule("CAD", ASSISTED, AIDED).with_rule("RA", "right atrium", None).to_json()
    )
    for method in ("remove", "average"):
        arguments = ["explore", uad, "--rules", rules, "--apply", method, "-o", tmp_path / method]
        assert CliRunner().invoke(main, list(map(str, arguments))).exit_code == 0
    old = load_model(uad).space
    folders = tmp_path / "remove", tmp_path / "average", train_on("uad", "ruled", rules=str(rules))
    removed, averaged, retrained = (load_model(str(folder)).space for folder in folders)
    for space in (removed, averaged, retrained):
        assert set(space.inventory.sense) == set(old.inventory.sense) - {ASSISTED, "right atrium"}
        assert space.inventory.notes[space.inventory.row_of("CAD", AIDED)] == 52

    def vector(space, sense):
        return space.vectors[space.inventory.row_of("CAD", sense)]

    mean = vector(old, AIDED) + vector(old, ASSISTED)
    assert np.allclose(vector(removed, AIDED), vector(old, AIDED), atol=1e-5)
    assert np.allclose(vector(averaged, AIDED), mean / np.linalg.norm(mean), atol=1e-5)


@pytest.mark.parametrize("kind", ["uad", "ranker"])
@pytest.mark.parametrize(
    ("notes", "language"),
    [
        (["The heart rate (HR) fell, fell and fell."], "en"),
        (["Najwyższa Izba Kontroli (NIK) bada, bada i bada."], "pl"),
    ],
)
def test_one_note_is_enough_to_train_on(kind, notes, language, write_notes, out, tmp_path):
    out.run(write_notes("n.jsonl", notes), job=MineJob(language))
    train(TrainRequest(kind, (str(out.path),), str(tmp_path / "model"), language=language))
    (row,) = out.table().to_pylist()
    assert ask(str(tmp_path / "model"), f"{{{row['short']}}}").lemma.to_pylist() == [row["sense"]]


@pytest.mark.parametrize("kind", ["uad", "ranker"])
def test_no_definitions_is_a_clear_error(kind, write_notes, out, tmp_path):
    out.run(write_notes("n.jsonl", ["Nothing here."]), job=MineJob())
    with pytest.raises(UnabbrError, match="no examples"):
        train(TrainRequest(kind, (str(out.path),), str(tmp_path / "model"), language="en"))


def test_bundled_en_expands_definitions_and_its_lexicon():
    text = "Dr. Lee took the heart rate (HR), e.g. at rest. "
    text += "HR fell after 5 mg, or a 1 mg dose, or two 5 mg pills, or 2 mg tablets. Ask MI."
    assert Expander.load("en").expand([text])[0]["expanded_text"] == (
        "Doctor Lee took the heart rate (HR), for example at rest. Heart rate fell after "
        "5 milligrams, or a 1 milligram dose, or two 5 milligram pills, or 2 milligram tablets. "
        "Ask MI."
    )
    assert json.loads(Path(open_model("en").location, "model.json").read_text())["files"] == {}


def test_a_defined_short_form_brings_neither_its_capital_nor_its_dot():
    definitions = "We gave intravenous (i.v.) erythropoietin (Epo). "
    (row,) = Expander.load("en").expand([f"{definitions}Then i.v. use of Epo was i.v. The end."])
    assert row["expanded_text"].removeprefix(definitions) == (
        "Then intravenous use of erythropoietin was intravenous. The end."
    )


def test_a_long_surname_keeps_the_capital_that_opened_its_definition():
    (row,) = Expander.load("en").expand(["Papanicolaou test (PT) was used. We read each PT twice."])
    assert row["expanded_text"].endswith("each Papanicolaou test twice.")


@pytest.mark.parametrize(
    ("definition", "short", "long"),
    [
        ("We gave 5-FU/leucovorin (LV).", "LV", "leucovorin"),
        ("We gave trimethoprim/sulfamethoxazole (SXT).", "SXT", "trimethoprim/sulfamethoxazole"),
        ("It was kidney/pancreas transplantation (KPT).", "KPT", "kidney/pancreas transplantation"),
    ],
)
def test_a_long_form_leaves_out_another_name_before_a_slash(definition, short, long):
    (row,) = Expander.load("en").expand([f"{definition} We like {short} best."])
    assert row["expanded_text"] == f"{definition} We like {long} best."


def test_a_hyphen_hides_no_doubled_word():
    text = "We stained beta-myosin heavy chain (MHC). Then beta-MHC rose."
    assert Expander.load("en").expand([text])[0]["expanded_text"] == text


def test_a_currency_and_a_units_power_stay():
    text = "In the United States (US) it costs US$ 5, at 30 min⁻¹ or 25 min−1."
    assert Expander.load("en").expand([text])[0]["expanded_text"] == text


def test_a_models_answer_for_a_label_or_a_gloss_is_not_applied(ranker, note_about):
    notes = [note_about("heart", use) for use in ("Figure CAD", "CAD, coronary artery disease")]
    assert [row["expanded_text"] for row in Expander.load(ranker).expand(notes)] == notes


def test_a_polish_model_works_alone_and_beside_the_bundled_one(tmp_path):
    topics = {
        "Zakład Ubezpieczeń Społecznych (ZUS)": "wypłacił emerytury, renty i zasiłki",
        "Narodowy Bank Polski (NBP)": "obniżył stopy, bo inflacja spada",
    }
    texts = [
        f"{name} {deed}. Było to {n} maja." for name, deed in topics.items() for n in range(30)
    ]
    (tmp_path / "notes.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    mined, model = str(tmp_path / "mined"), str(tmp_path / "model")
    run_job(MineJob("pl"), CorpusOptions((str(tmp_path / "notes.jsonl"),), mined))
    train(TrainRequest("ranker", (mined,), model))
    note = "Oddział ZUS wypłacił emerytury, renty i zasiłki przy kościele św. Jakuba."
    expected = note.replace("ZUS", "Zakładu Ubezpieczeń Społecznych").replace("św.", "świętego")
    for expander in (
        Expander.load(model),
        Expander.load(["pl", model]),
        Expander.load("pl", escalate_to=model),
    ):
        assert expander.expand([note])[0]["expanded_text"] == expected
