"""Which subjects are new or modified since an earlier state."""

from lintage.model import Dataset, Project, Subject, Test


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
    changed.update(
        test.unique_id
        for test in after.tests
        if _is_generic_test(test) and not changed.isdisjoint(test.depends_on["macros"])
    )
    return {"new": new, "modified": changed}


def logic(subject: Subject) -> object:
    """What decides a subject's rows and columns: its code, its macros' code and what it reads."""
    return subject.origin.logic(subject.unique_id), _parent_ids(subject)


def _parent_ids(subject: Subject) -> list[str]:
    return sorted(parent.unique_id for parent in subject.parents)


def _definition(subject: Subject) -> object:
    """All that makes a subject count as modified when it changes."""
    columns = subject.columns if isinstance(subject, Dataset) else ()
    # Tags are compared as a set below, since files and a manifest may list them in another order.
    config = subject.origin.stated_config(subject.unique_id) | {"tags": None}
    return (
        # A generic test's id covers its arguments, and only a manifest gives it any code.
        _parent_ids(subject) if _is_generic_test(subject) else logic(subject),
        config,
        (subject.description, subject.meta, set(subject.tags), subject.get("access")),
        [
            (
                column.name,
                column.description,
                column.data_type,
                column.meta,
                set(column.tags),
                column.active,
            )
            for column in columns
        ],
    )


def _is_generic_test(subject: Subject) -> bool:
    return isinstance(subject, Test) and subject.type != "singular"
