"""Fits the ranker to labelled examples, in two rounds.

The first learns what holds for all short forms, with each example left out of its own counts. The
second gives each sense weights of its own, to mend what the first gets wrong.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor

from abbr_core.arrays import Bools, Ints, offsets_of, owners, ranges
from abbr_core.ranker.candidates import KEEP, OTHER, Inventory
from abbr_core.ranker.inflection import Inflector
from abbr_core.ranker.learnt import LearntSenses
from abbr_core.ranker.network import Network
from abbr_core.ranker.pairs import pairs_of
from abbr_core.ranker.scoring import Contexts
from abbr_core.training.ranker.labels import Labelled
from abbr_core.training.ranker.weights import TABLES, fresh_general, marginal_loss, torch_network

_MOST_STEPS = 1500


@dataclass(frozen=True)
class Tuning:
    epochs: int = 4
    general_rate: float = 1e-2
    network_rate: float = 5e-5
    own_epochs: int = 4
    local_rate: float = 0.15
    words_rate: float = 0.07
    senses_rate: float = 0.005
    forms_rate: float = 0.15
    teacher_weight: float = 0.3
    """Of a model-labelled example, against a real label."""
    teacher_epochs: int = 3
    teacher_network_rate: float = 5e-4


class Exercises:
    """The labelled pieces, with their features and candidates."""

    def __init__(
        self,
        labelled: Labelled,
        inventory: Inventory,
        inflector: Inflector,
        counted: bool = True,
        adapts: bool = False,
    ) -> None:
        """`counted` says whether the inventory's counts include these labels.

        What `adapts` a tuned model spares the weights for "a word", which all short forms share.
        """
        pieces, self._counted, self._adapts = labelled.pieces, counted, adapts
        self.contexts = Contexts.of(pieces, inventory.language)
        self.pairs = pairs = pairs_of(pieces, inventory, prune=False)
        self.offsets = offsets_of(np.bincount(pairs.piece))
        self.right = labelled.right(pairs)

        chosen = self.offsets[:-1].copy()
        chosen[pairs.piece[self.right]] = np.flatnonzero(self.right)
        known, sense = pairs.candidates, pairs.candidate[chosen]
        lemmas, is_fixed = pa.array(known.lemma[sense], pa.string()), known.form[sense] != ""
        places = inflector.places(pieces, known.lemma[sense].tolist(), is_fixed)
        form_of_tag = inflector.possible_forms(places, lemmas)
        self.forms = inflector.questions(places, lemmas, known.row[sense], form_of_tag)
        self.right_tags = np.zeros(form_of_tag.shape, bool)
        for piece in np.flatnonzero((pairs.place[chosen] > KEEP) & ~is_fixed):
            wanted = {label.form.lower() for label in labelled.labels[piece]}
            forms = inflector.paradigms.of(known.lemma[sense[piece]]).forms
            right = [index for index, form in enumerate(forms) if form.lower() in wanted]
            self.right_tags[piece] = np.isin(form_of_tag[piece], right)

    def __len__(self) -> int:
        return len(self.right_tags)

    def loss(self, network: Network, batch: Ints, general: bool, temperature: float = 1) -> Tensor:
        sense_loss = self._sense_loss(network, batch, general, temperature)
        return (sense_loss + self._form_loss(network, batch)) / len(batch)

    def _sense_loss(
        self, network: Network, batch: Ints, general: bool, temperature: float
    ) -> Tensor:
        lengths = self.offsets[batch + 1] - self.offsets[batch]
        chosen, piece = ranges(self.offsets[batch], lengths), owners(lengths)
        pairs, right = self.pairs.take(chosen), self.right[chosen]
        own = right.astype(np.float32) if self._counted else None
        scores = self.contexts.take(batch).scores(network, pairs, piece, own)
        known, is_other = pairs.candidates, pairs.place == OTHER
        if self._adapts:
            is_shared = known.row[pairs.candidate] == LearntSenses.KEPT_ROW
            scores = torch.where(torch.from_numpy(is_shared), scores.detach(), scores)
        allowed = ~is_other
        if general:
            # A sense that only this example brought would not have been a candidate for it.
            allowed = ~(right & (known.only_learnt & (known.count <= 1))[pairs.candidate])
            right = right & allowed
            right |= is_other & (np.bincount(piece, right) == 0)[piece]

        def grid(mask: Bools) -> Tensor:
            cells = np.zeros((len(batch), lengths.max()), bool)
            cells[piece, pairs.place] = mask
            return torch.from_numpy(cells)

        table = scores.new_zeros(len(batch), lengths.max())
        table[piece, pairs.place] = scores / temperature
        return marginal_loss(table, grid(allowed), grid(right))[grid(right).any(1)].sum()

    def _form_loss(self, network: Network, batch: Ints) -> Tensor:
        batch = batch[self.right_tags[batch].any(axis=1)]
        if not len(batch):
            return torch.zeros(())
        questions = self.forms.take(batch)
        allowed, right = map(torch.from_numpy, (questions.form_of_tag >= 0, self.right_tags[batch]))
        return marginal_loss(questions.scores(network), allowed, right).sum()


def tune_general(
    weights: dict[str, Tensor],
    exercises: Exercises,
    tuning: Tuning,
    is_pretrained: bool,
    random: np.random.Generator,
) -> None:
    """A pre-trained network is only nudged: labelled data has little running text."""
    general = list(fresh_general())
    layers = [name for name in weights if "." in name and name not in general]
    rates = dict.fromkeys(general, tuning.general_rate)
    if is_pretrained:
        rates |= dict.fromkeys(layers, tuning.network_rate)
    else:
        rates |= dict.fromkeys([*layers, *TABLES], 10 * tuning.network_rate)
    optimizer = torch.optim.AdamW(_groups(weights, rates), fused=True)
    network = torch_network(weights)

    def loss(batch: Ints) -> Tensor:
        return exercises.loss(network, batch, general=True)

    _descend(optimizer, loss, _batches(len(exercises), tuning.epochs, random))


def tune_own(
    weights: dict[str, Tensor],
    exercises: Exercises,
    tuning: Tuning,
    random: np.random.Generator,
    taught: Exercises | None,
    temperature: float,
) -> None:
    """A teacher's examples, `taught`, are many enough to move the network too.

    A calibrated model learns through its `temperature`, or it would doubt all that it is taught.
    """
    rates = {
        "local": tuning.local_rate * temperature,
        "words": tuning.words_rate * temperature,
        "senses": tuning.senses_rate * temperature,
        "forms": tuning.forms_rate,
    }
    if taught:
        rates |= {name: tuning.teacher_network_rate for name in weights if "." in name}
    optimizer = torch.optim.Adagrad(_groups(weights, rates), initial_accumulator_value=0.01)
    network = torch_network(weights)

    batches = _batches(len(exercises), tuning.own_epochs, random)
    order = [random.permutation(len(taught or ())) for _ in range(tuning.teacher_epochs)]
    shares = iter(np.array_split(np.concatenate([np.zeros(0, int), *order]), len(batches)))

    def loss(batch: Ints) -> Tensor:
        total = exercises.loss(network, batch, False, temperature) * len(batch)
        if taught and len(share := next(shares)):
            total += (
                taught.loss(network, share, False, temperature) * len(share) * tuning.teacher_weight
            )
        return total

    _descend(optimizer, loss, batches)


def _groups(weights: dict[str, Tensor], rates: dict[str, float]) -> list[dict[str, object]]:
    for name, tensor in weights.items():
        tensor.requires_grad_(bool(rates.get(name)))
    return [{"params": [weights[name]], "lr": rate} for name, rate in rates.items() if rate]


def _batches(count: int, epochs: int, random: np.random.Generator) -> list[Ints]:
    """Enough steps for a few labels, and not too many for a great many."""
    size = int(np.clip(count * epochs // _MOST_STEPS, min(64, max(count // 40, 4)), 512))
    order = np.concatenate([random.permutation(count) for _ in range(epochs)])
    return [order[at : at + size] for at in range(0, len(order), size)][: _MOST_STEPS * 2]


def _descend(
    optimizer: torch.optim.Optimizer, loss: Callable[[Ints], Tensor], batches: list[Ints]
) -> None:
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(1, 2 * (1 - step / len(batches)))
    )
    for batch in batches:
        optimizer.zero_grad()
        loss(batch).backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        schedule.step()
