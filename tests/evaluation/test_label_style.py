from abbr_core.evaluation.label_style import STYLE_FILE, LabelStyle
from abbr_core.models.storage import write_model


def test_follows_the_usual_spelling_of_an_answer_and_never_changes_a_sense():
    rows = [
        ("p.", ("przeciw", "przeciw"), ("przeciw; wbrew", "przeciw; wbrew")),
        ("r. ż.", ("roku życia", "rok życia"), ("roku życia", "rok życie")),
        ("s.", ("strony", "strona"), ("strony", "strony")),
        ("s.", ("strony", "strona"), ("strony", "strona")),
        ("m.", ("miasto", "miasto"), ("miejsce", "miejsce")),
    ]
    shorts, answers, labels = zip(*rows, strict=True)
    style = LabelStyle.learn(shorts, answers, labels)
    assert style.apply(shorts, answers) == [*labels[:2], *answers[2:]]
    assert style.apply(["rż."], [("rok życia", "rok życia")]) == [("rok życia", "rok życie")]


def test_a_model_takes_the_style_of_the_one_that_it_loads(tmp_path):
    stored = {"forms": {}, "lemmas": {"p\tpan": "pan; pani"}}
    write_model(tmp_path / "inner", "ranker", "pl", {}, {STYLE_FILE: stored})
    write_model(tmp_path / "outer", "encoder", "pl", {"requires": [str(tmp_path / "inner")]}, {})
    assert LabelStyle.of_models(["en", str(tmp_path / "outer")]) == LabelStyle(**stored)
