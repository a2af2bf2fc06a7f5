"""How engines differ in what a name may mean."""

from functools import cache

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import ErrorLevel

from lintage.lineage.dialects import dialect_of, family_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PSEUDO_COLUMNS = _words("""
    current_catalog current_database current_date current_path current_role current_schema
    current_time current_timestamp current_user localtime localtimestamp session_user system_user
    sysdate systimestamp default
""")
_OWN_PSEUDO_COLUMNS = {
    "bigquery": "_partitiontime _partitiondate _table_suffix _file_name _change_type",
    "clickhouse": "_part _partition_id _table _file _path _shard_num",
    "duckdb": "rowid user filename file_row_number",
    "oracle": "rowid rownum level user uid ora_rowscn connect_by_isleaf",
    "postgres": "ctid xmin xmax cmin cmax tableoid oid user",
    "redshift": "oid user current_user_id",
    "spark": "_metadata user grouping__id input__file__name",
    "sqlite": "rowid oid _rowid_",
}
DATE_PARTS = _words("""
    millennium century decade year years y yy yyy yyyy yr yrs isoyear quarter quarters q qq qtr
    month months m mm mon mons week weeks w wk ww isoweek iso_week weekiso weekofyear woy weekday
    day days d dd dayofmonth dayofweek dayofweekiso dow dw dayofyear doy dy hour hours h hh hr hrs
    minute minutes mi min mins n second seconds s ss sec secs millisecond milliseconds ms
    microsecond microseconds us mcs nanosecond nanoseconds ns epoch epoch_second date time
    monday tuesday wednesday thursday friday saturday sunday
""")


class Engine:
    def __init__(self, adapter: str | None) -> None:
        name, family = dialect_of(adapter), family_of(adapter)
        self.dialect = Dialect.get_or_raise(name if Dialect.get(name) else "")
        # Hive differs from Spark only in its types.
        self.family = family = "spark" if family == "hive" else family
        # Whether the select list and WHERE can use an alias from the select list.
        self.lateral_aliases = family not in {"postgres", "bigquery", "tsql", "trino", "mysql"}
        self.structs = family in {"duckdb", "bigquery", "spark", "trino", "redshift", "clickhouse"}
        # Whether a table's name is a value: its whole row.
        self.row_values = family in {"duckdb", "bigquery", "postgres"}
        self.bare_date_parts = family not in {"duckdb", "postgres", "trino"}
        self.implicit_recursion = family in {"tsql", "snowflake", "oracle", "sqlite"}
        self._pseudo_columns = _PSEUDO_COLUMNS | _words(_OWN_PSEUDO_COLUMNS.get(family, ""))
        self._generator = self.dialect.generator(
            unsupported_level=ErrorLevel.IGNORE, comments=False
        )

    def is_pseudo_column(self, key: str) -> bool:
        return key in self._pseudo_columns or key.startswith(("$", "@", "metadata$"))

    def text(self, node: exp.Expr) -> str:
        return self._generator.generate(node)


engine_for = cache(Engine)
