"""Which subjects are new or modified since an earlier state."""

from lintage.model import Dataset, Project, Subject


def states(before: Project, after: Project) -> dict[str, set[str]]:
    """As in dbt, what is new is also modified."""
    new = after.subjects.keys() - before.subjects.keys()
    changed = {
        unique_id
        for unique_id, subject in after.subjects.items()
        if unique_id in new or _identity(subject) != _identity(before.subjects[unique_id])
    }
    return {"new": new, "modified": changed}


def logic(subject: Subject) -> object:
    """What decides a subject's rows and columns: its code, its macros' code and what it reads."""
    parents = sorted(parent.unique_id for parent in subject.parents)
    return subject.origin.logic(subject.unique_id), parents


def _identity(subject: Subject) -> object:
    columns = subject.columns if isinstance(subject, Dataset) else ()
    return (
        logic(subject),
        subject.origin.stated_config(subject.unique_id),
        (subject.description, subject.meta, sorted(subject.tags), subject.get("access")),
        [(it.name, it.description, it.data_type, it.meta, it.tags, it.active) for it in columns],
    )
