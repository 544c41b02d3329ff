import weakref

import pytest

from abbr_core.languages import get_language
from abbr_core.text.note_kinds import clinical_notes, foreign_notes, terse_notes
from abbr_core.text.tokens import tokenize


@pytest.mark.parametrize(
    ("code", "note", "foreign"),
    [
        ("pl", "The patient was given 5 mg and went home.", True),
        ("pl", "Der Patient wurde mit 5 mg behandelt.", True),
        ("pl", "Пацієнт отримав 5 mg препарату.", True),
        ("pl", "Film The Lord of the Rings kosztował ok. 5 mln zł i się zwrócił.", False),
        ("pl", "Hb 12 g/dl, PLT 250 tys.", False),
        ("pl", "", False),
        ("en", "Pacjent otrzymał 5 mg leku i wyszedł.", True),
        ("en", "IL-6 high, IL-10 low.", False),
        ("en", "metoprolol 25 mg po bid", False),
        ("pl", "Amoksycylina 500 mg per os", False),
        ("en", "Pt c/o SOB, hx of MI.", False),
    ],
)
def test_only_a_plainly_foreign_note_counts(code, note, foreign):
    assert foreign_notes(tokenize([note]), get_language(code)).tolist() == [foreign]


def test_a_few_clinical_words_make_a_note_clinical():
    notes = ["Gardło: pr", "Sejm przyjął budżet.", "Sejm przyjął budżet. " * 40 + "Pacjent"]
    assert clinical_notes(tokenize(notes), get_language("pl")).tolist() == [True, False, False]


def test_a_note_is_terse_if_it_cuts_words_as_the_press_does_not():
    notes = ["Zast. mitr. zwapn.", "Mówi o tym m.in. prof. dr hab. Nowak.", "Koniec.", "potem"]
    assert terse_notes(tokenize(notes), get_language("pl")).tolist() == [True, False, False, False]


def test_a_batch_is_freed_once_it_has_been_judged():
    tokens = tokenize(["Pacjent z bólem brzucha, bez gorączki."])
    for kind in (clinical_notes, terse_notes, foreign_notes):
        kind(tokens, get_language("pl"))
    held = weakref.ref(tokens)
    del tokens
    assert held() is None
