import itertools
import json

from abbr_core import Expander
from abbr_core.training.request import TrainRequest, train

ENTRIES = """short,lemma,frequency
ALT,alanine aminotransferase,98
ALT,alternating,2
Hgb,hemoglobin,1
"""


def test_a_model_remembers_the_senses_that_no_note_spelled_out(synth, out, tmp_path):
    openings = itertools.product(["Today", "Again", "Later", "Then", "Now"], range(8))
    texts = [f"{a} we saw alternating pain and low hemoglobin in week {n}." for a, n in openings]
    notes, dictionary = tmp_path / "notes.jsonl", tmp_path / "site.csv"
    notes.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    dictionary.write_text(ENTRIES)
    synth(notes, "--language", "en", "--method", "dictionary", "--dictionary", dictionary)
    model, adapted = str(tmp_path / "model"), str(tmp_path / "adapted")
    train(TrainRequest("ranker", (str(out.path),), model, language="en"))
    synth(notes, "--language", "en", "--reprocess", "--window", 20, 40)
    assert not list(out.path.glob("_dictionaries/*"))
    train(TrainRequest("ranker", (str(out.path),), adapted, base=model, language="en"))

    for models in ([model], [model, adapted], [adapted]):
        (row,) = Expander.load(models).expand(["Today we saw ALT rise and low Hgb in week 3."])
        assert row["expanded_text"] == "Today we saw ALT rise and low hemoglobin in week 3."
        assert row["mentions"][0]["evidence"] == "site.csv:2 gives it another sense"
