import pytest

from abbr_core.evaluation.poleval import Question
from abbr_core.evaluation.predict import predict
from abbr_core.models.loading import load_model


@pytest.fixture(scope="module")
def model():
    return load_model("pl")


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("Zgodnie z art. 30 k. [p.] umowa wygasła.", ("pracy", "praca")),
        ("Zgodnie z art. 30 [k.] p. umowa wygasła.", ("kodeksu", "kodeks")),
        ("Wysiadł na przystanku n/[ż.] Potem szedł.", ("żądanie", "żądanie")),
        ("Szczepią osoby powyżej 65 r. [ż.] i dzieci.", ("życia", "życie")),
        # Without its dots, or the other part, it is another short form.
        ("To wiedza o [o.] Maksymilianie.", ("ojcu", "ojciec")),
        ("Stało się to w XIX [w.] w Polsce.", ("wieku", "wiek")),
    ],
)
def test_a_marked_part_of_a_longer_short_form_gets_its_own_word(model, text, answer):
    question = Question(*text.replace("]", "[").split("["))
    plain = Question("Kupił 2 ", "kg", " jabłek.")
    assert predict(model, [question, plain]) == [answer, ("kilogramy", "kilogram")]


def test_a_participle_agrees_with_the_thing_and_not_with_the_person(model):
    question = Question("Burza po słowach premiera RP ", "dot.", " cen.")
    assert predict(model, [question]) == [("dotyczących", "dotyczyć")]
