"""Trains `--kind bilstm` on a labelled sheet, on simulated examples, or on both."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from abbr_core.discovery import folder
from abbr_core.discovery.bilstm import (
    Architecture,
    Inputs,
    Inventory,
    Network,
    encode,
    files_of,
)
from abbr_core.discovery.vectors import Vectors
from abbr_core.errors import UnabbrError
from abbr_core.evaluation.poleval import alternatives
from abbr_core.languages import get_language
from abbr_core.lexicon.senses import key_of
from abbr_core.models.devices import pick_device
from abbr_core.models.storage import write_model
from abbr_core.ranker.learnt import KEPT
from abbr_core.training.examples import EXAMPLES, SITE_STRATEGIES, mentions_of
from abbr_core.training.request import TrainRequest

_LOG = logging.getLogger(__name__)
_LABELLED = ("sheet", "settled", "poleval")
_MOST_TAGS = 31
_TAGGED_WORDS = 2_000
_CHUNK = 20_000

Answer = tuple[str, str, str]
"""A short form's key, a lemma and a form."""


@dataclass(frozen=True)
class Settings(Architecture):
    vectors: str | None = None
    """A `discover` folder; by default that of the sheet, or else they are learnt from DATA."""
    list: Literal["AL", "SL", "CL"] = "CL"
    """The expansions that the mask allows, beside those of the examples."""
    epochs: int = 12
    simulated_epochs: int = 3
    max_simulated: int = 500_000
    max_words: int = 50_000
    dropout: float = 0.3
    learning_rate: float = 0.004
    weight_decay: float = 0.01


def train(request: TrainRequest) -> Mapping[str, Any]:
    if request.base:
        raise UnabbrError("--kind bilstm starts from word vectors: use --set vectors=DIR.")
    settings = request.settings(Settings())
    examples = _examples(request, settings)
    discovery = settings.vectors or next(filter(folder.has_vectors, request.data), None)
    vectors = folder.read_vectors(discovery) if discovery else _learn_vectors(examples, request)
    answers = list(
        map(
            _answer,
            *(examples[name].to_pylist() for name in ("short", "lemma", "form")),
            strict=True,
        )
    )
    listed = list(_listed(settings, discovery, {key for key, _, _ in answers}))
    inventory = _inventory([*answers, *listed], vectors, settings, request.language)

    torch.manual_seed(request.seed)
    # At this length a vector's entries vary about as much as those of the learnt embeddings.
    table = vectors.centred()[[*range(len(inventory.words)), -1]] * np.sqrt(vectors.inputs.shape[1])
    network = Network(torch.from_numpy(table).float(), inventory, settings)
    chunks = (examples.slice(start, _CHUNK) for start in range(0, len(examples), _CHUNK))
    encoded = [encode(mentions_of(c), inventory, settings, request.language) for c in chunks]
    inputs = Inputs(*map(torch.cat, zip(*encoded, strict=True)))
    index = {(inventory.lemmas[lemma], form): i for i, (lemma, form) in enumerate(inventory.forms)}
    forms = torch.tensor([index[answer[1:]] for answer in answers])
    labelled = torch.from_numpy(pc.is_in(examples["strategy"], pa.array(_LABELLED)).to_numpy())
    _fit(network.to(pick_device(request.device)), inputs, forms, labelled, settings)

    # `expand` trusts a model on these, over its own cautions, so they must be the site's own.
    of_site = pc.is_in(examples["strategy"], pa.array(SITE_STRATEGIES))
    shorts = pc.unique(examples["short"].filter(of_site)).to_pylist()
    description = {
        "architecture": {f.name: getattr(settings, f.name) for f in fields(Architecture)},
        "shorts": sorted({short.lower() if short.istitle() else short for short in shorts}),
    }
    write_model(request.output, "bilstm", request.language, description, files_of(network))
    return {
        "labelled examples": int(labelled.sum()),
        "simulated examples": int((~labelled).sum()),
        "short forms": len(inventory.shorts),
        "lemmas": len(inventory.lemmas),
    }


def _examples(request: TrainRequest, settings: Settings) -> pa.Table:
    batches, rows = [], 0
    for batch in request.pretraining():
        batches.append(batch[: settings.max_simulated - rows])
        if (rows := rows + len(batch)) >= settings.max_simulated:
            break
    return pa.concat_tables([request.examples(), pa.Table.from_batches(batches, EXAMPLES)])


