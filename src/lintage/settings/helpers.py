"""The convention for helpers: resources that only serve one other, which people use instead."""

from lintage.model import Model, Project, Source


def mark_helpers(project: Project) -> None:
    for model in project.models:
        if model.name.endswith("_tmp") and model.materialization in ("view", "ephemeral"):
            model.is_helper = len(model.children) == 1 and isinstance(model.children[0], Model)
    for macro in project.macros:
        # The list of a source's columns, which packages keep one of for each staging model.
        macro.is_helper = (
            macro.name.startswith("get_")
            and macro.name.endswith("_columns")
            and f"{macro.name}()" in macro.macro_sql
        )
    if unread := [seed for seed in project.seeds if not seed.children]:
        # Such a seed fills a source's table with sample rows.
        tables = {it.identifier for it in project.subjects.values() if isinstance(it, Source)}
        for seed in unread:
            seed.is_helper = seed.alias in tables
