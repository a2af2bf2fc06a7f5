"""Finding tables that are joined with no condition."""

from sqlglot import exp

from lintage.lineage.tracer.scope import Scope, Source
from lintage.lineage.tracer.values import inputs


class Ties:
    """Reads one SELECT's conditions, and keeps track of which sources they connect."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._suspects: list[tuple[list[Source], Source]] = []
        self._explicit: list[tuple[list[Source], list[Source]]] = []
        self._groups: dict[Source, set[Source]] = {}
        # Sources that an equality may narrow to one row.
        self._pinned: set[Source] = set()

    def join(self, join: exp.Join, left: list[Source], right: list[Source]) -> None:
        conditions = [it for key in ("on", "match_condition") if (it := join.args.get(key))]
        # For some engines sqlglot supplies an ON TRUE that nobody wrote.
        if conditions == [exp.true()] and not self._scope.context.statement.says_true:
            conditions = []
        for condition in conditions:
            self.condition(condition)
        if conditions or join.args.get("using") or join.method:
            self._connect({*left[-1:], *right})
        elif self._says_cross(join):
            self._explicit.append((left, right))
        else:
            self._suspects.append((left, right[0]))

    def condition(self, node: exp.Expr) -> None:
        node = node.unnest() if isinstance(node, exp.Paren) else node
        for term in node.flatten(unnest=False) if isinstance(node, exp.And) else [node]:
            self._scope.touched.clear()
            inputs(self._scope, [term])
            self._connect(self._scope.touched)
            if isinstance(term, exp.EQ) and len(self._scope.touched) == 1:
                self._pinned |= self._scope.touched

    def report(self) -> None:
        findings = self._scope.findings
        for left, right in self._explicit:
            source = right[0]
            if not self._is_tied(source, left) and _has_rows(source) and any(map(_has_rows, left)):
                findings.explicit_cross_joins[source.name or "a subquery"] = None
            self._connect({*left[-1:], *right})
        for left, source in self._suspects:
            many = self._is_many(source) and any(map(self._is_many, left))
            if many and not self._is_tied(source, left):
                findings.cross_joins[source.name or "a subquery"] = None

    def _is_tied(self, source: Source, left: list[Source]) -> bool:
        # A function's rows belong to some table before it, so a tie to it may be a tie to that.
        return any(it.generated or it in left for it in self._groups.get(source, ()))

    def _connect(self, sources: set[Source]) -> None:
        if len(sources) > 1:
            group = sources.union(*(self._groups.get(it, ()) for it in sources))
            self._groups |= dict.fromkeys(group, group)

    def _is_many(self, source: Source) -> bool:
        return not (source.generated or source.relation.one_row or source in self._pinned)

    def _says_cross(self, join: exp.Join) -> bool:
        """For some engines sqlglot reads any bare join as CROSS JOIN, so the tokens tell."""
        if join.kind != "CROSS":
            return False
        parts = join.this.parts if isinstance(join.this, exp.Table) else ()
        start = parts[0].meta.get("start") if parts else None
        return start not in self._scope.context.statement.after_plain_joins


def _has_rows(source: Source) -> bool:
    """Whether it is a table that may have several."""
    return not source.generated and source.relation.grain != ()
