"""What rules judge. A fact that a platform cannot express is None."""

from collections.abc import Callable
from typing import Any, ClassVar

from lintage.model.design import Input, Join, QueryStep
from lintage.model.layers import Layer
from lintage.model.lineage import Lineage
from lintage.model.loading import Increment, Load, Platform
from lintage.model.origin import CatalogColumn, Origin, defer_fields
from lintage.model.record import Record


def fold(name: str) -> str:
    """A column's name without its quotes or letter case."""
    return name.strip("\"`[]' ").lower()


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


class Subject(Record):
    """Anything with an id that a rule can judge or a selector can pick."""

    resource_type: ClassVar[str] = ""

    unique_id: str
    name: str
    package_name: str = ""
    fqn: list[str] = []
    original_file_path: str = ""
    patch_path: str | None = None
    description: str = ""
    meta: dict[str, Any] = {}
    tags: list[str] = []
    group: str | None = None
    origin: Origin = Origin()
    parents: "list[Subject]" = []

    @property
    def display_name(self) -> str:
        """The name to print. Unlike `name`, it tells versions and sources' tables apart."""
        return self.name

    @property
    def yaml_path(self) -> str | None:
        """The YAML file that describes it, where that is not `original_file_path`."""
        return self.patch_path and self.patch_path.rpartition("://")[2].replace("\\", "/")

    @property
    def has_yaml_entry(self) -> bool:
        return bool(self.patch_path) or self.original_file_path.endswith((".yml", ".yaml"))

    @property
    def platform(self) -> Platform:
        return self.origin.platform

    @property
    def raw(self) -> dict[str, Any]:
        """The platform's own record, whole."""
        return self.origin.record(self.unique_id)

    @property
    def config(self) -> dict[str, Any]:
        return self.origin.config(self.unique_id)

    @property
    def depends_on(self) -> dict[str, list[str]]:
        """The ids of the `nodes` that it reads and the `macros` that it calls."""
        stated = self.raw.get("depends_on") or {}
        nodes = stated.get("nodes") or [parent.unique_id for parent in self.parents]
        return {"macros": stated.get("macros") or [], "nodes": nodes}

    def get(self, name: str, default: Any = None) -> Any:
        return getattr(self, name) if hasattr(self, name) else self.raw.get(name, default)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.unique_id}>"


class Test(Subject, kw_only=True):
    """An enabled data test. `parents` are all the datasets that it reads."""

    resource_type = "test"
    __test__ = False  # Keeps pytest from collecting it in users' test modules.

    type: str = "singular"
    namespace: str | None = None
    kwargs: dict[str, Any] = {}
    column_name: str | None = None
    severity: str = "error"


class UnitTest(Subject, kw_only=True):
    resource_type = "unit_test"


class SemanticModel(Subject, kw_only=True):
    resource_type = "semantic_model"


class Metric(Subject, kw_only=True):
    resource_type = "metric"


class SavedQuery(Subject, kw_only=True):
    resource_type = "saved_query"


class Resource(Subject, kw_only=True):
    """A subject that gets a score."""

    owners: list[str] = []
    # Whether `meta` names the owners, which then outrank the group.
    owned_by_name: bool = False
    # Whether it only serves one other, and so needs no description or key of its own.
    is_helper: bool = False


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
        return sum(isinstance(node, Model) and node is not self for node in below)

    def get_column(self, column_name: str) -> Column | None:
        return next((column for column in self.columns if column.name == column_name), None)

    def undeclared(self, built: list[str], spelling: Callable[[str], str] = fold) -> list[str]:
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
                folded = folded or {fold(column.name): column for column in self.columns}
                column = folded.get(fold(test.column_name))
            (column or self).tests.append(test)


class Model(Dataset, kw_only=True):
    """`role` is `stated_role`, or else `named_role` where the name can be trusted."""

    resource_type = "model"

    raw_code: str | None = None
    language: str | None = None
    materialization: str | None = None
    access: str | None = None
    version: str | None = None
    latest_version: str | None = None
    # As YYYY-MM-DD.
    deprecation_date: str | None = None
    role: str | None = None
    stated_role: str | None = None
    named_role: str | None = None
    grain: str | None = None
    # Unlike `parents`, these have roles, and include inactive links.
    inputs: list[Input] | None = None
    joins: list[Join] | None = None
    # The steps from which its query tree can be walked.
    query: tuple[QueryStep, ...] = ()
    # Whether its SQL is kept by hand, on a platform that otherwise generates it.
    hand_written: bool = False
    # The names, in lower case, in its declared joins, filters and expressions.
    mentions: frozenset[str] = frozenset()

    @property
    def display_name(self) -> str:
        return self.name if self.version is None else f"{self.name}.v{self.version}"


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


class Exposure(Resource, kw_only=True):
    resource_type = "exposure"

    type: str = ""
    label: str | None = None
    url: str | None = None
    maturity: str | None = None
    owner: dict[str, Any] = {}


class Macro(Resource, kw_only=True):
    """`arguments` are the documented ones, each a dict with a name and a description."""

    resource_type = "macro"

    macro_sql: str = ""
    arguments: list[dict[str, Any]] = []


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
defer_fields(Model, "role", "stated_role", "named_role", "grain")

RESOURCE_KINDS: tuple[type[Resource], ...] = (Model, Source, Snapshot, Exposure, Seed, Macro)
SUBJECT_KINDS: tuple[type[Subject], ...] = (
    *RESOURCE_KINDS,
    Test,
    UnitTest,
    SemanticModel,
    Metric,
    SavedQuery,
)
