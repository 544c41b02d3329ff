"""Decides what a run must do, from what the folder holds and the inputs. Writes nothing."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

import pyarrow as pa

from abbr_core.corpus.fields import kept_fields, plain_type, widened
from abbr_core.corpus.files import shown
from abbr_core.corpus.folder import RECEIPTS, WAITING, Folder, in_table, staged
from abbr_core.corpus.inputs import InputRecord, Listing, is_unchanged
from abbr_core.corpus.job import ROWS, Job
from abbr_core.corpus.manifest import Change, Group, Manifest, Plan, Recipe, RunRecord, digest
from abbr_core.corpus.notes import ROW_COLUMNS, sample_kept
from abbr_core.corpus.options import CorpusOptions
from abbr_core.errors import UnabbrError

_MIN_SPLIT, _MAX_SPLIT = 2 << 20, 128 << 20
_SPLITS_WANTED = 32
_SAMPLED_FILES = 50


@dataclass
class Planner:
    job: Job
    options: CorpusOptions
    folder: Folder
    listing: Listing
    manifest: Manifest
    unfinished: Plan | None
    run: RunRecord
    files: Counter[str] = field(default_factory=Counter)
    """How many input files are new, changed, unchanged, pruned and so on."""

    def plan(self) -> Plan:
        recipe = self._recipe()
        taken = {group.name for group in self.manifest.groups} | set(self.manifest.retired)
        earlier = self.unfinished.changes if self.unfinished else []
        names = taken | {group.name for change in earlier for group in change.groups}
        self._numbers = count(max((int(n.partition("-")[0]) for n in names), default=-1) + 1)
        all_or_nothing = self.options.reprocess and bool(self.manifest.groups)
        if self.unfinished and self.unfinished.recipe != recipe:
            earlier = []
        if self.unfinished and self.unfinished.all_or_nothing != all_or_nothing:
            earlier = []
        earlier = [c for c in earlier if not taken & {group.name for group in c.groups}]

        known, named = self.manifest.inputs, self.listing.files
        redone = [r for uri, r in named.items() if self._is_stale(r, known.get(uri))]
        size = self.options.split_bytes or _split_bytes(sum(r.weight for r in redone))
        plan = Plan(recipe, size, [], all_or_nothing)

        resumable = {change.key: change for change in earlier}
        missing = self._missing_files()
        for group in self.manifest.groups:
            if change := self._replacement(group, plan, missing(group)):
                plan.changes.append(resumable.get(change.key, change))

        new = {uri: record for uri, record in named.items() if uri not in known}
        self.files["new"] = len(new)
        for change in earlier:
            inputs = [record for group in change.groups for record in group.inputs]
            wanted = all(r.uri in new and new[r.uri].identity == r.identity for r in inputs)
            if change.replaces is None and wanted:
                plan.changes.append(change)
                for record in inputs:
                    del new[record.uri]
        stamped = [self._stamped(record, None) for record in new.values()]
        plan.changes += [Change(group.name, [group]) for group in self._packed(stamped, plan)]
        return plan

    def _is_stale(self, record: InputRecord, known: InputRecord | None) -> bool:
        return self.options.reprocess or known is None or known.identity != record.identity

    def _recipe(self) -> Recipe:
        reading, old = self.options.reading, self.manifest.recipe
        settings = {
            "text_field": reading.text_field,
            "id_field": reading.id_field,
            "keep_fields": list(reading.keep_fields),
            **self.job.settings(),
        }
        recipe = Recipe(self.job.name, json.loads(json.dumps(settings)))
        only_rejects = not any(group.counters.get("rows") for group in self.manifest.groups)
        if only_rejects and old.fingerprint != recipe.fingerprint:
            self.options = replace(self.options, reprocess=True)  # The cure for a wrong field.
        convertible = self.job.row_per_note and all(g.has_text for g in self.manifest.groups)
        replacing = self.options.reprocess and (self.options.prune or convertible)
        if self.manifest.groups and old.job != recipe.job and not replacing:
            raise UnabbrError(
                f"{self.folder} holds the output of `{old.job}`. Choose another folder with -o, "
                "or pass --overwrite."
            )
        if self.manifest.groups and not self.options.reprocess:
            if differences := _differences(old.settings, recipe.settings):
                raise UnabbrError(
                    f"{self.folder} was written with other settings: {differences}. Use the same "
                    "ones or another folder, or pass --reprocess to redo every row under these."
                )
            return old
        recipe.keep(self._kept_schema())
        return recipe

    def _kept_schema(self) -> pa.Schema:
        declared = kept_fields(self.options.reading)
        ours = {*ROW_COLUMNS, *(self.job.outputs()[ROWS].schema.names if declared else ())}
        for name in declared:
            if name.lower() in ours:
                raise UnabbrError(
                    f"--keep-field {name} clashes with the output's own column `{name.lower()}`. "
                    "Rename the field in the input, or leave it out."
                )
            ours.add(name.lower())
        types = dict.fromkeys(declared, pa.null())
        if self.manifest.groups and not self.options.prune:
            types |= {old.name: old.type for old in self.manifest.recipe.kept if old.name in types}
        files = list(self.listing.files.values())
        readable = False
        for record in files[:: len(files) // _SAMPLED_FILES + 1] if declared else ():
            with suppress(UnabbrError):  # The run itself reports a file that cannot be read.
                for name, values in sample_kept(record, self.options.reading).items():
                    types[name] = widened(types[name], values.type) or types[name]
                    readable = True
        types |= {name: kind for name, kind in declared.items() if kind is not None}
        if readable and (absent := [name for name, kind in types.items() if kind == pa.null()]):
            raise UnabbrError(
                f"--keep-field {absent[0]}: the first records of the input hold no such value. "
                f"Check the name, or give the type, as in --keep-field {absent[0]}:string."
            )
        return pa.schema({name: _known(plain_type(kind)) for name, kind in types.items()})

    def _missing_files(self) -> Callable[[Group], set[str]]:
        """For a group, the tables in which one of its files is missing."""
        same_job = self.manifest.recipe.job == self.job.name
        tables = self.job.outputs() if same_job else [ROWS]
        kinds = [*((table, "parquet") for table in tables), (RECEIPTS, "json"), (RECEIPTS, "ids")]
        present = {in_table(t, name) for t in {*tables, RECEIPTS} for name in self.folder.names(t)}
        present.update(f"{WAITING}/{name}" for name in self.folder.names(WAITING, deep=True))
        return lambda group: {
            table
            for part in group.part_names
            for table, suffix in kinds
            if present.isdisjoint([name := in_table(table, f"{part}.{suffix}"), staged(name)])
        }

    def _replacement(self, group: Group, plan: Plan, missing: set[str]) -> Change | None:
        named, staying = self.listing.files, []
        stale = bool(missing) or self.options.reprocess
        for old in group.inputs:
            if old.uri not in named:
                state = "pruned" if self.options.prune else "not named, and kept"
            else:
                state = "unchanged" if named[old.uri].identity == old.identity else "changed"
            self.files[state] += 1
            stale |= state in ("pruned", "changed")
            if state != "pruned":
                staying.append(old)
        if not stale:
            return None

        before = self.manifest.recipe
        has_text = self.job.row_per_note and group.has_text and ROWS not in missing
        same_fields = all(
            before.settings[key] == plan.recipe.settings[key]
            for key in ("text_field", "id_field", "keep_fields")
        )
        fresh, stored = [], []
        for old in staying:
            if old.uri in named or (not (has_text and same_fields) and is_unchanged(old)):
                fresh.append(self._stamped(named.get(old.uri, old), old))
            elif has_text:
                stored.append(self._stamped(old, old))
            else:
                raise UnabbrError(
                    f"{shown(old.uri)} has gone or changed, and {self.folder} does not hold its "
                    "text to redo its rows from. Name the file, or drop its rows with --prune."
                )
        groups = list(self._packed(fresh, plan))
        if stored:
            groups.append(self._group(stored, plan, group.parts, stored_in=group.name))
        key = digest([group.name, [r.identity for r in fresh], [r.uri for r in stored]])
        return Change(key, groups, group.name)

    def _stamped(self, record: InputRecord, old: InputRecord | None) -> InputRecord:
        """`processed_at` outlasts redoing, or an amended note's old row would seem the latest."""
        run_id, processed_at = self.run.run_id, self.run.started_at
        if old and (old.size, old.version) == (record.size, record.version):
            processed_at = old.processed_at
            run_id = run_id if self.options.reprocess else old.run_id
        return InputRecord(
            record.uri, record.size, record.version, record.format, record.encoding,
            run_id, processed_at,
        )  # fmt: skip

    def _packed(self, records: Sequence[InputRecord], plan: Plan) -> Iterator[Group]:
        pack: list[InputRecord] = []
        room = plan.split_bytes
        for record in records:
            weight = record.weight
            large = weight > 2 * plan.split_bytes and record.format != "text"
            if pack and (large or weight > room):
                yield self._group(pack, plan, 1)
                pack, room = [], plan.split_bytes
            if large:
                yield self._group([record], plan, 0)
            else:
                pack.append(record)
                room -= weight
        if pack:
            yield self._group(pack, plan, 1)

    def _group(
        self, inputs: list[InputRecord], plan: Plan, parts: int, stored_in: str | None = None
    ) -> Group:
        content = digest([plan.recipe.fingerprint, [record.identity for record in inputs]])
        name = f"{next(self._numbers):05}-{content[:8]}"
        return Group(name, inputs, self.job.row_per_note, parts, stored_in)


def _split_bytes(total: int) -> int:
    return min(max(total // _SPLITS_WANTED, _MIN_SPLIT), _MAX_SPLIT)


def _known(kind: pa.DataType) -> pa.DataType:
    """A value that was only ever seen empty is taken for a string."""
    if pa.types.is_list(kind):
        return pa.list_(_known(kind.value_type))
    if pa.types.is_struct(kind) and kind.num_fields:
        return pa.struct([(child.name, _known(child.type)) for child in kind])
    return pa.string() if pa.types.is_null(kind) or pa.types.is_struct(kind) else kind


def _differences(old: dict[str, object], new: dict[str, object]) -> str:
    return "; ".join(
        f"{key} was {json.dumps(old.get(key))} and is now {json.dumps(new.get(key))}"
        for key in sorted({*old, *new})
        if old.get(key) != new.get(key)
    )
