"""Checks on how much data there is, and how recent it is."""

from datetime import UTC, datetime, time
from typing import Any

from lintage.checks.types.base import Facts, Past, Plan
from lintage.checks.types.builds import NO_BUILD
from lintage.checks.types.measured import MeasuredColumn, MeasuredDataset
from lintage.checks.verdict import Verdict, error, failed
from lintage.checks.warehouses.measures import Measure, Reading, Rows
from lintage.checks.warehouses.statements import SPARKS, Statements
from lintage.checks.warehouses.tables import Table, Unreadable

# A local time that is taken for UTC can seem up to 14 hours ahead.
_ZONE_SLACK = 86_400


class RowCount(MeasuredDataset, tag="row_count"):
    """How many rows there are. By default, at least one."""

    category = "Size and time"
    default_bounds = (1, None)

    def evaluate(self, facts: Facts, past: Past) -> Plan:
        table, _ = facts.rows(self.dataset)
        return Plan(table, [Rows()], lambda rows: self.hold("The row count", rows, past))


class Newest(Measure, frozen=True):
    """The latest date or time, as a datetime in UTC. A value with no zone is taken to be in UTC."""

    column: str

    def expression(self, sql: Statements) -> str:
        newest = f"MAX({sql.instant(self.column)})"
        # Spark's driver would give local time, and DuckDB's would load pytz.
        return sql.as_text(newest) if sql.dialect in ("duckdb", *SPARKS) else newest

    def value(self, raw: Any) -> datetime | Unreadable:
        try:
            moment = datetime.fromisoformat(raw) if isinstance(raw, str) else raw
            if not isinstance(moment, datetime):
                moment = datetime.combine(moment, time())
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, TypeError, OverflowError):
            return Unreadable(f"the newest value of '{self.column}' is not in the years 1 to 9999")

    def readings(self, table: Table) -> list[Reading]:
        return [Reading(table, self.column, "DATE")]


class Freshness(MeasuredColumn, tag="freshness"):
    """The age of a column's newest value. By default, at most a day."""

    category = "Size and time"
    unit = "duration"
    default_bounds = (None, "24h")

    def evaluate(self, facts: Facts, past: Past) -> Plan:
        table, [column] = facts.rows(self.dataset, self.column)

        def judge(newest: datetime | None) -> Verdict:
            if newest is None:
                return failed(f"Column '{column}' has no values, so nothing is fresh.")
            age = facts.now - newest.timestamp()
            if age < -_ZONE_SLACK:
                return failed(
                    f"Column '{column}' has a value in the future, so its age cannot be told."
                )
            return self.hold(f"The age of the newest '{column}'", age, past)

        return Plan(table, [Newest(column)], judge)


class LastUpdated(MeasuredDataset, tag="last_updated"):
    """The time since the last successful build, or the engine's own record. By default, a day."""

    category = "Size and time"
    unit = "duration"
    default_bounds = (None, "24h")
    reads = {"table", "builds", "update time"}

    def evaluate(self, facts: Facts, past: Past) -> Verdict:
        updated = facts.last_update(self.dataset)
        if updated is None:
            return error(
                f"The engine keeps no record of updates; for a source, use freshness. {NO_BUILD}"
            )
        return self.hold("The time since the last update", facts.now - updated, past)
