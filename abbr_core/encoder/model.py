"""A vote of adapters on one backbone, behind a ranker that answers what it is sure of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pyarrow as pa
import torch

from abbr_core.arrays import Floats, Ints, offsets_of, ranges
from abbr_core.encoder.backbone import Backbone
from abbr_core.encoder.choices import Menu, Traits
from abbr_core.encoder.member import Member, Shape
from abbr_core.encoder.mixing import Advice, Mix, Verdict, answers_of, decide
from abbr_core.errors import UnabbrError
from abbr_core.evaluation.poleval import Question
from abbr_core.languages import get_language
from abbr_core.models.cascade import Cascade
from abbr_core.models.devices import TokenBudget, pick_device
from abbr_core.models.loading import load_model
from abbr_core.models.protocol import Answers, Model
from abbr_core.models.storage import ModelFolder
from abbr_core.models.vote import merge_votes
from abbr_core.ranker.candidates import Inventory
from abbr_core.ranker.learnt import LearntSenses
from abbr_core.ranker.model import Ranker
from abbr_core.ranker.pieces import Pieces, Splitter
from abbr_core.text.mentions import Mentions

SENSES, SHORTS, TRAIT_NAMES = "senses.json", "shorts.json", "traits.json"
_CONTEXT = 160
_ADVICE_MENTIONS = 2048
_CHUNK_MENTIONS = {"cpu": 512, "cuda": 8192}
_BATCH_TOKENS = {"cpu": 1024, "cuda": 32768}
# Once the members so far and the ranker are this sure of lemma and form, no more are asked.
_SETTLED = 0.9


@dataclass(frozen=True, eq=False)
class Adapters:
    """Members vote by averaged probability."""

    name: str
    language: str
    shorts: frozenset[str]
    members: Sequence[Member]
    menu: Menu
    splitter: Splitter
    ranker: Ranker | None
    mix: Mix
    budget: TokenBudget

    def answer(self, mentions: Mentions) -> Answers:
        size = _CHUNK_MENTIONS[self.members[0].backbone.device.type]
        starts = range(0, len(mentions), size)
        chunks = [self._answer(mentions.take(slice(start, start + size))) for start in starts]
        if not chunks:
            return Answers.of_model(self.name, [], [], [])
        return Answers(
            pa.concat_arrays([chunk.form for chunk in chunks]),
            pa.concat_arrays([chunk.lemma for chunk in chunks]),
            np.concatenate([chunk.confidence for chunk in chunks]),
            merge_votes(zip(chunks, (start + np.arange(size) for start in starts), strict=True)),
        )

    def growing(self, mentions: Mentions) -> Iterator[tuple[str, Answers, Answers]]:
        poll = Poll(self, mentions)
        for number in range(len(self.members)):
            own = poll.ask(number, np.arange(len(mentions)))
            yield f"{self.name}/{number + 1}", own, poll.answers()

    def _answer(self, mentions: Mentions) -> Answers:
        poll, undecided = Poll(self, mentions), np.arange(len(mentions))
        rounds: list[tuple[Answers, Ints]] = []
        for number in range(len(self.members)):
            rounds.append((poll.ask(number, undecided), undecided))
            # Alone, a member is often sure and wrong; the ranker is what checks it.
            if self.ranker and not len(
                undecided := undecided[poll.sureness()[undecided] < _SETTLED]
            ):
                break
        return replace(poll.answers(), votes=merge_votes(rounds))


class Poll:
    """The members' opinions of one batch, as they come in."""

    def __init__(self, model: Adapters, mentions: Mentions) -> None:
        self._model = model
        self.advice = Advice(model.ranker, mentions) if model.ranker else None
        self.pieces = self.advice.pieces if self.advice else model.splitter.split(mentions)
        self._questions = questions_of(self.pieces.pieces)
        self.choices = [model.menu.of(piece.short) for piece in self._questions]
        shape, self._backbone = model.members[0].shape, model.members[0].backbone
        texts = [(piece.left, piece.right) for piece in self._questions]
        self._rows = self._backbone.encode(texts, shape.tokens_before, shape.tokens_after)
        self._lower: dict[int, torch.Tensor] = {}
        self.opinions: list[list[Floats]] = [[] for _ in self.choices]
        self._verdicts: dict[int, Verdict] = {}

    def ask(self, member: int, mentions: Ints) -> Answers:
        """One member's own answers, which also join the vote."""
        counts = np.diff(self.pieces.offsets)[mentions]
        asked = ranges(self.pieces.offsets[mentions], counts)
        latest = self._opinions_of(self._model.members[member], asked.tolist())
        for piece, opinion in zip(asked, latest, strict=True):
            self.opinions[piece].append(opinion)
        choices, mix = [self.choices[piece] for piece in asked], self._model.mix
        means = [np.mean(self.opinions[piece], axis=0) for piece in asked]
        self._verdicts.update(
            zip(asked, decide(asked, choices, means, self.advice, mix), strict=True)
        )
        pieces = Pieces(
            self.pieces.phrases.take(mentions), self.pieces.pieces.take(asked), offsets_of(counts)
        )
        name = f"{self._model.name}/{member + 1}"
        return answers_of(name, pieces, decide(asked, choices, latest, None, mix))

    def sureness(self) -> Floats:
        joint = [
            verdict.confidence * verdict.form_confidence for verdict in self._verdicts.values()
        ]
        return np.minimum.reduceat(joint, self.pieces.offsets[:-1])

    def answers(self) -> Answers:
        return answers_of(self._model.name, self.pieces, list(self._verdicts.values()))

    def _opinions_of(self, member: Member, pieces: list[int]) -> list[Floats]:
        """Identical pieces in identical contexts are scored once."""
        first_of = {self._questions[piece]: piece for piece in reversed(pieces)}
        distinct = [piece for piece in first_of.values() if len(self.choices[piece].forms) > 1]
        lengths = [len(self._rows[piece]) for piece in distinct]
        found: dict[int, Floats] = {}
        for rows, scored in self._model.budget.run(lengths, partial(self._score, member, distinct)):
            found.update(zip((distinct[row] for row in rows), scored, strict=True))
        return [found.get(first_of[self._questions[piece]], np.ones(1)) for piece in pieces]

    @torch.inference_mode()
    def _score(self, member: Member, pieces: list[int], rows: list[int]) -> list[Floats]:
        batch = [pieces[row] for row in rows]
        if new := [piece for piece in batch if piece not in self._lower]:
            states = self._backbone.lower([self._rows[p] for p in new], member.shape.frozen_layers)
            self._lower.update(zip(new, states, strict=True))
        features = [self.choices[piece].in_context(self._questions[piece]) for piece in batch]
        inputs = [self._rows[piece] for piece in batch], [self._lower[piece] for piece in batch]
        probabilities = member.score(*inputs, features).exp().cpu().numpy()
        return np.split(probabilities, np.cumsum([len(piece.sense) for piece in features[:-1]]))


