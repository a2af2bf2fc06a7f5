"""PIVOT and UNPIVOT."""

from collections.abc import Sequence

from msgspec.structs import replace
from sqlglot import exp

from lintage.lineage.tracer.relations import Field, Origin, Relation, parents_of
from lintage.lineage.tracer.scope import Scope
from lintage.lineage.tracer.values import inputs, value_of


def pivoted(scope: Scope, pivot: exp.Pivot, table: Relation) -> Relation:
    """Every column that the clause does not name passes through it."""
    turn = _unpivot if pivot.args.get("unpivot") else _pivot
    used, made, more = turn(scope, pivot)
    if group := pivot.args.get("group"):
        keys = [replace(value_of(scope, it), name=it.alias_or_name) for it in group.expressions]
        return Relation([*keys, *made], more)
    if turn is _pivot:
        scope.findings.count_all(table)  # It groups by them.
    names = {it.name.lower() for node in used for it in node.find_all(exp.Column)}
    kept = [it for it in table.fields if it.name.lower() not in names]
    origins = [replace(it, hidden=it.hidden | names) for it in table.origins]
    return Relation([*kept, *made], [*origins, *more])


_Turned = tuple[Sequence[exp.Expr], list[Field], list[Origin]]


def _pivot(scope: Scope, pivot: exp.Pivot) -> _Turned:
    lists = pivot.args.get("fields") or ()
    used = [*pivot.expressions, *(pivot.args.get("using") or ()), *(it.this for it in lists)]
    feeds = parents_of(inputs(scope, used))
    names = pivot.args.get("columns")
    values = [value for it in lists for value in it.expressions]
    inputs(scope, [it.args["query"] for it in lists if it.args.get("query")])
    inputs(scope, [it for it in values if isinstance(it, exp.Query)])
    if not (names and values) or any(isinstance(it, exp.PivotAny | exp.Query) for it in values):
        return used, [], [Origin("a pivot", feeds=feeds)]
    return used, [Field(it.name, parents=feeds) for it in names], []


def _unpivot(scope: Scope, pivot: exp.Pivot) -> _Turned:
    if lists := pivot.args.get("fields"):
        used = [value for it in lists for value in it.expressions]
        labels, values = [it.this.name for it in lists], _names(pivot.expressions)
    else:
        into, used = pivot.args.get("into"), pivot.expressions
        labels = [into.this.name if into else "name"]
        values = _names(into.expressions) if into else ["value"]
    feeds = parents_of(inputs(scope, used))
    keys = [Field(it, from_rows=True) for it in labels]
    measures = [Field(it, parents=feeds) for it in values]
    value_first = scope.engine.family in ("bigquery", "tsql")
    made = measures + keys if value_first else keys + measures
    dynamic = any(it.find(exp.Columns, exp.Star) for it in used)
    return used, made, [Origin("an unpivot", feeds=feeds)] * dynamic


def _names(nodes: Sequence[exp.Expr]) -> list[str]:
    return [name.name for it in nodes for name in it.find_all(exp.Identifier)]
