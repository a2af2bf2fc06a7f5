"""Which live checks a change would fail."""

from collections.abc import Iterable

from lintage.checks.datasets import find_dataset
from lintage.checks.definitions import (
    AnyCheck,
    ColumnCheck,
    ColumnCount,
    PrimaryKey,
    SchemaCheck,
    dataset_of,
)
from lintage.diff.records import Change
from lintage.errors import LintageError
from lintage.lineage.types import compare_types
from lintage.model import Project
from lintage.model.lineage import Lineage


class Guards:
    def __init__(self, checks: Iterable[AnyCheck], base: Project, head: Project) -> None:
        self._adapter = head.adapter
        self._on: dict[str, list[tuple[AnyCheck, list[str]]]] = {}
        for check in (check for check in checks if not check.paused):
            own = list(
                getattr(check, "columns", None) or filter(None, [getattr(check, "column", None)])
            )
            ends = [
                (dataset_of(check), own),
                (getattr(check, "to", None), [getattr(check, "to_column", None) or "".join(own)]),
            ]
            for reference, columns in ends:
                if reference and (unique_id := _resolve(reference, head, base)):
                    self._on.setdefault(unique_id, []).append(
                        (check, [it.lower() for it in columns])
                    )

    def covers(self, dataset: str) -> bool:
        return dataset in self._on

    def failed_by(self, change: Change, now: Lineage | None) -> list[str]:
        """`now` is the dataset's lineage after the change, or None if it is no longer built."""
        return [
            check.name
            for check, columns in self._on.get(change.dataset, ())
            if now is None or self._fails(check, columns, change, now)
        ]

    def _fails(self, check: AnyCheck, columns: list[str], change: Change, now: Lineage) -> bool:
        name, kind = (change.column or "").lower(), change.kind
        exact = isinstance(check, SchemaCheck) and check.allowance.startswith("EXACT")
        if isinstance(check, ColumnCount):
            low, high = check.bounds
            within = (low or 0) <= len(now.columns) <= (float("inf") if high is None else high)
            return kind in ("added", "removed") and not (now.open or within)
        if kind in ("removed", "renamed") and name in columns:
            return True
        if kind in ("added", "renamed"):
            return exact and (name if kind == "added" else str(change.after).lower()) not in columns
        if kind == "retyped" and isinstance(check, SchemaCheck | ColumnCheck) and name in columns:
            types = (
                list(check.columns.values())
                if isinstance(check, SchemaCheck)
                else [check.column_type]
            )
            expected = types[columns.index(name)]
            found = compare_types(expected, change.after or "", self._adapter) if expected else []
            return any(not (check.allow_widening and it.direction == "widens") for it in found)
        if kind == "reordered" and isinstance(check, SchemaCheck):
            order = [it.name.lower() for it in now.columns if it.name.lower() in columns]
            return check.allowance == "EXACT_MATCH_ORDERED_COLUMNS" and order != [
                it for it in columns if it in order
            ]
        if kind == "key" and isinstance(check, PrimaryKey):
            return not set((change.after or "").split(", ")) <= set(columns) and set(
                str(change.before).split(", ")
            ) == set(columns)
        return False


def _resolve(reference: str, *projects: Project) -> str | None:
    for project in projects:
        try:
            return find_dataset(project, reference).unique_id
        except LintageError:
            continue
    return None
