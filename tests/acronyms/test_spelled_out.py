import numpy as np
import pyarrow as pa

from abbr_core.acronyms.inventory import Inventory
from abbr_core.acronyms.job import MineJob
from abbr_core.corpus.options import CorpusOptions
from abbr_core.corpus.run import run_job
from abbr_core.models.loading import load_model
from abbr_core.text.mentions import Mentions
from abbr_core.training.request import TrainRequest, train
from abbr_core.training.spelled_out import SpelledOut

INVENTORY = Inventory(
    ["CP", "CP", "CP", "HR"],
    ["cleft palate", "cleft palate only", "cerebral palsy", "heart rate"],
    np.array([2, 1, 1, 5]),
)


def examples_in(*texts, defining=()):
    finder = SpelledOut(INVENTORY, INVENTORY.notes, lambda source, _: source in defining)
    rows = finder.examples([str(n) for n in range(len(texts))], pa.array(texts)).to_pylist()
    return [(f"{row['left']}<{row['short']}>{row['right']}", row["lemma"]) for row in rows]


def test_the_short_form_stands_wherever_the_long_form_did():
    assert examples_in("🙂", "Żó Cleft-palates, or a cleft\npalate.") == [
        ("Żó <CP>, or a CP.", "cleft palate")
    ]


def test_the_longest_name_wins():
    assert examples_in("In cleft palate only") == [("In <CP>", "cleft palate only")]


def test_a_sense_gets_no_more_than_its_room():
    assert len(examples_in(*["A cleft palate."] * 5)) == 2


def test_what_would_teach_nothing_sure_is_left_out():
    assert not examples_in("The heart rate", "A cleft palate and cerebral palsy", "cleft, palate")
    assert not examples_in("A cleft palate", defining=["0"])


def test_the_ranker_learns_from_notes_that_define_another_acronym(
    write_notes, note_about, tmp_path
):
    notes = [
        note_about(topic, use, n)
        for n in range(12)
        for topic, use in [
            ("heart", "right atrium (RA)"),
            ("joints", "rheumatoid arthritis (RA)"),
            ("images", "right atrium by computed tomography (CT)"),
            ("vitamins", "rheumatoid arthritis and vitamin D receptor (VDR)"),
        ]
    ]
    mined, model = str(tmp_path / "mined"), str(tmp_path / "model")
    run_job(MineJob(), CorpusOptions((str(write_notes("notes.jsonl", notes)),), mined))
    train(TrainRequest("ranker", (mined,), model, language="en"))
    ranker = load_model(model)
    lefts = [note_about(topic, "it", 99) + " " for topic in ("images", "vitamins")]
    answers = ranker.answer(Mentions.from_contexts(lefts, ["RA"] * 2, [""] * 2))
    assert answers.lemma.to_pylist() == ["right atrium", "rheumatoid arthritis"]
    assert set(ranker.inventory.notes) == {12}
