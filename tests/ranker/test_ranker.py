import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from abbr_core import Expander
from abbr_core.errors import UnabbrError
from abbr_core.models.loading import BUNDLED, load_model
from abbr_core.text.mentions import Mentions
from abbr_core.training.examples import EXAMPLES
from abbr_core.training.ranker.alignment import align
from abbr_core.training.request import TrainRequest, train

FILLERS = ["dziś", "wczoraj", "znowu", "nadal", "teraz", "ponownie"]


def write_examples(path, rows, strategy, copies):
    chance = random.Random(0)
    table = [
        (
            str(n),
            str(n),
            f"{chance.choice(FILLERS)} {left}",
            short,
            right,
            form,
            lemma,
            strategy,
            "train",
        )
        for n, (left, short, right, form, lemma) in enumerate(rows * copies)
    ]
    pq.write_table(pa.table(list(zip(*table, strict=True)), EXAMPLES), path)
    return (str(path),)


def answers(model, *contexts):
    found = model.answer(Mentions.from_contexts(*zip(*contexts, strict=True)))
    return list(zip(found.form.to_pylist(), found.lemma.to_pylist(), strict=True))


@pytest.mark.parametrize(
    ("pieces", "form", "lemma", "expected"),
    [
        (["ws.", "T."], "w sprawie T.", "w sprawie T.", [("w sprawie",) * 2, ("T.", "")]),
        (
            ["m.in.", "św."],
            "między innymi świętej",
            "między innymi święty",
            [("między innymi",) * 2, ("świętej", "święty")],
        ),
        (["red.", "A."], "redaktor", "redaktor", None),
    ],
)
def test_a_label_is_shared_among_the_pieces(pieces, form, lemma, expected):
    assert align(pieces, form, lemma) == expected


def test_the_bundled_model_answers_phrases_and_leaves_words():
    assert answers(
        load_model("pl"),
        ("Szkoła ", "im. ks.", " Jana Twardowskiego"),
        ("Śledztwo ", "ws. T.", " Nowaka trwa"),
        ("Kupił duży ", "dom.", " Potem go sprzedał"),
    ) == [("imienia księdza", "imię ksiądz"), ("w sprawie T.",) * 2, ("dom.",) * 2]
    assert sum(file.stat().st_size for file in (BUNDLED / "pl").iterdir()) <= 12_000_000


def test_pretraining_teaches_a_form_that_no_label_shows(tmp_path):
    seen = [
        ("patrzył na ", "s.", " z okna", "stodołę", "stodoła"),
        ("wyszedł ze ", "s.", " z koniem", "stajni", "stajnia"),
    ]
    unseen = [("stał za ", "s.", " z widłami", "stodołą", "stodoła")]
    data = write_examples(tmp_path / "labels.parquet", seen, "poleval", 10)
    synthetic = write_examples(tmp_path / "synthetic.parquet", seen + unseen, "first", 700)
    options = {"epochs": "2", "own_epochs": "2"}
    train(TrainRequest("ranker", data, str(tmp_path / "model"), synthetic, options=options))
    model = load_model(str(tmp_path / "model"))
    assert answers(model, seen[1][:3]) == [("stajni", "stajnia")]
    mention = Mentions.from_contexts(["dziś stał za "], ["s."], [" z widłami"])
    assert model.inflect(mention, ["stodoła"]) == ["stodołą"]
    assert not model.shorts  # PolEval's labels earn no trust in clinical notes


def test_adapting_learns_a_clinics_senses_and_forgets_nothing(tmp_path):
    sheet = [
        ("gardło ", "pr", ", migdałki czyste", "prawidłowe", "prawidłowy"),
        ("ból kolana ", "pr", " od tygodnia", "prawego", "prawy"),
        ("wysokie stężenie ", "CRP", ". Potem", "białka", "białko"),
        ("pacjent ma ", "xq", " w brzuchu", "xq", "xq"),
    ]
    data = write_examples(tmp_path / "sheet.parquet", sheet, "sheet", 15)
    train(TrainRequest("ranker", data, str(tmp_path / "clinic"), base="pl"))
    news = ["W 2020 r. gmina wydała ok. 5 mln zł na ul. Długą, m.in. dzięki ks. Nowakowi."]
    before, after = Expander.load("pl"), Expander.load(tmp_path / "clinic")
    assert after.expand(news)[0]["expanded_text"] == before.expand(news)[0]["expanded_text"]
    assert after.expand(["Dziś wysokie stężenie CRP.\nból"])[0]["expanded_text"].endswith(
        "ka.\nból"
    )
    notes = ["Dziś gardło pr, migdałki czyste", "Znowu ból kolana pr od tygodnia"]
    assert [row["expanded_text"] for row in after.expand(notes)] == [
        "Dziś gardło prawidłowe, migdałki czyste",
        "Znowu ból kolana prawego od tygodnia",
    ]


def test_refuses_a_base_of_another_kind(tmp_path):
    data = write_examples(tmp_path / "x.parquet", [("a ", "b.", " c", "był", "być")], "sheet", 1)
    with pytest.raises(UnabbrError, match="Give a ranker"):
        train(TrainRequest("ranker", data, str(tmp_path / "model"), base="en"))


