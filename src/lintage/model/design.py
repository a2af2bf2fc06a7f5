"""How a model is put together, on platforms that declare that instead of writing SQL."""

from lintage.model.datasets import Dataset
from lintage.model.record import Record

ROLES = ("core_entity", "dimension", "fact", "reference")


class Input(Record):
    """`role` is primary, enrichment, reference_lookup or audit_only."""

    dataset: Dataset
    role: str | None = None
    active: bool = True


class Join(Record):
    left: Input
    right: Input
    type: str
    has_predicate: bool


class QueryOutput(Record):
    """A column that a query step makes. With no function, it is a group key or a union's column.

    An argument is a column's name, a number, or None for a text literal.
    """

    name: str
    function: str | None = None
    arguments: list[str | int | None] = []
    order_by: list[str] | None = None
    partition_by: list[str] | None = None


class QueryStep(Record):
    """A select, aggregate, union or window in a query tree."""

    name: str
    kind: str
    defined: bool = True
    owner: Dataset | None = None
    grouped: bool = False
    inputs: "list[QueryStep]" = []
    outputs: list[QueryOutput] = []
    # For each input of a union: pairs of an output and the column that fills it.
    mappings: list[list[tuple[str, str]]] = []

    def __repr__(self) -> str:
        return f"<QueryStep {self.name}>"
