"""Which SQL an adapter speaks. It imports no sqlglot, so that comparing types need not."""

# Other names for an engine, and the sqlglot dialect that reads its SQL.
_ALIASES = {
    **dict.fromkeys(("postgresql", "alloydb", "greenplum", "timescaledb", "vertica"), "postgres"),
    **dict.fromkeys(("sqlserver", "synapse", "fabric"), "tsql"),
    **dict.fromkeys(("mariadb", "singlestore", "tidb"), "mysql"),
    **dict.fromkeys(("glue", "fabricspark"), "spark"),
    "impala": "hive",
    "motherduck": "duckdb",
    "starburst": "trino",
}
# Dialects with a syntax of their own, whose types and rules for names are another engine's.
_FAMILIES = {
    **dict.fromkeys(("materialize", "risingwave"), "postgres"),
    **dict.fromkeys(("databricks", "spark2"), "spark"),
    **dict.fromkeys(("athena", "presto"), "trino"),
}


def dialect_of(adapter: str | None) -> str:
    """The name that sqlglot has for the adapter's SQL, if it has one."""
    name = (adapter or "").lower()
    return _ALIASES.get(name, name)


def family_of(adapter: str | None) -> str:
    """The engine whose types and rules for names the adapter follows."""
    dialect = dialect_of(adapter)
    return _FAMILIES.get(dialect, dialect)
