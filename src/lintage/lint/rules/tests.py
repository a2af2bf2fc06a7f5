"""Data tests and unit tests. Disabled ones do not count."""

import re
from typing import Literal

from lintage.lint import NOT_APPLICABLE, Outcome, Regex, RuleViolation, Severity, rule
from lintage.model import Dataset, Model, Project, Test, UnitTest, normalize_name
from lintage.model.fields import all_columns
from lintage.model.keys import tested_keys, unique_columns

# Two tests that differ in any of these are two different promises.
_THRESHOLDS = ("where", "severity", "warn_if", "error_if", "fail_calc", "tags")


@rule(opt_in=True, kinds=[Model])
def has_tests(
    dataset: Dataset,
    project: Project,
    at_least: int = 1,
    names: tuple[str, ...] = (),
    type: Literal["data", "generic", "singular", "unit"] = "data",
    distinct: bool = False,
) -> Outcome:
    """A dataset has at least so many tests of a `type`, or of these `names`.

    With `distinct`, tests of the same name count as one.
    """
    if not dataset.platform.has_tests:
        return NOT_APPLICABLE
    if type == "unit":
        count = sum(isinstance(it, UnitTest) for it in project.readers[dataset])
    else:
        fitting = [
            _name(it)
            for it in dataset.all_tests
            if (type == "data" or (type == "singular") == (it.type == "singular"))
            and (not names or _is_named(it, names))
        ]
        count = len(set(fitting) if distinct else fitting)
    if count < at_least:
        found = f"Only {count} of {at_least}" if count else "No"
        return RuleViolation(
            f"{found} {' or '.join(names) or type} tests. Test what readers rely on."
        )


@rule(opt_in=True, requires=["names"], kinds=[Model])
def columns_are_tested(
    dataset: Dataset, columns: Regex = "", names: tuple[str, ...] = (), declared_only: bool = False
) -> Outcome:
    """Each column whose name matches `columns` has a test of one of these `names`.

    `declared_only` leaves out the columns that only the catalog lists.
    """
    chosen = [it for it in all_columns(dataset, declared_only) if re.search(columns, it.name)]
    if not (chosen and dataset.platform.has_tests):
        return NOT_APPLICABLE
    return [
        RuleViolation(f"Column '{it.name}' has no {' or '.join(names)} test. Add one.", it.name)
        for it in chosen
        if not any(_is_named(test, names) for test in it.tests)
    ]


@rule(opt_in=True, kinds=[Model])
def foreign_keys_are_tested(
    dataset: Dataset, columns: Regex = "_(id|key|fk)$", to: Regex = "", field: Regex = ""
) -> Outcome:
    """A column that looks like a foreign key has a relationships test.

    The dataset's own key is left out. `to` and `field` are patterns for what the test points at.
    """
    own = tested_keys(dataset)
    chosen = [
        it for it in dataset.columns if re.search(columns, it.name) and {it.name.lower()} not in own
    ]
    if not (chosen and dataset.platform.has_tests):
        return NOT_APPLICABLE
    return [
        RuleViolation(f"Column '{it.name}' has no fitting relationships test. Add one.", it.name)
        for it in chosen
        if not any(_points_at(test, dataset, to, field) for test in it.tests)
    ]


@rule(severity=Severity.LOW, hazard=True, opt_in=True, kinds=[Model])
def key_is_not_null(dataset: Dataset) -> Outcome:
    """Some column that is tested as `unique` is also kept from being null, which `unique` skips.

    A test or a constraint will do. A dataset that tests its key in another way is left alone.
    """
    proofs = [it for it in dataset.all_tests if unique_columns(it)]
    if not proofs or any(it.type != "unique" for it in proofs):
        return NOT_APPLICABLE
    filled = {
        normalize_name(it.column_name or "") for it in dataset.all_tests if it.type == "not_null"
    }
    filled |= {
        normalize_name(column.name)
        for column in dataset.columns
        if any(it.type == "not_null" for it in column.constraints)
    }
    names = [it.column_name or "" for it in proofs]
    if filled.isdisjoint(map(normalize_name, names)):
        return RuleViolation(f"Its key, {min(names)}, may be null. Add a not_null test.")


@rule(severity=Severity.LOW, hazard=True)
def is_not_repeated(dataset: Dataset) -> Outcome:
    """No test is declared twice, under two names. Each run would pay for both."""
    tests = dataset.all_tests
    if len(tests) < 2 or len({(it.type, it.column_name) for it in tests}) == len(tests):
        return NOT_APPLICABLE
    alike: dict[object, list[Test]] = {}
    for it in tests:
        if it.type != "singular":
            arguments = sorted((key, repr(value)) for key, value in it.kwargs.items())
            alike.setdefault((it.namespace, it.type, it.column_name, *arguments), []).append(it)
    return [
        RuleViolation(
            f"The {first.type} test is declared twice. Keep one.", first.column_name, first.type
        )
        for first, *others in alike.values()
        if others and len({_thresholds(it) for it in (first, *others)}) <= len(others)
    ]


def _name(test: Test) -> str:
    return test.name if test.type == "singular" else test.type


def _is_named(test: Test, names: tuple[str, ...]) -> bool:
    """A test's name comes with or without its package."""
    return any(it.rpartition(".")[2] == _name(test) for it in names)


def _points_at(test: Test, dataset: Dataset, to: str, field: str) -> bool:
    if not (test.type.startswith("relationships") or test.type == "foreign_key"):
        return False
    targets = [it for it in test.parents if it is not dataset] or [dataset]
    column = test.kwargs.get("field") or test.kwargs.get("pk_column_name") or ""
    return any(re.search(to, it.name) for it in targets) and bool(re.search(field, str(column)))


def _thresholds(test: Test) -> str:
    return repr([test.config.get(key) for key in _THRESHOLDS]).lower()
