"""The network of Mykowiecka and Marciniak (2019): a BiLSTM over the words around a short form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor, nn

from abbr_core.arrays import Ints
from abbr_core.corpus.hashing import hash_strings
from abbr_core.discovery.vectors import (
    COMMONEST_WORDS,
    SHAPES,
    TOPIC_WIDTH,
    rows_in,
    shapes_around,
    vector_words,
)
from abbr_core.languages import get_language
from abbr_core.lexicon.senses import key_of
from abbr_core.models.devices import pick_device
from abbr_core.models.protocol import Answers
from abbr_core.models.storage import ModelFolder
from abbr_core.ranker.learnt import KEPT
from abbr_core.text.mentions import Mentions

_SHAPE_COUNT = len(SHAPES) + 2
_ENDING_COUNT = 2048
_EMBEDDING = 16
_TOPIC_LENGTH = 6
_BATCH = 2048
_NEVER = -1e4


@dataclass(frozen=True)
class Architecture:
    window: Literal[3, 5] = 3
    pos: bool = True
    """Whether each word comes with its part of speech."""
    short_vector: bool = True
    mask: bool = True
    """Whether a short form can only get the expansions that are allowed for it."""
    endings: bool = True
    """Whether each word comes with its ending, which tells the case and gender of unknown ones."""
    topic: bool = True
    """Whether the mean vector of a wider ring of words joins the state. The paper has neither."""
    hidden: int = 64


@dataclass(frozen=True, eq=False)
class Inventory:
    """Everything that the network's numbers stand for."""

    words: pa.StringArray
    tags: Sequence[str]
    shorts: Mapping[str, Sequence[int]]
    """For each short form's key, the lemmas that it may have."""
    lemmas: Sequence[str]
    forms: Sequence[tuple[int, str]]
    """Each with its lemma."""

    @cached_property
    def short_index(self) -> dict[str, int]:
        return {key: index for index, key in enumerate(self.shorts)}

    @cached_property
    def allowed(self) -> Tensor:
        allowed = torch.zeros(len(self.shorts), len(self.lemmas), dtype=torch.bool)
        for row, lemmas in enumerate(self.shorts.values()):
            allowed[row, list(lemmas)] = True
        return allowed

    @cached_property
    def paradigms(self) -> Tensor:
        """A row of forms for each lemma, filled up with -1."""
        rows: list[list[int]] = [[] for _ in self.lemmas]
        for index, (lemma, _) in enumerate(self.forms):
            rows[lemma].append(index)
        width = max(map(len, rows))
        return torch.tensor([row + [-1] * (width - len(row)) for row in rows])

    @cached_property
    def endings(self) -> Tensor:
        """Forms that end alike share weights, so a rare word is inflected as a common one is."""
        endings = [form[-2:] + "=" * (form == self.lemmas[lemma]) for lemma, form in self.forms]
        return torch.from_numpy(np.unique(endings, return_inverse=True)[1])


class Inputs(NamedTuple):
    words: Tensor
    tags: Tensor
    shapes: Tensor
    endings: Tensor
    ring: Tensor
    short: Tensor
    """-1 for a short form that was not taught."""
    spelling: Tensor

    def take(self, rows: Tensor | slice) -> Inputs:
        return Inputs(*(tensor[rows] for tensor in self))


def encode(mentions: Mentions, inventory: Inventory, shape: Architecture, code: str) -> Inputs:
    tokens = mentions.tokens
    types = np.append(tokens.type_id, -1)[mentions.neighbours(shape.window, shape.window)]
    words = np.append(rows_in(inventory.words, vector_words(tokens)), -1)
    tags = np.zeros(len(words), np.int64)
    if shape.pos:
        near, language = np.unique(types[types >= 0]), get_language(code)
        known = {tag: index for index, tag in enumerate(inventory.tags, start=1)}
        found = map(language.part_of_speech, tokens.types.take(near).to_pylist())
        tags[near] = [known.get(tag, 0) for tag in found]
    written = mentions.short.dictionary_encode()
    distinct, which = written.dictionary.to_pylist(), written.indices.to_numpy()
    shorts = np.array([inventory.short_index.get(key_of(s), -1) for s in distinct], np.int64)
    spellings = np.array([s.endswith(".") + 2 * s[0].isupper() + 2 * s.isupper() for s in distinct])
    arrays: list[Ints] = [words[types], tags[types], shapes_around(mentions, shape.window) + 1]
    endings = hash_strings(pc.utf8_slice_codeunits(vector_words(tokens), -2)) % _ENDING_COUNT
    ring = words[np.append(tokens.type_id, -1)[mentions.neighbours(TOPIC_WIDTH, TOPIC_WIDTH)]]
    arrays += [np.append(endings.astype(np.int64), 0)[types] * shape.endings]
    arrays += [np.where((ring > COMMONEST_WORDS) & shape.topic, ring, -1)]
    arrays += [shorts[which], spellings[which]]
    return Inputs(*(torch.from_numpy(array.astype(np.int32)) for array in arrays))


