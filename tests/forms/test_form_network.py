import re
from pathlib import Path

import numpy as np
import pytest

from abbr_core.forms.bundled import StoredNetwork, save_network
from abbr_core.forms.network import AFTER, BEFORE
from abbr_core.forms.phrases import phrase_of
from abbr_core.forms.windows import WordNumbers, windows_of
from abbr_core.forms.words import any_noun, as_open, as_written
from abbr_core.synth.exclusion import Exclusion
from abbr_core.training.forms.fitting import fit
from abbr_core.training.forms.lessons import Lessons, Source
from abbr_core.training.forms.templates import Templates

TERSE_NOTES = Path(__file__).parents[2] / "infra/terse-notes"
EVALUATED = "Tego zdania nie wolno użyć do nauki żadnego modelu."


@pytest.fixture(scope="module")
def templates():
    return Templates(TERSE_NOTES)


@pytest.mark.parametrize("forms", [("choroba", "chorobami"), ("ostry", "ostrej")])
def test_an_open_word_does_not_give_its_form_away(forms):
    one, other = map(as_open, forms)
    assert one.traits == other.traits
    assert (one.agreements == other.agreements).all()


def test_a_phrase_is_asked_about_by_its_head():
    head, tail = phrase_of("przewlekła choroba nerek", is_acronym=True).words
    assert (head, tail) == (as_open("choroba", False), as_written("nerek"))
    assert phrase_of("dna moczanowa", is_acronym=True).words == (any_noun(False),)
    assert phrase_of("bez zmian", is_acronym=False) is None


def test_every_template_is_filled_with_words_that_agree(templates):
    assert not any(re.search("[{}#]", line) for line in templates.lines(3000))
    filled = {templates.filled("z {side>} {limb:inst}") for _ in range(500)}
    assert {"z lewą ręką", "z prawym okiem"} <= filled
    assert not {"z lewym ręką", "z prawą okiem"} & filled


def test_evaluation_text_is_never_a_lesson():
    texts = ["Pacjent zgłasza duszność.", EVALUATED]
    lessons = Lessons.of([Source(texts, 1)], Exclusion([EVALUATED]))
    assert lessons.targets.tolist() == [0, 2]


def test_a_trained_network_inflects_a_word_that_it_never_saw(templates, tmp_path):
    lines = [templates.filled(t) for t in ("Bez {sign:gen}", "Leczony {drug:inst}") * 200]
    lessons = Lessons.of([Source(lines, 1)], Exclusion([EVALUATED]))
    *_, weights = fit(lessons, steps=60)
    save_network(weights, lessons.vocabulary, path := tmp_path / "forms.safetensors")

    (head,), forms, agreements = phrase_of("herbata", is_acronym=False)
    numbers = WordNumbers()
    left = numbers.of_phrases((as_written(word),) for word in ("Bez", "Leczony"))
    windows = windows_of(left, numbers.of_phrases([(head,)] * 2), left[:, :0])
    best = np.argmax(StoredNetwork(path).odds(numbers.words, windows) @ agreements.T, axis=1)
    assert [forms[at] for at in best] == ["herbaty", "herbatą"]


def test_a_window_shows_the_near_end_of_a_phrase_of_any_length():
    numbers, words = WordNumbers(), tuple(as_written(str(at)) for at in range(40))
    phrase = numbers.of_phrases([words])
    (window,) = windows_of(phrase[:, ::-1], numbers.of_phrases([(any_noun(False),)]), phrase)
    shown = tuple(numbers.words[number] for number in window)
    assert shown == (*words[-BEFORE:], any_noun(False), *words[:AFTER])
