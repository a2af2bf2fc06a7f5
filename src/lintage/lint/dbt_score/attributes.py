"""The attributes that dbt-score's objects have and ours lack, added for rules that expect them."""

import dataclasses
from typing import Any

from lintage.model import Column, Constraint, Dataset, Source, Subject, Test
from lintage.model.record import Record

# Leaving out the links between objects is what lets `dataclasses.asdict` finish.
_LINKS = {
    "parents",
    "children",
    "dataset",
    "origin",
    "all_tests",
    "load",
    "inputs",
    "joins",
    "query",
    "lineage",
    "referring_tests",
}


class _DataclassFields:
    """Makes a record pass for a dataclass."""

    def __get__(self, instance: object, kind: type[Record]) -> dict[str, Any]:
        names = [name for name in kind.__struct_fields__ if name not in _LINKS]
        described = dataclasses.make_dataclass(
            kind.__name__, names, init=False, repr=False, eq=False
        )
        return {field.name: field for field in dataclasses.fields(described)}


def install() -> None:
    added: list[tuple[type, str, Any]] = [
        (Record, "__dataclass_fields__", _DataclassFields()),
        (Subject, "_raw_values", property(lambda subject: subject.raw)),
        (Dataset, "_raw_test_values", property(lambda dataset: _raw_tests(dataset.all_tests))),
        (Column, "_raw_values", property(_raw_column)),
        (Column, "_raw_test_values", property(lambda column: _raw_tests(column.tests))),
        (Constraint, "_raw_values", property(dataclasses.asdict)),
        (Source, "selector_name", property(lambda source: source.display_name)),
    ]
    for kind, name, attribute in added:
        setattr(kind, name, attribute)


def _raw_tests(tests: list[Test]) -> list[dict[str, Any]]:
    return [test.raw for test in tests]


def _raw_column(column: Column) -> dict[str, Any]:
    if not column.dataset:
        return {}
    entries = column.dataset.raw.get("columns") or {}
    return entries.get(column.name) or {}
