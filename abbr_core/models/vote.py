"""Several models of any kinds answer as one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
import pyarrow as pa

from abbr_core.arrays import Ints
from abbr_core.errors import UnabbrError
from abbr_core.lexicon.senses import key_of
from abbr_core.models.protocol import VOTES, Answers, Model
from abbr_core.models.storage import DESCRIPTION, ModelFolder, write_model
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import compose

RULES = ("majority", "average")


class Ballot(NamedTuple):
    form: str
    lemma: str
    confidence: float


@runtime_checkable
class ChecksDrafts(Protocol):
    def answer_with_drafts(self, mentions: Mentions, drafts: Sequence[Ballot | None]) -> Answers:
        """The same answers as `answer` gives, but sooner where a draft is that answer."""


@runtime_checkable
class Ensemble(Protocol):
    def growing(self, mentions: Mentions) -> Iterator[tuple[str, Answers, Answers]]:
        """For each member in turn: its name, its own answers, and those of all so far."""


def ask(model: Model, mentions: Mentions, drafts: Sequence[Ballot | None]) -> Answers:
    if isinstance(model, ChecksDrafts):
        return model.answer_with_drafts(mentions, drafts)
    return model.answer(mentions)


def untaught_keys(model: Model, taught_to_any: frozenset[str]) -> frozenset[str]:
    """The keys of the short forms that only its partners were taught."""
    return frozenset(map(key_of, taught_to_any - model.shorts))


def without_ignorance(answers: Answers, mentions: Mentions, untaught: frozenset[str]) -> Answers:
    """A model's "not an abbreviation" counts for nothing for its `untaught_keys`."""
    if not untaught:
        return answers
    rows, confidence = np.flatnonzero(answers.leave_alone(mentions)), answers.confidence.copy()
    shorts = compose(mentions.short.take(rows)).to_pylist()
    confidence[rows[[key_of(short) in untaught for short in shorts]]] = 0
    return replace(answers, confidence=confidence)


@dataclass(frozen=True, eq=False)
class Vote:
    """The lemma is chosen first, and then the form among those that came with that lemma.

    By `majority` each member counts once; by `average` it counts as its probability. A tie goes to
    the surer side, and then to the member listed first. Members are asked in turn, each only about
    the mentions whose winner could still change.
    """

    members: Sequence[Model]
    rule: str = "majority"
    name: str = "vote"

    def __post_init__(self) -> None:
        if self.rule not in RULES:
            raise UnabbrError(f"There is no vote rule {self.rule!r}. Choose {' or '.join(RULES)}.")

    @property
    def language(self) -> str:
        return self.members[0].language

    @cached_property
    def shorts(self) -> frozenset[str]:
        return frozenset().union(*(member.shorts for member in self.members))

    @cached_property
    def _untaught(self) -> list[frozenset[str]]:
        return [untaught_keys(member, self.shorts) for member in self.members]

    def answer(self, mentions: Mentions) -> Answers:
        return self.answer_with_drafts(mentions, [None] * len(mentions))

    def answer_with_drafts(self, mentions: Mentions, drafts: Sequence[Ballot | None]) -> Answers:
        ballots: list[list[Ballot]] = [[] for _ in range(len(mentions))]
        rounds: list[tuple[Answers, Ints]] = []
        undecided: Ints = np.arange(len(mentions))
        for asked, member in enumerate(self.members, start=1):
            if not len(undecided):
                break
            latest = [ballots[m][-1] if ballots[m] else drafts[m] for m in undecided]
            open_ = mentions.take(undecided)
            answers = ask(member, open_, latest)
            answers = without_ignorance(answers, open_, self._untaught[asked - 1])
            rounds.append((answers, undecided))
            for mention, ballot in zip(undecided, ballots_of(answers), strict=True):
                if ballot:
                    ballots[mention].append(ballot)
            left = len(self.members) - asked
            if 0 < left < asked:
                undecided = undecided[[not self._settled(ballots[m], left) for m in undecided]]
        return self._count(ballots, rounds)

    def growing(self, mentions: Mentions) -> Iterator[tuple[str, Answers, Answers]]:
        ballots: list[list[Ballot]] = [[] for _ in range(len(mentions))]
        for member, untaught in zip(self.members, self._untaught, strict=True):
            answers = without_ignorance(member.answer(mentions), mentions, untaught)
            for cast, ballot in zip(ballots, ballots_of(answers), strict=True):
                cast += [ballot] if ballot else []
            yield member.name, answers, self._count(ballots, [])

    def _count(self, ballots: list[list[Ballot]], rounds: list[tuple[Answers, Ints]]) -> Answers:
        winners = [elect(cast, self.rule) for cast in ballots]
        return Answers(
            pa.array([winner and winner.form for winner in winners], pa.string()),
            pa.array([winner and winner.lemma for winner in winners], pa.string()),
            np.array([winner.confidence if winner else 0 for winner in winners], np.float32),
            merge_votes(rounds),
        )

    def _settled(self, ballots: Sequence[Ballot], left: int) -> bool:
        """Whether the winner stands, whatever the `left` other members say."""
        if not (winner := elect(ballots, self.rule)):
            return False
        backers = [b for b in ballots if b.lemma.lower() == winner.lemma.lower()]
        for standings in (_rank(ballots, "lemma", self.rule), _rank(backers, "form", self.rule)):
            first, second, *_ = [weight for weight, _ in standings] + [0, 0]
            if first - second <= left:
                return False
        return True


