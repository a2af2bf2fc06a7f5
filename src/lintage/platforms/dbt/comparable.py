"""Tracing two states of a dbt project alike.

Whatever only one side has, such as compiled SQL or a catalog, must not pass for a change.
"""

from lintage.model import CatalogColumn, Dataset, Model, Project, Seed, Snapshot, Source
from lintage.platforms.dbt.lineage import Tracing, trace_project
from lintage.platforms.dbt.surroundings import surroundings_of
from lintage.platforms.dbt.templates import origin_of


def trace_alike(base: Project, head: Project, tracing: Tracing) -> None:
    catalog = _shared_catalog(base, head)
    around_base, around_head = surroundings_of(base), surroundings_of(head)
    tracing.use_model_catalog = False
    tracing.render_anyway = _compiled_ids(base) ^ _compiled_ids(head)
    tracing.catalog = catalog
    tracing.surroundings = around_head.completed_by(around_base)
    trace_project(head, tracing)

    tracing.catalog = catalog | _base_seed_columns(base, head)
    tracing.surroundings = around_base.completed_by(around_head)
    trace_project(base, tracing)

    # A catalog describes some earlier build, so rules must not judge either side by it.
    for project in (base, head):
        origin_of(project).forget_catalog()


def _shared_catalog(base: Project, head: Project) -> dict[str, list[CatalogColumn]]:
    """The columns of sources and unchanged seeds, from either side's catalog."""
    catalog = {}
    for project in (base, head):
        for unique_id, subject in project.subjects.items():
            if not isinstance(subject, Source | Seed):
                continue
            # A seed that changed is not what any catalog says.
            if isinstance(subject, Seed) and not _same_seed(unique_id, base, head):
                continue
            if columns := subject.catalog_columns:
                catalog[unique_id] = columns
    return catalog


def _base_seed_columns(base: Project, head: Project) -> dict[str, list[CatalogColumn]]:
    """The columns of the base's seeds. An unchanged seed takes those traced for the head."""
    catalog = {}
    for unique_id, seed in base.subjects.items():
        head_seed = head.subjects.get(unique_id)
        if isinstance(seed, Seed) and isinstance(head_seed, Dataset) and head_seed.lineage:
            if _same_seed(unique_id, base, head) and head_seed.lineage.is_complete:
                catalog[unique_id] = [
                    CatalogColumn(column.name, column.type) for column in head_seed.lineage.columns
                ]
            elif columns := seed.catalog_columns:
                catalog[unique_id] = columns
    return catalog


def _compiled_ids(project: Project) -> set[str]:
    return {
        unique_id
        for unique_id, subject in project.subjects.items()
        if isinstance(subject, Model | Snapshot) and origin_of(project).compiled_code(unique_id)
    }


def _same_seed(unique_id: str, base: Project, head: Project) -> bool:
    old, new = base.subjects.get(unique_id), head.subjects.get(unique_id)
    return bool(old and new and old.raw.get("checksum") == new.raw.get("checksum"))
