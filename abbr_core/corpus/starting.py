"""Opens a run: takes the folder, plans the work, and records the plan for the workers."""

import secrets
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version

from abbr_core.corpus.commit import PART, settle
from abbr_core.corpus.folder import (
    DRAFTS,
    MANIFEST,
    SCRATCH,
    STAGING,
    SUCCESS,
    Folder,
    OutputError,
)
from abbr_core.corpus.inputs import Listing, list_inputs, resolved
from abbr_core.corpus.job import Job
from abbr_core.corpus.lease import Lease
from abbr_core.corpus.manifest import Manifest, Plan, RunRecord
from abbr_core.corpus.options import CorpusOptions
from abbr_core.corpus.planning import Planner
from abbr_core.errors import UnabbrError

_PACKAGES = ("unabbr", "apache-beam", "pyarrow", "numpy", "morfeusz2", "torch", "transformers")
REMOTE_RUNNERS = ("flink", "dataflow")
"""Their jobs can outlive the process that started them."""


class Detached(Exception):
    """The job was submitted and goes on without its launcher, so it keeps the lease."""


@dataclass(frozen=True)
class Start:
    lease: Lease
    plan: Plan
    files: Counter[str]
    passed_over: Sequence[str]


def preview(job: Job, options: CorpusOptions) -> Start:
    """What a run would do. Changes nothing."""
    record = _new_run("none")
    folder = Folder(resolved(options.output))
    listing = list_inputs(options.inputs, options.reading, folder.url)
    manifest = _manifest(folder, job, record)
    planner = Planner(job, options, folder, listing, manifest, Plan.read(folder), record)
    plan = planner.plan()
    return Start(Lease(folder, record.run_id), plan, planner.files, listing.passed_over)


@contextmanager
def start(job: Job, options: CorpusOptions, runner: str) -> Iterator[Start]:
    """Holds the folder until the block ends."""
    record = _new_run(runner)
    folder = Folder(resolved(options.output))
    lease, remote = Lease(folder, record.run_id), runner in REMOTE_RUNNERS
    listing = None
    if folder.read(MANIFEST) is None:
        _check_vacant(folder)
        listing = list_inputs(options.inputs, options.reading, folder.url)  # Before it is made.
    with lease.held(by_this_process=not remote):
        try:
            yield _begin(job, options, lease, record, listing)
        except Detached:
            raise
        except BaseException:
            with suppress(OutputError):
                lease.release()
            raise


def _begin(
    job: Job, options: CorpusOptions, lease: Lease, record: RunRecord, listing: Listing | None
) -> Start:
    folder = lease.folder
    manifest = _manifest(folder, job, record)
    try:
        listing = listing or list_inputs(options.inputs, options.reading, folder.url)
    except UnabbrError:
        folder.remove([SUCCESS])
        raise
    planner = Planner(job, options, folder, listing, manifest, Plan.read(folder), record)
    plan = planner.plan()
    folder.remove([SUCCESS])

    if manifest.last_run is not record and manifest.last_run.finished:
        manifest.previous_run = manifest.last_run
    manifest.last_run, manifest.versions = record, _versions()
    manifest.tables = sorted({*manifest.tables, *job.outputs()})
    if not manifest.groups:
        manifest.recipe = plan.recipe
    wanted = {group.name for group in [*manifest.groups, *plan.groups]}
    abandoned = planner.unfinished.groups if planner.unfinished else []
    manifest.retired += [group.name for group in abandoned if group.name not in wanted]
    manifest.write(folder)
    plan.write(folder)
    settle(folder, manifest, plan)
    folder.remove_tree(SCRATCH)
    folder.remove_tree(DRAFTS)
    folder.write_json(named_inputs(record.run_id), list(listing.files))
    return Start(lease, plan, planner.files, listing.passed_over)


def named_inputs(run_id: str) -> str:
    """The file that lists the inputs which a run names, and by which it is judged."""
    return f"{SCRATCH}/{run_id}/named.json"


def _new_run(runner: str) -> RunRecord:
    now = datetime.now(UTC)
    return RunRecord(f"{now:%Y%m%dT%H%M%S}-{secrets.token_hex(3)}", runner, now.isoformat())


def _manifest(folder: Folder, job: Job, record: RunRecord) -> Manifest:
    return Manifest.read(folder) or Manifest(job=job.name, last_run=record)


def _check_vacant(folder: Folder) -> None:
    if folder.is_local and folder.fs.isfile(folder.path()):
        raise UnabbrError(f"{folder} is a file. Name a folder with -o.")
    staging = [n for n in folder.names(STAGING, deep=True) if not n.startswith("drafts/unabbr-")]
    for name in [*folder.names(), *(f"{STAGING}/{name}" for name in staging)]:
        if name == SUCCESS or name.endswith(".parquet") or "/" in name:
            what = "parts but no manifest" if PART.search(name) else f"{name}, which is not ours"
            raise UnabbrError(f"{folder} holds {what}. Choose an empty folder with -o.")


def _versions() -> dict[str, str]:
    versions = {"python": sys.version.split()[0]}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions
