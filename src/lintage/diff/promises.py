"""What an enforced contract, or public access, promises to readers outside the project."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from lintage.diff.records import LOSSES, Change
from lintage.lineage.types import compare_types
from lintage.model import Dataset, Model, Project, normalize_name

_ALL_CONSTRAINTS = ("not_null", "unique", "primary_key", "foreign_key", "check")
# The constraints that each adapter enforces. Any other enforces only not_null.
_ENFORCED = {
    "duckdb": _ALL_CONSTRAINTS,
    "postgres": _ALL_CONSTRAINTS,
    "databricks": ("not_null", "check"),
}
_WAY_OUT = "Make the change in a new version of the model"


class _Term(NamedTuple):
    # Empty where it is about the whole model.
    column: str
    before: str
    after: str | None


def mark_broken_promises(changes: list[Change], old: Dataset, new: Dataset, head: Project) -> None:
    """Mark the changes that outside readers were promised against, and add those of the YAML."""
    if not (isinstance(old, Model) and isinstance(new, Model)) or not _promise(old, head):
        return
    reason = f"{_promise(old, head)}. {_WAY_OUT}"
    for change in changes:
        # One with a reason already is a column that its table keeps.
        if change.kind in LOSSES and change.reason is None:
            change.breaking = True
            change.reason = reason
    shown = {normalize_name(change.column or "") for change in changes if change.breaking}
    for column, before, after in _withdrawn(old, new, head.adapter):
        if not column or column not in shown:
            changes.append(
                Change(
                    dataset=new.unique_id,
                    kind="contract",
                    before=before,
                    after=after,
                    reason=reason,
                    breaking=True,
                )
            )


def mark_broken_by_removal(change: Change, old: Dataset, head: Project) -> None:
    """Mark the removal of a promised model, unless its time is up or a version stands for it."""
    if not isinstance(old, Model) or not (promise := _promise(old, head)):
        return
    if old.deprecation_date and old.deprecation_date <= date.today().isoformat():
        return
    if old.version is None and any(
        (model.package_name, model.name) == (old.package_name, old.name)
        and not any(_withdrawn(old, model, head.adapter))
        for model in head.models
    ):
        return
    change.breaking = True
    change.reason = f"{promise}. Give it a deprecation_date, and remove it after that"


def _promise(model: Model, head: Project) -> str | None:
    # Another project's model is that project's promise.
    if model.package_name not in head.packages:
        return None
    if model.has_contract:
        return "its contract is a promise to readers outside the project"
    return "it is public, so other projects may read it" if model.access == "public" else None


def _withdrawn(old: Model, new: Model, adapter: str | None) -> Iterator[_Term]:
    """The terms of the promise that no longer hold."""
    if old.access == "public" and new.access != "public":
        yield _Term("", "public", new.access)
    if not old.has_contract:
        return
    if not new.has_contract:
        yield _Term("", "enforced", "not enforced")
        return
    columns = {normalize_name(column.name): column for column in new.columns}
    for column in old.columns:
        name = normalize_name(column.name)
        before = f"{column.name} {column.data_type or ''}".strip()
        if name not in columns:
            yield _Term(name, before, None)
        elif _is_another_type(column.data_type, columns[name].data_type, adapter):
            yield _Term(name, before, f"{column.name} {columns[name].data_type}")
    if not _enforces_constraints(old):
        return
    if _constraints(old) and not _enforces_constraints(new):
        yield _Term("", f"constraints on a {old.materialization}", f"a {new.materialization}")
    for kind, name, expression in sorted(_constraints(old) - _constraints(new)):
        if kind in _ENFORCED.get(adapter or "", ("not_null",)):
            yield _Term(name, f"{kind} ({expression or name})", None)


def _is_another_type(before: str | None, after: str | None, adapter: str | None) -> bool:
    """As in dbt, a size, precision or scale does not count."""
    if not (before and after):
        return False
    if before.partition("(")[0].strip().lower() == after.partition("(")[0].strip().lower():
        return False
    return bool(compare_types(before, after, adapter))


def _enforces_constraints(model: Model) -> bool:
    return model.materialization in ("table", "incremental")


def _constraints(model: Model) -> set[tuple[str, str, str]]:
    """Each constraint's type, columns and expression, wherever it is written."""
    placed = [(constraint, constraint.columns or []) for constraint in model.constraints]
    for column in model.columns:
        placed += [(constraint, [column.name]) for constraint in column.constraints]
    return {
        (constraint.type, ", ".join(map(normalize_name, names)), constraint.expression or "")
        for constraint, names in placed
    }
