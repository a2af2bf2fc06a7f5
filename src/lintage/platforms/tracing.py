"""Giving every dataset its `lineage`, in graph order, so that `select *` resolves."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct, field

from lintage.lineage.cache import LineageCache
from lintage.model import CatalogColumn, Dataset, Model, Project, Subject
from lintage.model.graph import components
from lintage.model.lineage import Lineage, TracedColumn
from lintage.platforms.dbt.origin import ManifestOrigin

# Is told how many queries are done, of how many.
Progress = Callable[[int, int], None]


class Tracing(Struct, kw_only=True):
    """How to trace. Two projects that are to be compared must be traced alike."""

    use_compiled: bool = True
    render_anyway: set[str] = set()
    # Whether a model that cannot be traced may take its columns from the catalog.
    use_model_catalog: bool = True
    # In place of the project's own catalog and vars.
    catalog: Mapping[str, list[CatalogColumn]] | None = None
    variables: dict[str, Any] | None = None
    cache: LineageCache = field(default_factory=LineageCache)
    progress: Progress | None = None

    def catalog_columns(self, dataset: Dataset) -> list[CatalogColumn] | None:
        return (
            dataset.catalog_columns if self.catalog is None else self.catalog.get(dataset.unique_id)
        )


def trace_project(project: Project, tracing: Tracing) -> None:
    datasets = [it for it in project.subjects.values() if isinstance(it, Dataset)]
    if not isinstance(project.origin, ManifestOrigin):
        for dataset in datasets:
            dataset.lineage = _declared(dataset)
        return
    from lintage.platforms.dbt.lineage import trace_levels

    trace_levels(project, _levels(datasets), tracing)


def _levels(datasets: list[Dataset]) -> list[list[Dataset]]:
    """Each level reads only earlier ones. The members of a cycle find each other untraced."""
    depth: dict[Subject, int] = {}
    levels: list[list[Dataset]] = []
    for group in components(list[Subject](datasets), lambda subject: subject.parents):
        at = max(
            (depth[it] + 1 for member in group for it in member.parents if it in depth), default=0
        )
        depth |= dict.fromkeys(group, at)
        levels += [[] for _ in range(at + 1 - len(levels))]
        levels[at] += [member for member in group if isinstance(member, Dataset)]
    return levels


def _declared(dataset: Dataset) -> Lineage:
    """On platforms where the metadata is the truth, and SQL is made from it."""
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
