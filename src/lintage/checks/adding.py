"""Making new checks, with what can be captured from the dataset filled in."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import msgspec

from lintage.checks.datasets import find_dataset, short_name
from lintage.checks.definitions import CHECK_TYPES, AnyCheck, RelationCheck, columns_of, dataset_of
from lintage.checks.sources import Source
from lintage.checks.warehouses.tables import Gone, Table, Unreadable
from lintage.errors import LintageError, unknown
from lintage.history.records import Columns
from lintage.model import Dataset, Project


class Draft(msgspec.Struct):
    """A check that has been asked for: on a dataset, or else on the schedule in its settings."""

    type: str
    dataset: Dataset | None
    settings: dict[str, Any]

    def __post_init__(self) -> None:
        if self.type not in CHECK_TYPES:
            raise LintageError(unknown("check type", self.type, CHECK_TYPES))
        fields = CHECK_TYPES[self.type].__struct_fields__
        for name in self.settings.keys() - fields:
            raise LintageError(f"a {self.type} check has no setting '{name}'.")
        for name in ("name", "column", "schedule", "to"):
            if not isinstance(self.settings.get(name), str | None):
                raise LintageError(f"'{name}' must be text.")

    @property
    def captures(self) -> bool:
        bounded = self.settings.keys() & {"min", "max", "trend", "deviations"}
        return self.type == "schema" or (self.type == "column_count" and not bounded)

    def name(self, project: Project) -> str:
        subject = (
            short_name(project, self.dataset) if self.dataset else self.settings.get("schedule")
        )
        parts = [subject, self.type, self.settings.get("column")]
        return self.settings.get("name") or ".".join(filter(None, parts))

    def build(self, project: Project, columns: Columns | None) -> AnyCheck:
        fields = {**self.settings, "name": self.name(project)}
        if self.dataset:
            fields["dataset"] = self.dataset.unique_id
        if "to" in fields:
            fields["to"] = find_dataset(project, fields["to"]).unique_id
        if columns is not None:
            count = len(columns)
            fields |= (
                {"columns": columns} if self.type == "schema" else {"min": count, "max": count}
            )
        return make_check(self.type, fields)


def make_check(type: str, fields: Mapping[str, Any]) -> AnyCheck:
    kind = CHECK_TYPES[type]
    for name in _required(type):
        if fields.get(name) is None:
            raise LintageError(f"a {type} check needs its '{name}'.")
    try:
        check: AnyCheck = msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        raise LintageError(f"the {type} check is not valid: {error}.") from error
    return check


@cache
def _required(type: str) -> list[str]:
    return [field.name for field in msgspec.structs.fields(CHECK_TYPES[type]) if field.required]


def verify_columns(source: Source, project: Project, checks: Sequence[AnyCheck]) -> list[str]:
    """Refuse a column that its dataset lacks. Gives the datasets that could not be looked at.

    Those are let through, since a check may be written before its table is built, or offline.
    """
    stated = [(dataset_of(it) or "", name) for it in checks for name in columns_of(it)]
    stated += [(it.to, it.to_column or it.column) for it in checks if isinstance(it, RelationCheck)]
    wanted = [(find_dataset(project, reference), name) for reference, name in stated]
    try:
        tables = source.tables(dict(wanted))
    except LintageError:
        tables = {}
    unseen = {}
    for dataset, name in wanted:
        if not isinstance(table := tables.get(dataset), Table):
            unseen[dataset] = dataset.display_name
        elif not table.column(name):
            names = [column.name for column in table.columns]
            raise LintageError(f"'{dataset.display_name}': {unknown('column', name, names)}")
    return list(unseen.values())


def capture(source: Source, datasets: Sequence[Dataset]) -> dict[Dataset, Columns]:
    """The datasets' present columns. If any cannot be had, nothing is captured."""
    captured = {}
    for dataset, found in source.tables(dict.fromkeys(datasets)).items():
        match found:
            case Table(typed=True):
                captured[dataset] = {column.name: column.type for column in found.columns}
                continue
            case Unreadable():
                cause = found.reason
            case Gone():
                cause = "it does not exist. Build it, or exclude it"
            case _:
                cause = "its file has no rows to take the types from"
        raise LintageError(f"the schema of '{dataset.display_name}' cannot be captured: {cause}.")
    return captured
