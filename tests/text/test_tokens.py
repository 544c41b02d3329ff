import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from abbr_core.text.matcher import Matcher
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import tokenize

awkward = st.text(st.sampled_from("aż5.,\u0301\u200d\xa0\r\n 😀") | st.characters(codec="utf-8"))


def words(notes):
    tokens = tokenize(notes)
    spelt = tokens.slices(tokens.start, tokens.end).to_pylist()
    return [spelt[a:b] for a, b in zip(tokens.note_tokens, tokens.note_tokens[1:], strict=False)]


def test_splits_letters_digits_and_symbols():
    assert words(["5mg, m.in. B12…", "", "z\u0307ółw"]) == [
        ["5", "mg", ",", "m", ".", "in", ".", "B", "12", "…"],
        [],
        ["z\u0307ółw"],
    ]


def test_types_compose_accents():
    assert tokenize(["z\u0307"]).types.to_pylist() == ["ż"]


@given(st.lists(awkward, max_size=5))
def test_tokens_cover_all_but_white_space(notes):
    for note, found in zip(notes, words(notes), strict=True):
        assert "".join(found) == re.sub(r"[\s\u200b\ufeff]", "", note)
        assert all(found)


@given(st.lists(awkward, max_size=5))
def test_a_note_has_the_same_tokens_in_any_batch(notes):
    assert words(notes) == [words([note])[0] for note in notes]


@given(awkward, awkward)
def test_a_marked_mention_is_cut_out_of_its_neighbours(left, right):
    mentions = Mentions.from_contexts([left], ["dr hab."], [right])
    assert mentions.short.to_pylist() == ["dr hab."]
    assert [side[0].as_py() for side in mentions.contexts(10_000)] == [left, right]


def test_neighbours_stop_at_the_note():
    mentions = Mentions(tokenize(["a b", "c d", "e"]), np.array([2]), np.array([3]))
    assert mentions.neighbours(2, 2).tolist() == [[-1, -1, 3, -1]]


def test_matcher_takes_the_longest_spelling_and_minds_spaces():
    matcher = Matcher(["m.", "m.in.", "n. med."])
    tokens = tokenize(["m.in. x m. in. n.\nmed. n.med. m", ".in."])
    assert matcher.find(tokens).short.to_pylist() == ["m.in.", "m.", "n.\nmed."]
