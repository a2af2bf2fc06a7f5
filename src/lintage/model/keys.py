"""What constraints and tests say about a dataset's key. Names come back folded."""

import re

from lintage.model.subjects import Dataset, Test, fold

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


def _columns_in(expression: str) -> list[str]:
    if expression.isidentifier() or not any(sign in expression for sign in "(|+,:"):
        return [fold(expression)]
    found = ("".join(groups) for groups in re.findall(_EXPRESSION_TOKEN, expression))
    return [name.lower() for name in found if name]
