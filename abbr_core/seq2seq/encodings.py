"""The 2023 paper's two ways to write a question and an answer as text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from abbr_core.evaluation.poleval import Question

_BYTE_OFFSET = 3  # ByT5 numbers padding, the end and the unknown token before the bytes


@dataclass(frozen=True)
class Encoding:
    lead: str
    opening: str
    closing: str
    separator: str
    repeats_kept: bool
    """Whether a phrase that is no abbreviation is still written twice."""
    added_tokens: tuple[str, ...] = ()

    def source(self, question: Question, context: int) -> str:
        left, right = question.left[-context:], question.right[:context]
        text = f"{left}{self.opening}{question.short}{self.closing}{right}"
        return self.lead + re.sub(r"[\t\r\n]", " ", text)

    def target(self, short: str, form: str, lemma: str) -> str:
        if form == lemma == short and not self.repeats_kept:
            return self.lead + form
        return f"{self.lead}{form}{self.separator}{lemma}"

    def parse(self, text: str) -> tuple[str, str] | None:
        """One part is both the form and the lemma; four are two alternatives for each."""
        parts = [" ".join(part.split()) for part in text.split(self.separator.strip())]
        if len(parts) not in (1, 2, 4) or not all(parts):
            return None
        half = len(parts) // 2
        return "; ".join(parts[:half] or parts), "; ".join(parts[half:])


ENCODINGS = {
    # Karbowski's, which the published checkpoints use, and Wróbel's.
    "mask": Encoding(" ", "<mask>", "</mask>", "; ", True),
    "abbrev": Encoding(
        "", "<abbrev>", "</abbrev>", " <sep> ", False, ("<abbrev>", "</abbrev>", "<sep>")
    ),
}


class Codec:
    """A checkpoint's tokenizer. ByT5's works in Python on each byte, so plain text bypasses it."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._is_bytes = type(tokenizer).__name__ == "ByT5Tokenizer"
        self._added = re.compile("|".join(map(re.escape, tokenizer.get_added_vocab())))
        self.end: int = tokenizer.eos_token_id

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        if self._is_bytes:
            return [self._encode_bytes(text) for text in texts]
        return self._tokenizer(list(texts), verbose=False)["input_ids"] if texts else []

    def decode(self, ids: Sequence[int]) -> str:
        if self._is_bytes and all(0 <= id - _BYTE_OFFSET < 256 for id in ids):
            return bytes(id - _BYTE_OFFSET for id in ids).decode(errors="replace")
        known = [id for id in ids if id < len(self._tokenizer)]  # T5 pads its vocabulary
        return str(self._tokenizer.decode(known, clean_up_tokenization_spaces=False))

    def _encode_bytes(self, text: str) -> list[int]:
        if self._added.search(text):
            return list(self._tokenizer(text, verbose=False)["input_ids"])
        return [*(byte + _BYTE_OFFSET for byte in text.encode()), self.end]
