"""A T5's weights, laid out for inference: fused projections, and a cache that can drop rows.

Matrices may be bf16, but the residual stream and the logits stay in fp32, where rounding would
otherwise change close calls.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


@dataclass(frozen=True, eq=False)
class _Block:
    norms: list[Tensor]
    attend_in: Tensor
    attend_out: Tensor
    feed_in: list[Tensor]
    feed_out: Tensor
    cross: list[Tensor]
    """A decoder's projections for the query, the keys with the values, and the output."""


@dataclass(eq=False)
class Cache:
    """For each decoder block, keys and values stacked as `[2, row, head, position, width]`."""

    source: list[Tensor]
    padding: Tensor
    written: list[Tensor]

    def take(self, rows: Tensor) -> Cache:
        source = [states.index_select(1, rows) for states in self.source]
        written = [states.index_select(1, rows) for states in self.written]
        return Cache(source, self.padding[rows], written)


class Network:
    def __init__(self, model: Any, device: torch.device, dtype: torch.dtype) -> None:
        config = model.config
        self.device, self.dtype = device, dtype
        self.start: int = config.decoder_start_token_id
        self._heads, self._epsilon = config.num_heads, config.layer_norm_epsilon
        self._gated: bool = config.is_gated_act
        self._activate: Callable[[Tensor], Tensor] = (
            _tanh_gelu
            if config.dense_act_fn == "gelu_new"
            else model.encoder.block[0].layer[-1].DenseReluDense.act
        )
        stacks = model.encoder, model.decoder
        self._encoder, self._decoder = ([self._block(b) for b in stack.block] for stack in stacks)
        self._final = [stack.final_layer_norm.weight.detach().to(device) for stack in stacks]
        self._embedding = model.shared.weight.detach().to(device)
        scale = config.d_model**-0.5 if getattr(config, "scale_decoder_outputs", False) else 1
        # A vocabulary of bytes is small enough to keep exact.
        exact = config.vocab_size < 1024
        self._output = (model.lm_head.weight.detach() * scale).to(device, None if exact else dtype)
        self._reach: int = config.relative_attention_max_distance
        self._by_distance = [self._bias_by_distance(stack) for stack in stacks]

    def encode(self, ids: Tensor, lengths: Tensor) -> Cache:
        beyond = torch.arange(ids.shape[1], device=self.device) >= lengths[:, None]
        padding = (beyond.to(self.dtype) * torch.finfo(self.dtype).min)[:, None, None, :]
        bias = self._position_bias(0, 0, ids.shape[1])
        bias = bias + padding if beyond.any() else bias
        states = functional.embedding(ids, self._embedding)
        for block in self._encoder:
            query, key, value = self._split(self._norm(states, block.norms[0]), block.attend_in, 3)
            states += self._attend(query, key, value, bias, block.attend_out)
            states += self._feed(states, block)
        memory = self._norm(states, self._final[0])
        source = [self._split(memory, block.cross[1], 2).contiguous() for block in self._decoder]
        return Cache(source, padding, [])

    def decode(self, ids: Tensor, cache: Cache) -> Tensor:
        """The logits after each of `ids`, which continue what the cache holds, and join it."""
        past = cache.written
        done = past[0].shape[3] if past else 0
        bias = self._position_bias(1, done, done + ids.shape[1])
        states = functional.embedding(ids, self._embedding)
        cache.written = []
        for number, block in enumerate(self._decoder):
            parts = self._split(self._norm(states, block.norms[0]), block.attend_in, 3)
            written = torch.cat([past[number], parts[1:]], 3) if past else parts[1:]
            cache.written.append(written)
            states += self._attend(parts[0], written[0], written[1], bias, block.attend_out)
            query = self._split(self._norm(states, block.norms[1]), block.cross[0], 1)[0]
            key, value = cache.source[number]
            states += self._attend(query, key, value, cache.padding, block.cross[2])
            states += self._feed(states, block)
        states = functional.rms_norm(states, states.shape[-1:], self._final[1], self._epsilon)
        return functional.linear(states.to(self._output.dtype), self._output).float()

    def _norm(self, states: Tensor, weight: Tensor) -> Tensor:
        power = torch.linalg.vector_norm(states, dim=-1, keepdim=True).square_() / len(weight)
        scaled: Tensor = (states * power.add_(self._epsilon).rsqrt_()).mul_(weight)
        return scaled.to(self.dtype)

    def _split(self, states: Tensor, weight: Tensor, parts: int) -> Tensor:
        projected = functional.linear(states, weight).view(
            *states.shape[:2], parts, self._heads, -1
        )
        split: Tensor = projected.permute(2, 0, 3, 1, 4)
        return split

    def _attend(
        self, query: Tensor, key: Tensor, value: Tensor, bias: Tensor, out: Tensor
    ) -> Tensor:
        mixed = functional.scaled_dot_product_attention(query, key, value, bias, scale=1.0)
        return functional.linear(mixed.transpose(1, 2).flatten(2), out)

    def _feed(self, states: Tensor, block: _Block) -> Tensor:
        normed = self._norm(states, block.norms[-1])
        hidden = self._activate(functional.linear(normed, block.feed_in[0]))
        if self._gated:
            hidden *= functional.linear(normed, block.feed_in[1])
        return functional.linear(hidden, block.feed_out)

    def _position_bias(self, stack: int, first: int, stop: int) -> Tensor:
        keys = torch.arange(stop, device=self.device)
        distance = keys - keys[first:, None]
        bias = self._by_distance[stack][:, distance.clamp(-self._reach, self._reach) + self._reach]
        return (bias.masked_fill(distance > 0, -torch.inf) if stack else bias)[None]

    def _bias_by_distance(self, stack: Any) -> Tensor:
        attention = stack.block[0].layer[0].SelfAttention
        bias: Tensor = attention.compute_bias(self._reach + 1, 2 * self._reach + 1)[0, :, -1]
        return bias.detach().to(self.device, self.dtype)

    def _block(self, block: Any) -> _Block:
        def fused(*layers: Any) -> Tensor:
            return torch.cat([x.weight.detach().to(self.device, self.dtype) for x in layers])

        own, feed = block.layer[0].SelfAttention, block.layer[-1].DenseReluDense
        inputs = (feed.wi_0, feed.wi_1) if self._gated else (feed.wi,)
        other = getattr(block.layer[1], "EncDecAttention", None)
        return _Block(
            [layer.layer_norm.weight.detach().to(self.device) for layer in block.layer],
            fused(own.q, own.k, own.v),
            fused(own.o),
            [fused(layer) for layer in inputs],
            fused(feed.wo),
            [fused(other.q), fused(other.k, other.v), fused(other.o)] if other else [],
        )


def _tanh_gelu(states: Tensor) -> Tensor:
    return functional.gelu(states, approximate="tanh")
