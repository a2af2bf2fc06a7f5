"""The SQL for each measure, in each dialect. Names and values enter it only as sqlglot nodes."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from functools import reduce
from math import isfinite

from sqlglot import exp

from lintage.checks.warehouses.base import WarehouseError
from lintage.checks.warehouses.datafiles import is_csv, reader
from lintage.checks.warehouses.measures import (
    Bound,
    Distinct,
    Mean,
    Measure,
    Median,
    Newest,
    NotAllowed,
    NotFound,
    NotMatching,
    Nulls,
    OutOfRange,
    Rows,
)
from lintage.checks.warehouses.tables import Table

Node = exp.Expression

# Types by how their values are compared. Any other, such as an enum, is compared as text.
_FAMILIES = {
    "exact": r"u?(tiny|small|big|huge|byte)?int(eger|\d+)?|(big)?(decimal|numeric)|number",
    "float": r"real|float\d*|double( precision)?",
    "time": r"date(time)?|timestamp[a-z_ ]*",
    "text": r"(var)?char|character( varying)?|(ci)?text|string",
    "scalar": r"bool(ean)?|uuid|time( with(out)? time zone)?",
}
_TEXT = {"bigquery": "STRING", "spark": "STRING", "databricks": "STRING"}
_DOUBLE = {"bigquery": "FLOAT64", "postgres": "DOUBLE PRECISION"}
# Types that take the offset in a text into account.
_INSTANT = {
    "duckdb": "TIMESTAMPTZ",
    "postgres": "TIMESTAMPTZ",
    "snowflake": "TIMESTAMP_TZ",
    "trino": "TIMESTAMP(6) WITH TIME ZONE",
}
_SPARKS = ("spark", "databricks")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)


class Statements:
    def __init__(self, dialect: str, table: Table, alias: str = "checked") -> None:
        self.dialect = dialect
        self.relation = table.relation
        self.types = {column.name: column.type or "" for column in table.columns}
        self.alias = alias
        self.location = table.relation.location if dialect == "duckdb" else None
        self.is_csv = is_csv(self.location or "")

    def shares_scan(self, measure: Measure) -> bool:
        windowed = isinstance(measure, Median) and self.dialect == "bigquery"
        return not (windowed or isinstance(measure, NotFound))

    def values(self, measures: Sequence[Measure]) -> exp.Select:
        """One row with a value for each: measures that share a scan, or one that cannot."""
        match measures:
            case [NotFound() as measure]:
                return self._with_text(self._select(_count()).where(self._offends(measure)))
            case [Median(name)] if self.dialect == "bigquery":
                # BigQuery's exact percentile is a window function only.
                window = exp.Window(this=_call("PERCENTILE_CONT", self._double(name), _number(0.5)))
                rows = self._select(exp.Alias(this=window, alias=exp.to_identifier("middle")))
                return exp.select(_call("MAX", exp.column("middle"))).from_(rows.subquery())
        query = self._select(
            *(
                exp.Alias(this=self._aggregate(measure), alias=exp.to_identifier(f"m{index}"))
                for index, measure in enumerate(measures)
            )
        )
        return self._with_text(query)

    def nothing(self) -> exp.Select:
        """A query that names the table and reads none of it."""
        return self._select(_number(1)).limit(0)

    def offenders(self, measure: Measure, limit: int) -> exp.Select | None:
        """The commonest offending values as text, each with its count, if there can be any."""
        match measure:
            case Distinct(names):
                repeated = exp.GT(this=_count(), expression=_number(1))
                texts = [self._text(name) for name in names]
                if self.is_csv:  # One key may be written in several ways.
                    texts = [_call("FIRST", text) for text in texts]
                query = self._select(*texts).where(self._present(names))
                query = query.group_by(*map(self._column, names)).having(repeated)
            case NotAllowed(name) | NotMatching(name) | OutOfRange(name) | NotFound(name):
                query = self._select(self._text(name)).where(self._offends(measure))
                query = query.group_by(_number(1))
            case _:
                return None
        places = (_number(place) for place in range(1, len(query.expressions) + 1))
        commonest = exp.Ordered(this=_number(len(query.expressions) + 1), desc=True)
        return self._with_text(query.select(_count()).order_by(commonest, *places).limit(limit))

    def _with_text(self, query: exp.Select) -> exp.Select:
        """Lay a CSV file's own text beside its converted values, if the query asks for it."""
        alias = f"{self.alias}_text"
        if self.location and any(it.table == alias for it in query.find_all(exp.Column)):
            source = exp.Table(
                this=exp.Var(this=reader(self.location, as_written=True)),
                alias=exp.TableAlias(this=_name(alias)),
            )
            query.append("joins", exp.Join(this=source, method="POSITIONAL"))
        return query

    def _select(self, *columns: Node) -> exp.Select:
        relation = self.relation
        if self.location:
            # The very call that gave the columns, with the location already quoted.
            source = exp.Table(this=exp.Var(this=reader(self.location)))
        else:
            database, schema, name = (
                _name(part) if part else None
                for part in (relation.database, relation.schema, relation.name)
            )
            source = exp.Table(this=name, db=schema, catalog=database)
        source.set("alias", exp.TableAlias(this=_name(self.alias)))
        return exp.Select(expressions=list(columns)).from_(source, copy=False)

    def _aggregate(self, measure: Measure) -> Node:
        match measure:
            case Rows():
                return _count()
            case Nulls([name]):
                return exp.Sub(this=_count(), expression=_call("COUNT", self._column(name)))
            case Nulls(names):
                return _call("COUNT", _when(exp.not_(self._present(names)), _number(1)))
            case Distinct(names):
                return _call("COUNT", exp.Distinct(expressions=self._combination(names)))
            case Newest(name):
                newest = _call("MAX", self._instant(name))
                # Spark's driver would give local time, and DuckDB's would load pytz.
                as_text = self.dialect in ("duckdb", *_SPARKS)
                return self._as_text(newest) if as_text else newest
            case Mean(name):
                return _call("AVG", self._double(name))
            case Median(name):
                return self._median(self._double(name))
        return _call("COUNT", _when(self._offends(measure), _number(1)))

    def _combination(self, names: Sequence[str]) -> list[Node]:
        columns = [self._column(name) for name in names]
        if len(columns) == 1 or self.dialect in ("snowflake", *_SPARKS):
            return columns
        if self.dialect == "bigquery":
            row = _call("TO_JSON_STRING", _call("STRUCT", *columns))
        else:
            row = _call("ROW", *columns)
        return [_when(self._present(names), row)]

    def _median(self, value: Node) -> Node:
        if self.dialect == "postgres":
            order = exp.Order(expressions=[exp.Ordered(this=value)])
            return exp.WithinGroup(this=_call("PERCENTILE_CONT", _number(0.5)), expression=order)
        if self.dialect == "trino":  # It has no exact percentile.
            return _call("APPROX_PERCENTILE", value, _number(0.5))
        if self.dialect in _SPARKS:
            return _call("PERCENTILE", value, _number(0.5))
        return _call("MEDIAN", value)

    def _offends(self, measure: Measure) -> Node:
        match measure:
            case NotAllowed(name, values):
                fine = self._among(name, values)
            case NotMatching(name, pattern):
                fine = self._matches(self._text(name), pattern)
            case OutOfRange(name, low, high):
                limits = [self._limit(name, low, upper=False), self._limit(name, high, upper=True)]
                fine = _all([limit for limit in limits if limit is not None])
            case NotFound(name, table, other_name):
                other = Statements(self.dialect, table, "other")
                ours, theirs = self._column(name), other._column(other_name)
                families = {self._family(name), other._family(other_name)}
                if len(families) > 1 and families != {"exact", "float"}:
                    ours, theirs = self._text(name), other._text(other_name)
                same = exp.EQ(this=theirs, expression=ours)
                fine = exp.Exists(this=other._with_text(other._select(_number(1)).where(same)))
            case _:
                raise TypeError(f"no SQL for {type(measure).__name__}")
        return _all([self._present([name]), exp.Not(this=exp.Paren(this=fine))])

    def _among(self, name: str, values: Sequence[str]) -> Node:
        if not values:
            return exp.false()
        column, family = self._column(name), self._family(name)
        numbers = family in ("exact", "float") and all(map(_NUMBER.fullmatch, values))
        if self.is_csv and not numbers:
            family = None
        allowed: list[Node]
        if family == "exact":
            # A cast would round 1.5, and so allow 2.
            for value in values:
                if not _NUMBER.fullmatch(value):
                    raise WarehouseError(f"column '{name}' holds numbers, and '{value}' is not one")
            allowed = [_number(value.removeprefix("+")) for value in values]
        elif family in ("float", "time", "scalar"):
            allowed = [_cast(_string(value), self.types[name]) for value in values]
        else:
            column = column if family == "text" else self._text(name)
            allowed = [self._literal(value) for value in values]
        return exp.In(this=column, expressions=allowed)

    def _matches(self, text: Node, pattern: str) -> Node:
        if self.dialect == "duckdb":
            return _call("REGEXP_FULL_MATCH", text, _string(pattern))
        if self.dialect == "snowflake":  # Its regular expressions have no (?:...).
            return _call("REGEXP_LIKE", text, _string(f"^({pattern})$"))
        if self.dialect == "postgres":  # It takes flags only at the very start.
            flags = found[0] if (found := re.match(r"\(\?[a-z]+\)", pattern)) else ""
            whole = rf"{flags}\A(?:{pattern.removeprefix(flags)})\Z"
            return exp.RegexpLike(this=text, expression=_string(whole))
        function = "REGEXP_CONTAINS" if self.dialect == "bigquery" else "REGEXP_LIKE"
        return _call(function, text, self._literal(rf"\A(?:{pattern})\z"))

    def _limit(self, name: str, bound: Bound | None, upper: bool) -> Node | None:
        within: type[Node] = exp.LTE if upper else exp.GTE
        if bound is None or (upper and bound == date.max):
            return None
        if not isinstance(bound, date):
            family = self._family(name)
            column = self._column(name) if family in ("exact", "float") else self._double(name)
            if not isfinite(bound):
                edge = _string(str(bound).replace("inf", "Infinity"))
                return within(this=column, expression=self._as_double(edge))
            # As a 32-bit float, 0.1 is more than the number 0.1.
            edge = _cast(_number(bound), self.types[name]) if family == "float" else _number(bound)
            return within(this=column, expression=edge)
        if not isinstance(bound, datetime):
            bound = datetime.combine(bound, time())
            if upper:
                bound, within = bound + timedelta(days=1), exp.LT
        elif bound.tzinfo:
            bound = bound.astimezone(UTC).replace(tzinfo=None)
        kind = "TIMESTAMP(6)" if self.dialect == "trino" else "TIMESTAMP"
        if self.dialect == "bigquery" and self.types.get(name, "").upper().startswith("DATE"):
            kind = "DATETIME"
        return within(this=self._instant(name), expression=_cast(_string(str(bound)), kind))

    def _family(self, name: str) -> str | None:
        kind = re.sub(r"\([\d, ]*\)", "", self.types.get(name, "").lower())
        return next((it for it, names in _FAMILIES.items() if re.fullmatch(names, kind)), None)

    def _column(self, name: str) -> Node:
        return exp.Column(this=_name(name), table=_name(self.alias))

    def _present(self, names: Sequence[str]) -> Node:
        nulls = (exp.Is(this=self._column(name), expression=exp.Null()) for name in names)
        return _all([exp.Not(this=exp.Paren(this=null)) for null in nulls])

    def _text(self, name: str) -> Node:
        if self.is_csv and self._family(name) != "text":
            return exp.Column(this=_name(name), table=_name(f"{self.alias}_text"))
        return self._as_text(self._column(name))

    def _double(self, name: str) -> Node:
        if self._family(name) in ("time", "scalar"):
            raise WarehouseError(f"column '{name}' is {self.types[name]}, not a number")
        return self._as_double(self._column(name))

    def _instant(self, name: str) -> Node:
        family = self._family(name)
        if family in ("exact", "float", "scalar"):
            raise WarehouseError(f"column '{name}' is {self.types[name]}, not a date or timestamp")
        column = self._column(name)
        kind = _INSTANT.get(self.dialect, "TIMESTAMP")
        return column if family == "time" else _cast(column, kind)

    def _as_text(self, value: Node) -> Node:
        return _cast(value, _TEXT.get(self.dialect, "VARCHAR"))

    def _as_double(self, value: Node) -> Node:
        return _cast(value, _DOUBLE.get(self.dialect, "DOUBLE"))

    def _literal(self, text: str) -> Node:
        # Spark replaces ${name} with a setting, even within quotes.
        if self.dialect in _SPARKS and "${" in text:
            return _call("CONCAT", *map(_string, re.split(r"(?<=\$)(?=\{)", text)))
        return _string(text)


def _name(text: str) -> Node:
    return exp.Identifier(this=text, quoted=True)


def _string(text: str) -> Node:
    return exp.Literal(this=text, is_string=True)


def _number(value: float | str) -> Node:
    return exp.Literal(this=str(value), is_string=False)


def _call(function: str, *arguments: Node) -> Node:
    """A call that is written as given, where sqlglot might swap in an approximate function."""
    return exp.Anonymous(this=function, expressions=list(arguments))


def _cast(value: Node, kind: str) -> Node:
    """`kind` is written as given: a constant, or a type that matched one of the families."""
    return _call("CAST", exp.Alias(this=value, alias=exp.Var(this=kind)))


def _count() -> Node:
    return _call("COUNT", exp.Star())


def _when(condition: Node, value: Node) -> Node:
    return exp.Case(ifs=[exp.If(this=condition, true=value)])


def _all(conditions: Sequence[Node]) -> Node:
    return reduce(_both, conditions) if conditions else exp.true()


def _both(left: Node, right: Node) -> Node:
    return exp.And(this=left, expression=right)
