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
_ROW_STATISTICS = ("row_count", "num_rows", "rows")
_BYTE_STATISTICS = ("bytes", "num_bytes", "size")
# Such as 12, 1.5 or 2e+06. The lengths are limited so that it always fits in a float.
_NUMBER = r"\d{1,30}(\.\d+)?([eE]\+?\d\d?)?"
# The unit of Redshift's `size`.
_REDSHIFT_BLOCK_BYTES = 1024 * 1024


class _Table(Struct, gc=False):
    columns: dict[str, Raw] = {}
    metadata: Raw = Raw(b"null")
    stats: Raw = Raw(b"null")


class Catalog(Header, dict=True):
    nodes: dict[str, _Table] | None = None
    sources: dict[str, _Table] | None = None
    errors: list[Any] | None = None
    # Set by `read_catalog`. The dash keeps it from being read from the file.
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
        """The names of the top-level columns."""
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
        metadata = self._decode_mapping(table.metadata)
        stats = self._decode_mapping(table.stats)
        return CatalogTable(
            database=_text_or_none(metadata.get("database")),
            schema=_text_or_none(metadata.get("schema")),
            rows=_statistic(stats, _ROW_STATISTICS),
            bytes=_statistic(stats, _BYTE_STATISTICS),
            name=_text_or_none(metadata.get("name")),
        )

    def _decode_mapping(self, raw: Raw) -> dict[str, Any]:
        value = self.artifact.decode(Any, raw)
        return value if isinstance(value, dict) else {}


def _text_or_none(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _statistic(stats: dict[str, Any], names: tuple[str, ...]) -> int | None:
    """The value of the first of these statistics that holds a number."""
    for name in names:
        value = stats[name].get("value") if isinstance(stats.get(name), dict) else None
        if match := re.match(_NUMBER, str(value)):
            number = int(float(match[0]))
            return number * _REDSHIFT_BLOCK_BYTES if name == "size" else number
    return None


def read_catalog(path: str) -> Catalog:
    artifact = Artifact(path, "catalog")
    catalog = artifact.open(Catalog)
    catalog.artifact = artifact
    return catalog
