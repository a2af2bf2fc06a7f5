"""The parts that a measure writes its SQL from, in each dialect.

A name or a value enters a query only through `Statements`, which has sqlglot quote it.
"""

import re
from collections.abc import Sequence

from lintage.checks.warehouses.datafiles import is_csv, reader
from lintage.checks.warehouses.tables import Table
from lintage.errors import LintageError

SPARKS = ("spark", "databricks")
NUMERIC = ("exact", "float")

# Types by how their values are compared. Any other, such as an enum, is compared as text.
_FAMILIES = {
    "exact": r"u?(tiny|small|big|huge|byte)?int(eger|\d+)?|(big)?(decimal|numeric)|number",
    "float": r"real|float\d*|double( precision)?",
    "time": r"date(time)?|timestamp[a-z_ ]*",
    "text": r"(var)?char|character( varying)?|(ci)?text|string",
    "scalar": r"bool(ean)?|uuid|time( with(out)? time zone)?",
}
_TEXT_TYPES = {"bigquery": "STRING", "spark": "STRING", "databricks": "STRING"}
_DOUBLE_TYPES = {"bigquery": "FLOAT64", "postgres": "DOUBLE PRECISION"}
# Types that take the offset in a text into account.
_INSTANT_TYPES = {
    "duckdb": "TIMESTAMPTZ",
    "postgres": "TIMESTAMPTZ",
    "snowflake": "TIMESTAMP_TZ",
    "trino": "TIMESTAMP(6) WITH TIME ZONE",
}
# Text in single or double quotes, which may be cut short. An apostrophe in a word is no quote.
_QUOTATION = r"""(?<!\w)(['"])(.*?)(?:\1(?!\w)|$)"""


class Statements:
    """Writes SQL about one table. Raises `LintageError` where a column's type does not suit."""

    def __init__(self, dialect: str, table: Table, alias: str = "checked") -> None:
        self.dialect = dialect
        self.types = {column.name: column.type or "" for column in table.columns}
        # The names and values that have been written, which an error may therefore quote.
        self.sent: set[str] = set()
        self._relation = table.relation
        self._location = table.relation.location if dialect == "duckdb" else None
        self._alias = self.name(alias)
        self._text_alias = self.name(f"{alias}_text")
        self.is_csv = is_csv(self._location or "")

    def beside(self, table: Table) -> "Statements":
        """The writer for a second table in the same query."""
        other = Statements(self.dialect, table, "other")
        other.sent = self.sent
        return other

    def select(self, columns: str, clauses: str = "") -> str:
        """A query on the table."""
        if self._location:
            # The very call that gave the columns, with the location already quoted.
            source = f"{reader(self._location)} AS {self._alias}"
            # Lay a CSV file's own text beside its converted values, if the query asks for it.
            if self.is_csv and self._text_alias in columns + clauses:
                as_written = reader(self._location, as_written=True)
                source += f" POSITIONAL JOIN {as_written} AS {self._text_alias}"
        else:
            parts = self._relation.database, self._relation.schema, self._relation.name
            source = f"{'.'.join(self.name(part) for part in parts if part)} AS {self._alias}"
        return f"SELECT {columns} FROM {source} {clauses}".rstrip()

    def commonest(self, texts: Sequence[str], grouping: str) -> str:
        """A query for each group's texts and its count, with the largest group first."""
        places = ", ".join(map(str, range(1, len(texts) + 1)))
        order = f"ORDER BY {len(texts) + 1} DESC, {places}"
        return self.select(f"{', '.join(texts)}, COUNT(*)", f"{grouping} {order}")

    def name(self, text: str) -> str:
        from sqlglot import exp

        self.sent.add(text)
        return exp.to_identifier(text, quoted=True).sql(self.dialect)

    def string(self, text: str) -> str:
        from sqlglot import exp

        # Spark replaces ${name} with a setting, even within quotes.
        if self.dialect in SPARKS and "${" in text:
            parts = re.split(r"(?<=\$)(?=\{)", text)
            return f"CONCAT({', '.join(map(self.string, parts))})"
        self.sent.add(text)
        return exp.Literal.string(text).sql(self.dialect)

    def family(self, column: str) -> str | None:
        """Which of `_FAMILIES` the column's type is in, whatever its length or precision."""
        kind = re.sub(r"\([\d, ]*\)", "", self.types.get(column, "").lower())
        return next((name for name, kinds in _FAMILIES.items() if re.fullmatch(kinds, kind)), None)

    def column(self, name: str) -> str:
        return f"{self._alias}.{self.name(name)}"

    def present(self, columns: Sequence[str]) -> str:
        """The condition that none of the columns is null."""
        return " AND ".join(f"NOT ({self.column(name)} IS NULL)" for name in columns)

    def text(self, column: str) -> str:
        """The column's values as text: in a CSV file, just as they are written."""
        if self.is_csv and self.family(column) != "text":
            return f"{self._text_alias}.{self.name(column)}"
        return self.as_text(self.column(column))

    def double(self, column: str) -> str:
        if self.family(column) in ("time", "scalar"):
            raise LintageError(f"column '{column}' is {self.types[column]}, not a number")
        return self.as_double(self.column(column))

    def instant(self, column: str) -> str:
        family = self.family(column)
        if family in (*NUMERIC, "scalar"):
            kind = self.types[column]
            raise LintageError(f"column '{column}' is {kind}, not a date or timestamp")
        if family == "time":
            return self.column(column)
        return f"CAST({self.column(column)} AS {_INSTANT_TYPES.get(self.dialect, 'TIMESTAMP')})"

    def as_text(self, value: str) -> str:
        return f"CAST({value} AS {_TEXT_TYPES.get(self.dialect, 'VARCHAR')})"

    def as_double(self, value: str) -> str:
        return f"CAST({value} AS {_DOUBLE_TYPES.get(self.dialect, 'DOUBLE')})"

    def without_values(self, error: str) -> str:
        """Cut an error short, so that it shows none of the table's values.

        Engines quote the value that they fail on, so it ends at a quotation that was not sent.
        """
        for quoted in re.finditer(_QUOTATION, error):
            if quoted[2] not in self.sent:
                return error[: quoted.start()] + "..."
        return error
