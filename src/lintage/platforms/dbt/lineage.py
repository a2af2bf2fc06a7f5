"""Tracing a dbt project's models: from the cache, or else on every core."""

import csv
import os
from collections.abc import Mapping, Sequence
from typing import Any, Self

from msgspec import Struct, field
from msgspec.structs import replace

from lintage.lineage.cache import LineageCache, cache_file
from lintage.lineage.inputs import Parent
from lintage.lineage.workers import Workers
from lintage.model import CatalogColumn, Dataset, Model, Project, Seed, Snapshot, Source, Subject
from lintage.model.graph import components
from lintage.model.lineage import Lineage, TracedColumn
from lintage.platforms.dbt.jinja.limits import TIMED_OUT
from lintage.platforms.dbt.queries import Job, Queries
from lintage.platforms.dbt.templates import Templates, origin_of, project_vars
from lintage.platforms.reader import Progress

_SNAPSHOT_COLUMNS = ("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to")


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

    @classmethod
    def cached_beside(cls, project: Project, progress: Progress | None) -> Self:
        return cls(cache=LineageCache(cache_file(project.folder or ".")), progress=progress)

    def catalog_columns(self, dataset: Dataset) -> list[CatalogColumn] | None:
        return (
            dataset.catalog_columns if self.catalog is None else self.catalog.get(dataset.unique_id)
        )


def trace_project(project: Project, tracing: Tracing) -> None:
    """Give every dataset its `lineage`, in graph order, so that `select *` resolves."""
    datasets = [subject for subject in project.subjects.values() if isinstance(subject, Dataset)]
    trace_levels(project, _levels(datasets), tracing)


def trace_levels(project: Project, levels: Sequence[Sequence[Dataset]], tracing: Tracing) -> None:
    variables = project_vars(project) if tracing.variables is None else tracing.variables
    templates, cache = Templates(project, variables), tracing.cache
    done, total = 0, sum(_has_query(dataset) for level in levels for dataset in level)

    with Workers(Queries(project, templates).trace) as workers:
        for level in levels:
            due: list[tuple[Dataset, str, Job]] = []
            for dataset in level:
                if not (isinstance(dataset, Model | Snapshot) and _has_query(dataset)):
                    dataset.lineage = _unqueried(project, dataset, tracing)
                    continue
                job = _job(project, dataset, tracing)
                # Most results owe nothing to the catalog, and so also serve a run without one.
                plain = replace(job, built=())
                key = cache.key(project.adapter, plain, templates.fingerprint(dataset))
                cached = cache.get(key)
                if not (cached and job.agrees_with(cached)):
                    cached = cache.get(cache.key(key, job.built))
                if cached:
                    dataset.lineage, done = _finished(dataset, cached, tracing), done + 1
                else:
                    due.append((dataset, key, job))
            for (dataset, key, job), lineage in zip(
                due, workers.map([job for *_, job in due]), strict=True
            ):
                if lineage.reason != TIMED_OUT:
                    cache.put(
                        key if job.agrees_with(lineage) else cache.key(key, job.built), lineage
                    )
                dataset.lineage, done = _finished(dataset, lineage, tracing), done + 1
                if tracing.progress:
                    tracing.progress(done, total)
    cache.save()


def snapshot_columns(snapshot: Snapshot) -> list[str]:
    """Those that dbt adds to the query's."""
    config = snapshot.config
    names = config.get("snapshot_meta_column_names") or {}
    added = _SNAPSHOT_COLUMNS + ("dbt_is_deleted",) * (config.get("hard_deletes") == "new_record")
    return [names.get(it) or it for it in added]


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


def _has_query(dataset: Dataset) -> bool:
    return (
        isinstance(dataset, Model | Snapshot)
        and dataset.language == "sql"
        and bool(dataset.raw_code)
    )


def _job(project: Project, model: Model | Snapshot, tracing: Tracing) -> Job:
    parents = tuple(_as_parent(it, it.lineage) for it in model.parents if isinstance(it, Dataset))
    compiled = (
        origin_of(project).compiled_code(model.unique_id)
        if tracing.use_compiled and model.unique_id not in tracing.render_anyway
        else None
    )
    built = tracing.catalog_columns(model) if compiled and tracing.use_model_catalog else None
    return Job(_as_parent(model, None), parents, compiled, tuple(it.name for it in built or ()))


def _as_parent(dataset: Dataset, lineage: Lineage | None) -> Parent:
    columns = tuple((column.name, column.type) for column in lineage.columns) if lineage else ()
    where = dataset.database, dataset.schema, dataset.alias or dataset.name, dataset.relation_name
    return Parent(dataset.unique_id, *where, columns, bool(lineage and lineage.is_complete))


def _finished(dataset: Dataset, lineage: Lineage, tracing: Tracing) -> Lineage:
    if lineage.certainty == "unknown":
        return _from_catalog(dataset, lineage, tracing)
    if lineage.missing:
        # Where a source's YAML has a column and the catalog does not, either may be out of date.
        declared = {
            (source.unique_id, column.name.lower())
            for source in dataset.parents
            if isinstance(source, Source)
            for column in source.columns
        }
        missing = tuple(it for it in lineage.missing if (it[0], it[1].lower()) not in declared)
        lineage = replace(lineage, missing=missing)
    if not isinstance(dataset, Snapshot):
        return lineage
    columns = (*lineage.columns, *map(TracedColumn, snapshot_columns(dataset)))
    # It keeps every version of a row, so the query's grain is not the table's.
    return replace(lineage, columns=columns, grain=None)


def _unqueried(project: Project, dataset: Dataset, tracing: Tracing) -> Lineage:
    if isinstance(dataset, Model | Snapshot):
        reason = "it is not SQL" if dataset.raw_code else "its code is in another project"
        return _from_catalog(
            dataset, Lineage(certainty="unknown", reason=reason, open=True), tracing
        )
    built = tuple(TracedColumn(it.name, it.type) for it in tracing.catalog_columns(dataset) or ())
    if isinstance(dataset, Seed) and (header := _seed_header(project, dataset)):
        types = {column.name.lower(): column.type for column in built}
        return Lineage(
            certainty="exact",
            columns=tuple(TracedColumn(it, types.get(it.lower())) for it in header),
        )
    if built:
        return Lineage(certainty="exact", columns=built)
    if declared := tuple(
        TracedColumn(it.name.strip('"`')) for it in dataset.columns if "." not in it.name
    ):
        return Lineage(
            certainty="approximate",
            reason="no catalog lists all its columns",
            columns=declared,
            open=True,
        )
    return Lineage(
        certainty="unknown", reason="it is in no catalog, and declares no columns", open=True
    )


def _from_catalog(model: Dataset, unknown: Lineage, tracing: Tracing) -> Lineage:
    """The catalog can name the columns, though not what they come from or what the query reads."""
    built = tracing.catalog_columns(model) if tracing.use_model_catalog else None
    columns = tuple(TracedColumn(it.name, it.type) for it in built or ())
    return replace(unknown, columns=columns, open=True)


def _seed_header(project: Project, seed: Seed) -> list[str]:
    if not project.folder or seed.package_name != project.name:
        return []
    try:
        path = os.path.join(project.folder, seed.original_file_path)
        with open(path, encoding="utf-8-sig", newline="") as file:
            return next(csv.reader(file, delimiter=seed.config.get("delimiter") or ","), [])
    except (OSError, UnicodeError, csv.Error, TypeError):
        return []  # The catalog, or the YAML, will have to do.
