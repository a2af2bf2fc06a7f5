"""What rules judge. A fact that a platform cannot express is None."""

from typing import Any, ClassVar

from lintage.model.loading import Platform
from lintage.model.origin import Origin
from lintage.model.record import Record


def normalize_name(name: str) -> str:
    """A column's name without its quotes or letter case."""
    return name.strip("\"`[]' ").lower()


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
