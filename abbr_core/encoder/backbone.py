"""A pretrained BERT-family model, cut into shared lower layers and adapted upper ones."""

import threading
from collections.abc import Sequence
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForMaskedLM, AutoTokenizer

from abbr_core.errors import UnabbrError
from abbr_core.models.checkpoints import open_checkpoint
from abbr_core.models.devices import best_attention, best_dtype


class Backbone:
    """Holds any number of adapters. Hold `lock` from choosing one until its results are out."""

    def __init__(self, base: str, device: torch.device) -> None:
        self.device, self.dtype = device, best_dtype(device)
        self.lock = threading.Lock()
        model, self.tokenizer = open_checkpoint(
            base, AutoModelForMaskedLM, AutoTokenizer, attn_implementation=best_attention(device)
        )
        model.requires_grad_(False).eval()
        body, decoder = model.base_model, model.get_output_embeddings()
        if not hasattr(getattr(body, "encoder", None), "layer"):
            raise UnabbrError(f"{base} is not built like BERT. Choose a BERT or RoBERTa model.")
        self._embeddings = body.embeddings.to(device)
        # Only the candidates' rows of the vocabulary are ever needed, so it stays on the disk's
        # pages in its own precision, and the head stops short of it.
        self.vocabulary: Tensor = decoder.weight.to(device)
        self.vocabulary_bias: Tensor = decoder.bias.to(device)
        path = next(name for name, module in model.named_modules() if module is decoder)
        model.set_submodule(path, nn.Identity())
        self._head = model.get_submodule(path.partition(".")[0]).to(device)
        self.encoder = body.encoder.to(device, self.dtype)
        self._mask_id: int = self.tokenizer.mask_token_id
        self.width: int = model.config.hidden_size
        self.depth = len(self.encoder.layer)

    def encode(self, rows: Sequence[Sequence[str]], before: int, after: int) -> list[list[int]]:
        """Each row's texts with a mask between each two, cut to so many tokens at either end."""
        texts = iter(self.token_ids([" ".join(text.split()) for row in rows for text in row]))
        encoded = []
        for row in rows:
            first, *middle, last = (next(texts) for _ in row)
            ids = [self.tokenizer.cls_token_id, *first[-before:]]
            for part in (*middle, last[:after]):
                ids += [self._mask_id, *part]
            encoded.append([*ids, self.tokenizer.sep_token_id])
        return encoded

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        """Text that spells a special token, such as `<mask>`, yields none."""
        if not texts:
            return []
        special = set(self.tokenizer.all_special_ids) - {self.tokenizer.unk_token_id}
        encoded = self.tokenizer(
            list(texts), add_special_tokens=False, return_attention_mask=False, verbose=False
        )
        return [[id for id in ids if id not in special] for ids in encoded["input_ids"]]

    @torch.no_grad()
    def lower(self, rows: Sequence[list[int]], layers: int) -> list[Tensor]:
        """Each row's states after the first `layers` layers, which no adapter touches."""
        states, mask = self._embeddings(self._padded(rows)).to(self.dtype), self._mask(rows)
        for layer in self.encoder.layer[:layers]:
            states = layer(states, mask)
        return [row_states[: len(row)] for row_states, row in zip(states, rows, strict=True)]

    def upper(self, rows: Sequence[list[int]], lower: list[Tensor], layers: int) -> Tensor:
        """The last state at each mask, through the chosen adapter."""
        states, mask = pad_sequence(lower, batch_first=True), self._mask(rows)
        for layer in self.encoder.layer[layers:-1]:
            states = layer(states, mask)
        last = self.encoder.layer[-1]
        attended = last.attention(states, mask)[0][self._padded(rows) == self._mask_id]
        result: Tensor = last.feed_forward_chunk(attended).float()
        return result

    def query(self, states: Tensor) -> Tensor:
        """The vector whose product with a row of `vocabulary` is that token's logit."""
        query: Tensor = self._head(states)
        return query

    def add_adapter(self, name: str, rank: int, frozen_layers: int) -> dict[str, nn.Parameter]:
        """A new adapter on every matrix above `frozen_layers`, with its parameters."""
        targets = [
            f"layer.{number}.{path}"
            for number in range(frozen_layers, self.depth)
            for path, module in self.encoder.layer[number].named_modules()
            if isinstance(module, nn.Linear | LoraLayer) and not _inside_adapter(path)
        ]
        config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets)
        vars(self.encoder).pop("peft_config", None)  # or peft warns of the adapters already there
        inject_adapter_in_model(config, self.encoder, name)
        self.encoder.eval()
        parameters: Any = self.encoder.named_parameters()
        return {key.replace(f".{name}.", "."): p for key, p in parameters if f".{name}." in key}

    def choose(self, name: str, training: bool = False) -> None:
        for module in self.encoder.modules():
            if isinstance(module, LoraLayer):
                module.set_adapter(name, inference_mode=not training)

    def _padded(self, rows: Sequence[list[int]]) -> Tensor:
        padding = self.tokenizer.pad_token_id
        return pad_sequence([torch.tensor(row) for row in rows], True, padding).to(self.device)

    def _mask(self, rows: Sequence[list[int]]) -> Tensor:
        lengths = torch.tensor([len(row) for row in rows], device=self.device)
        padding = torch.arange(max(map(len, rows)), device=self.device) >= lengths[:, None]
        return (padding.to(self.dtype) * torch.finfo(self.dtype).min)[:, None, None, :]


def _inside_adapter(path: str) -> bool:
    return "lora_" in path or "base_layer" in path
