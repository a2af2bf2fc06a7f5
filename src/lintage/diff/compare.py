"""Comparing two traced projects. A change breaks what remains and depends on what changed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from lintage.checks.types import AnyCheck
from lintage.diff.carriers import add_carriers
from lintage.diff.columns import column_changes, positions_changed
from lintage.diff.contracts import contract_breaches, needs_full_refresh
from lintage.diff.live_checks import LiveChecks
from lintage.diff.misuses import add_misuses
from lintage.diff.records import LOSSES, Change, Kind
from lintage.diff.spread import spread_breaks
from lintage.diff.state import logic
from lintage.lineage.types import compare_types
from lintage.model import Dataset, Exposure, Model, Project, Subject, normalize_name
from lintage.model.column_graph import column_key
from lintage.model.keys import dependants, primary_key, tested_keys
from lintage.model.lineage import ColumnRef, Lineage, LogicChange
from lintage.model.mentions import mentions, names_in_hooks

# The changes that break whatever reads the column, and those that may move other columns.
_BREAK_READERS = (*LOSSES, "retyped")
_SHIFT_POSITIONS = (*LOSSES, "reordered")


class Comparison:
    """What changed from `base` to `head`, what each change breaks, and what cannot be judged."""

    def __init__(
        self,
        base: Project,
        head: Project,
        checks: Sequence[AnyCheck],
        logic_changes: Mapping[str, Sequence[LogicChange]],
    ) -> None:
        self._logic_changes = logic_changes
        self._head = head
        self._checks = LiveChecks(checks, base, head)
        self._old = _active_datasets(base)
        self._new = _active_datasets(head)
        self.edited = {
            unique_id
            for unique_id, dataset in self._new.items()
            if dataset.lineage
            and (unique_id not in self._old or logic(dataset) != logic(self._old[unique_id]))
        }
        # Each is asked again for every changed column, of which a wide table has thousands.
        self._column_names = cache(_column_names)
        self._parents_by_column = cache(_parents_by_column)
        self._missing_columns = cache(_missing_columns)
        self._positions_changed = cache(self._compare_positions)

        # For each dataset whose effect cannot be told, the reason.
        self.unjudged: dict[str, str] = {}
        self.changes = list(self._dataset_changes())
        for unique_id, dataset in self._new.items():
            # What the change cannot touch is traced on neither side.
            if dataset.lineage:
                self.changes += self._changes_within(self._old.get(unique_id), dataset)
        add_misuses(self.changes, self._old, self._new)
        spread_breaks(self.changes, self._old, self._new)
        add_carriers(self.changes, self._old, self._new)

    def _dataset_changes(self) -> Iterator[Change]:
        """The datasets that were removed, renamed or added."""
        added = {
            unique_id: dataset
            for unique_id, dataset in self._new.items()
            if unique_id not in self._old
        }
        added_by_shape = {}
        for dataset in added.values():
            if shape := _shape(dataset):
                added_by_shape[shape] = dataset
        for unique_id, old in self._old.items():
            if unique_id in self._new:
                continue
            change = Change(dataset=unique_id, kind="removed")
            if successor := added_by_shape.pop(_shape(old), None):
                change.kind = "renamed"
                change.before = old.display_name
                change.after = successor.display_name
                del added[successor.unique_id]
            change.affects = [
                child.unique_id for child in old.children if self._still_reads(child, old)
            ]
            change.checks = self._checks.failed_by(change, None)
            yield change
        for unique_id in added:
            yield Change(dataset=unique_id, kind="added")

    def _still_reads(self, old_reader: Subject, gone: Dataset) -> bool:
        reader = self._head.subjects.get(old_reader.unique_id)
        if not reader or not reader.get("active", True):
            return False
        inputs = {*reader.depends_on["nodes"], *map(str.lower, reader.get("missing_inputs", ()))}
        return gone.unique_id in inputs or gone.display_name.lower() in inputs

    def _changes_within(self, old: Dataset | None, new: Dataset) -> list[Change]:
        """The changes to one dataset's query, columns and properties."""
        if old is None:
            return self._new_faults(new, Lineage(certainty="exact"))
        before = _lineage(old)
        after = _lineage(new)
        changes = self._new_faults(new, before)
        is_traced = "unknown" not in (before.certainty, after.certainty)
        is_edited = new.unique_id in self.edited
        if is_edited and (not is_traced or self._may_hide_a_change(new, before, after)):
            self.unjudged[new.unique_id] = f"it changed, and {after.reason or before.reason}"
        if is_traced:
            changes += self._column_and_contract_changes(old, new)
        changes += self._property_changes(old, new)
        changes += self._data_changes(new)
        return changes

    def _data_changes(self, dataset: Dataset) -> Iterator[Change]:
        unique_id = dataset.unique_id
        for found in self._logic_changes.get(unique_id, ()):
            yield Change(
                dataset=unique_id,
                column=found.column,
                kind="logic" if found.column else "rows",
                before=found.before,
                after=found.after,
                reason=found.reason,
                inherited=unique_id not in self.edited,
            )

    def _column_and_contract_changes(self, old: Dataset, new: Dataset) -> list[Change]:
        before = _lineage(old)
        after = _lineage(new)
        changes = list(column_changes(new.unique_id, before, after, self._head.adapter))
        breaches = contract_breaches(new, self._head.adapter)
        self._add_effects(changes, old, new, breaches)
        new_breaches = self._new_breaches(old, breaches, changes) if breaches else []
        if before.doubtful or after.doubtful:
            # The SQL may not be what dbt would compile, so these changes may not be real.
            if any(change.affects or change.checks for change in changes):
                reason = after.reason or before.reason
                self.unjudged[new.unique_id] = f"its columns seem to change, but {reason}"
            return new_breaches
        return new_breaches + changes

    def _add_effects(
        self, changes: list[Change], old: Dataset, new: Dataset, breaches: dict[str, str]
    ) -> None:
        """Fill in the checks that each change to a column fails, and all that it breaks."""
        if losses := [change for change in changes if change.kind in LOSSES]:
            self._add_broken_keys_and_tests(losses, new)
        for change in changes:
            change.inherited = new.unique_id not in self.edited and new.get("raw_code") is not None
            change.checks = self._checks.failed_by(change, _lineage(new))
            if _changed_names(change) & breaches.keys() or needs_full_refresh(change, old, new):
                change.affects.append(new.unique_id)
            change.affects = list(dict.fromkeys(change.affects + self._broken_readers(change, new)))

    def _new_breaches(
        self, old: Dataset, breaches: dict[str, str], changes: list[Change]
    ) -> list[Change]:
        """New breaches that no column's change explains, as after an edit to the contract alone."""
        explained = set(contract_breaches(old, self._head.adapter))
        for change in changes:
            explained.add(normalize_name(change.column or ""))
            explained.add(normalize_name(change.after or ""))
        return [
            _broken_query(old.unique_id, breach)
            for name, breach in breaches.items()
            if name not in explained
        ]

    def _may_hide_a_change(self, dataset: Dataset, before: Lineage, after: Lineage) -> bool:
        """Whether columns that cannot be listed may have gone, and something may need them."""
        if not (dataset.children or self._checks.cover(dataset.unique_id)):
            return False
        if before.doubtful or after.doubtful or (before.open and before.stars != after.stars):
            return True
        old_names = {column.name.lower() for column in before.columns}
        new_names = {column.name.lower() for column in after.columns}
        return after.open and bool(old_names - new_names)

    def _new_faults(self, dataset: Dataset, before: Lineage) -> list[Change]:
        """How an edit breaks the model itself, as by reading a column that its parent never had."""
        unique_id = dataset.unique_id
        if unique_id not in self.edited:
            return []
        after = _lineage(dataset)
        already_missing = set(map(column_key, before.missing))
        absent = []
        for parent, name in after.missing:
            if column_key((parent, name)) in already_missing or self._had_column(parent, name):
                continue
            if self._head.subjects[parent].resource_type == "source":
                # The catalog may be out of date, so it proves nothing.
                self.unjudged[unique_id] = (
                    f"it reads '{name}', which its source neither declares nor has in the catalog"
                )
            else:
                absent.append(name)
        faults = [f"it reads '{name}', which does not exist" for name in dict.fromkeys(absent)]
        faults += [fault for fault in after.faults if fault not in before.faults]
        return [_broken_query(unique_id, fault) for fault in faults]

    def _had_column(self, unique_id: str, name: str) -> bool:
        old = self._old.get(unique_id)
        return old is not None and name.lower() in self._column_names(old)

    def _property_changes(self, old: Dataset, new: Dataset) -> Iterator[Change]:
        """The changes to a dataset's materialization, grain and key."""
        for kind, read_property in _PROPERTIES.items():
            before = read_property(old)
            after = read_property(new)
            if before == after:
                continue
            change = Change(dataset=new.unique_id, kind=kind, before=before, after=after)
            if kind == "materialization" and after == "ephemeral":  # It is no longer built.
                change.checks = self._checks.failed_by(change, None)
                change.affects = [
                    child.unique_id for child in new.children if isinstance(child, Exposure)
                ]
            else:
                change.checks = self._checks.failed_by(change, _lineage(new))
            yield change

    def _add_broken_keys_and_tests(self, losses: list[Change], dataset: Dataset) -> None:
        """Add to each lost column's change the keys and tests that need the column."""
        dependants_by_column = dependants(dataset)
        hook_names = names_in_hooks(dataset)
        tests_by_name = mentions(self._head, dataset)
        for change in losses:
            name = normalize_name(change.column or "")
            change.affects += dependants_by_column.get(name, ())
            if name in hook_names:
                self.unjudged.setdefault(change.dataset, f"a hook may read '{change.column}'")
            for test, certain in tests_by_name.get(name, ()):
                if certain:
                    change.affects.append(test.unique_id)
                else:
                    self.unjudged.setdefault(
                        change.dataset, f"the test '{test.name}' may read '{change.column}'"
                    )

    def _broken_readers(self, change: Change, dataset: Dataset) -> list[str]:
        if change.breaks_by_use or (change.kind == "retyped" and self._only_widens(change)):
            return []
        broken = []
        for reader in dataset.children:
            if isinstance(reader, Dataset):
                is_broken = reader.active and self._breaks(change, reader)
            else:
                is_broken = change.kind in _BREAK_READERS  # An exposure reads every column.
            if is_broken:
                broken.append(reader.unique_id)
        return broken

    def _only_widens(self, change: Change) -> bool:
        differences = compare_types(change.before or "", change.after or "", self._head.adapter)
        return all(difference.direction == "widens" for difference in differences)

    def _breaks(self, change: Change, reader: Dataset) -> bool:
        """Whether a change certainly breaks a reader. If that is unsure, the reader is unjudged."""
        old_reader = self._old.get(reader.unique_id, reader)
        before = _lineage(old_reader)
        after = _lineage(reader)
        is_edited = reader.unique_id in self.edited
        # A `*` that widens or narrows can unbalance a union.
        if not is_edited and set(after.faults) - set(before.faults):
            return change.kind in ("added", "removed")

        column = (change.column or "").lower()
        reads_it = change.dataset in self._parents_by_column(reader).get(column, ())
        if not reads_it and not after.faults and self._shifts_positions(change, after):
            self.unjudged.setdefault(
                reader.unique_id, "it takes columns by position or by pattern, and they change"
            )
        if change.kind not in _BREAK_READERS:
            return False

        # An unedited query may now seem to take the name from a parent whose columns are not known.
        if not reads_it and not is_edited:
            reads_it = change.dataset in self._parents_by_column(old_reader).get(column, ())
        is_unsure = after.certainty == "unknown" or after.doubtful
        if reads_it and not is_unsure and before.certainty != "exact":
            is_unsure = self._may_come_from_elsewhere(reader, (change.dataset, column))
        if is_unsure:
            reason = after.reason or before.reason
            self.unjudged.setdefault(
                reader.unique_id, f"it may read '{change.column}', and {reason}"
            )
            return False
        return reads_it

    def _shifts_positions(self, change: Change, reader: Lineage) -> bool:
        """Whether a change may move columns that a reader takes by position or by pattern."""
        if change.kind not in _SHIFT_POSITIONS or change.dataset not in reader.positional:
            return False
        return reader.certainty != "exact" or self._positions_changed(change.dataset)

    def _compare_positions(self, unique_id: str) -> bool:
        return positions_changed(_lineage(self._old[unique_id]), _lineage(self._new[unique_id]))

    def _may_come_from_elsewhere(self, reader: Dataset, column: ColumnRef) -> bool:
        """Whether a reader may take this column's name from another table, not fully known."""
        if column in self._missing_columns(reader):
            return False
        if _lineage(reader).open:
            return True
        owner, name = column
        other_parents = self._parents_by_column(reader).get(name, set()) - {owner}
        return any(
            parent in self._new and not _lineage(self._new[parent]).is_complete
            for parent in other_parents
        )


