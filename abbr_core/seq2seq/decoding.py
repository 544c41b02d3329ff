"""Greedy decoding, with the same result as `generate`, in fewer and smaller steps."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from abbr_core.seq2seq.network import Cache, Network

# Dropping rows copies the cache, which pays only once a good share of them has finished.
_DROP_SHARE = 0.25


class Written(NamedTuple):
    ids: list[int]
    """Without the end token."""
    probability: float
    """0 where the limit cut the text short."""
    margin: float
    """The smallest lead, in logits, by which any of its tokens was chosen."""


@torch.inference_mode()
def write(
    network: Network,
    sources: Sequence[list[int]],
    drafts: Sequence[list[int] | None],
    end: int,
    limit: int,
) -> list[Written]:
    """A draft, with its end token, that greedy decoding would have written costs one pass."""
    lengths = torch.tensor([len(source) for source in sources], device=network.device)
    cache = network.encode(padded(sources, network.device), lengths)
    offered = {row: draft for row, draft in enumerate(drafts) if draft and len(draft) <= limit}
    results = _accepted(network, cache, offered) if offered else {}
    if rest := [row for row in range(len(sources)) if row not in results]:
        results.update(zip(rest, _greedy(network, _only(cache, rest), end, limit), strict=True))
    return [results[row] for row in range(len(sources))]


def padded(rows: Sequence[list[int]], device: torch.device, filler: int = 0) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], True, filler).to(device)


def _only(cache: Cache, rows: list[int]) -> Cache:
    if len(rows) == len(cache.padding):
        return Cache(cache.source, cache.padding, [])
    return cache.take(torch.tensor(rows, device=cache.padding.device))


def _choose(logits: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The best token, its log-probability, and its lead over the next."""
    scores, tokens = logits.log_softmax(-1).topk(2)
    return tokens[..., 0], scores[..., 0], scores[..., 0] - scores[..., 1]


def _accepted(network: Network, cache: Cache, drafts: dict[int, list[int]]) -> dict[int, Written]:
    inputs = padded([[network.start, *draft[:-1]] for draft in drafts.values()], network.device)
    best, scores, leads = _choose(network.decode(inputs, _only(cache, list(drafts))))
    columns = best.tolist(), scores.cumsum(1).exp().tolist(), leads.cummin(1).values.tolist()
    return {
        row: Written(draft[:-1], probabilities[len(draft) - 1], margins[len(draft) - 1])
        for (row, draft), chosen, probabilities, margins in zip(
            drafts.items(), *columns, strict=True
        )
        if chosen[: len(draft)] == draft
    }


def _greedy(network: Network, cache: Cache, end: int, limit: int) -> list[Written]:
    count, device = len(cache.padding), network.device
    written = torch.full((count, limit), end, device=device)
    scores = torch.zeros(count, device=device)
    margins = torch.full((count,), torch.inf, device=device)
    rows = torch.arange(count, device=device)
    last = torch.full((count,), network.start, device=device)
    going = torch.ones(count, dtype=torch.bool, device=device)
    for step in range(limit):
        last, score, lead = _choose(network.decode(last[:, None], cache)[:, 0])
        margins[rows] = margins[rows].minimum(lead.where(going, torch.inf))
        written[rows, step] = last
        scores[rows] += score * going
        going &= last != end
        if not (remaining := int(going.sum())):
            break
        if remaining <= (1 - _DROP_SHARE) * len(rows):
            kept = going.nonzero()[:, 0]
            cache, rows, last, going = cache.take(kept), rows[kept], last[kept], going[kept]
    scores[rows[going]] = -torch.inf
    outcomes = zip(written.tolist(), scores.exp().tolist(), margins.tolist(), strict=True)
    return [Written(ids[: [*ids, end].index(end)], *figures) for ids, *figures in outcomes]
