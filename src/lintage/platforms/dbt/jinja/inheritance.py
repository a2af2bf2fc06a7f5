"""Which adapters' macros count as dbt's own."""

# The adapters whose macros another one inherits, nearest first.
_INHERITS = {
    "redshift": ("postgres",),
    "materialize": ("postgres",),
    "alloydb": ("postgres",),
    "databricks": ("spark",),
    "sqlserver": ("fabric",),
    "synapse": ("fabric", "sqlserver"),
}


def adapters_for(adapter: str) -> tuple[str, ...]:
    """The adapter, and those whose macros it inherits."""
    return adapter, *_INHERITS.get(adapter, ())


def dbts_own_prefixes(adapter: str, project: str | None) -> tuple[str, ...]:
    """How the ids of the macros that come with dbt and its adapter start."""
    packages = ["dbt", *(f"dbt_{name}" for name in adapters_for(adapter))]
    return tuple(f"macro.{package}." for package in packages if package != project)
