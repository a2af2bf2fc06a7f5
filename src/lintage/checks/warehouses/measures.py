"""The numbers that a warehouse can be asked for. Columns are named as the engine holds them.

Nulls are left out of every measure but `Rows` and `Nulls`.
"""

from datetime import date, datetime

from msgspec import Struct

from lintage.checks.warehouses.tables import Table

Bound = int | float | date | datetime


class Measure(Struct, frozen=True):
    pass


class Rows(Measure, frozen=True):
    pass


class Nulls(Measure, frozen=True):
    """How many rows have a null in any of the columns."""

    columns: tuple[str, ...]


class Distinct(Measure, frozen=True):
    """How many different combinations the columns have. Its offenders are the repeated ones."""

    columns: tuple[str, ...]


class Newest(Measure, frozen=True):
    """The latest date or time, as a datetime in UTC. A value with no zone is taken to be in UTC."""

    column: str


class Mean(Measure, frozen=True):
    column: str


class Median(Measure, frozen=True):
    column: str


class NotAllowed(Measure, frozen=True):
    """How many values are none of these, each read as the column's type."""

    column: str
    values: tuple[str, ...]


class NotMatching(Measure, frozen=True):
    """How many values, as text, do not match the regular expression from start to end."""

    column: str
    pattern: str


class OutOfRange(Measure, frozen=True):
    """How many values lie outside the bounds, which are inclusive."""

    column: str
    low: Bound | None
    high: Bound | None


class NotFound(Measure, frozen=True):
    """How many values are absent from a column of another table."""

    column: str
    other: Table
    other_column: str


# A count is an int. A mean, median or newest value is None where there are no values.
Value = int | float | datetime | None
