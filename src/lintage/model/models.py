"""A model: a dataset that is built from others."""

from lintage.model.datasets import Dataset
from lintage.model.design import Input, Join, QueryStep
from lintage.model.origin import defer_fields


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


defer_fields(Model, "role", "stated_role", "named_role", "grain")
