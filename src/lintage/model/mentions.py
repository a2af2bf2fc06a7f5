"""Columns that are named in free text: by a test's SQL, conditions and fixtures, or by a hook."""

import re
from collections.abc import Iterator
from typing import Any

from lintage.model.datasets import Dataset
from lintage.model.keys import names_in
from lintage.model.project import Project
from lintage.model.subjects import Subject, Test, UnitTest, normalize_name

_NOT_SQL = re.compile(
    r"(?s)--[^\n]*|/\*.*?\*/|\{#.*?#\}|\{\{[^{}]*\b(?:ref|source|config)\(.*?\}\}"
)
# The arguments of generic tests that hold SQL or columns, and not values.
_HOLDS_SQL = re.compile("expression|condition|column|where|field|group_by|partition_by")


def mentions(project: Project, dataset: Dataset) -> dict[str, list[tuple[Subject, bool]]]:
    """By name, each test that has it, and whether it can only mean a column of this dataset."""
    found: dict[str, list[tuple[Subject, bool]]] = {}
    for test in project.readers[dataset]:
        if isinstance(test, Test):
            for name in _in_test(test, dataset):
                found.setdefault(name, []).append((test, len(test.parents) == 1))
    for model in (dataset, *dataset.children):
        for test in project.readers[model]:
            if isinstance(test, UnitTest):
                for name in _in_fixtures(test, dataset, is_tested=model is dataset):
                    found.setdefault(name, []).append((test, True))
    return found


def in_hooks(dataset: Dataset) -> frozenset[str]:
    """A hook may be about any table, so these only may be the dataset's own."""
    hooks = (it for key in ("pre-hook", "post-hook") for it in dataset.config.get(key) or ())
    texts = (it.get("sql") if isinstance(it, dict) else it for it in hooks)
    return names_in(*map(str, texts))


def _in_test(test: Test, dataset: Dataset) -> frozenset[str]:
    if test.type == "singular":
        return names_in(_NOT_SQL.sub(" ", test.raw.get("raw_code") or ""))
    arguments = {key: it for key, it in test.kwargs.items() if _HOLDS_SQL.search(key)}
    if test.type == "relationships":
        # Its two columns are known for certain, and its condition is on the tested side.
        if test not in dataset.all_tests:
            return frozenset()
        arguments = {}
    texts = [test.config.get("where") or "", *arguments.values()]
    parts = (part for it in texts for part in (it if isinstance(it, list) else [it]))
    return names_in(*map(str, parts))


def _in_fixtures(test: UnitTest, dataset: Dataset, *, is_tested: bool) -> set[str]:
    named = re.compile(rf"""["']{re.escape(dataset.name)}["']\s*[,)]""")
    given = test.raw.get("given") or ()
    fixtures = [it for it in given if named.search(str(it.get("input")))]
    if is_tested:
        fixtures.append(test.raw.get("expect") or {})
    return {normalize_name(name) for it in fixtures for name in _header(it)}


def _header(fixture: dict[str, Any]) -> Iterator[str]:
    rows = fixture.get("rows")
    if isinstance(rows, list):
        yield from (str(name) for row in rows for name in row)
    elif rows and fixture.get("format") == "csv":
        yield from map(str.strip, str(rows).strip().partition("\n")[0].split(","))
