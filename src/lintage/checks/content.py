"""Checks on a table's rows: which measures each needs, and what it makes of them."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct

from lintage.checks import definitions as kinds
from lintage.checks.bounds import Past, hold
from lintage.checks.quantities import parse, show
from lintage.checks.verdict import Verdict, failed
from lintage.checks.warehouses import measures
from lintage.checks.warehouses.measures import Measure, Nulls, Rows
from lintage.checks.warehouses.tables import Table

# A local time that is taken for UTC can seem up to 14 hours ahead.
_ZONE_SLACK = 86_400

ContentCheck = kinds.RowCount | kinds.PrimaryKey | kinds.MeasuredColumn | kinds.ValueRule


class Plan(Struct):
    """`judge` takes the measures' values, in order. The last measure is the one with offenders."""

    measures: Sequence[Measure]
    judge: Callable[..., Verdict]


def plan(
    check: ContentCheck,
    columns: tuple[str, ...],
    other: tuple[Table, str] | None,
    past: Past,
    now: float,
) -> Plan:
    """`columns` are the check's own, as the engine names them. `other` is a relation's far end."""
    if isinstance(check, kinds.RowCount):
        return Plan([Rows()], lambda rows: hold(check, "The row count", rows, past))
    if isinstance(check, kinds.PrimaryKey):
        return Plan([Rows(), Nulls(columns), measures.Distinct(columns)], _key_judge(columns))
    [column] = columns
    if isinstance(check, kinds.ValueRule):
        return _value_rule(check, column)

    def held(what: str, value: Any) -> Verdict:
        if value is None:
            return _no_values(column)
        return hold(check, what, float(value), past)

    def share(what: str, last: Measure, part: Callable[[int, int], int]) -> Plan:
        def judge(rows: int, nulls: int, count: int) -> Verdict:
            return held(what, part(count, rows - nulls) / (rows - nulls) if rows > nulls else None)

        return Plan([Rows(), Nulls(columns), last], judge)

    def age(newest: datetime | None) -> Verdict:
        if newest is None:
            return failed(f"Column '{column}' has no values, so nothing is fresh.")
        if newest.timestamp() > now + _ZONE_SLACK:
            return failed(
                f"Column '{column}' has a value in the future, so its age cannot be told."
            )
        return held(f"The age of the newest '{column}'", now - newest.timestamp())

    match check:
        case kinds.Freshness():
            return Plan([measures.Newest(column)], age)
        case kinds.NullShare():
            what = f"The share of nulls in '{column}'"
            return Plan(
                [Rows(), Nulls(columns)], lambda rows, it: held(what, it / rows if rows else None)
            )
        case kinds.UniqueShare():
            what = f"The share of different values in '{column}'"
            return share(what, measures.Distinct(columns), lambda distinct, _: distinct)
        case kinds.RelationCheck():
            assert other
            what = f"The share of '{column}' found in {other[0].relation.name}.{other[1]}"
            return share(
                what, measures.NotFound(column, *other), lambda lost, values: values - lost
            )
    average = measures.Mean if isinstance(check, kinds.Mean) else measures.Median
    return Plan([average(column)], lambda value: held(f"The {check.type} of '{column}'", value))


def _no_values(column: str) -> Verdict:
    return Verdict("not_applicable", f"Column '{column}' has no values to judge.")


def _key_judge(columns: tuple[str, ...]) -> Callable[[int, int, int], Verdict]:
    def judge(rows: int, nulls: int, distinct: int) -> Verdict:
        key, counts = (
            f"The key ({', '.join(columns)})",
            {"null": nulls, "repeated": rows - nulls - distinct},
        )
        if not (faults := {word: count for word, count in counts.items() if count}):
            return Verdict("passed", f"{key} is unique and never null.", value=0)
        said = " and ".join(f"{word} in {count:,}" for word, count in faults.items())
        return Verdict(
            "failed", f"{key} is {said} of {rows:,} rows.", " ".join(faults), sum(faults.values())
        )

    return judge


def _value_rule(check: kinds.ValueRule, column: str) -> Plan:
    measure: Measure
    if isinstance(check, kinds.AllowedValues):
        measure, fault = measures.NotAllowed(column, check.values), "are not among those allowed"
    elif isinstance(check, kinds.Pattern):
        measure, fault = (
            measures.NotMatching(column, check.pattern),
            f"do not match {check.pattern}",
        )
    else:
        assert isinstance(check, kinds.Range)
        sides = [
            f"{word} {it}"
            for word, it in (("under", check.min), ("over", check.max))
            if it is not None
        ]
        measure, fault = measures.OutOfRange(column, *check.bounds), f"are {' or '.join(sides)}"

    def judge(rows: int, nulls: int, offending: int) -> Verdict:
        if rows == nulls:
            return _no_values(column)
        share, tolerance = offending / (rows - nulls), parse(check.tolerance, "share")
        message = f"In '{column}', {offending:,} of {rows - nulls:,} values {fault}."
        if share <= tolerance:
            return Verdict("passed", message, value=share)
        message += f" The tolerance is {show(tolerance, 'share')}." if tolerance else ""
        return Verdict("failed", message, "values", share)

    return Plan([Rows(), Nulls((column,)), measure], judge)
