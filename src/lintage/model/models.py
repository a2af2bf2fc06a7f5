"""A model: a dataset that is built from others."""

from lintage.model.datasets import Dataset
from lintage.model.design import Input, Join, QueryStep
from lintage.model.origin import defer_fields


class Model(Dataset, kw_only=True):
    """A dataset that is built from others, by code or from a declared design."""

    resource_type = "model"

    # Its code as written, before Jinja is rendered.
    raw_code: str | None = None
    # The language of that code: sql or python.
    language: str | None = None
    # How it is built, such as table, view, incremental or ephemeral.
    materialization: str | None = None
    # Who may read it: private, protected or public.
    access: str | None = None
    # Each version of a model is a Model of its own. Both are None if it has no versions.
    version: str | None = None
    latest_version: str | None = None
    # As YYYY-MM-DD.
    deprecation_date: str | None = None
    # What it is to the business: core_entity, dimension, fact or reference. This is
    # `stated_role`, or else `named_role` where the name can be trusted.
    role: str | None = None
    # The role that its metadata states.
    stated_role: str | None = None
    # The role that its name implies, as dim_customers does.
    named_role: str | None = None
    # What one row stands for, in words.
    grain: str | None = None
    # What it is declared to read. Unlike `parents`, these have roles, and include inactive links.
    inputs: list[Input] | None = None
    # The declared joins between its inputs.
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
