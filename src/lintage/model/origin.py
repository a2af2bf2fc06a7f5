"""The way back from a subject to facts that are too costly to read for every run."""

from typing import Any

from msgspec import Struct

from lintage.model.loading import Platform


class CatalogColumn(Struct, gc=False):
    """A column as the warehouse last reported it."""

    name: str
    type: str | None = None
    index: int = 0


class Origin:
    """Holds subjects' own records. A reader overrides the methods to decode on first use."""

    def __init__(self, platform: Platform | None = None) -> None:
        self.platform = platform or Platform()
        self._records: dict[str, dict[str, Any]] = {}

    def __deepcopy__(self, memo: object) -> "Origin":
        return self

    def keep(self, unique_id: str, record: dict[str, Any]) -> None:
        self._records[unique_id] = record

    def record(self, unique_id: str) -> dict[str, Any]:
        return self._records.get(unique_id, {})

    def config(self, unique_id: str) -> dict[str, Any]:
        return self.record(unique_id).get("config") or {}

    def stated_config(self, unique_id: str) -> dict[str, Any]:
        """The config as it was written, which is the same on every target."""
        return self.config(unique_id)

    def logic(self, unique_id: str) -> object:
        """Stands for the subject's code and that of its macros, on a platform that has code."""
        return None

    def catalog_columns(self, unique_id: str) -> list[CatalogColumn] | None:
        return None
