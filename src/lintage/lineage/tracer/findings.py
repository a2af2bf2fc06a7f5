"""What a query reads and what is wrong with it, kept by CTE, as one may go unused."""

from lintage.lineage.tracer.engines import Engine
from lintage.lineage.tracer.relations import Relation
from lintage.model.graph import steps_from
from lintage.model.lineage import ColumnRef


class Findings:
    """The dicts are ordered sets."""

    def __init__(self) -> None:
        self.reads: dict[ColumnRef, None] = {}
        self.missing: dict[ColumnRef, None] = {}
        self.stars: dict[str, None] = {}
        self.positional: dict[str, None] = {}
        self.faults: dict[str, None] = {}
        self.doubts: dict[str, None] = {}
        self.cross_joins: dict[str, None] = {}
        self.explicit_cross_joins: dict[str, None] = {}
        # Those of the CTEs that this part of the query defines, and of those that it selects from.
        self.defined: list[Findings] = []
        self.used: list[Findings] = []

    def count_all(self, relation: Relation) -> None:
        for origin in relation.origins:
            if origin.parent:
                self.stars[origin.parent] = None

    def count_by_position(self, relation: Relation) -> None:
        self.count_all(relation)
        self.positional |= dict.fromkeys(it.parent for it in relation.origins if it.parent)

    def gathered(self, engine: Engine) -> "Findings":
        total, live = Findings(), {self, *steps_from(self, lambda part: part.used)}
        for part in (self, *steps_from(self, lambda part: part.defined)):
            # PostgreSQL checks a CTE that nothing uses, DuckDB does not, and others may.
            if part in live or engine.family != "duckdb":
                total.reads |= part.reads
            if part in live or engine.family == "postgres":
                total.missing |= part.missing
                total.faults |= part.faults
            if part in live:
                total.stars |= part.stars
                total.positional |= part.positional
                total.doubts |= part.doubts
                total.cross_joins |= part.cross_joins
                total.explicit_cross_joins |= part.explicit_cross_joins
        return total
