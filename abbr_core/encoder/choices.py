"""Every (lemma, form, grammatical reading) that a piece could be, described for the scorer."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

import numpy as np

from abbr_core.arrays import Bools, Floats
from abbr_core.encoder.backbone import Backbone
from abbr_core.encoder.scorer import KNOWN_TRAITS, MEASURES, TOKENS, TRAITS, Features
from abbr_core.evaluation.poleval import Question
from abbr_core.lexicon.index import lexicon_of
from abbr_core.lexicon.senses import key_of
from abbr_core.ranker.candidates import Inventory
from abbr_core.ranker.learnt import KEPT
from abbr_core.training.ranker.alignment import Label

# The columns of `Features.measures`.
(
    _PRIOR, _TAUGHT, _FORM_COUNT, _SHORT_COUNT, _IN_CONTEXT, _IN_LEXICON, _FIRST_IN_LEXICON,
    _IN_ANALYSER, _FREQUENCY, _KEEP, _FORM_TOKENS, _COMMON_WORD, _SHORT_LENGTH, _GLUED,
) = range(MEASURES)  # fmt: skip
_STEM = 4
_GRAMMATICAL_TRAITS = 128


class Traits:
    """Numbers the traits that have weights of their own. 0 is any other."""

    def __init__(self, names: Iterable[str] = ("",)) -> None:
        self.numbers = {name: number for number, name in enumerate(names)}
        self.growing = False

    @property
    def room(self) -> int:
        """How many more words can have weights, with some left over for grammar."""
        return max(KNOWN_TRAITS - _GRAMMATICAL_TRAITS - len(self.numbers), 0)

    def add(self, name: str) -> int:
        if len(self.numbers) < KNOWN_TRAITS:
            self.numbers.setdefault(name, len(self.numbers))
        return self.numbers.get(name, 0)

    def grammatical(self, name: str) -> int:
        return self.add(name) if self.growing else self.numbers.get(name, 0)

    @staticmethod
    def lexical(key: str, label: Label) -> tuple[str, str, str]:
        lemma = label.lemma.lower()
        return f"lemma {lemma}", f"sense {key} {lemma}", f"form {lemma and label.form.lower()}"


@dataclass(frozen=True, eq=False)
class Choices:
    """The candidates of one short form. The first is "not an abbreviation"."""

    lemmas: list[str]
    forms: list[str]
    """For each candidate, as `features.sense` is."""
    features: Features
    form_counts: Floats
    sense_counts: Floats

    def right(self, labels: Sequence[Label]) -> tuple[Bools, Bools]:
        """The candidates that have a label's lemma and form, and the lemmas that are a label's."""
        sense = self.features.sense
        forms, lemmas = np.zeros(len(sense), bool), np.zeros(len(self.lemmas), bool)
        for form, lemma in labels:
            for number in (n for n, x in enumerate(self.lemmas) if x.lower() == lemma.lower()):
                lemmas[number] = True
                for row in np.flatnonzero(sense == number):
                    forms[row] |= lemma == KEPT or self.forms[row].lower() == form.lower()
        return forms, lemmas

    @cached_property
    def _stems(self) -> list[str]:
        """How each lemma would begin a word of the context."""
        return [f" {lemma[: max(_STEM, len(lemma) - 2)]}".lower() for lemma in self.lemmas]

    def in_context(self, piece: Question, own: Sequence[Label] = ()) -> Features:
        """A training row's `own` labels leave the counts, which must foretell and not recall."""
        own_forms, own_lemmas = self.right(own)
        counts, sense = np.maximum(self.sense_counts - own_lemmas, 0), self.features.sense
        context = f" {piece.left} {piece.right}".lower()
        echoed = np.array([stem in context and len(stem) > _STEM for stem in self._stems])
        measures = self.features.measures.copy()
        measures[:, _PRIOR] = np.log((counts + 0.1) / (counts.sum() + 1))[sense] / 3
        measures[:, _TAUGHT] = counts[sense] > 0
        measures[:, _FORM_COUNT] = np.log1p(np.maximum(self.form_counts - own_forms, 0)) / 2
        measures[:, _SHORT_COUNT] = np.log1p(counts.sum()) / 3
        measures[:, _IN_CONTEXT] = echoed[sense]
        measures[0, _GLUED] = piece.left[-1:].isalpha() or piece.left.endswith(("'", "’"))
        return replace(self.features, measures=measures)


