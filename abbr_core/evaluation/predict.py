"""A model's best answer to each of PolEval's questions."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from abbr_core.evaluation.poleval import Question, as_poleval_spaces
from abbr_core.evaluation.scores import Pair, Pairs
from abbr_core.evaluation.wider_phrases import WiderPhrase
from abbr_core.languages import get_language
from abbr_core.models.protocol import Answers, Model
from abbr_core.text.mentions import Mentions

_BATCH_ROWS = 8192


def predict(model: Model, questions: Sequence[Question]) -> Pairs:
    language = get_language(model.language)
    found = (WiderPhrase.around(question, language) for question in questions)
    wider = {row: phrase for row, phrase in enumerate(found) if phrase}
    pairs = _answers(model, [*questions, *(phrase.question for phrase in wider.values())])
    for (row, phrase), whole in zip(wider.items(), pairs[len(questions) :], strict=True):
        pairs[row] = phrase.corrected(pairs[row], whole, language)
    return pairs[: len(questions)]


def _answers(model: Model, questions: Sequence[Question]) -> list[Pair]:
    return [
        pair
        for mentions in _batches(questions)
        for pair in best_pairs(model.answer(mentions), mentions)
    ]


def best_pairs(answers: Answers, mentions: Mentions) -> Pairs:
    """Where a model has no answer, the phrase stands as it is."""
    rows = zip(*(c.to_pylist() for c in (answers.form, answers.lemma, mentions.short)), strict=True)
    return [(form or short, lemma or short) for form, lemma, short in rows]


def as_poleval(pairs: Pairs) -> Pairs:
    return [(as_poleval_spaces(form), as_poleval_spaces(lemma)) for form, lemma in pairs]


def questions_of(examples: pa.Table) -> list[Question]:
    columns = (examples[name].to_pylist() for name in Question._fields)
    return [Question(*row) for row in zip(*columns, strict=True)]


def labels_of(examples: pa.Table) -> Pairs:
    return list(zip(examples["form"].to_pylist(), examples["lemma"].to_pylist(), strict=True))


def _batches(questions: Sequence[Question]) -> Iterator[Mentions]:
    for start in range(0, len(questions), _BATCH_ROWS):
        yield Mentions.from_contexts(*zip(*questions[start : start + _BATCH_ROWS], strict=True))