def questions_of(pieces: Mentions) -> list[Question]:
    left, right = (side.to_pylist() for side in pieces.contexts(_CONTEXT))
    return list(map(Question, left, pieces.short.to_pylist(), right, strict=True))


def member_file(number: int) -> str:
    return f"member-{number + 1}.safetensors"


def open_ranker(name: str, language: str) -> Ranker:
    ranker = load_model(name)
    if not isinstance(ranker, Ranker) or ranker.language != language:
        raise UnabbrError(f"{name} is not a ranker for the language {language}.")
    return ranker


def _sureness(ranker: Ranker, mentions: Mentions, answers: Answers) -> Floats:
    """The ranker's confidence speaks of the lemma alone, and many of its slips are in the form."""
    starts = range(0, len(mentions), _ADVICE_MENTIONS)
    chunks = (mentions.take(slice(start, start + _ADVICE_MENTIONS)) for start in starts)
    return np.concatenate([np.zeros(0), *(Advice(ranker, chunk).sureness() for chunk in chunks)])


_shared_backbone = cache(Backbone)


def load(folder: ModelFolder, device: str) -> Model:
    about = folder.description
    backbone = _shared_backbone(about["checkpoints"][0], pick_device(device))
    ranker = open_ranker(about["requires"][0], folder.language) if about["requires"] else None
    inventory = (
        ranker.inventory if ranker else Inventory(get_language(folder.language), LearntSenses([]))
    )
    members = [
        Member(backbone, Shape(**about["shape"])).restore(folder.read_arrays(member_file(number)))
        for number in range(about["members"])
    ]
    adapters = Adapters(
        folder.name,
        folder.language,
        frozenset(folder.read_json(SHORTS)),
        members,
        Menu(backbone, inventory, Traits(folder.read_json(TRAIT_NAMES)), folder.read_json(SENSES)),
        Splitter(inventory),
        ranker,
        Mix(*about["mix"]),
        TokenBudget(_BATCH_TOKENS[backbone.device.type]),
    )
    if not ranker:
        return adapters
    return Cascade(
        ranker, adapters, about["escalate_below"], folder.name, partial(_sureness, ranker)
    )
