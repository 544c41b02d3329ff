from dataclasses import dataclass, field

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from abbr_core.models.cascade import Cascade
from abbr_core.models.protocol import Answers
from abbr_core.models.vote import RULES, Ballot, Vote, ballots_of, elect
from abbr_core.text.mentions import Mentions

NONE = (None, None, 0)


@dataclass
class Scripted:
    """Answers mention `n` with row `n`."""

    name: str
    rows: list
    asked: list = field(default_factory=list)
    language = "pl"
    shorts = frozenset()

    def answer(self, mentions):
        self.asked += mentions.note.tolist()
        rows = [self.rows[note] for note in mentions.note]
        return Answers.of_model(self.name, *([row[i] for row in rows] for i in range(3)))


def mentions(count):
    return Mentions.from_contexts(["a "] * count, ["p."] * count, [" b"] * count)


def winner(*rows, rule="majority"):
    members = [Scripted(str(n), [row]) for n, row in enumerate(rows)]
    return ballots_of(Vote(members, rule).answer(mentions(1)))[0]


def test_the_form_belongs_to_the_winning_lemma():
    rows = [(form, "pan", 0.5) for form in ("pana", "panu", "panem")] + [("pani", "pani", 0.9)] * 2
    assert winner(*rows)[:2] == ("pana", "pan")


def test_the_two_rules_differ():
    rows = [("pan", "pan", 0.3), ("Pan", "Pan", 0.3), ("punkt", "punkt", 0.9)]
    assert winner(*rows) == ("pan", "pan", pytest.approx(0.3))
    assert winner(*rows, rule="average") == ("punkt", "punkt", pytest.approx(0.3))


def test_a_tie_goes_to_the_surer_side_and_then_to_the_first():
    assert winner(("pan", "pan", 0.5), ("pani", "pani", 0.75)).lemma == "pani"
    assert winner(("pan", "pan", 0.5), ("pani", "pani", 0.5)).lemma == "pan"


def test_answers_that_must_not_be_applied_never_win():
    assert winner(("x", "x", 0), ("x", "x", 0), ("pan", "pan", 0.5)) == ("pan", "pan", 0.5)
    assert winner(NONE, ("x", "x", 0)) == ("x", "x", 0)
    assert winner(NONE, NONE) is None


def test_members_are_not_asked_once_the_majority_stands():
    pan, pani = ("pan", "pan", 0.5), ("pani", "pani", 0.5)
    members = [Scripted(str(n), [pan, row]) for n, row in enumerate([pan, pani, pan, pani, pani])]
    answers = Vote(members).answer(mentions(2))
    assert [member.asked for member in members] == [[0, 1]] * 3 + [[1]] * 2
    assert answers.lemma.to_pylist() == ["pan", "pani"]
    assert answers.votes["mention"].to_pylist() == [0] * 3 + [1] * 5
    assert answers.votes["model"].to_pylist() == list("01201234")


ROWS = st.just(NONE) | st.tuples(
    st.sampled_from("xy"), st.sampled_from("aab"), st.sampled_from([0, 0.25, 0.5, 1])
)


@given(st.lists(ROWS, min_size=1, max_size=7), st.sampled_from(RULES))
def test_stopping_early_never_changes_the_winner(rows, rule):
    everyone = elect([Ballot(*row) for row in rows if row[0]], rule)
    early = winner(*rows, rule=rule)
    assert (early and early[:2]) == (everyone and everyone[:2])


def test_a_cascade_escalates_only_doubts():
    first = Scripted("first", [("a", "a", 0.95), ("b", "b", 0.5), ("c", "c", 0.5), NONE])
    second = Scripted("second", [NONE, ("x", "x", 0.25), ("y", "y", 0), ("z", "z", 0)])
    answers = Cascade(first, second, 0.9).answer(mentions(4))
    assert second.asked == [1, 2, 3]
    assert answers.form.to_pylist() == ["a", "x", "c", "z"]
    assert np.allclose(answers.confidence, [0.95, 0.25, 0.5, 0])
    assert answers.votes["mention"].to_pylist() == [0, 1, 1, 2, 2, 3]


def test_no_mentions():
    member = Scripted("m", [])
    assert len(Cascade(Vote([member, member]), member).answer(mentions(0)).form) == 0
