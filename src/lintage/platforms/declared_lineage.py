"""Lineage on platforms where the metadata is the truth, and SQL is made from it."""

from collections.abc import Iterable, Iterator

from lintage.model import Column, Dataset, Model, Project
from lintage.model.lineage import ColumnRef, Lineage, LogicChange, TracedColumn


def declared_lineage(dataset: Dataset) -> Lineage:
    if not dataset.columns:
        return Lineage(certainty="unknown", reason="it declares no columns", open=True)
    active_columns = [column for column in dataset.columns if column.active]
    columns = tuple(
        TracedColumn(column.name, column.data_type, _references(column.parents))
        for column in active_columns
    )
    reads = dict.fromkeys(parent for column in columns for parent in column.parents)
    inactive_parents = [
        parent for column in active_columns for parent in column.parents if not parent.active
    ]
    reason = None
    row_reads = tuple(_named_in_text(dataset)) if isinstance(dataset, Model) else ()
    if isinstance(dataset, Model):
        reads |= dict.fromkeys(row_reads)
        if dataset.hand_written or (dataset.parents and not reads):
            reason = "it does not declare where its columns come from"
    return Lineage(
        certainty="approximate" if reason else "exact",
        reason=reason,
        columns=columns,
        reads=tuple(reads),
        row_reads=row_reads,
        missing=_references(inactive_parents),
    )


def declared_changes(base: Project, head: Project) -> dict[str, list[LogicChange]]:
    """The columns that are now declared to come from other columns."""
    changes: dict[str, list[LogicChange]] = {}
    for unique_id, dataset in head.subjects.items():
        old = base.subjects.get(unique_id)
        if isinstance(dataset, Model) and isinstance(old, Model):
            before = _origins(old)
            for name, after in _origins(dataset).items():
                if before.get(name, after) != after:
                    changes.setdefault(unique_id, []).append(LogicChange(name, before[name], after))
    return changes


def _origins(model: Model) -> dict[str, str | None]:
    """For each column, those that it comes from, as text."""
    return {
        column.name.lower(): ", ".join(sorted(map(_qualified_name, column.parents))) or None
        for column in model.columns
        if column.active
    }


def _qualified_name(column: Column) -> str:
    return f"{column.dataset.display_name if column.dataset else ''}.{column.name.lower()}"


def _references(columns: Iterable[Column]) -> tuple[ColumnRef, ...]:
    # This runs for every column, and a list is quicker to build than a generator.
    return tuple([(column.dataset.unique_id, column.name) for column in columns if column.dataset])


def _named_in_text(model: Model) -> Iterator[ColumnRef]:
    """The parents' columns that joins, filters and expressions name. Free text has no edges."""
    if not model.mentions:
        return
    for parent in model.parents:
        if isinstance(parent, Dataset):
            for column in parent.columns:
                if column.name.lower() in model.mentions:
                    yield parent.unique_id, column.name
