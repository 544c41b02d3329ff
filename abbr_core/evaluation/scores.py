"""PolEval's score, and the per-class figures of the medical and acronym papers."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from abbr_core.errors import UnabbrError
from abbr_core.evaluation.poleval import alternatives

Pair = tuple[str, str]
"""A form and its lemma."""
Pairs = Sequence[Pair]
"""A form and a lemma for each row."""

_CONFUSIONS = 10


class Averages(NamedTuple):
    precision: float
    recall: float
    f1: float


class Confusion(NamedTuple):
    expected: str
    answered: str
    rows: int


@dataclass(frozen=True)
class Scores:
    """In percent. The classes of `weighted`, `macro` and `confusions` are lemmas."""

    rows: int
    af: float
    """Rows with the right inflected form."""
    ab: float
    """Rows with the right base form."""
    score: float
    score_any_answer: float
    """The score where any one of several `;`-separated gold answers is right."""
    accuracy: float
    """Rows with both right."""
    weighted: Averages
    macro: Averages
    confusions: list[Confusion]


def normalise(answer: str, loose: bool = False) -> str:
    """Ignores case; if `loose`, also punctuation, spaces and a final `s` on each word."""
    if not loose:
        return answer.lower()
    return "".join(word.removesuffix("s") for word in re.findall(r"[^\W_]+", answer.lower()))


def poleval_score(answers: Pairs, expected: Pairs, loose: bool = False) -> float:
    """0.25 Af + 0.75 Ab."""
    forms, lemmas = (_matches(answers, expected, column, loose) for column in (0, 1))
    return 0.25 * _percent(forms) + 0.75 * _percent(lemmas)


def score(answers: Pairs, expected: Pairs, loose: bool = False) -> Scores:
    from sklearn.metrics import precision_recall_fscore_support

    if len(answers) != len(expected) or not expected:
        raise UnabbrError(
            f"There are {len(answers)} answers for {len(expected)} expected ones. Give two files "
            "with a line for each question."
        )
    forms, lemmas = (_matches(answers, expected, column, loose) for column in (0, 1))
    any_forms, any_lemmas = (_matches(answers, expected, column, loose, True) for column in (0, 1))
    gold, given = ([normalise(lemma, loose) for _, lemma in pairs] for pairs in (expected, answers))
    weighted, macro = (
        precision_recall_fscore_support(gold, given, average=average, zero_division=0)[:3]
        for average in ("weighted", "macro")
    )
    mistakes = Counter(
        (truth[1].lower(), answer[1].lower())
        for truth, answer, right in zip(expected, answers, lemmas, strict=True)
        if not right
    )
    return Scores(
        rows=len(expected),
        af=_percent(forms),
        ab=_percent(lemmas),
        score=poleval_score(answers, expected, loose),
        score_any_answer=0.25 * _percent(any_forms) + 0.75 * _percent(any_lemmas),
        accuracy=_percent([form and lemma for form, lemma in zip(forms, lemmas, strict=True)]),
        weighted=Averages(*(100 * float(value) for value in weighted)),
        macro=Averages(*(100 * float(value) for value in macro)),
        confusions=[Confusion(*pair, rows) for pair, rows in mistakes.most_common(_CONFUSIONS)],
    )


def most_frequent(taught: Sequence[str], labels: Pairs, asked: Sequence[str]) -> Pairs:
    """The baseline: each short form's commonest label; an untaught one is left as it is."""
    counts: dict[str, Counter[tuple[str, str]]] = {}
    for short, (form, lemma) in zip(taught, labels, strict=True):
        counts.setdefault(short.lower(), Counter())[form.lower(), lemma.lower()] += 1
    best = {short: count.most_common(1)[0][0] for short, count in counts.items()}
    return [best.get(short.lower(), (short, short)) for short in asked]


def _matches(
    answers: Pairs, expected: Pairs, column: int, loose: bool, any_answer: bool = False
) -> list[bool]:
    matches = []
    for answer, truth in zip(answers, expected, strict=True):
        accepted = [truth[column], *(alternatives(truth[column]) if any_answer else ())]
        matches.append(normalise(answer[column], loose) in [normalise(a, loose) for a in accepted])
    return matches


def _percent(matches: Sequence[bool]) -> float:
    return 100 * sum(matches) / len(matches)