def test_forms_obey_the_short_form_and_what_stands_beside_it():
    contexts = [
        ("Jan Nowak (", "l.", " 73), inżynier"),
        ("wzrost o 0,3 proc. m/", "m.", " Poniżej"),
        ("zeznawał ", "b.", " prezes spółki Adam Nowak"),
        ("zeznawała ", "b.", " prezes spółki Anna Nowak"),
    ]
    mentions = Mentions.from_contexts(*zip(*contexts, strict=True))
    forms = load_model("pl").inflect(mentions, ["rok", "miesiąc", "były", "były"])
    assert forms[0].startswith("lat")
    assert forms[1:] == ["miesiąca", "były", "była"]


def test_a_teacher_shows_where_a_sense_belongs_but_adds_none(tmp_path):
    labels = [
        ("wyszedł ze ", "s.", " z koniem", "stajni", "stajnia"),
        ("wyszedł ze ", "s.", " z sianem", "stodoły", "stodoła"),
    ]
    taught = [
        ("wrócił do ", "s.", " po siodło", "stajni", "stajnia"),
        ("wrócił do ", "s.", " po widły", "stodoły", "stodoła"),
        ("wrócił do ", "qx.", " po nic", "quizu", "quiz"),
    ]
    data = write_examples(tmp_path / "labels.parquet", labels, "poleval", 10)
    data += write_examples(tmp_path / "taught.parquet", taught, "teacher", 60)
    train(TrainRequest("ranker", data, str(tmp_path / "model")))
    model = load_model(str(tmp_path / "model"))
    found = answers(model, *(row[:3] for row in taught[:2]))
    assert [lemma for _, lemma in found] == ["stajnia", "stodoła"]
    assert {sense.short for sense in model.learnt.senses} == {"s."}


def test_a_taught_symbol_leaves_units_and_english_numbers_to_the_rules(tmp_path):
    rows = [
        ("her serum ", "Mg", " was low", "magnesium", "magnesium"),
        ("a low ", "cm", " level", "calmodulin", "calmodulin"),
        ("both ", "EKG", " were flat", "electrocardiograms", "electrocardiogram"),
        ("one ", "EKG", " was flat", "electrocardiogram", "electrocardiogram"),
    ]
    data = write_examples(tmp_path / "set.parquet", rows, "dictionary", 15)
    train(TrainRequest("ranker", data, str(tmp_path / "model"), language="en"))
    notes = ["She took 50 mg of it.", "It is 2 cm wide.", "The EKG and more were flat."]
    assert [row["expanded_text"] for row in Expander.load(tmp_path / "model").expand(notes)] == [
        "She took 50 milligrams of it.",
        "It is 2 centimeters wide.",
        "The electrocardiogram and more were flat.",
    ]


def test_a_label_vouches_only_for_its_own_sense_and_spelling(tmp_path):
    sheet = [
        ("na 1,73 ", "m", " powierzchni", "metra", "metr"),
        ("czas wynosi 16 ", "s", " u pacjenta", "sekund", "sekunda"),
        ("zatrucie ", "CO", " u pacjenta", "tlenkiem węgla", "tlenek węgla"),
        ("zakażenie ", "HPV", " u pacjentki", "wirusem brodawczaka", "wirus brodawczaka"),
        ("wykonano ", "EKG", " u pacjenta", "elektrokardiogram", "elektrokardiogram"),
        ("u pacjenta ", "HR", " 105/min", "tętno", "tętno"),
        ("układ ", "oddech.", " bez zmian", "oddechowy", "oddechowy"),
    ]
    data = write_examples(tmp_path / "sheet.parquet", sheet, "sheet", 5)
    train(TrainRequest("ranker", data, str(tmp_path / "clinic"), base="pl"))
    before, after = Expander.load("pl"), Expander.load(tmp_path / "clinic")
    others = [
        "A ty jak się czujesz? - zapytała m skuloną Monikę.",
        "Klienci McDonald ' s chcą powrotu słomek.",
        "Próbował uspokoić układ oddech.\n– Dość.",
        "MATURA - CO MOŻE PÓJŚĆ NIE TAK?",
        "Przyczyną jest zakażenie wirusem HPV u pacjentki.",
        "Odbył się ślub hr. Jerzego Skarbka z panną Stefanią.",
    ]
    for old, new in zip(before.expand(others), after.expand(others), strict=True):
        assert new["expanded_text"] == old["expanded_text"]
    (row,) = after.expand(["W zapisie EKG u pacjenta nie ma zmian."])
    assert row["expanded_text"] == "W zapisie elektrokardiogramu u pacjenta nie ma zmian."


def test_adapting_leaves_the_weights_that_all_words_share(tmp_path):
    rows = [("nie czuje ", "ust.", " Potem", "ust.", "ust.")]
    data = write_examples(tmp_path / "words.parquet", rows, "negative", 60)
    train(TrainRequest("ranker", data, str(tmp_path / "clinic"), base="pl"))
    mention = Mentions.from_contexts(["Tak mówi nam "], ["dr"], [" Janik, z pochodzenia Polak."])
    before, after = (load_model(name).answer(mention) for name in ("pl", str(tmp_path / "clinic")))
    assert after.confidence == pytest.approx(before.confidence, abs=0.02)
