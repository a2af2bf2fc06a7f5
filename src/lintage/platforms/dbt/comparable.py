"""Tracing two states of a dbt project alike.

Whatever only one side has, such as compiled SQL or a catalog, must not pass for a change.
"""

from lintage.model import CatalogColumn, Dataset, Model, Project, Seed, Snapshot, Source
from lintage.platforms.dbt.lineage import Tracing, trace_project
from lintage.platforms.dbt.templates import origin_of, project_vars
from lintage.platforms.reader import Progress


def trace_alike(base: Project, head: Project, progress: Progress | None) -> None:
    tracing = Tracing.cached_beside(head, progress)
    tracing.use_model_catalog = False
    tracing.render_anyway = _compiled(base) ^ _compiled(head)
    catalog: dict[str, list[CatalogColumn]] = {}
    for project in (base, head):
        for unique_id, subject in project.subjects.items():
            # A seed that changed is not what any catalog says.
            if isinstance(subject, Source) or (
                isinstance(subject, Seed) and _same_seed(unique_id, base, head)
            ):
                catalog |= {unique_id: columns} if (columns := subject.catalog_columns) else {}
    tracing.catalog = catalog
    tracing.variables = project_vars(head if head.folder else base)
    trace_project(head, tracing)

    for unique_id, seed in base.subjects.items():
        now = head.subjects.get(unique_id)
        if isinstance(seed, Seed) and isinstance(now, Dataset) and now.lineage:
            if _same_seed(unique_id, base, head) and now.lineage.is_complete:
                catalog[unique_id] = [CatalogColumn(it.name, it.type) for it in now.lineage.columns]
            elif columns := seed.catalog_columns:
                catalog[unique_id] = columns
    tracing.variables = project_vars(base) if base.folder else tracing.variables
    trace_project(base, tracing)
    # A catalog describes some earlier build, so rules must not judge either side by it.
    for project in (base, head):
        origin_of(project).forget_catalog()


def _compiled(project: Project) -> set[str]:
    return {
        unique_id
        for unique_id, it in project.subjects.items()
        if isinstance(it, Model | Snapshot) and origin_of(project).compiled_code(unique_id)
    }


def _same_seed(unique_id: str, base: Project, head: Project) -> bool:
    old, new = base.subjects.get(unique_id), head.subjects.get(unique_id)
    return bool(old and new and old.raw.get("checksum") == new.raw.get("checksum"))
