"""Sends workers what only the launcher has: local models and side files, and hub checkpoints.

Copies are named by their content, so each is uploaded once and never changes under a running job.
"""

import hashlib
import posixpath
import uuid
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, cast

from abbr_core.corpus.files import is_local, locate, open_bytes
from abbr_core.errors import UnabbrError
from abbr_core.models import hub
from abbr_core.models.loading import ModelSettings, bundled_names, open_model
from abbr_core.models.protocol import Model
from abbr_core.models.storage import DESCRIPTION

SIDE_FILES = {"side_files": True}
"""The metadata of a job's field that holds the location of a user's file, or several, or None."""


def ship[Settings](job: Settings, destination: str) -> Settings:
    """The same job, reading everything from a folder that its workers can reach."""
    return rewritten(
        job,
        models=lambda models: _ship_models(models, destination),
        side_file=lambda location: _ship_side_file(location, destination),
    )


def check_shippable[Settings](job: Settings) -> Settings:
    """Refuses what `ship` cannot send, and fixes hub names to today's revision."""

    def checked(models: ModelSettings) -> ModelSettings:
        for name in models.needs():
            if name in bundled_names() or "://" in name or _is_pinned_checkpoint(name):
                continue
            raise UnabbrError(
                f"A model is built on {name}, which remote workers cannot load. Train it again "
                "with a --base that is a bundled model, a URL or a Hugging Face name."
            )
        for name in models.local_folders():
            if not Path(name, DESCRIPTION).exists():
                raise UnabbrError(
                    f"{name} is a bare checkpoint, which remote workers cannot load. Give its "
                    "Hugging Face name, or a folder that `unabbr train` wrote."
                )
        return models.pinned()

    return rewritten(job, models=checked)


def rewritten[Settings](
    settings: Settings,
    models: Callable[[ModelSettings], ModelSettings],
    side_file: Callable[[str], str] = str,
) -> Settings:
    """A job, or a part of one, with all its models and side files changed."""
    if isinstance(settings, ModelSettings):
        return cast(Settings, models(settings))
    if not is_dataclass(settings) or isinstance(settings, type):
        return settings
    changes: dict[str, Any] = {}
    for field in fields(settings):
        value = getattr(settings, field.name)
        if field.metadata != SIDE_FILES:
            changes[field.name] = rewritten(value, models, side_file)
        elif isinstance(value, tuple):
            changes[field.name] = tuple(map(side_file, value))
        elif value is not None:
            changes[field.name] = side_file(value)
    return replace(settings, **changes)


@dataclass(frozen=True)
class _Checkpoint:
    name: str
    """As `owner/model@commit`."""
    files: tuple[tuple[str, str], ...]
    """Each file's name, and the URL of its copy, which ends in its name in the hub's cache."""

    def restore(self) -> None:
        """Puts the checkpoint where the hub's client looks before it tries the network."""
        from filelock import FileLock
        from huggingface_hub import constants

        repository, _, commit = self.name.partition("@")
        cached = Path(constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}").absolute()
        links = {cached / "snapshots" / commit / file: url for file, url in self.files}
        if all(link.exists() for link in links):
            return
        with FileLock(cached / "restoring.lock"):
            for link, url in links.items():
                if not link.exists():
                    blob = cached / "blobs" / posixpath.basename(url)
                    _copy_once(url, str(blob))
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.unlink(missing_ok=True)
                    link.symlink_to(blob)


@dataclass(frozen=True)
class _ShippedModels(ModelSettings):
    """Restores its hub checkpoints before it opens any model."""

    checkpoints: tuple[_Checkpoint, ...] = ()

    def language(self) -> str:
        self._restore()
        return super().language()

    def fingerprint(self) -> str:
        self._restore()
        return super().fingerprint()

    def load(self) -> Model:
        self._restore()
        return super().load()

    def _restore(self) -> None:
        for checkpoint in self.checkpoints:
            checkpoint.restore()


def _ship_models(models: ModelSettings, destination: str) -> ModelSettings:
    models = models.pinned()
    from_hub = [name for name in (*models.names, *models.needs()) if _is_pinned_checkpoint(name)]
    folders = {
        name: _ship_folder(name, destination)
        for name in models.names
        if name not in (*bundled_names(), *from_hub) and not _is_beside(name, destination)
    }
    checkpoints = tuple(_ship_checkpoint(name, destination) for name in dict.fromkeys(from_hub))
    return _ShippedModels(**vars(models.relocated(folders)), checkpoints=checkpoints)


def _ship_folder(name: str, destination: str) -> str:
    model = open_model(name)
    copy = f"{destination}/{model.fingerprint[:16]}/{model.name}"
    for file in [*model.files, DESCRIPTION]:
        _copy_once(f"{model.location}/{file}", f"{copy}/{file}")
    return copy


def _ship_checkpoint(name: str, destination: str) -> _Checkpoint:
    snapshot = hub.fetch(name)
    files = []
    for path in sorted(path for path in snapshot.rglob("*") if path.is_file()):
        copy = f"{destination}/hub/{path.resolve().name if path.is_symlink() else _digest(path)}"
        _copy_once(str(path), copy)
        files.append((path.relative_to(snapshot).as_posix(), copy))
    return _Checkpoint(name, tuple(files))


def _ship_side_file(location: str, destination: str) -> str:
    if _is_beside(location, destination):
        return location
    copy = f"{destination}/{_digest(location)[:16]}/{posixpath.basename(location)}"
    _copy_once(location, copy)
    return copy


def _is_pinned_checkpoint(name: str) -> bool:
    return hub.is_name(name) and "@" in name and not Path(name).exists()


def _is_beside(location: str, destination: str) -> bool:
    """Whether a file is in the remote store that the workers use anyway."""
    return not is_local(location) and locate(location)[0] == locate(destination)[0]


def _digest(location: str | Path) -> str:
    digest = hashlib.sha256()
    with open_bytes(location, decompress=False) as stream:
        while block := stream.read(2**20):
            digest.update(block)
    return digest.hexdigest()


def _copy_once(source: str, target: str) -> None:
    """A copy that exists is whole: it is renamed into place, or uploaded from a whole file."""
    (source_fs, source_path), (target_fs, target_path) = locate(source), locate(target)
    try:
        if target_fs.exists(target_path):
            return
        if is_local(target):
            partial = Path(f"{target_path}.{uuid.uuid4().hex}.partial")
            partial.parent.mkdir(parents=True, exist_ok=True)
            source_fs.get_file(source_path, str(partial))
            partial.replace(target_path)
        elif is_local(source):
            target_fs.put_file(source_path, target_path)
        else:
            target_fs.pipe_file(target_path, source_fs.cat_file(source_path))
    except OSError as error:
        raise UnabbrError(
            f"Cannot copy {source} to {target} for the workers ({type(error).__name__}). Check "
            "that both can be reached, or name another --temp-location."
        ) from error
