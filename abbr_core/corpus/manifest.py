"""What a folder holds (`_manifest.json`), and what an unfinished run is adding (the plan)."""

import base64
import hashlib
import json
from dataclasses import dataclass, field, replace
from typing import Any, Self

import msgspec
import pyarrow as pa

from abbr_core.corpus.counts import Counts
from abbr_core.corpus.folder import MANIFEST, STAGING, Folder
from abbr_core.corpus.inputs import InputRecord
from abbr_core.corpus.parts import FORMAT_VERSION
from abbr_core.errors import check_format_version

PLAN = f"{STAGING}/plan.json"


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def part_name(group: str, index: int) -> str:
    return f"part-{group}-{index:05}"


@dataclass
class Group:
    """Parts that come and go together: one for several small files, or several for a large one."""

    name: str
    inputs: list[InputRecord]
    has_text: bool
    """Whether the parts hold each note, so that they can be redone without the inputs."""
    parts: int = 1
    """Zero until a large file has been cut."""
    stored_in: str | None = None
    """An older group, whose `text` is read in place of the inputs."""
    counters: dict[str, int] = field(default_factory=dict)

    @property
    def part_names(self) -> list[str]:
        return [part_name(self.name, index) for index in range(self.parts)]


@dataclass
class Recipe:
    """All that shapes the rows."""

    job: str
    settings: dict[str, Any]
    kept_schema: str = ""

    @property
    def fingerprint(self) -> str:
        return digest([self.job, self.settings])

    @property
    def kept(self) -> pa.Schema:
        encoded = pa.py_buffer(base64.b64decode(self.kept_schema))
        return pa.ipc.read_schema(encoded) if self.kept_schema else pa.schema([])

    def keep(self, schema: pa.Schema) -> None:
        self.kept_schema = base64.b64encode(schema.serialize()).decode() if len(schema) else ""


@dataclass
class RunRecord:
    run_id: str
    runner: str
    started_at: str
    finished: bool = False
    seconds: float = 0
    workers_used: int = 0
    records: int = 0
    rows: int = 0
    rejects: int = 0
    text_bytes: int = 0
    """What it read itself, where `counts` also has the splits that it took over."""
    errors: list[str] = field(default_factory=list)
    counts: dict[str, Any] = field(default_factory=lambda: Counts().shown())
    """Of the splits that this run added, and of its corpus-wide steps."""
    committed: bool = False
    """Whether its splits have been taken into the folder."""
    published: bool = False
    """Whether what its steps wrote has taken the place of the last run's."""


@dataclass
class _Version:
    format_version: int


@dataclass(kw_only=True)
class Manifest:
    format_version: int = FORMAT_VERSION
    job: str
    settings: dict[str, Any] = field(default_factory=dict)
    fingerprint: str = ""
    kept_schema: str = ""
    last_run: RunRecord
    previous_run: RunRecord | None = None
    versions: dict[str, str] = field(default_factory=dict)
    counts: dict[str, Any] = field(default_factory=lambda: Counts().shown())
    """Of the whole folder."""
    counted: str = ""
    """A digest of the groups that `counts` describes."""
    tables: list[str] = field(default_factory=list)
    """The folders that splits have written parts to."""
    step_files: list[str] = field(default_factory=list)
    retired: list[str] = field(default_factory=list)
    """Groups whose files are still to be deleted."""
    groups: list[Group] = field(default_factory=list)

    @property
    def inputs(self) -> dict[str, InputRecord]:
        return {record.uri: record for group in self.groups for record in group.inputs}

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.job, self.settings, self.kept_schema)

    @recipe.setter
    def recipe(self, recipe: Recipe) -> None:
        self.job, self.settings, self.kept_schema = recipe.job, recipe.settings, recipe.kept_schema
        self.fingerprint = recipe.fingerprint

    @classmethod
    def read(cls, folder: Folder) -> Self | None:
        if (data := folder.read(MANIFEST)) is None:
            return None
        version = folder.decode(MANIFEST, data, _Version).format_version
        check_format_version(str(folder), version, FORMAT_VERSION)
        return folder.decode(MANIFEST, data, cls)

    def as_json(self) -> dict[str, Any]:
        """All but the groups, which can be many."""
        return dict(msgspec.to_builtins(replace(self, groups=[])))

    def write(self, folder: Folder) -> None:
        folder.write_json(MANIFEST, self)


@dataclass
class Change:
    """New groups, and the old one that goes when they come."""

    key: str
    """Equal for a later run that wants the same change, which then resumes it."""
    groups: list[Group]
    replaces: str | None = None


@dataclass
class Plan:
    recipe: Recipe
    split_bytes: int
    changes: list[Change]
    all_or_nothing: bool = False
    """Rows under new settings never stand beside rows under the old."""

    @property
    def groups(self) -> list[Group]:
        return [group for change in self.changes for group in change.groups]

    def waits(self, change: Change) -> bool:
        """Whether its parts stay hidden until the end of the run."""
        return self.all_or_nothing or change.replaces is not None

    @classmethod
    def read(cls, folder: Folder) -> Self | None:
        return folder.read_json(PLAN, cls)

    def write(self, folder: Folder) -> None:
        if self.changes:
            folder.write_json(PLAN, self)
        else:
            folder.remove([PLAN])
