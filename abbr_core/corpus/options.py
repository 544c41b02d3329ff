"""What a user says about the input and the output. Imports nothing heavy: `--help` needs it."""

from dataclasses import dataclass

FORMATS = ("jsonl", "parquet", "csv", "tsv", "text", "lines", "cc100", "mediawiki")
DEFAULT_MAX_REJECT_SHARE = 0.05


@dataclass(frozen=True)
class Reading:
    """How records become notes."""

    text_field: str = "text"
    id_field: str | None = None
    """By default `id`, where there is one."""
    keep_fields: tuple[str, ...] = ()
    format: str | None = None
    """By default, told from each file's name."""
    encoding: str | None = None
    """By default UTF-8. A byte-order mark outranks it."""


@dataclass(frozen=True)
class CorpusOptions:
    inputs: tuple[str, ...]
    output: str
    reading: Reading = Reading()
    reprocess: bool = False
    prune: bool = False
    max_reject_share: float = DEFAULT_MAX_REJECT_SHARE
    split_bytes: int | None = None
    """By default, follows from the size of the input."""
