"""Adding the uniqueness test of a declared key."""

from yaml import Node

from lintage.files.yaml_edit.document import Unsafe
from lintage.files.yaml_nodes import text_of, value_at
from lintage.model import normalize_name
from lintage.model.keys import primary_key, tested_keys
from lintage.platforms.dbt.fixes.entry import Entry, has_tests, is_templated
from lintage.platforms.dbt.fixes.plan import Plan

# The package (None for the project itself), the test, and the argument that lists the columns.
_COMPOUND_TESTS = (
    ("dbt_utils", "unique_combination_of_columns", "combination_of_columns"),
    (None, "unique_combination_of_columns", "combination_of_columns"),
    ("dbt_expectations", "expect_compound_columns_to_be_unique", "column_list"),
)
_NOT_SHARED = "its versions share their tests, and not their key"


def add_key_test(plan: Plan, entry: Entry) -> None:
    written = entry.as_written()
    key = primary_key(written) or _merge_key(plan, entry)
    names = set(map(normalize_name, key))
    if not key or any(tested <= names for tested in tested_keys(written)):
        return
    document, columns = entry.document, entry.columns()
    with plan.trying("test", document, entry.dataset.display_name, ", ".join(key)):
        if any(map(is_templated, key)) or not names <= columns.keys():
            raise Unsafe("the key is not among the declared columns")
        if (lineage := plan.lineage(entry.dataset)) and lineage.is_complete:
            for name in names - {normalize_name(it.name) for it in lineage.columns}:
                raise Unsafe(f"the query does not produce '{name}'")
        if len(names) > 1:
            test = _compound_test(
                plan, entry, [_in_sql(plan, it, columns[normalize_name(it)]) for it in key]
            )
            holder = _holder(plan, entry, names)
            document.append(holder, [plan.habits.tests_key(document, holder)], test)
        else:
            [name] = names
            if not all(
                _has_key(plan, it, names) for it in plan.sharing(entry, name, columns[name])
            ):
                raise Unsafe(_NOT_SHARED)
            document.append(
                columns[name], [plan.habits.tests_key(document, columns[name])], "unique"
            )


def _merge_key(plan: Plan, entry: Entry) -> list[str]:
    """Only a merge needs one row for each key: delete+insert may replace a whole day by it."""
    load = entry.dataset.load
    merges = load.strategy == "merge" and not load.ignored and entry.dataset not in plan.outdated
    return list(load.merge_key or ()) if merges else []


def _has_key(plan: Plan, entry: Entry, names: set[str]) -> bool:
    return (
        set(map(normalize_name, primary_key(entry.as_written()) or _merge_key(plan, entry)))
        == names
    )


def _holder(plan: Plan, entry: Entry, names: set[str]) -> Node:
    if entry.tests_holder is entry.own:
        return entry.own
    sharing = [it for it in plan.versions(entry) if it.tests_holder is it.node]
    if all(_has_key(plan, it, names) for it in sharing):
        return entry.node
    if has_tests(entry.node):
        raise Unsafe(_NOT_SHARED)
    return entry.own


def _in_sql(plan: Plan, name: str, column: Node) -> str:
    """These tests put their arguments into SQL as they are."""
    if text_of(value_at(column, "quote")).lower() != "true":
        return name
    mark = "`" if plan.project.adapter in ("bigquery", "databricks", "spark") else '"'
    return f"{mark}{text_of(value_at(column, 'name'))}{mark}"


def _compound_test(plan: Plan, entry: Entry, key: list[str]) -> dict[str, object]:
    macros = plan.origin.manifest.macros or {}
    for package, test, argument in _COMPOUND_TESTS:
        if f"macro.{package or plan.project.name}.test_{test}" in macros:
            nested = plan.habits.nests_arguments(entry.document)
            body: object = {"arguments": {argument: key}} if nested else {argument: key}
            return {f"{package}.{test}" if package else test: body}
    raise Unsafe("a key of several columns needs dbt_utils or dbt_expectations")