def ballots_of(answers: Answers, rows: Ints | None = None) -> list[Ballot | None]:
    columns = answers.form, answers.lemma, pa.array(answers.confidence)
    values = ((column if rows is None else column.take(rows)).to_pylist() for column in columns)
    return [None if row[0] is None else Ballot(*row) for row in zip(*values, strict=True)]


def elect(ballots: Sequence[Ballot], rule: str) -> Ballot | None:
    """The winner. Its confidence is the mean over the voters, with 0 from each who disagrees."""
    voters = [ballot for ballot in ballots if ballot.confidence > 0] or ballots[:1]
    if len(voters) < 2:
        return voters[0] if voters else None
    lemma = _rank(voters, "lemma", rule)[0][1]
    backers = [ballot for ballot in voters if ballot.lemma.lower() == lemma]
    form = _rank(backers, "form", rule)[0][1]
    winner = next(ballot for ballot in backers if ballot.form.lower() == form)
    return winner._replace(confidence=sum(b.confidence for b in backers) / len(voters))


def _rank(ballots: Iterable[Ballot], field: str, rule: str) -> list[tuple[float, str]]:
    """The weight of each value of `field`, best first."""
    support: defaultdict[str, list[float]] = defaultdict(list)
    for ballot in ballots:
        if ballot.confidence > 0:
            support[getattr(ballot, field).lower()].append(ballot.confidence)
    weigh = sum if rule == "average" else len
    ranked = sorted(support, key=lambda value: (-weigh(support[value]), -sum(support[value])))
    return [(weigh(support[value]), value) for value in ranked]


def merge_votes(rounds: Iterable[tuple[Answers, Ints]]) -> pa.RecordBatch:
    """The votes of several rounds, each given with the mentions that it was asked about."""
    batches = [
        answers.votes.set_column(0, VOTES[0], pa.array(asked[answers.votes[0].to_numpy()]))
        for answers, asked in rounds
    ]
    if not batches:
        return pa.RecordBatch.from_pylist([], VOTES)
    return pa.concat_batches(batches).sort_by("mention")


def write_vote(output: str, members: Sequence[Path]) -> None:
    """Publishes the models in these folders as one."""
    files = {
        f"{member.name}/{file}": member / file
        for member in members
        for file in (*ModelFolder.open(member).files, DESCRIPTION)
    }
    description = {"members": [member.name for member in members]}
    write_model(output, "vote", ModelFolder.open(members[0]).language, description, files)


def load(folder: ModelFolder, device: str) -> Model:
    from abbr_core.models.loading import load_folder

    members = [
        load_folder(ModelFolder.open(f"{folder.location}/{name}", f"{folder.name}/{name}"), device)
        for name in folder.description["members"]
    ]
    return Vote(members, name=folder.name)
