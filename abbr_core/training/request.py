"""What `unabbr train` was asked for, and which module does it."""

import dataclasses
import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import pyarrow as pa

from abbr_core.errors import UnabbrError
from abbr_core.models.storage import check_output
from abbr_core.training.examples import is_mined, read_examples, stream_examples

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class TrainRequest:
    kind: str
    data: tuple[str, ...]
    output: str
    pretrain: tuple[str, ...] = ()
    base: str | None = None
    language: str = "pl"
    seed: int = 0
    device: str = "auto"
    options: Mapping[str, str] = field(default_factory=dict)
    """Each `--set NAME=VALUE`, as it was typed."""
    encoding: str | None = None
    """Of sheets and TSV files, if not UTF-8."""

    def settings[Settings](self, defaults: Settings) -> Settings:
        """`defaults`, a kind's frozen dataclass, with `options` applied.

        A field is a bool, int, float, str or Literal, perhaps optional, or a tuple of one of those,
        which is typed with commas.
        """
        types = typing.get_type_hints(type(defaults))
        changes = {}
        for typed_name, text in self.options.items():
            name = typed_name.replace("-", "_")
            if name not in types:
                raise UnabbrError(
                    f"--kind {self.kind} has no setting {typed_name!r}. It has: "
                    + ", ".join(f"{key}={getattr(defaults, key)}" for key in types)
                )
            try:
                changes[name] = _parse(text, types[name])
            except ValueError as error:
                raise UnabbrError(f"--set {typed_name}={text}: expected {error}.") from None
        return dataclasses.replace(defaults, **changes)  # type: ignore[type-var]

    def examples(self, splits: tuple[str, ...] | None = ("train", "dev")) -> pa.Table:
        """The rows of DATA; by default all but those that `synth` or `mine` kept for testing."""
        examples = read_examples(self.data, self.language, splits, self.encoding)
        if not len(examples):
            raise UnabbrError(f"There are no labelled examples in {', '.join(self.data)}.")
        return examples

    def pretraining(self, epoch: int = 0, batch_rows: int = 4096) -> Iterator[pa.RecordBatch]:
        """One shuffled pass over the `train` rows of `--pretrain`, in flat memory."""
        return stream_examples(self.pretrain, self.seed * 1000 + epoch, batch_rows, self.language)


def train(request: TrainRequest) -> Mapping[str, Any]:
    """Calls `abbr_core.training.<kind>.train(request)`, which may return figures to print."""
    check_output(request.output)
    mined = request.kind == "ranker" and any(map(is_mined, request.data))
    module = import_module(f"abbr_core.training.{'note_ranker' if mined else request.kind}")
    return module.train(request) or {}


def _parse(text: str, hint: Any) -> Any:
    origin, choices = typing.get_origin(hint), typing.get_args(hint)
    if origin is tuple:
        return tuple(_parse(part.strip(), choices[0]) for part in text.split(",") if part.strip())
    if origin is typing.Literal:
        named = {str(choice): choice for choice in choices}
        if text not in named:
            raise ValueError(f"one of {', '.join(named)}")
        return named[text]
    if type(None) in choices:
        return None if text.lower() in ("", "none") else _parse(text, choices[0])
    try:
        return _BOOLEANS[text.lower()] if hint is bool else hint(text)
    except KeyError, ValueError:
        wanted = {bool: "true or false", int: "a whole number"}.get(hint, "a number")
        raise ValueError(wanted) from None
