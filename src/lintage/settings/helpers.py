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
    unread_seeds = [seed for seed in project.seeds if not seed.children]
    if unread_seeds:
        # One that is named like a source's table fills that table with sample rows.
        source_tables = {
            subject.identifier
            for subject in project.subjects.values()
            if isinstance(subject, Source)
        }
        for seed in unread_seeds:
            seed.is_helper = seed.alias in source_tables
