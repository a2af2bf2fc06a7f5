"""catalog.json: the warehouse's columns, as `dbt docs generate` found them."""

import re
from functools import cached_property
from operator import attrgetter
from typing import Any

from msgspec import Raw, Struct, field

from lintage.model import CatalogColumn, Project
from lintage.model.origin import CatalogTable
from lintage.platforms.dbt.artifact import Artifact
from lintage.platforms.dbt.schema import Header

# Adapters name their statistics differently.
_ROWS, _BYTES = ("row_count", "num_rows", "rows"), ("bytes", "num_bytes", "size")


class _Table(Struct, gc=False):
    columns: dict[str, Raw] = {}
    metadata: Raw = Raw(b"null")
    stats: Raw = Raw(b"null")


class Catalog(Header, dict=True):
    nodes: dict[str, _Table] | None = None
    sources: dict[str, _Table] | None = None
    errors: list[Any] | None = None
    artifact: Any = field(default=None, name="-artifact")

    @cached_property
    def tables(self) -> dict[str, _Table]:
        return (self.nodes or {}) | (self.sources or {})

    @property
    def written(self) -> str | None:
        return self.metadata.generated_at

    def is_complete_for(self, project: Project) -> bool:
        return not self.errors and not project.subjects.keys().isdisjoint(self.tables)

    def names(self, unique_id: str) -> list[str] | None:
        """Those of the top-level columns."""
        if not (table := self.tables.get(unique_id)):
            return None
        # BigQuery lists a struct and also its dotted children.
        listed = table.columns
        return [name for name in listed if "." not in name or name.partition(".")[0] not in listed]

    def columns(self, unique_id: str) -> list[CatalogColumn] | None:
        """The top-level columns, in order."""
        if (names := self.names(unique_id)) is None:
            return None
        listed = self.tables[unique_id].columns
        columns = (self.artifact.decode(CatalogColumn, listed[name]) for name in names)
        return sorted(columns, key=attrgetter("index"))

    def table(self, unique_id: str) -> CatalogTable | None:
        if not (table := self.tables.get(unique_id)):
            return None
        metadata, stats = (
            it if isinstance(it := self.artifact.decode(Any, raw), dict) else {}
            for raw in (table.metadata, table.stats)
        )
        sizes = _statistic(stats, _ROWS), _statistic(stats, _BYTES)
        database, schema = (
            it if isinstance(it := metadata.get(key), str) else None
            for key in ("database", "schema")
        )
        return CatalogTable(database, schema, *sizes)


def _statistic(stats: dict[str, Any], names: tuple[str, ...]) -> int | None:
    for name in names:
        value = stats[name].get("value") if isinstance(stats.get(name), dict) else None
        if digits := re.match(r"\d{1,30}(\.\d+)?([eE]\+?\d\d?)?", str(value)):
            # Redshift counts its `size` in blocks of 1 MB.
            return int(float(digits[0])) * (1024 * 1024 if name == "size" else 1)
    return None


def read_catalog(path: str) -> Catalog:
    artifact = Artifact(path, "catalog")
    catalog = artifact.open(Catalog)
    catalog.artifact = artifact
    return catalog
