"""Comparing two traced projects. A change breaks what remains and depends on what changed."""

from collections.abc import Iterator, Sequence
from functools import cache

from lintage.checks.types import AnyCheck
from lintage.diff.columns import column_changes, moved
from lintage.diff.guards import Guards
from lintage.diff.promises import contract_breaches, needs_full_refresh
from lintage.diff.records import Change
from lintage.diff.spread import spread
from lintage.diff.state import logic
from lintage.lineage.types import compare_types
from lintage.model import Dataset, Exposure, Model, Project, Subject, normalize_name
from lintage.model.column_graph import column_key
from lintage.model.keys import dependants, primary_key, tested_keys
from lintage.model.lineage import Lineage
from lintage.model.mentions import in_hooks, mentions

_LOST = ("removed", "renamed")


class Comparison:
    def __init__(self, base: Project, head: Project, checks: Sequence[AnyCheck]) -> None:
        self._base, self._head = base, head
        self._guards = Guards(checks, base, head)
        self._was, self._now = (
            {
                it.unique_id: it
                for it in side.subjects.values()
                if isinstance(it, Dataset) and it.active
            }
            for side in (base, head)
        )
        self._edited = {
            unique_id
            for unique_id, it in self._now.items()
            if unique_id not in self._was or logic(it) != logic(self._was[unique_id])
        }
        # Each is asked again for every changed column, of which a wide table has thousands.
        self._columns, self._reads = cache(_column_names), cache(_reads)
        self._missing = cache(lambda it: set(map(column_key, _lineage(it).missing)))
        self._moved = cache(lambda it: moved(_lineage(self._was[it]), _lineage(self._now[it])))
        self.unjudged: dict[str, str] = {}
        self.changes = list(self._dataset_changes())
        for unique_id, dataset in self._now.items():
            self.changes += self._changes_within(self._was.get(unique_id), dataset)
        spread(self.changes, self._was, self._now)

    def _dataset_changes(self) -> Iterator[Change]:
        added = {unique_id: it for unique_id, it in self._now.items() if unique_id not in self._was}
        by_shape = {shape: it for it in added.values() if (shape := _shape(it))}
        for unique_id, old in self._was.items():
            if unique_id in self._now:
                continue
            change = Change(dataset=unique_id, kind="removed")
            if successor := by_shape.pop(_shape(old), None):
                change.kind, change.before, change.after = (
                    "renamed",
                    old.display_name,
                    successor.display_name,
                )
                del added[successor.unique_id]
            change.affects = [it.unique_id for it in old.children if self._still_reads(it, old)]
            change.checks = self._guards.failed_by(change, None)
            yield change
        yield from (Change(dataset=unique_id, kind="added") for unique_id in added)

    def _still_reads(self, reader: Subject, gone: Dataset) -> bool:
        if not (now := self._head.subjects.get(reader.unique_id)) or not now.get("active", True):
            return False
        named = {*now.depends_on["nodes"], *map(str.lower, now.get("missing_inputs", ()))}
        return gone.unique_id in named or gone.display_name.lower() in named

    def _changes_within(self, old: Dataset | None, new: Dataset) -> list[Change]:
        unique_id, now = new.unique_id, _lineage(new)
        was = _lineage(old) if old else Lineage(certainty="exact")
        changes = self._new_faults(new, was)
        if old is None:
            return changes
        if "unknown" in (was.certainty, now.certainty):
            if unique_id in self._edited:
                self.unjudged[unique_id] = f"it changed, and {now.reason or was.reason}"
            return changes + list(self._described_changes(old, new))
        if unique_id in self._edited and self._hides_a_change(new, was, now):
            self.unjudged[unique_id] = f"it changed, and {now.reason or was.reason}"

        adapter = self._head.adapter
        found = list(column_changes(unique_id, was, now, adapter))
        breaches = contract_breaches(new, adapter)
        for change in found:
            change.inherited = unique_id not in self._edited and new.get("raw_code") is not None
            change.checks = self._guards.failed_by(change, now)
        if lost := [it for it in found if it.kind in _LOST]:
            self._judge_by_metadata(lost, new)
        for change in found:
            if _names(change) & breaches.keys() or needs_full_refresh(change, old, new):
                change.affects.append(unique_id)
            change.affects = list(dict.fromkeys(change.affects + self._readers_of(change, new)))
        if breaches:
            # An edit to the contract alone changes no column.
            known = {normalize_name(name or "") for it in found for name in (it.column, it.after)}
            known |= contract_breaches(old, adapter).keys()
            changes += [
                Change(dataset=unique_id, kind="query", after=breach, affects=[unique_id])
                for name, breach in breaches.items()
                if name not in known
            ]
        if found and (was.doubtful or now.doubtful):
            if any(it.affects or it.checks for it in found):
                self.unjudged[unique_id] = (
                    f"its columns seem to change, but {now.reason or was.reason}"
                )
            found = []
        return [*changes, *found, *self._described_changes(old, new)]

    def _hides_a_change(self, dataset: Dataset, was: Lineage, now: Lineage) -> bool:
        """Whether columns that cannot be listed may have gone, and be missed."""
        depended_on = bool(dataset.children) or self._guards.covers(dataset.unique_id)
        lost = {it.name.lower() for it in was.columns} - {it.name.lower() for it in now.columns}
        unlisted = (was.open and was.stars != now.stars) or (now.open and bool(lost))
        return depended_on and (unlisted or was.doubtful or now.doubtful)

    def _new_faults(self, dataset: Dataset, was: Lineage) -> list[Change]:
        """An edit that reads a column which its parent never had breaks the model itself."""
        now, unique_id = _lineage(dataset), dataset.unique_id
        if unique_id not in self._edited:
            return []
        old_missing = set(map(column_key, was.missing))
        absent = []
        for parent, name in (it for it in now.missing if column_key(it) not in old_missing):
            if not self._never_had(parent, name):
                continue
            if self._head.subjects[parent].resource_type == "source":
                # The catalog may be out of date, so it proves nothing.
                self.unjudged[unique_id] = (
                    f"it reads '{name}', which its source neither declares nor has in the catalog"
                )
            else:
                absent.append(name)
        faults = [f"it reads '{name}', which does not exist" for name in dict.fromkeys(absent)]
        faults += [fault for fault in now.faults if fault not in was.faults]
        return [
            Change(dataset=unique_id, kind="query", after=it, affects=[unique_id]) for it in faults
        ]

    def _never_had(self, unique_id: str, name: str) -> bool:
        old = self._was.get(unique_id)
        return not old or name.lower() not in self._columns(old)

    def _described_changes(self, old: Dataset, new: Dataset) -> Iterator[Change]:
        for kind, read in (("materialization", _materialization), ("grain", _grain), ("key", _key)):
            if (before := read(old)) != (after := read(new)):
                change = Change(dataset=new.unique_id, kind=kind, before=before, after=after)  # type: ignore[arg-type]
                unbuilt = kind == "materialization" and after == "ephemeral"
                change.checks = self._guards.failed_by(change, None if unbuilt else _lineage(new))
                change.affects = [
                    it.unique_id for it in new.children if unbuilt and isinstance(it, Exposure)
                ]
                yield change

    def _judge_by_metadata(self, lost: list[Change], dataset: Dataset) -> None:
        """Add the keys and tests that need each lost column."""
        needs, hooked, named = dependants(dataset), in_hooks(dataset), mentions(self._head, dataset)
        for change in lost:
            name = normalize_name(change.column or "")
            change.affects += needs.get(name, ())
            if name in hooked:
                self.unjudged.setdefault(change.dataset, f"a hook may read '{change.column}'")
            for test, certain in named.get(name, ()):
                if certain:
                    change.affects.append(test.unique_id)
                else:
                    self.unjudged.setdefault(
                        change.dataset, f"the test '{test.name}' may read '{change.column}'"
                    )

    def _readers_of(self, change: Change, dataset: Dataset) -> list[str]:
        if change.kind == "retyped" and all(
            it.direction == "widens"
            for it in compare_types(change.before or "", change.after or "", self._head.adapter)
        ):
            return []
        affected = []
        for reader in dataset.children:
            if not isinstance(reader, Dataset):
                affected += [reader.unique_id] * (change.kind in (*_LOST, "retyped"))
            elif reader.active and self._breaks(reader, change):
                affected.append(reader.unique_id)
        return affected

    def _breaks(self, reader: Dataset, change: Change) -> bool:
        old, ref = (
            self._was.get(reader.unique_id, reader),
            column_key((change.dataset, change.column or "")),
        )
        was, now = _lineage(old), _lineage(reader)
        # A `*` that widens or narrows can unbalance a union.
        if reader.unique_id not in self._edited and set(now.faults) - set(was.faults):
            return change.kind in ("added", "removed")
        shifts = change.kind in (*_LOST, "reordered") and (
            now.certainty != "exact" or self._moved(change.dataset)
        )
        read_from = self._reads(reader).get(ref[1], set())
        judged = bool(now.faults) or change.dataset in read_from
        if shifts and change.dataset in now.positional and not judged:
            self.unjudged.setdefault(
                reader.unique_id, "it takes columns by position or by pattern, and they change"
            )
        if change.kind not in (*_LOST, "retyped"):
            return False
        # An unedited query may now seem to take the name from a parent whose columns are not known.
        reads = change.dataset in read_from or (
            reader.unique_id not in self._edited
            and change.dataset in self._reads(old).get(ref[1], ())
        )
        named_elsewhere = now.open or any(
            it != change.dataset and it in self._now and not _lineage(self._now[it]).is_complete
            for it in read_from
        )
        unsure = (
            now.certainty == "unknown"
            or now.doubtful
            or (
                reads
                and was.certainty != "exact"
                and named_elsewhere
                and ref not in self._missing(reader)
            )
        )
        if unsure:
            self.unjudged.setdefault(
                reader.unique_id, f"it may read '{change.column}', and {now.reason or was.reason}"
            )
        return reads and not unsure


