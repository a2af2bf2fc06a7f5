"""Lineage on platforms where the metadata is the truth, and SQL is made from it."""

from collections.abc import Iterable, Iterator

from lintage.model import Column, Dataset, Model
from lintage.model.lineage import ColumnRef, Lineage, TracedColumn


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
    if isinstance(dataset, Model):
        reads |= dict.fromkeys(_named_in_text(dataset))
        if dataset.hand_written or (dataset.parents and not reads):
            reason = "it does not declare where its columns come from"
    return Lineage(
        certainty="approximate" if reason else "exact",
        reason=reason,
        columns=columns,
        reads=tuple(reads),
        missing=_references(inactive_parents),
    )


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
