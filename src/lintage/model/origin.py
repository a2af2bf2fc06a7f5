"""The way back from a subject to facts that are too costly to read for every run."""

from collections.abc import Callable, Collection
from typing import Any

from msgspec import Struct

from lintage.model.loading import Platform


class CatalogColumn(Struct, gc=False):
    """A column as the warehouse last reported it."""

    name: str
    type: str | None = None
    index: int = 0


class CatalogTable(Struct, gc=False):
    """A size is None where the warehouse does not report it."""

    database: str | None
    schema: str | None
    rows: int | None
    bytes: int | None


class LastRun(Struct, gc=False):
    seconds: float | None
    bytes_billed: int | None


class DocBlock(Struct, gc=False):
    name: str
    text: str
    file: str


class StrayEntry(Struct):
    """A YAML entry that describes something which does not exist."""

    file: str
    line: int
    name: str


class Origin:
    """Holds subjects' own records. A reader overrides the methods to decode on first use."""

    def __init__(self, platform: Platform | None = None) -> None:
        self.platform = platform or Platform()
        self._records: dict[str, dict[str, Any]] = {}
        self.deferred: list[Callable[[], None]] = []

    def __deepcopy__(self, memo: object) -> "Origin":
        return self

    def defer(self, step: Callable[[], None]) -> None:
        """Run a step that fills in deferred fields: now, unless the reader puts such steps off."""
        step()

    def run_deferred(self) -> None:
        steps, self.deferred = self.deferred, []
        for step in steps:
            step()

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

    def catalog_names(self, unique_id: str) -> list[str] | None:
        """The names of `catalog_columns`, which are quicker to read."""
        columns = self.catalog_columns(unique_id)
        return None if columns is None else [column.name for column in columns]

    def catalog_table(self, unique_id: str) -> CatalogTable | None:
        return None

    def last_run(self, unique_id: str) -> LastRun | None:
        return None

    def has(self, artifact: str) -> bool:
        """Whether there is a `catalog`, or there are `run_results`, with something in them."""
        return False

    def doc_blocks(self, packages: Collection[str]) -> list[DocBlock]:
        return []

    def macros_in_use(self) -> set[str]:
        """The names of those that anything, in any package, is recorded as calling."""
        return set()

    def disabled_names(self) -> set[str]:
        return set()

    def disabled_descriptions(self) -> set[str]:
        return set()

    def stray_entries(self, folder: str, names: set[str]) -> list[StrayEntry]:
        return []


def defer_fields(kind: type, *names: str) -> None:
    """Make a read of any of these fields first run the steps that its origin has put off."""
    for name in names:
        slot = vars(kind)[name]

        def read(holder: Any, read_slot: Callable[[Any], Any] = slot.__get__) -> Any:
            if holder.origin.deferred:
                holder.origin.run_deferred()
            return read_slot(holder)

        setattr(kind, name, property(read, slot.__set__))