class Menu:
    """The ranker's candidates with the senses that this model was taught, fully inflected."""

    def __init__(
        self,
        backbone: Backbone,
        inventory: Inventory,
        traits: Traits,
        taught: Iterable[tuple[str, str, str, int]] = (),
    ) -> None:
        """`taught` holds a short form's key, a form, its lemma and a count."""
        self._backbone, self._inventory, self._traits = backbone, inventory, traits
        self._language = inventory.language
        self._taught: defaultdict[str, Counter[Label]] = defaultdict(Counter)
        for key, form, lemma, count in taught:
            self._taught[key][Label(form, lemma)] += count
        self.of = lru_cache(maxsize=1 << 11)(self._choices)
        self._readings = lru_cache(maxsize=1 << 14)(self._inflect)
        self._grammar = cache(self._traits_of_tag)

    def _choices(self, short: str) -> Choices:
        key, bare = key_of(short), short.rstrip(".") or short
        taught = self._taught.get(key, Counter())
        counts = Counter[tuple[str, str]]()
        for label, count in taught.items():
            counts[label.lemma.lower(), label.lemma and label.form.lower()] += count
        # A form has several readings, and all but their grammar is worked out once for them.
        labels = {Label(bare, KEPT): 0}
        lemmas, label_of, senses, traits = [KEPT], [0], [0], [self._keep_traits(bare)]
        for lemma, readings in self._senses(short, taught):
            label_of += [labels.setdefault(Label(form, lemma), len(labels)) for form, _ in readings]
            senses += [len(lemmas)] * len(readings)
            traits += [grammar for _, grammar in readings]
            lemmas.append(lemma)

        sense, forms = np.array(senses), [label.form for label in labels]
        known = self._traits.numbers
        lexical = np.array([[known.get(n, 0) for n in Traits.lexical(key, x)] for x in labels])
        cased = str.capitalize if bare[0].isupper() else str
        form_tokens = self._tokens([bare, *map(cased, forms[1:])])[label_of]
        measures = self._measures(short, lemmas)[sense]
        measures[:, _FORM_TOKENS] = (form_tokens > 0).sum(1) / 2
        lemma_tokens = self._tokens([bare, *lemmas[1:]])[sense]
        features = Features(
            sense, form_tokens, lemma_tokens, np.hstack([traits, lexical[label_of]]), measures
        )
        sense_counts = Counter[str]()
        for (lemma, _), count in counts.items():
            sense_counts[lemma] += count
        form_counts = [counts.get((x.lemma.lower(), x.lemma and x.form.lower()), 0) for x in labels]
        return Choices(
            lemmas,
            [forms[label] for label in label_of],
            features,
            np.array(form_counts, "f4")[label_of],
            np.array([sense_counts[lemma.lower()] for lemma in lemmas], "f4"),
        )

    def _senses(
        self, short: str, taught: Iterable[Label]
    ) -> Iterable[tuple[str, list[tuple[str, list[int]]]]]:
        """Each lemma with its forms, once for each grammatical reading."""
        listed = self._inventory.of(short)
        found: dict[str, tuple[str, list[tuple[str, list[int]]]]] = {}
        fixed = [*map(Label, listed.form, listed.lemma, strict=True)]
        for form, lemma in fixed:
            if lemma != KEPT:
                found[lemma.lower()] = lemma, [] if form else list(self._readings(lemma))
        for form, lemma in (*fixed, *taught):
            if lemma != KEPT and form:
                if lemma.lower() not in found:
                    found[lemma.lower()] = lemma, list(self._readings(lemma))
                readings = found[lemma.lower()][1]
                if all(form.lower() != other.lower() for other, _ in readings):
                    readings.append((form, self._grammar("unlisted")))
        return found.values()

    def _inflect(self, lemma: str) -> list[tuple[str, list[int]]]:
        readings = {
            # The masculine genders are one here: the form already tells them apart.
            (form, tag.rstrip("123")): None
            for form, tags in self._language.inflections(lemma)
            for tag in tags or ("fixed",)
        }
        return [(form, self._grammar(tag)) for form, tag in readings]

    def _traits_of_tag(self, tag: str) -> list[int]:
        names = [tag]
        if tag.count(":") == 3:
            kind, number, case, gender = tag.split(":")
            names = [kind, case, number + case, number + gender, kind + number]
        return self._numbered(names)

    def _keep_traits(self, bare: str) -> list[int]:
        case = "upper" if bare.isupper() else "title" if bare[0].isupper() else "lower"
        word = self._language.is_word(bare) + self._language.is_common(bare)
        return self._numbered([f"keep {case} {len(bare) == 1}", f"keep word {word}"])

    def _numbered(self, names: list[str]) -> list[int]:
        return [self._traits.grammatical(name) for name in names] + [0] * (TRAITS - 3 - len(names))

    def _tokens(self, words: list[str]) -> np.ndarray:
        distinct = {word: number for number, word in enumerate(dict.fromkeys(words))}
        unknown = [self._backbone.tokenizer.unk_token_id]
        rows = [
            [*(ids or unknown), *[0] * TOKENS][:TOKENS]
            for ids in self._backbone.token_ids([*distinct])
        ]
        return np.array(rows)[[distinct[word] for word in words]]

    def _measures(self, short: str, lemmas: list[str]) -> Floats:
        language = self._language
        lexicon = [sense.lemma.lower() for sense in lexicon_of(language).resembling(short)]
        analyser = [sense.lemma.lower() for sense in language.dictionary_senses(short.lower())]
        measures = np.zeros((len(lemmas), MEASURES), np.float32)
        for row, lemma in zip(measures[1:], map(str.lower, lemmas[1:]), strict=True):
            row[[_IN_LEXICON, _FIRST_IN_LEXICON]] = lemma in lexicon, lemma in lexicon[:1]
            row[_IN_ANALYSER] = lemma in analyser
            row[_FREQUENCY] = math.log1p(language.lemma_counts.get(lemma, 0)) / 5
        measures[0, [_KEEP, _COMMON_WORD]] = 1, language.is_common(short.rstrip(".") or short)
        measures[:, _SHORT_LENGTH] = min(len(key_of(short)), 8) / 4
        return measures
