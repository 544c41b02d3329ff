"""All that decides how notes are expanded."""

import hashlib
import posixpath
from dataclasses import dataclass, field
from typing import Any

from abbr_core.corpus.files import open_bytes
from abbr_core.corpus.shipping import SIDE_FILES
from abbr_core.errors import UnabbrError
from abbr_core.models.loading import ModelSettings, open_model

MIN_CONFIDENCE = 0.9


@dataclass(frozen=True)
class ExpansionSettings:
    """Picklable, so that each worker loads the models itself."""

    models: ModelSettings = field(default_factory=ModelSettings)
    min_confidence: float = MIN_CONFIDENCE
    dictionaries: tuple[str, ...] = field(default=(), metadata=SIDE_FILES)
    rules: str | None = field(default=None, metadata=SIDE_FILES)
    encoding: str | None = None
    """Of dictionaries and rules that are not Unicode."""

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise UnabbrError(f"The least confidence is {self.min_confidence}: give 0 to 1.")

    def described(self) -> dict[str, Any]:
        """By content and not by place. Loads no model."""
        return {
            "language": self.models.language(),
            "models": [open_model(name).name for name in self.models.names],
            "model_fingerprint": self.models.fingerprint(),
            "min_confidence": self.min_confidence,
            "dictionaries": [_described(location) for location in self.dictionaries],
            "rules": self.rules and _described(self.rules),
        }


def _described(location: str) -> str:
    with open_bytes(location) as file:
        digest = hashlib.sha256(file.read()).hexdigest()
    return f"{posixpath.basename(location)} {digest[:16]}"