def _active_datasets(project: Project) -> dict[str, Dataset]:
    return {
        subject.unique_id: subject
        for subject in project.subjects.values()
        if isinstance(subject, Dataset) and subject.active
    }


def _broken_query(unique_id: str, fault: str) -> Change:
    return Change(dataset=unique_id, kind="query", after=fault, affects=[unique_id])


def _lineage(dataset: Dataset) -> Lineage:
    assert dataset.lineage
    return dataset.lineage


def _column_names(dataset: Dataset) -> set[str]:
    return {column.name.lower() for column in _lineage(dataset).columns}


def _missing_columns(dataset: Dataset) -> set[ColumnRef]:
    return set(map(column_key, _lineage(dataset).missing))


def _parents_by_column(dataset: Dataset) -> dict[str, set[str]]:
    """For each column name that a dataset reads, the parents that it reads it from."""
    parents: dict[str, set[str]] = {}
    for parent, name in map(column_key, _lineage(dataset).reads):
        parents.setdefault(name, set()).add(parent)
    return parents


def _changed_names(change: Change) -> set[str]:
    """The changed column's name and, if it was renamed, its new one."""
    names = {normalize_name(change.column or "")}
    if change.kind == "renamed":
        names.add(normalize_name(change.after or ""))
    return names


def _shape(dataset: Dataset) -> object:
    """What a renamed dataset keeps, or None if too little is known to recognise it by."""
    columns = tuple((column.name, column.parents) for column in _lineage(dataset).columns)
    return (type(dataset), columns) if columns else None


def _materialization(dataset: Dataset) -> str | None:
    return dataset.materialization if isinstance(dataset, Model) else None


def _grain(dataset: Dataset) -> str | None:
    return dataset.grain.lower() if isinstance(dataset, Model) and dataset.grain else None


def _key(dataset: Dataset) -> str | None:
    first_tested = min(map(sorted, tested_keys(dataset)), default=())
    names = primary_key(dataset) or dataset.load.merge_key or dataset.business_key or first_tested
    return ", ".join(sorted(map(normalize_name, names))) or None


_PROPERTIES: dict[Kind, Callable[[Dataset], str | None]] = {
    "materialization": _materialization,
    "grain": _grain,
    "key": _key,
}
