"""How a set of labels spells an answer, where that differs from how we do.

PolEval's gold lists synonyms (`przeciw; przeciwko`), and often lemmatises a phrase word by word
(`rok życie`). `predict` follows the labels that its model was taught. `expand` never does.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from abbr_core.evaluation.poleval import alternatives
from abbr_core.evaluation.scores import Pairs
from abbr_core.lexicon.senses import key_of
from abbr_core.models.loading import open_model

STYLE_FILE = "label-style.json"

_Votes = defaultdict[str, Counter[str]]


@dataclass(frozen=True)
class LabelStyle:
    """Each maps a short form's key, a tab and our answer to the labels' spelling of it."""

    forms: dict[str, str]
    lemmas: dict[str, str]

    @classmethod
    def learn(cls, shorts: Sequence[str], answers: Pairs, labels: Pairs) -> LabelStyle:
        forms: _Votes = defaultdict(Counter)
        lemmas: _Votes = defaultdict(Counter)
        for short, answer, label in zip(shorts, answers, labels, strict=True):
            (form, lemma), (its_form, its_lemma) = map(str.lower, answer), map(str.lower, label)
            same_form = not {form, form.removesuffix(".")}.isdisjoint(alternatives(its_form))
            if same_form:
                forms[_key(short, form)][its_form] += 1
            if same_form or lemma in alternatives(its_lemma):
                lemmas[_key(short, lemma)][its_lemma] += 1
        return cls(_departures(forms), _departures(lemmas))

    @classmethod
    def of_models(cls, names: Iterable[str]) -> LabelStyle:
        """Of these models and of those that they load. The first one named has the last word."""
        style = cls({}, {})
        for folder in map(open_model, names):
            own = cls.of_models(folder.description.get("requires", []))
            if STYLE_FILE in folder.files:
                own = cls(**folder.read_json(STYLE_FILE))
            style = cls(own.forms | style.forms, own.lemmas | style.lemmas)
        return style

    def apply(self, shorts: Iterable[str], answers: Pairs) -> Pairs:
        return [
            (self.forms.get(_key(short, form), form), self.lemmas.get(_key(short, lemma), lemma))
            for short, (form, lemma) in zip(shorts, answers, strict=True)
        ]


def _key(short: str, answer: str) -> str:
    return f"{key_of(short)}\t{answer.lower()}"


def _departures(votes: _Votes) -> dict[str, str]:
    return {
        key: spelling
        for key, counts in sorted(votes.items())
        for spelling, count in counts.most_common(1)
        if count > counts[key.partition("\t")[2]]
    }
