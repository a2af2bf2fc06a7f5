"""catalog.json: the warehouse's columns, as `dbt docs generate` found them."""

from functools import cached_property
from operator import attrgetter
from typing import Any

from msgspec import Struct

from lintage.model import CatalogColumn
from lintage.readers.dbt.artifact import Artifact
from lintage.readers.dbt.schema import Header


class _Table(Struct, gc=False):
    columns: dict[str, CatalogColumn] = {}


class Catalog(Header, dict=True):
    nodes: dict[str, _Table] | None = None
    sources: dict[str, _Table] | None = None
    errors: list[Any] | None = None

    @cached_property
    def tables(self) -> dict[str, _Table]:
        return (self.nodes or {}) | (self.sources or {})

    def columns(self, unique_id: str) -> list[CatalogColumn] | None:
        """The top-level columns, in order."""
        if not (table := self.tables.get(unique_id)):
            return None
        # BigQuery lists a struct and also its dotted children.
        names = table.columns
        top = [
            it
            for name, it in names.items()
            if "." not in name or name.partition(".")[0] not in names
        ]
        return sorted(top, key=attrgetter("index"))


def read_catalog(path: str) -> Catalog:
    return Artifact(path, "catalog").open(Catalog)
