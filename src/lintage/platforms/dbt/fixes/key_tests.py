"""Adding the uniqueness test of a declared key."""

from typing import NamedTuple

from yaml import Node

from lintage.files.yaml_edit.document import Unsafe
from lintage.files.yaml_nodes import text_of, value_at
from lintage.model import Dataset, normalize_name
from lintage.model.keys import primary_key, tested_keys
from lintage.platforms.dbt.fixes.entry import Entry, has_tests, is_templated
from lintage.platforms.dbt.fixes.plan import Plan


class _CompoundTest(NamedTuple):
    """A generic test that several columns are unique together."""

    package: str | None  # None for the project itself.
    name: str
    argument: str  # The one that lists the columns.


_COMPOUND_TESTS = (
    _CompoundTest("dbt_utils", "unique_combination_of_columns", "combination_of_columns"),
    _CompoundTest(None, "unique_combination_of_columns", "combination_of_columns"),
    _CompoundTest("dbt_expectations", "expect_compound_columns_to_be_unique", "column_list"),
)
_NOT_SHARED = "its versions share their tests, and not their key"


def add_key_test(plan: Plan, entry: Entry) -> None:
    """Add a uniqueness test on the entry's key, unless a test already covers it."""
    written = entry.as_written()
    key = primary_key(written) or _merge_key(plan, entry)
    names = set(map(normalize_name, key))
    if not key or any(tested <= names for tested in tested_keys(written)):
        return
    document = entry.document
    columns = entry.columns()
    with plan.trying("test", document, entry.dataset.display_name, ", ".join(key)):
        if any(map(is_templated, key)) or not names <= columns.keys():
            raise Unsafe("the key is not among the declared columns")
        _check_produced(plan, entry.dataset, names)
        test: object
        if len(names) > 1:
            sql_names = [_sql_name(plan, name, columns[normalize_name(name)]) for name in key]
            test = _compound_test(plan, entry, sql_names)
            holder = _compound_test_holder(plan, entry, names)
        else:
            [name] = names
            test = "unique"
            holder = columns[name]
            if not _all_have_key(plan, plan.versions_sharing(entry, name, holder), names):
                raise Unsafe(_NOT_SHARED)
        document.append(holder, [plan.habits.tests_key(document, holder)], test)


def _merge_key(plan: Plan, entry: Entry) -> list[str]:
    """The key that the dataset merges on, if it does.

    Only a merge needs one row for each key: delete+insert may replace a whole day by it.
    """
    load = entry.dataset.load
    merges = load.strategy == "merge" and not load.ignored and entry.dataset not in plan.doubts
    return list(load.merge_key or ()) if merges else []


def _check_produced(plan: Plan, dataset: Dataset, names: set[str]) -> None:
    """Raise `Unsafe` if the query certainly lacks one of these columns."""
    lineage = plan.exact_lineage(dataset)
    if lineage and lineage.is_complete:
        absent = names - {normalize_name(column.name) for column in lineage.columns}
        if absent:
            raise Unsafe(f"the query does not produce '{min(absent)}'")


def _all_have_key(plan: Plan, entries: list[Entry], names: set[str]) -> bool:
    for entry in entries:
        key = primary_key(entry.as_written()) or _merge_key(plan, entry)
        if set(map(normalize_name, key)) != names:
            return False
    return True


def _compound_test_holder(plan: Plan, entry: Entry, names: set[str]) -> Node:
    """Where the test goes: on the model if the versions that use its tests all have this key."""
    if entry.tests_holder is entry.own_node:
        return entry.own_node
    sharing = [version for version in plan.versions(entry) if version.tests_holder is version.node]
    if _all_have_key(plan, sharing, names):
        return entry.node
    if has_tests(entry.node):  # A test on the version would take their place.
        raise Unsafe(_NOT_SHARED)
    return entry.own_node


def _sql_name(plan: Plan, name: str, column: Node) -> str:
    """A column's name, quoted if need be, since compound tests put it into SQL as it is."""
    if text_of(value_at(column, "quote")).lower() != "true":
        return name
    mark = "`" if plan.project.adapter in ("bigquery", "databricks", "spark") else '"'
    return f"{mark}{text_of(value_at(column, 'name'))}{mark}"


def _compound_test(plan: Plan, entry: Entry, key: list[str]) -> dict[str, object]:
    """The YAML for the first compound test whose macro the project has."""
    macros = plan.origin.manifest.macros or {}
    for test in _COMPOUND_TESTS:
        if f"macro.{test.package or plan.project.name}.test_{test.name}" in macros:
            name = f"{test.package}.{test.name}" if test.package else test.name
            arguments = {test.argument: key}
            if plan.habits.nests_arguments(entry.document):
                return {name: {"arguments": arguments}}
            return {name: arguments}
    raise Unsafe("a key of several columns needs dbt_utils or dbt_expectations")
