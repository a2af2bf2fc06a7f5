"""Walking traced columns across a project. Names are matched in any letter case."""

from collections import Counter
from collections.abc import Iterable

from lintage.model.datasets import Dataset
from lintage.model.graph import steps_from
from lintage.model.lineage import ColumnRef, Lineage, TracedColumn
from lintage.model.project import Project


def column_key(ref: ColumnRef) -> ColumnRef:
    return ref[0], ref[1].lower()


class ColumnGraph:
    """Which columns feed which, across the whole project.

    Make it with `project.derived(ColumnGraph)`, once the project has been traced.
    """

    def __init__(self, project: Project) -> None:
        self._columns: dict[ColumnRef, TracedColumn] = {}
        self._children: dict[ColumnRef, list[ColumnRef]] = {}
        self._readers: dict[ColumnRef, list[str]] = {}
        for unique_id, subject in project.subjects.items():
            if isinstance(subject, Dataset) and subject.lineage:
                self._add(unique_id, subject.lineage)

    def _add(self, unique_id: str, lineage: Lineage) -> None:
        for column in lineage.columns:
            self._columns[unique_id, column.name.lower()] = column
            for parent in column.parents:
                self._children.setdefault(column_key(parent), []).append((unique_id, column.name))
        for ref in lineage.reads:
            self._readers.setdefault(column_key(ref), []).append(unique_id)

    def column(self, ref: ColumnRef) -> TracedColumn | None:
        return self._columns.get(column_key(ref))

    def up(self, ref: ColumnRef) -> Iterable[ColumnRef]:
        """The columns that directly feed this one."""
        column = self.column(ref)
        return column.parents if column else ()

    def down(self, ref: ColumnRef) -> Iterable[ColumnRef]:
        """The columns that this one directly feeds."""
        return self._children.get(column_key(ref), ())

    def readers(self, ref: ColumnRef) -> list[str]:
        """The datasets whose queries name the column, if only to join, filter or group."""
        return self._readers.get(column_key(ref), [])

    def reach(self, ref: ColumnRef, *, upstream: bool) -> list[ColumnRef]:
        """Every column upstream or downstream of this one, the nearest first."""
        return list(steps_from(ref, self.up if upstream else self.down))


def describe_coverage(datasets: Iterable[Dataset]) -> str:
    counts = Counter(dataset.lineage.certainty for dataset in datasets if dataset.lineage)
    parts = ", ".join(
        f"{counts[certainty]:,} {certainty}" for certainty in ("exact", "approximate", "unknown")
    )
    return f"Columns of {counts.total():,} models traced: {parts}."