def _learn_vectors(examples: pa.Table, request: TrainRequest) -> Vectors:
    _LOG.info("No `discover` folder is at hand, so word vectors are learnt from the examples.")
    texts = pc.binary_join_element_wise(examples["left"], examples["short"], examples["right"], "")
    tokens = pc.sum(pc.utf8_length(texts)).as_py() // 6
    return Vectors.train(texts.chunks, tokens, request.seed)


def _answer(short: str, lemma: str, form: str) -> Answer:
    lemma, form = alternatives(lemma)[0], alternatives(form)[0]
    if form == short:
        return key_of(short), KEPT, KEPT
    return key_of(short), lemma, form.lower() if lemma.islower() else form


def _listed(settings: Settings, discovery: str | None, keys: set[str]) -> Iterator[Answer]:
    if settings.list == "CL":
        return
    if not discovery:
        raise UnabbrError(f"--set list={settings.list} needs --set vectors=DIR, a discover folder.")
    for row in folder.read_lists(discovery).to_pylist():
        if key_of(row["short"]) in keys and (settings.list == "AL" or row["in_sl"]):
            yield key_of(row["short"]), row["lemma"], row["form"]


def _inventory(answers: list[Answer], vectors: Vectors, settings: Settings, code: str) -> Inventory:
    distinct = sorted(set(answers))
    lemmas = {lemma: i for i, lemma in enumerate(sorted({lemma for _, lemma, _ in distinct}))}
    shorts: dict[str, set[int]] = {}
    for key, lemma, _ in distinct:
        shorts.setdefault(key, set()).add(lemmas[lemma])
    common = vectors.words[: _TAGGED_WORDS * settings.pos].to_pylist()
    tags = Counter(filter(None, map(get_language(code).part_of_speech, common)))
    return Inventory(
        vectors.words[: settings.max_words],
        [tag for tag, _ in tags.most_common(_MOST_TAGS)],
        {key: sorted(allowed) for key, allowed in shorts.items()},
        list(lemmas),
        sorted({(lemmas[lemma], form) for _, lemma, form in distinct}),
    )


def _fit(
    network: Network, inputs: Inputs, forms: Tensor, labelled: Tensor, settings: Settings
) -> None:
    """The simulated examples come first and mix with the labels; the labels then have their own."""
    device = network.vectors.device
    lemmas = torch.tensor([lemma for lemma, _ in network.inventory.forms])[forms]
    real, simulated = torch.nonzero(labelled)[:, 0], torch.nonzero(~labelled)[:, 0]
    # How often a word is written out says little about how often it is shortened. This takes up
    # the difference in training, and is then thrown away.
    excess = torch.zeros(len(network.inventory.lemmas), device=device, requires_grad=True)
    shifted = (~labelled).float().to(device)[:, None] * bool(len(real))
    optimiser = torch.optim.AdamW(
        [*network.parameters(), excess],
        settings.learning_rate,
        weight_decay=settings.weight_decay,
        fused=True,
    )

    batches = list(_batches(real, simulated, settings))
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.05, len(batches))
    for rows in batches:
        batch = Inputs(*(tensor.to(device) for tensor in inputs.take(rows)))
        lemma, form = lemmas[rows].to(device), forms[rows].to(device)
        state = network(batch, settings.dropout)
        scores = network.lemma_scores(state, batch.short) + 5 * excess * shifted[rows]
        choices, form_scores = network.form_scores(state, lemma)
        right_form = (choices == form[:, None]).int().argmax(dim=1)
        loss = cross_entropy(scores, lemma) + 0.5 * cross_entropy(form_scores, right_form)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()


def _batches(real: Tensor, simulated: Tensor, settings: Settings) -> Iterator[Tensor]:
    def shuffled(*parts: Tensor) -> Tensor:
        rows = torch.cat(parts)
        return rows[torch.randperm(len(rows))]

    for _ in range(settings.simulated_epochs * bool(len(simulated))):
        yield from torch.split(shuffled(simulated, real), 128)
    # A few dozen labels need as many steps as a thousand do.
    repeats = max(1, 500 // max(len(real), 1))
    for _ in range(settings.epochs * bool(len(real))):
        reminders = shuffled(simulated)[: len(real) * repeats]
        yield from torch.split(shuffled(real.repeat(repeats), reminders), 32)
