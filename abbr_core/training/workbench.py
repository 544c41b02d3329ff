"""Where unfinished training keeps its state, so that the same command picks it up again."""

import hashlib
import shutil
from pathlib import Path
from typing import Any

import pyarrow as pa

from abbr_core.corpus.files import is_local, locate
from abbr_core.models.storage import CHECKPOINT
from abbr_core.training.request import TrainRequest


def workbench(request: TrainRequest, examples: pa.Table, settings: Any) -> Path:
    """A folder named by all that decides the result: another run never resumes from it."""
    digest = hashlib.sha256(repr((request.base, request.seed, request.language, settings)).encode())
    for column in ("source_id", "left", "short", "right", "form", "lemma", "split"):
        digest.update("\0".join(examples[column].to_pylist()).encode())
    for location in request.pretrain:
        fs, root = locate(location)
        digest.update(repr(sorted(fs.du(root, total=False).items())).encode())
    return _home(request) / digest.hexdigest()[:16]


def clear_workbench(request: TrainRequest) -> None:
    shutil.rmtree(_home(request), ignore_errors=True)


def _home(request: TrainRequest) -> Path:
    if is_local(request.output):
        return Path(locate(request.output)[1], CHECKPOINT)
    name = hashlib.sha256(request.output.encode()).hexdigest()[:16]
    return Path.home() / ".cache" / "unabbr" / f"training-{name}"