class Network(nn.Module):
    vectors: Tensor

    def __init__(self, vectors: Tensor, inventory: Inventory, shape: Architecture) -> None:
        super().__init__()
        self.inventory, self.shape = inventory, shape
        self.register_buffer("vectors", vectors)
        self.tags = nn.Embedding(len(inventory.tags) + 1, _EMBEDDING)
        self.shapes = nn.Embedding(_SHAPE_COUNT, _EMBEDDING)
        self.word_endings = nn.Embedding(_ENDING_COUNT, 2 * _EMBEDDING)
        nn.init.normal_(self.word_endings.weight, std=0.3)
        width = vectors.shape[1] + 4 * _EMBEDDING
        self.shorts = nn.Embedding(len(inventory.shorts), width)
        self.spellings = nn.Embedding(6, width)
        self.lstm = nn.LSTM(width, shape.hidden, batch_first=True, bidirectional=True)
        state = 4 * shape.hidden + vectors.shape[1]
        self.lemmas = nn.Linear(state, len(inventory.lemmas))
        self.endings = nn.Linear(state, int(inventory.endings.max()) + 1)
        self.forms = nn.Parameter(torch.zeros(len(inventory.forms)))

    def forward(self, inputs: Inputs, dropout: float = 0) -> Tensor:
        """The state at the short form, and the strongest that the window reaches."""
        around = [self.vectors[inputs.words], self.tags(inputs.tags), self.shapes(inputs.shapes)]
        left, right = torch.cat([*around, self.word_endings(inputs.endings)], 2).chunk(2, dim=1)
        centre = self.shorts(inputs.short) + self.spellings(inputs.spelling)
        steps = torch.cat([left, centre[:, None] * self.shape.short_vector, right], dim=1)
        states, _ = self.lstm(nn.functional.dropout(steps, dropout))
        topic = _TOPIC_LENGTH * nn.functional.normalize(self.vectors[inputs.ring].sum(dim=1))
        state = torch.cat([states[:, self.shape.window], states.amax(dim=1), topic], dim=1)
        return nn.functional.dropout(state, dropout)

    def lemma_scores(self, state: Tensor, short: Tensor) -> Tensor:
        scores: Tensor = self.lemmas(state)
        allowed = self.inventory.allowed.to(state.device)[short]
        return scores.masked_fill(~allowed, _NEVER) if self.shape.mask else scores

    def form_scores(self, state: Tensor, lemma: Tensor) -> tuple[Tensor, Tensor]:
        """The forms of each row's lemma, and their scores."""
        forms = self.inventory.paradigms.to(state.device)[lemma]
        endings = self.inventory.endings.to(state.device)[forms]
        scores = self.endings(state).gather(1, endings) + self.forms[forms]
        return forms, scores.masked_fill(forms < 0, _NEVER)


@dataclass(frozen=True, eq=False)
class BiLstm:
    name: str
    language: str
    shorts: frozenset[str]
    network: Network

    @torch.inference_mode()
    def answer(self, mentions: Mentions) -> Answers:
        network, inventory = self.network, self.network.inventory
        inputs = encode(mentions, inventory, network.shape, self.language)
        choice, confidence = torch.full((len(mentions),), -1), torch.zeros(len(mentions))
        for rows in torch.split(torch.nonzero(inputs.short >= 0)[:, 0], _BATCH):
            if len(rows):
                batch = Inputs(*(tensor.to(network.vectors.device) for tensor in inputs.take(rows)))
                state = network(batch)
                best = network.lemma_scores(state, batch.short).softmax(dim=1).max(dim=1)
                forms, scores = network.form_scores(state, best.indices)
                choice[rows] = forms.gather(1, scores.argmax(dim=1, keepdim=True))[:, 0].cpu()
                confidence[rows] = best.values.cpu()
        chosen = pa.array(choice.numpy(), mask=choice.numpy() < 0)
        form, lemma = (column.take(chosen) for column in self._answers)
        capital = pc.match_substring_regex(mentions.short, r"^\p{Lu}(\p{Ll}|\.)")
        raised = pc.if_else(pc.utf8_is_lower(form), pc.utf8_capitalize(form), form)
        kept = pc.equal(lemma, KEPT)
        form = pc.if_else(kept, mentions.short, pc.if_else(capital, raised, form))
        lemma = pc.if_else(kept, mentions.short, lemma)
        return Answers.of_model(self.name, form, lemma, confidence.numpy())

    @cached_property
    def _answers(self) -> tuple[pa.StringArray, pa.StringArray]:
        inventory = self.network.inventory
        lemmas = [inventory.lemmas[lemma] for lemma, _ in inventory.forms]
        return pa.array([form for _, form in inventory.forms]), pa.array(lemmas)


def files_of(network: Network) -> dict[str, Any]:
    inventory = network.inventory
    listed = {name: getattr(inventory, name) for name in ("tags", "shorts", "lemmas", "forms")}
    weights = {name: tensor.cpu().half().numpy() for name, tensor in network.state_dict().items()}
    return {
        "weights.safetensors": weights,
        "inventory.json": listed,
        "words.parquet": pa.table({"word": inventory.words}),
    }


def load(folder: ModelFolder, device: str) -> BiLstm:
    words = folder.read_table("words.parquet")["word"].combine_chunks()
    inventory = Inventory(words, **folder.read_json("inventory.json"))
    arrays = folder.read_arrays("weights.safetensors")
    weights = {name: torch.from_numpy(array.astype(np.float32)) for name, array in arrays.items()}
    shape = Architecture(**folder.description["architecture"])
    network = Network(weights["vectors"], inventory, shape)
    network.load_state_dict(weights)
    network.to(pick_device(device)).eval()
    return BiLstm(folder.name, folder.language, frozenset(folder.description["shorts"]), network)
