"""Checkpoints from Hugging Face, named `owner/model` or `owner/model@revision`."""

import hashlib
import re
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from abbr_core.errors import UnabbrError

_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(@[\w.-]+)?")
_COMMIT = re.compile(r"[0-9a-f]{40}")
_CONVERTER = "SFconvertbot"
_LONGEST_WAIT_SECONDS = 24 * 3600
_SAFE_FILES = ["*.json", "*.safetensors", "*.parquet", "*.model", "*.txt"]


def is_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def fetch(name: str) -> Path:
    """A local folder as it is; otherwise the checkpoint, downloaded once. No pickles come along."""
    return Path(name) if Path(name).is_dir() else _download(name)


@cache
def _download(name: str) -> Path:
    from huggingface_hub import constants, snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    # Behind a mirror this is often set to decades, which overflows the HTTP client's wait.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT_SECONDS)
    repository, _, revision = name.partition("@")
    download = partial(
        snapshot_download,
        repository,
        revision=revision or None,
        allow_patterns=_SAFE_FILES,
        ignore_patterns=["onnx/*", "openvino/*"],
    )
    if _COMMIT.fullmatch(revision):  # never changes, so a whole copy needs no network
        with suppress(LocalEntryNotFoundError):
            cached = Path(download(local_files_only=True))
            if any(cached.glob("*.safetensors")):
                return cached
    try:
        folder = Path(download())
        only_pickled = (folder / "config.json").exists() and not any(folder.glob("*.safetensors"))
        if only_pickled and not revision and (converted := _conversion_of(repository)):
            folder = Path(download(revision=converted))
    except Exception as error:  # the hub client raises its HTTP library's errors too
        raise UnabbrError(
            f"{name} is not a folder here, and could not be fetched from Hugging Face "
            f"({type(error).__name__}). Check the name; on a machine without the hub, copy the "
            "checkpoint into HF_HOME."
        ) from error
    return folder


def _conversion_of(repository: str) -> str | None:
    """Older checkpoints such as ByT5 are pickles. The hub's own bot offers them as safetensors."""
    from huggingface_hub import get_repo_discussions

    offers = get_repo_discussions(repository, author=_CONVERTER, discussion_type="pull_request")
    return next((offer.git_reference for offer in offers if offer.author == _CONVERTER), None)


def pin(name: str) -> str:
    """A name that will always mean the checkpoint that `name` means today."""
    if Path(name).is_dir():
        return str(Path(name).absolute())
    return f"{name.partition('@')[0]}@{_download(name).name}"


def checksum(folder: Path) -> str:
    """Of a checkpoint's files."""
    files = sorted(path for pattern in _SAFE_FILES for path in folder.glob(pattern))
    parts = [_checksum_of(path.resolve(), path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256("".join(parts).encode()).hexdigest()


@cache
def _checksum_of(path: Path, modified: int) -> str:
    if path.parent.name == "blobs":  # the hub's cache names each file by its checksum
        return path.name
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
