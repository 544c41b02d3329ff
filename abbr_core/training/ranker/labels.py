"""Labelled examples as labelled pieces, and the senses that they show."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.arrays import Bools, Ints, owners
from abbr_core.evaluation.poleval import alternatives
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.index import lexicon_of
from abbr_core.ranker.candidates import OTHER, Inventory
from abbr_core.ranker.learnt import KEPT, LearntSense, LearntSenses
from abbr_core.ranker.pairs import Pairs
from abbr_core.ranker.pieces import Pieces, Splitter
from abbr_core.synth import teacher
from abbr_core.synth.examples import with_sentence_dots
from abbr_core.text.mentions import Mentions
from abbr_core.text.note_kinds import clinical_notes
from abbr_core.text.tokens import compose
from abbr_core.training.examples import SITE_STRATEGIES, mentions_of
from abbr_core.training.ranker.alignment import Label, align


@dataclass(frozen=True, eq=False)
class Labelled:
    pieces: Mentions
    labels: list[list[Label]]
    """The acceptable answers for each piece, the first of which is learnt."""
    example: Ints

    def right(self, pairs: Pairs) -> Bools:
        """Which pairs have a right lemma. "None of these" is never among them."""
        wanted = [{label.lemma.lower() for label in labels} for labels in self.labels]
        lemmas = pairs.candidates.lemma[pairs.candidate]
        rows = zip(lemmas.tolist(), pairs.piece.tolist(), strict=True)
        right = np.array([lemma.lower() in wanted[at] for lemma, at in rows], bool)
        right[pairs.place == OTHER] = False
        return right


def label_pieces(examples: pa.Table, pieces: Pieces) -> Labelled:
    """Leaves out the pieces of a phrase whose label cannot be shared among them."""
    shorts, labels = pieces.pieces.short.to_pylist(), list[list[Label]]()
    answers = zip(examples["form"].to_pylist(), examples["lemma"].to_pylist(), strict=True)
    for (start, stop), (form, lemma) in zip(pairwise(pieces.offsets), answers, strict=True):
        options = zip(alternatives(form), alternatives(lemma), strict=False)
        aligned = [align(shorts[start:stop], *option) for option in options if all(option)]
        labels += [[found[at] for found in aligned if found] for at in range(stop - start)]
    known = np.array([bool(found) for found in labels])
    example = owners(np.diff(pieces.offsets))[known]
    return Labelled(pieces.pieces.take(known), [found for found in labels if found], example)


def learn_senses(
    examples: pa.Table, language: Language, known: LearntSenses
) -> tuple[Labelled, LearntSenses]:
    """The examples' labelled pieces, and `known` with their senses added."""
    examples, attested = _without_dictionary(with_sentence_dots(examples))
    strategies = examples["strategy"].to_pylist()
    # What is labelled as one short form stays one, however many dots it has.
    units = [
        LearntSense(short, KEPT, "", 0, False)
        for short, strategy in zip(examples["short"].to_pylist(), strategies, strict=True)
        if " " not in short or strategy in SITE_STRATEGIES
    ]
    splitter = Splitter(Inventory(language, LearntSenses([*known.senses, *dict.fromkeys(units)])))
    labelled = label_pieces(examples, splitter.split(mentions_of(examples)))

    pieces = labelled.pieces
    clinical = clinical_notes(pieces.tokens, language)[pieces.note].tolist()
    forms: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    from_site: dict[str, list[bool]] = defaultdict(list)
    asked = set()
    for at, short in enumerate(compose(pieces.short).to_pylist()):
        form, lemma = labelled.labels[at][0]
        forms[short, lemma][form.lower() if lemma.islower() else form] += 1
        strategy = strategies[labelled.example[at]]
        if strategy == "sheet":
            asked.add(short)
        from_site[short].append(_is_sites_own(short, strategy, clinical[at], language))
    taught = {short for short, marks in from_site.items() if 2 * sum(marks) > max(len(marks), 1.5)}
    taught |= asked  # however many settled uses stand beside its labels
    senses = [
        LearntSense(short, lemma, _only_form(lemma, seen, language), seen.total(), short in taught)
        for (short, lemma), seen in sorted(forms.items())
    ]
    return labelled, LearntSenses([*known.senses, *senses, *attested])


def _without_dictionary(examples: pa.Table) -> tuple[pa.Table, list[LearntSense]]:
    """Beside real labels, made-up examples only add candidates: their priors would mislead."""
    made_up = pc.equal(examples["strategy"], "dictionary")
    if not pc.any(pc.equal(examples["strategy"], "poleval")).as_py():
        return examples, []
    listed = examples.filter(made_up)
    pairs = sorted(set(zip(listed["short"].to_pylist(), listed["lemma"].to_pylist(), strict=True)))
    # A phrase is better decided piece by piece than as one short form that has no examples.
    senses = [LearntSense(short, lemma, "", 0, False) for short, lemma in pairs if " " not in short]
    return examples.filter(pc.invert(made_up)), senses


def _is_sites_own(short: str, strategy: str, clinical: bool, language: Language) -> bool:
    """General text must not earn a sense the trust that a clinic's own examples do."""
    if strategy in SITE_STRATEGIES:
        return True
    if strategy in ("poleval", teacher.STRATEGY):
        return not short.endswith(".")
    return clinical or not (language.clinical_stems and lexicon_of(language).resembling(short))


def _only_form(lemma: str, seen: Counter[str], language: Language) -> str:
    """The usual form of a lemma whose labels the language cannot inflect to."""
    if lemma == KEPT:
        return ""
    possible = {inflection.form.lower() for inflection in language.inflections(lemma)}
    usual = seen.most_common(1)[0][0]
    shown = seen if len(possible) > 1 else [usual]
    return "" if any(form.lower() in possible for form in shown) else usual
