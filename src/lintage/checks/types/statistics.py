"""Checks on one number that stands for all of a column's values."""

from math import isfinite
from typing import Any, ClassVar

from lintage.checks.types.base import Facts, Past, Plan
from lintage.checks.types.measured import MeasuredColumn
from lintage.checks.verdict import Verdict, no_values
from lintage.checks.warehouses.measures import Measure, Reading
from lintage.checks.warehouses.statements import SPARKS, Statements
from lintage.checks.warehouses.tables import Table, Unreadable

# For the engines whose sum of integers overflows at 64 bits.
_WIDE_INTEGERS = {"bigquery": "BIGNUMERIC"} | dict.fromkeys(("trino", *SPARKS), "DECIMAL(38, 0)")


class Statistic(Measure, frozen=True):
    column: str

    def value(self, raw: Any) -> float | Unreadable:
        if not isfinite(number := float(raw)):
            return Unreadable(f"column '{self.column}' holds NaN or infinity")
        return number

    def readings(self, table: Table) -> list[Reading]:
        return [Reading(table, self.column, "DOUBLE")]


class StatisticCheck(MeasuredColumn):
    statistic: ClassVar[type[Statistic]]

    def evaluate(self, facts: Facts, past: Past) -> Plan:
        table, [column] = facts.rows(self.dataset, self.column)

        def judge(value: float | None) -> Verdict:
            if value is None:
                return no_values(column)
            return self.hold(f"The {self.type} of '{column}'", value, past)

        return Plan(table, [self.statistic(column)], judge)


class Mean(Statistic, frozen=True):
    def expression(self, sql: Statements) -> str:
        return f"AVG({sql.double(self.column)})"


class MeanCheck(StatisticCheck, tag="mean"):
    """A column's mean."""

    statistic = Mean


class Median(Statistic, frozen=True):
    def expression(self, sql: Statements) -> str:
        value = sql.double(self.column)
        if sql.dialect == "postgres":
            return f"PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY {value})"
        if sql.dialect == "trino":  # It has no exact percentile.
            return f"APPROX_PERCENTILE({value}, 0.5)"
        if sql.dialect in SPARKS:
            return f"PERCENTILE({value}, 0.5)"
        return f"MEDIAN({value})"

    def own_query(self, sql: Statements) -> str | None:
        if sql.dialect != "bigquery":
            return None
        # BigQuery's exact percentile is a window function only.
        rows = sql.select(f"PERCENTILE_CONT({sql.double(self.column)}, 0.5) OVER () AS middle")
        return f"SELECT MAX(middle) FROM ({rows})"


class MedianCheck(StatisticCheck, tag="median"):
    """A column's median."""

    statistic = Median


class Sum(Statistic, frozen=True):
    """Integers and decimals are added exactly, since a float's sum depends on the rows' order."""

    def expression(self, sql: Statements) -> str:
        if sql.family(self.column) != "exact":
            return f"SUM({sql.double(self.column)})"
        column = sql.column(self.column)
        if "int" in sql.types[self.column].lower() and sql.dialect in _WIDE_INTEGERS:
            column = f"CAST({column} AS {_WIDE_INTEGERS[sql.dialect]})"
        return f"SUM({column})"

    def value(self, raw: Any) -> float | Unreadable:
        is_whole = not isinstance(raw, float) and isfinite(raw) and raw == int(raw)
        return int(raw) if is_whole else super().value(raw)


class SumCheck(StatisticCheck, tag="sum"):
    """A column's sum."""

    statistic = Sum

    def hold(self, what: str, value: float, past: Past) -> Verdict:
        verdict = super().hold(what, value, past)
        # The bounds see the exact sum, but the history cannot hold an integer beyond 64 bits.
        verdict.value = float(value)
        return verdict
