"""Tables and views, with their columns and how they are loaded."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from lintage.model.layers import Layer
from lintage.model.lineage import Lineage
from lintage.model.loading import Gap, Increment
from lintage.model.origin import CatalogColumn, defer_fields
from lintage.model.record import Record
from lintage.model.subjects import Resource, Test, normalize_name


class Constraint(Record):
    type: str
    name: str | None = None
    expression: str | None = None
    columns: list[str] | None = None


class Duration(Record):
    count: float | None = None
    period: str | None = None

    def __bool__(self) -> bool:
        return self.count is not None


class Freshness(Record):
    """How old a source's data may get. False when it sets no limit."""

    warn_after: Duration
    error_after: Duration
    filter: str | None = None
    # Whether it is null, which dbt 2 also writes where nothing was said.
    turned_off: bool = False

    def __bool__(self) -> bool:
        return bool(self.warn_after or self.error_after)


class Column(Record):
    name: str
    description: str = ""
    data_type: str | None = None
    meta: dict[str, Any] = {}
    tags: list[str] = []
    constraints: list[Constraint] = []
    dataset: "Dataset | None" = None
    tests: "list[Test]" = []
    active: bool = True
    # The columns that feed it, where the metadata declares that.
    parents: "tuple[Column, ...]" = ()

    @property
    def config(self) -> dict[str, Any]:
        return {"meta": self.meta, "tags": self.tags}

    def __repr__(self) -> str:
        return f"<Column {self.name}>"


class Load(Struct, frozen=True, kw_only=True):
    """`ignored` and `refused` say why the platform does not apply the strategy, or rejects it."""

    strategy: str = "full"
    ignored: str | None = None
    refused: str | None = None
    gaps: tuple[Gap, ...] = ()
    merge_key: tuple[str, ...] = ()
    handles_deletes: bool | None = None
    delete_key: tuple[str, ...] = ()
    incremental_source: "Source | None" = None
    # Whether a run reads only new rows; None where that cannot be told.
    filters: bool | None = None
    # Whether the model is built another way on another target.
    varies_by_target: bool = False
    keeps_history: bool | None = None
    system_managed: bool | None = None

    @property
    def is_incremental(self) -> bool:
        """Whether a run really builds on what is already there."""
        return self.strategy != "full" and not self.ignored


class Dataset(Resource, kw_only=True):
    """A table or view.

    `all_tests` is every test on it. Each is also in the `tests` of the declared column that it
    names, or else in the dataset's own `tests`.
    """

    database: str | None = None
    schema: str | None = None
    alias: str | None = None
    relation_name: str | None = None
    columns: list[Column] = []
    constraints: list[Constraint] = []
    tests: list[Test] = []
    all_tests: list[Test] = []
    # Tests on other datasets that read this one, as a relationships test does.
    referring_tests: tuple[Test, ...] = ()
    children: list[Resource] = []
    active: bool = True
    layer: Layer | None = None
    load: Load = Load()
    event_time: str | None = None
    business_key: tuple[str, ...] = ()
    all_columns_declared: bool = False
    # The names of datasets that it reads and that do not exist, or are disabled.
    missing_inputs: tuple[str, ...] = ()
    # None until columns have been traced, as they are under --sql.
    lineage: Lineage | None = None

    @property
    def catalog_columns(self) -> list[CatalogColumn] | None:
        """Its top-level columns in the warehouse, or None where no catalog lists it."""
        return self.origin.catalog_columns(self.unique_id)

    @property
    def has_contract(self) -> bool:
        contract = self.config.get("contract")
        return isinstance(contract, dict) and bool(contract.get("enforced"))

    @property
    def downstream_count(self) -> int:
        """How many models read it, directly or not."""
        from lintage.model.graph import reachable

        below = reachable([self], lambda node: node.get("children", ()))
        return sum(node.resource_type == "model" and node is not self for node in below)

    def get_column(self, column_name: str) -> Column | None:
        return next((column for column in self.columns if column.name == column_name), None)

    def undeclared(
        self, built: list[str], spelling: Callable[[str], str] = normalize_name
    ) -> list[str]:
        """Those of these columns that it does not list. dbt's own, in a snapshot, need no entry."""
        exact = {column.name for column in self.columns} if built else ()
        if not (others := [name for name in built if name not in exact]):
            return []
        declared = {spelling(name).partition(".")[0] for name in exact}
        return [
            name
            for name in others
            if spelling(name).partition(".")[0] not in declared
            and not (isinstance(self, Snapshot) and name.lower().startswith("dbt_"))
        ]

    def file_tests(self) -> None:
        """Share `all_tests` out among the columns and the dataset. A reader calls this once."""
        exact = {column.name: column for column in self.columns}
        folded = None
        for test in self.all_tests:
            column = exact.get(test.column_name or "")
            if column is None and test.column_name:
                folded = folded or {normalize_name(column.name): column for column in self.columns}
                column = folded.get(normalize_name(test.column_name))
            (column or self).tests.append(test)


class Source(Dataset, kw_only=True):
    resource_type = "source"

    source_name: str = ""
    source_description: str = ""
    source_meta: dict[str, Any] = {}
    identifier: str | None = None
    loader: str | None = None
    freshness: Freshness | None = None
    increment: Increment | None = None

    @property
    def display_name(self) -> str:
        return f"{self.source_name}.{self.name}" if self.source_name else self.name


class Seed(Dataset, kw_only=True):
    resource_type = "seed"


class Snapshot(Dataset, kw_only=True):
    resource_type = "snapshot"

    raw_code: str | None = None
    language: str | None = None
    strategy: str | None = None
    unique_key: list[str] | None = None


# How datasets load, and their layers and roles, take a tenth of a run that may never ask for them.
defer_fields(
    Dataset,
    "load",
    "layer",
    "event_time",
    "business_key",
    "referring_tests",
    "all_columns_declared",
)
