"""The FROM clause as a whole."""

from msgspec.structs import replace
from sqlglot import exp

from lintage.lineage.tracer.cross_joins import Ties
from lintage.lineage.tracer.names import column_of
from lintage.lineage.tracer.pivots import pivoted
from lintage.lineage.tracer.relations import Field, blended
from lintage.lineage.tracer.scope import Scope, Source
from lintage.lineage.tracer.sources import renamed, source_of
from lintage.lineage.tracer.values import everything, inputs


def read_from(scope: Scope, select: exp.Expr, ties: Ties) -> None:
    if clause := select.args.get("from_"):
        _add(scope, clause.this, ties)
    _add_joins(scope, select, ties)
    _apply_pivots(scope, select, 0)


def _add(scope: Scope, node: exp.Expr, ties: Ties) -> None:
    start = len(scope.sources)
    if isinstance(node, exp.Subquery) and not node.alias and _is_bracketed_join(node.this):
        _add(scope, node.this, ties)
    else:
        source = source_of(scope, node)
        scope.add(source)
        scope.star += [(source, it) for it in source.relation.fields]
    _apply_pivots(scope, node, start)
    _add_joins(scope, node, ties)


def _is_bracketed_join(node: exp.Expr) -> bool:
    return isinstance(node, exp.Table | exp.Subquery)


def _add_joins(scope: Scope, node: exp.Expr, ties: Ties) -> None:
    for lateral in node.args.get("laterals") or ():
        _add(scope, lateral, ties)
    for join in node.args.get("joins") or ():
        if join.kind == "ARRAY":
            _array_join(scope, join)
            continue
        sources, width = len(scope.sources), len(scope.star)
        _add(scope, join.this, ties)
        left, right = scope.sources[:sources], scope.sources[sources:]
        if names := _shared_names(scope, join, width):
            _merge(scope, join, names, left, right, width)
        ties.join(join, left, right)
        if join.kind in ("SEMI", "ANTI") and join.side != "RIGHT":
            del scope.sources[sources:], scope.star[width:]
        _apply_pivots(scope, join, 0)


def _array_join(scope: Scope, join: exp.Join) -> None:
    for item in (join.this, *join.expressions):
        parts = [it.name for it in item.parts] if isinstance(item, exp.Table) else []
        arrays = inputs(scope, [exp.column(*parts[::-1]) if parts else item])
        if item.alias and arrays:
            scope.outputs[item.alias.lower()] = Field(item.alias, parents=blended(arrays).parents)


def _shared_names(scope: Scope, join: exp.Join, width: int) -> list[str]:
    if join.method != "NATURAL":
        return [it.name for it in join.args.get("using") or ()]
    right = {it.name.lower() for _, it in scope.star[width:]}
    names = [it.name for _, it in scope.star[:width] if it.name.lower() in right]
    if any(it.relation.open for it in scope.sources):
        scope.findings.doubts["it has a natural join of columns that are not all known"] = None
    elif not names and scope.engine.family == "duckdb":
        scope.findings.faults["the sides of a natural join share no column"] = None
    return names


def _merge(
    scope: Scope,
    join: exp.Join,
    names: list[str],
    left: list[Source],
    right: list[Source],
    width: int,
) -> None:
    merged: dict[str, Field] = {}
    for name in names:
        first = scope.merged.get(name.lower()) or column_of(scope, left, name)
        second = column_of(scope, right, name)
        field = {"RIGHT": second, "FULL": blended([first, second])}.get(join.side, first)
        merged[name.lower()] = replace(field, name=first.name)
    scope.merged |= merged
    if join.kind in ("SEMI", "ANTI"):
        return
    scope.context.statement.spend(len(scope.star))
    rest = [it for it in scope.star[width:] if it[1].name.lower() not in merged]
    if scope.engine.family in ("duckdb", "sqlite"):
        # These leave the column where it was. The standard moves it to the front.
        kept = [(source, merged.pop(it.name.lower(), it)) for source, it in scope.star[:width]]
    else:
        kept = [it for it in scope.star[:width] if it[1].name.lower() not in merged]
    scope.star = [*((left[0], it) for it in merged.values()), *kept, *rest]


def _apply_pivots(scope: Scope, node: exp.Expr, start: int) -> None:
    """Puts the pivoted table in place of the sources from `start` on."""
    for pivot in node.args.get("pivots") or ():
        inner, replaced = Scope(scope.context), scope.sources[start:]
        for source in replaced:
            inner.add(source)
        inner.star = [it for it in scope.star if it[0] in replaced]
        relation = pivoted(inner, pivot, everything(inner))
        if (alias := pivot.args.get("alias")) and alias.columns:
            relation = renamed(scope.findings, relation, [it.name for it in alias.columns])
        source = Source(pivot.alias or replaced[0].name, relation, generated=True)
        del scope.sources[start:]
        scope.add(source)
        scope.star = [it for it in scope.star if it[0] not in replaced]
        scope.star += [(source, it) for it in relation.fields]
