"""Which subjects are new or modified since an earlier state."""

from lintage.model import Dataset, Project, Subject


def states(before: Project | None, after: Project) -> dict[str, set[str]]:
    """The ids of the new subjects, and of the modified. As in dbt, those include the new."""
    if before is None:
        return {"new": set(after.subjects), "modified": set(after.subjects)}
    new = after.subjects.keys() - before.subjects.keys()
    changed = {
        unique_id
        for unique_id, subject in after.subjects.items()
        if unique_id in new or _definition(subject) != _definition(before.subjects[unique_id])
    }
    return {"new": new, "modified": changed}


def logic(subject: Subject) -> object:
    """What decides a subject's rows and columns: its code, its macros' code and what it reads."""
    parents = sorted(parent.unique_id for parent in subject.parents)
    return subject.origin.logic(subject.unique_id), parents


def _definition(subject: Subject) -> object:
    """All that makes a subject count as modified when it changes."""
    columns = subject.columns if isinstance(subject, Dataset) else ()
    return (
        logic(subject),
        subject.origin.stated_config(subject.unique_id),
        (subject.description, subject.meta, sorted(subject.tags), subject.get("access")),
        [
            (
                column.name,
                column.description,
                column.data_type,
                column.meta,
                column.tags,
                column.active,
            )
            for column in columns
        ],
    )
