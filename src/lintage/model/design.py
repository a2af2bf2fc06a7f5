"""How a model is put together, on platforms that declare that instead of writing SQL."""

from lintage.model.datasets import Dataset
from lintage.model.record import Record

ROLES = ("core_entity", "dimension", "fact", "reference")


class Input(Record):
    """A dataset that a model reads, and what it reads it for."""

    dataset: Dataset
    # One of primary, enrichment, reference_lookup and audit_only.
    role: str | None = None
    # False for a link that is still declared, but switched off.
    active: bool = True


class Join(Record):
    """A declared join between two of a model's inputs."""

    left: Input
    right: Input
    # Such as inner, left or cross.
    type: str
    # Whether it has a condition to join on.
    has_predicate: bool


class QueryOutput(Record):
    """A column that a query step makes."""

    name: str
    # None for a group key, or for a union's column.
    function: str | None = None
    # Each is a column's name, a number, or None for a text literal.
    arguments: list[str | int | None] = []
    # The columns that the function orders and partitions rows by, if it does.
    order_by: list[str] | None = None
    partition_by: list[str] | None = None


class QueryStep(Record):
    """One step of a model's query tree."""

    name: str
    # One of select, aggregate, union and window.
    kind: str
    # False for a step that is in the tree, but has no definition.
    defined: bool = True
    # The dataset that the step belongs to.
    owner: Dataset | None = None
    # Whether an aggregate makes a row for each group, and not one row in all.
    grouped: bool = False
    # The steps that it reads.
    inputs: "list[QueryStep]" = []
    outputs: list[QueryOutput] = []
    # For each input of a union: pairs of an output and the column that fills it.
    mappings: list[list[tuple[str, str]]] = []

    def __repr__(self) -> str:
        return f"<QueryStep {self.name}>"