def _lineage(dataset: Dataset) -> Lineage:
    assert dataset.lineage
    return dataset.lineage


def _column_names(dataset: Dataset) -> set[str]:
    return {it.name.lower() for it in _lineage(dataset).columns}


def _reads(dataset: Dataset) -> dict[str, set[str]]:
    """By a column's name, the parents that it is read from."""
    found: dict[str, set[str]] = {}
    for parent, name in map(column_key, _lineage(dataset).reads):
        found.setdefault(name, set()).add(parent)
    return found


def _names(change: Change) -> set[str]:
    """A renamed column has two."""
    after = [change.after] if change.kind == "renamed" else []
    return {normalize_name(name or "") for name in (change.column, *after)}


def _shape(dataset: Dataset) -> object:
    """What a renamed dataset keeps. Nothing, if too little is known to recognise it by."""
    columns = tuple((it.name, it.parents) for it in _lineage(dataset).columns)
    return (type(dataset), columns) if columns else None


def _materialization(dataset: Dataset) -> str | None:
    return dataset.materialization if isinstance(dataset, Model) else None


def _grain(dataset: Dataset) -> str | None:
    return dataset.grain.lower() if isinstance(dataset, Model) and dataset.grain else None


def _key(dataset: Dataset) -> str | None:
    tested = sorted(map(sorted, tested_keys(dataset)))
    names = (
        primary_key(dataset)
        or dataset.load.merge_key
        or dataset.business_key
        or next(iter(tested), ())
    )
    return ", ".join(sorted(map(normalize_name, names))) or None
