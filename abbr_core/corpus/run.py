"""A run as phases of independent tasks, for any engine to spread over its workers."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any, Self

import msgspec

from abbr_core.corpus.commit import commit, over_share, settle
from abbr_core.corpus.counts import Counts
from abbr_core.corpus.cutting import Cut, cut_file
from abbr_core.corpus.folder import RECEIPTS, REPORT, SCRATCH, STAGING, SUCCESS, Folder
from abbr_core.corpus.job import Job
from abbr_core.corpus.lease import Lease
from abbr_core.corpus.manifest import Group, Manifest, Plan, Recipe, digest, part_name
from abbr_core.corpus.options import CorpusOptions
from abbr_core.corpus.splits import Receipt, Split, process_split
from abbr_core.corpus.starting import Start, named_inputs, start
from abbr_core.corpus.totals import repeated_ids, total_counts
from abbr_core.corpus.workspace import Workspace
from abbr_core.errors import UnabbrError

_SHOWN_ERRORS = 10


@dataclass(frozen=True)
class Phase:
    """`tasks` is called once, when the phase before has ended; `work` may be repeated."""

    label: str
    tasks: Callable[[], Sequence[Any]]
    work: Callable[[Any], Counts]


@dataclass(frozen=True)
class Run:
    """Small and picklable: the plan itself lies in the folder."""

    job: Job
    options: CorpusOptions
    lease: Lease
    recipe: Recipe
    split_bytes: int

    @classmethod
    def of(cls, job: Job, options: CorpusOptions, started: Start) -> Self:
        options, plan = replace(options, inputs=()), started.plan
        return cls(job, options, started.lease, plan.recipe, plan.split_bytes)

    @property
    def folder(self) -> Folder:
        return self.lease.folder

    @property
    def run_id(self) -> str:
        return self.lease.run_id

    def phases(self, *, cutting: bool = True) -> list[Phase]:
        return [
            *([Phase("Cut large files", self.uncut_files, self.cut)] if cutting else []),
            Phase("Process splits", self.unfinished_splits, self.process),
            *(
                Phase(step.label, partial(self.step_tasks, index), partial(self.run_step, index))
                for index, step in enumerate(self.job.steps())
            ),
        ]

    def uncut_files(self) -> list[Group]:
        large = [group for group in self._plan().groups if not group.parts]
        return [group for group in large if Cut.read(self.folder, group) is None]

    def cut(self, group: Group) -> Counts:
        if Cut.read(self.folder, group) is None:
            cut_file(group, self.split_bytes, self.options.reading, self.lease)
        return Counts()

    def splits(self) -> list[Split]:
        """All of the plan's splits that are known so far."""
        plan, splits = self._plan(), []
        for change in plan.changes:
            for group in change.groups:
                inputs = msgspec.msgpack.encode(group.inputs)
                split = partial(Split, packed_inputs=inputs, waits=plan.waits(change))
                for index, part in enumerate(group.part_names):
                    old = group.stored_in and part_name(group.stored_in, index)
                    splits.append(split(part, stored_in=old))
                cut = None if group.parts else Cut.read(self.folder, group)
                for index, piece in enumerate(cut.pieces if cut else ()):
                    staged = piece.staged and f"{self.folder.url}/{piece.staged}"
                    part = part_name(group.name, index)
                    splits.append(split(part, piece=replace(piece, staged=staged)))
        return splits

    def finished_parts(self) -> set[str]:
        return {name[:-5] for name in self.folder.names(RECEIPTS) if name.endswith(".json")}

    def unfinished_splits(self) -> list[Split]:
        finished = self.finished_parts()
        return [split for split in self.splits() if split.part not in finished]

    def process(self, split: Split) -> Counts:
        if done := self.folder.read_json(f"{RECEIPTS}/{split.part}.json", Receipt):
            return Counts.from_json(done.counts)
        return process_split(split, self.job, self.recipe, self.options.reading, self.lease)

    def step_tasks(self, index: int) -> list[tuple[int, Any]]:
        if self._committed().last_run.errors:
            return []
        return list(enumerate(self.job.steps()[index].tasks(self._workspace(index))))

    def run_step(self, index: int, numbered: tuple[int, Any]) -> Counts:
        counts, workspace = Counts(), self._workspace(index)
        self.job.steps()[index].run(numbered[1], workspace, counts)
        counts.add("rows_written", workspace.rows_written)
        workspace.save_counts(numbered[0], counts)
        return counts

    def finish(self) -> Manifest:
        """Writes the manifest, the report and `_SUCCESS`, or raises what the run did wrong."""
        manifest = self._committed()
        run = manifest.last_run
        if not run.finished:
            self._conclude(manifest)
        if not run.errors:
            self.folder.write(SUCCESS, b"")
        self.folder.remove_tree(SCRATCH if Plan.read(self.folder) else STAGING)
        self.lease.release()
        if run.errors:
            raise UnabbrError("\n".join(run.errors))
        return manifest

    def complete(self) -> Manifest:
        """Does all that is left in this process."""
        for phase in self.phases():
            for task in phase.tasks():
                phase.work(task)
        return self.finish()

    def _plan(self) -> Plan:
        return Plan.read(self.folder) or Plan(self.recipe, self.split_bytes, [])

    def _workspace(self, steps_done: int) -> Workspace:
        return Workspace(self.job, self.lease, steps_done)

    def _committed(self) -> Manifest:
        manifest = Manifest.read(self.folder)
        if manifest and manifest.last_run.run_id == self.run_id and manifest.last_run.finished:
            return manifest
        self.lease.confirm()
        assert manifest is not None
        plan = self._plan()
        if not manifest.last_run.committed:
            plan = commit(self.folder, manifest, plan, self.options)
            self._judge(manifest)
            manifest.write(self.folder)
            plan.write(self.folder)
        settle(self.folder, manifest, plan)
        return manifest

    def _judge(self, manifest: Manifest) -> None:
        """From stored counts, so that a retry fails as the run before it did."""
        named = set(self.folder.read_json(named_inputs(self.run_id), list[str]) or ())
        errors = manifest.last_run.errors
        inputs = [record for uri, record in manifest.inputs.items() if uri in named]
        errors += over_share(inputs, self.options.max_reject_share, self.folder)
        counters: Counter[str] = Counter()
        for group in manifest.groups:
            if any(record.uri in named for record in group.inputs):
                counters.update(group.counters)
        try:
            self.job.check(Counts(counters))
        except UnabbrError as error:
            errors.append(str(error))
        if len(errors) > _SHOWN_ERRORS:
            errors[_SHOWN_ERRORS:] = [f"And {len(errors) - _SHOWN_ERRORS} more such errors."]

    def _conclude(self, manifest: Manifest) -> None:
        from abbr_core.corpus.report import render_report

        run, workspace = manifest.last_run, self._workspace(len(self.job.steps()))
        of_steps = workspace.step_counts()
        present = digest([group.name for group in manifest.groups])
        if manifest.counted != present or self.job.steps():
            counts = total_counts(self.folder, manifest.groups).merge(of_steps)
            counts.add("repeated_ids", repeated_ids(self.folder, manifest.groups))
            manifest.counts, manifest.counted = counts.shown(), present
        if not run.errors:
            self._publish_results(manifest, workspace.results())
        counts = Counts.from_json(run.counts).merge(of_steps)
        run.counts = counts.shown()
        run.records, run.rejects = counts.counters["records"], counts.counters["rejects"]
        run.rows = counts.counters["rows_written"]
        run.seconds = (datetime.now(UTC) - datetime.fromisoformat(run.started_at)).total_seconds()
        run.finished = True
        self.folder.write(REPORT, render_report(manifest.as_json()).encode())
        manifest.write(self.folder)

    def _publish_results(self, manifest: Manifest, results: list[tuple[str, str]]) -> None:
        """The manifest names a file before it exists, so that a crash leaves none unaccounted."""
        if not manifest.last_run.published:
            self.folder.remove(manifest.step_files)
            manifest.step_files = [target for _, target in results]
            manifest.last_run.published = True
            if results:
                manifest.write(self.folder)
        self.folder.move(results)


def run_job(job: Job, options: CorpusOptions) -> Manifest:
    """Runs a whole job in this process, with no Beam."""
    with start(job, options, "python") as started:
        return Run.of(job, options, started).complete()
