"""Takes finished splits into the folder. The manifest decides; the files then follow it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import chain

from abbr_core.corpus.counts import Counts
from abbr_core.corpus.cutting import PIECES, Cut
from abbr_core.corpus.files import shown
from abbr_core.corpus.folder import RECEIPTS, REJECTS, WAITING, Folder, in_table
from abbr_core.corpus.inputs import InputRecord
from abbr_core.corpus.manifest import Change, Group, Manifest, Plan
from abbr_core.corpus.options import CorpusOptions
from abbr_core.corpus.totals import receipts, total_counts

PART = re.compile(r"(?:^|/)part-(\d{5,}-[0-9a-f]{8})-\d{5,}\.(parquet|json|ids|zst)(\.waiting)?$")


def over_share(inputs: Iterable[InputRecord], share: float, folder: Folder | None) -> list[str]:
    """A message for each file with too many rejects; `folder` is where they can be seen."""
    cure = f"See {folder}/{REJECTS}" if folder else "The folder keeps the rows that it had"
    return [
        f"{shown(r.uri)}: {r.rejects} of {r.records} records were rejected, more than "
        f"--max-reject-share {share:g} allows. The first, at {r.first_reject}. {cure}."
        for r in inputs
        if r.rejects > share * r.records
    ]


@dataclass
class _Outcome:
    change: Change
    groups: list[Group] = field(default_factory=list)
    """The change's groups with their counts, less the unreadable files."""
    unreadable: list[str] = field(default_factory=list)
    text_bytes: Counter[str] = field(default_factory=Counter)
    """By worker of this run."""


def commit(folder: Folder, manifest: Manifest, plan: Plan, options: CorpusOptions) -> Plan:
    """Updates `manifest`, and returns the changes held back: they would spoil good rows."""
    run = manifest.last_run
    outcomes = [_outcome(folder, change, run.run_id) for change in plan.changes]
    known = manifest.inputs
    faults = [_faults(outcome, known, plan, options) for outcome in outcomes]
    run.errors += chain(*faults)

    groups = {group.name: group for group in manifest.groups}
    held, added = [], []
    for outcome, fault in zip(outcomes, faults, strict=True):
        change = outcome.change
        if plan.waits(change) and (fault or (plan.all_or_nothing and run.errors)):
            # Sound work is kept for the next run; an unreadable file is tried again.
            held += [] if outcome.unreadable else [change]
            continue
        if change.replaces:
            manifest.retired.append(groups.pop(change.replaces).name)
        added += outcome.groups
    if not (plan.all_or_nothing and run.errors):
        manifest.recipe = plan.recipe
    manifest.groups = sorted([*groups.values(), *added], key=lambda group: group.name)
    staying = {g.name for g in manifest.groups} | {g.name for c in held for g in c.groups}
    manifest.retired += [group.name for group in plan.groups if group.name not in staying]

    run.counts = total_counts(folder, added).shown()
    run.workers_used = len({worker for outcome in outcomes for worker in outcome.text_bytes})
    run.text_bytes = sum(outcome.text_bytes.total() for outcome in outcomes)
    run.committed = True
    return replace(plan, changes=held)


def _faults(
    outcome: _Outcome, known: Mapping[str, InputRecord], plan: Plan, options: CorpusOptions
) -> list[str]:
    """Why a change should not take the place of older rows."""
    faults = list(outcome.unreadable)
    for new in (record for group in outcome.groups for record in group.inputs):
        old = known.get(new.uri)
        if _is_worse(new, old) if old else plan.all_or_nothing:
            faults += over_share([new], options.max_reject_share, None)
        if old and old.size and not new.size and not options.prune:
            faults.append(
                f"{shown(new.uri)}: now empty, as a failed export leaves a file. The folder keeps "
                "the rows that it had. If they are meant to go, pass --prune."
            )
    return faults


def _is_worse(new: InputRecord, old: InputRecord) -> bool:
    return new.rejects * max(old.records, 1) > old.rejects * new.records


def _outcome(folder: Folder, change: Change, run_id: str) -> _Outcome:
    outcome = _Outcome(change)
    for planned in change.groups:
        group = replace(planned, inputs=list(map(copy, planned.inputs)), stored_in=None)
        unreadable: dict[str, str] = {}
        if not group.parts:
            cut = Cut.read(folder, group) or Cut(error="A file was not cut. Run again.")
            group.parts = len(cut.pieces)
            unreadable = {group.inputs[0].uri: cut.error} if cut.error else {}
        counters: Counter[str] = Counter()
        for receipt in receipts(folder, [group]):
            unreadable = receipt.unreadable | unreadable
            counters.update(own := Counts.from_json(receipt.counts).counters)
            if receipt.run_id == run_id:
                outcome.text_bytes[receipt.worker] += own["text_bytes"]
            for index, record in enumerate(group.inputs):
                record.records += receipt.records[index]
                record.rejects += receipt.rejects[index]
                first = receipt.first_rejects.get(record.uri, "")
                record.first_reject = record.first_reject or first
        group.counters = dict(counters)
        group.inputs = [record for record in group.inputs if record.uri not in unreadable]
        outcome.groups += [group] if group.inputs else []
        outcome.unreadable += unreadable.values()
    return outcome


def settle(folder: Folder, manifest: Manifest, plan: Plan | None) -> None:
    """Deletes retired groups, and only then shows those that replace them. Safe to repeat."""
    retired, present = set(manifest.retired), {group.name for group in manifest.groups}
    pending = {group.name for group in plan.groups} if plan else set()
    doomed, moves = [], []
    tables = {*manifest.tables, REJECTS, RECEIPTS}
    names = [in_table(table, name) for table in tables for name in folder.names(table)]
    names += [f"{top}/{name}" for top in (WAITING, PIECES) for name in folder.names(top, deep=True)]
    for name in names:
        if not (match := PART.search(name)):
            continue
        group = match[1]
        if name.startswith(f"{WAITING}/") and group in present:
            moves.append((name, name.removeprefix(f"{WAITING}/").removesuffix(".waiting")))
        elif group in retired or (name.startswith((WAITING, PIECES)) and group not in pending):
            doomed.append(name)
    folder.remove(doomed)
    folder.move(moves)
    manifest.retired = []
