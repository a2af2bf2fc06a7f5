"""What constraints and tests say about a dataset's key. Names come back folded."""

import re
from collections.abc import Iterable

from lintage.model.datasets import Dataset, Snapshot
from lintage.model.subjects import Test, normalize_name

# The argument in which each uniqueness test can list several columns.
_UNIQUENESS_TESTS = {
    "unique": None,
    "expect_column_values_to_be_unique": None,
    "unique_combination_of_columns": "combination_of_columns",
    "expect_compound_columns_to_be_unique": "column_list",
    "primary_key": "column_names",
    "unique_key": "column_names",
}
_EXPRESSION_TOKEN = r"""(?ix)
    '[^']*' | (?:\bas\s+|::\s*)\w+ | \w+\s*\(    # text, a type or a function: not a column
    | "([^"]+)" | `([^`]+)` | \b([^\W\d]\w*)
"""


def primary_key(dataset: Dataset) -> list[str]:
    """The columns of the declared primary key, as written."""
    for constraint in dataset.constraints:
        if constraint.type == "primary_key" and constraint.columns:
            return constraint.columns
    return [
        column.name
        for column in dataset.columns
        if column.constraints and any(each.type == "primary_key" for each in column.constraints)
    ]


def unique_columns(test: Test) -> frozenset[str]:
    """The columns that the test proves unique together; empty for any other kind of test."""
    if test.type not in _UNIQUENESS_TESTS:
        return frozenset()
    listed = test.kwargs.get(_UNIQUENESS_TESTS[test.type] or "") or test.column_name or []
    entries = listed if isinstance(listed, list) else [listed]
    return frozenset(name for entry in entries for name in _columns_in(str(entry)))


def tested_keys(dataset: Dataset) -> list[frozenset[str]]:
    return [columns for test in dataset.all_tests if (columns := unique_columns(test))]


def _columns_in(expression: str) -> Iterable[str]:
    if expression.isidentifier() or not any(sign in expression for sign in "(|+,:"):
        return [normalize_name(expression)]
    return names_in(expression)


def names_in(*expressions: str | None) -> frozenset[str]:
    """The words of some SQL that may be columns."""
    found = (groups for sql in expressions for groups in re.findall(_EXPRESSION_TOKEN, sql or ""))
    return frozenset("".join(groups).lower() for groups in found if any(groups))


def dependants(dataset: Dataset) -> dict[str, dict[str, str]]:
    """By column, what in the metadata is on it: each one's id, and words for it.

    A key or a contract has the dataset's own id.
    """
    needs: dict[str, dict[str, str]] = {}

    def note(names: Iterable[str], unique_id: str, what: str) -> None:
        for name in map(normalize_name, names):
            # Anything else is an expression.
            if name.replace(" ", "_").replace(".", "_").isidentifier():
                needs.setdefault(name, {}).setdefault(unique_id, what)

    if dataset.has_contract:
        note((column.name for column in dataset.columns), dataset.unique_id, "its contract")
    note(primary_key(dataset), dataset.unique_id, "its primary key")
    merged = dataset.load.merge_key if dataset.load.is_incremental else dataset.get("unique_key")
    note(merged or (), dataset.unique_id, "its merge key")
    if isinstance(dataset, Snapshot):
        compared = (
            dataset.config.get("check_cols")
            if dataset.config.get("strategy") == "check"
            else [dataset.config.get("updated_at") or ""]
        )
        note(compared if isinstance(compared, list) else (), dataset.unique_id, "its strategy")
    for test in dataset.all_tests:
        names = [test.column_name] if test.column_name else []
        combination = test.kwargs.get(_UNIQUENESS_TESTS.get(test.type) or "")
        note(
            names + list(map(str, combination if isinstance(combination, list) else ())),
            test.unique_id,
            f"a {test.type} test",
        )
    for test in dataset.referring_tests:
        note([str(test.kwargs.get("field") or "")], test.unique_id, f"a {test.type} test")
    return needs
