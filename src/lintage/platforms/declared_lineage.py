"""Lineage on platforms where the metadata is the truth, and SQL is made from it."""

from lintage.model import Dataset, Model
from lintage.model.lineage import Lineage, TracedColumn


def declared_lineage(dataset: Dataset) -> Lineage:
    if not dataset.columns:
        return Lineage(certainty="unknown", reason="it declares no columns", open=True)
    columns = tuple(
        TracedColumn(
            it.name,
            it.data_type,
            tuple(
                (parent.dataset.unique_id, parent.name) for parent in it.parents if parent.dataset
            ),
        )
        for it in dataset.columns
        if it.active
    )
    reads = dict.fromkeys(parent for column in columns for parent in column.parents)
    inactive = [
        it for column in dataset.columns if column.active for it in column.parents if not it.active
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
        missing=tuple((it.dataset.unique_id, it.name) for it in inactive if it.dataset),
    )


def _named_in_text(model: Model) -> list[tuple[str, str]]:
    """Joins, filters and expressions are free text, which has no edge to the columns it names."""
    return [
        (parent.unique_id, column.name)
        for parent in (model.parents if model.mentions else ())
        if isinstance(parent, Dataset)
        for column in parent.columns
        if column.name.lower() in model.mentions
    ]
