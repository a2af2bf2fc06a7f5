"""The way back from a subject to facts that are too costly to read for every run."""

from typing import Any

from msgspec import Struct


class CatalogColumn(Struct, gc=False):
    """A column as the warehouse last reported it."""

    name: str
    type: str | None = None
    index: int = 0


class Origin:
    """Holds subjects' own records. A reader overrides the methods to decode on first use."""

    def __init__(self, records: dict[str, dict[str, Any]] | None = None) -> None:
        self._records = records or {}

    def record(self, unique_id: str) -> dict[str, Any]:
        return self._records.get(unique_id, {})

    def config(self, unique_id: str) -> dict[str, Any]:
        return self.record(unique_id).get("config") or {}

    def catalog_columns(self, unique_id: str) -> list[CatalogColumn] | None:
        return None
