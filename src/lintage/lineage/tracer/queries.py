"""Tracing a query, from its CTEs to its last clause."""

from dataclasses import replace

from sqlglot import exp

from lintage.lineage.inputs import EPHEMERAL
from lintage.lineage.tracer.cross_joins import Ties
from lintage.lineage.tracer.findings import Findings
from lintage.lineage.tracer.grain import set_grain
from lintage.lineage.tracer.joins import read_from
from lintage.lineage.tracer.limits import MAX_RECURSIVE_CTES, Refused
from lintage.lineage.tracer.outputs import select_list
from lintage.lineage.tracer.pivots import pivoted
from lintage.lineage.tracer.relations import Field, Relation, parents_of, unknown_relation
from lintage.lineage.tracer.scope import Context, Scope, Source
from lintage.lineage.tracer.sources import renamed
from lintage.lineage.tracer.unions import by_name, by_position
from lintage.lineage.tracer.values import everything, inputs

_LATER_CLAUSES = ("prewhere", "connect", "group", "having", "qualify", "windows")
# Here a bare name means an output column before it means a table's.
_ORDERINGS = ("distinct", "order", "sort", "cluster", "distribute")
_MAX_ROUNDS = 8


def trace_query(node: exp.Expr, context: Context) -> Relation:
    if clause := node.args.get("with_"):
        context = _with_ctes(clause, context)
    if isinstance(node, exp.Select):
        return _select(node, context)
    if isinstance(node, exp.SetOperation):
        return _set_operation(node, context)
    if isinstance(node, exp.Values):
        return _values(node, context)
    if isinstance(node, exp.Subquery | exp.Paren):
        return trace_query(node.this, context)
    if isinstance(node, exp.Table | exp.Pivot):
        scope = Scope(context)
        table = node if isinstance(node, exp.Table) else node.this
        read_from(scope, exp.Select(from_=exp.From(this=table.copy())), Ties(scope))
        whole = everything(scope)
        return pivoted(scope, node, whole) if isinstance(node, exp.Pivot) else whole
    context.findings.doubts[f"it has a {node.key.upper()} where a query should be"] = None
    return unknown_relation("a statement")


def _with_ctes(clause: exp.With, context: Context) -> Context:
    context = replace(context, ctes=context.ctes.new_child())
    recursive = clause.args.get("recursive") or context.statement.engine.implicit_recursion
    for cte in clause.expressions:
        key = cte.alias.lower()
        if key.startswith(EPHEMERAL):
            continue  # A model that dbt pasted in, and that is traced in its own right.
        inner = replace(context, findings=Findings())
        context.findings.defined.append(inner.findings)
        if recursive and _names_itself(cte.this.unnest(), key):
            relation = _recursive(cte, inner)
        else:
            relation = renamed(inner.findings, trace_query(cte.this, inner), cte.alias_column_names)
        context.ctes[key] = relation, inner.findings
    return context


def _names_itself(body: exp.Expr, key: str) -> bool:
    return isinstance(body, exp.SetOperation) and any(
        not it.db and it.name.lower() == key for it in body.find_all(exp.Table)
    )


def _recursive(cte: exp.CTE, context: Context) -> Relation:
    """Each round carries a column's parents one step further, until nothing changes."""
    context.statement.recursions += 1
    if context.statement.recursions > MAX_RECURSIVE_CTES:
        raise Refused(f"its recursive CTEs nest over {MAX_RECURSIVE_CTES} deep")
    anchor, start = cte.this.unnest(), context
    while isinstance(anchor, exp.SetOperation):
        if clause := anchor.args.get("with_"):
            start = _with_ctes(clause, start)
        anchor = anchor.this
    relation = renamed(context.findings, trace_query(anchor, start), cte.alias_column_names)
    for _ in range(_MAX_ROUNDS):
        before = Relation(relation.fields, relation.origins, one_row=True)
        context.ctes[cte.alias.lower()] = before, context.findings
        relation = renamed(context.findings, trace_query(cte.this, context), cte.alias_column_names)
        if [set(it.parents) for it in relation.fields] == [set(it.parents) for it in before.fields]:
            break
    context.statement.recursions -= 1
    return relation


def _select(node: exp.Select, context: Context) -> Relation:
    scope, args = Scope(context), node.args
    ties = Ties(scope)
    read_from(scope, node, ties)
    if args.get("match"):
        _match_recognize(scope)
    scope.windows = {it.name.lower(): it for it in args.get("windows") or ()}
    scope.clause = "expressions"
    fields, origins = select_list(scope, node.expressions)
    if excluded := args.get("exclude"):
        inputs(scope, excluded)
        names = {it.name.lower() for it in excluded}
        fields = [it for it in fields if it.name.lower() not in names]
    output = Relation(fields, origins, one_row=_may_be_one_row(node, scope))
    if where := args.get("where"):
        scope.clause = "where"
        ties.condition(where.this)
    ties.report()
    for key in _LATER_CLAUSES:
        if clause := args.get(key):
            scope.clause = key
            inputs(scope, clause if isinstance(clause, list) else [clause])
    _read_orderings(scope, node, output)
    set_grain(node, scope, output)
    distinct, group = args.get("distinct"), args.get("group")
    if (distinct and not distinct.args.get("on")) or (group and group.args.get("all")):
        context.findings.count_all(output)
    if args.get("kind") in ("STRUCT", "VALUE") and not node.parent:
        context.findings.doubts["it selects a value table"] = None
    return output


def _match_recognize(scope: Scope) -> None:
    table = everything(scope)
    scope.findings.count_all(table)
    scope.findings.doubts["it uses MATCH_RECOGNIZE"] = None
    scope.sources, scope.star = [], []
    scope.add(Source("", unknown_relation("MATCH_RECOGNIZE", parents_of(table.fields))))


def _read_orderings(scope: Scope, node: exp.Expr, output: Relation) -> None:
    for key in _ORDERINGS:
        if not (clause := node.args.get(key)):
            continue
        scope.clause = key
        for item in (clause.args.get("on") or clause).expressions:
            term = item.this if isinstance(item, exp.Ordered) else item
            name = term.name.lower() if isinstance(term, exp.Column) and not term.table else None
            if term.is_int:
                scope.findings.count_by_position(output)
            if name in scope.outputs:
                continue
            if name in output.by_name:
                scope.findings.reads.update(dict.fromkeys(output.by_name[name].passes))
            elif name != "all" and not (isinstance(term, exp.Var) or term.is_star):
                inputs(scope, [term])


def _may_be_one_row(node: exp.Select, scope: Scope) -> bool:
    if node.args.get("limit") or node.args.get("qualify"):
        return True
    if all(it.relation.one_row for it in scope.sources):
        return True
    if node.args.get("group"):
        return False
    where = node.args.get("where")
    if where and len(scope.sources) == 1 and where.find(exp.EQ):
        return True
    # A function that sqlglot does not know may be an aggregate.
    return not any(
        isinstance(it.unalias(), exp.Column | exp.Star) for it in node.expressions
    ) and any(it.find(exp.AggFunc, exp.Anonymous) for it in node.expressions)


def _set_operation(node: exp.SetOperation, context: Context) -> Relation:
    """A chain leans left and may be thousands long, so it is unrolled."""
    steps = [node]
    while isinstance(steps[-1].this, exp.SetOperation) and not steps[-1].this.args.get("with_"):
        steps.append(steps[-1].this)
    findings = context.findings
    branches, giving = [trace_query(steps[-1].this, context)], [True]
    for step in reversed(steps):
        branch = trace_query(step.expression, context)
        if step.args.get("by_name"):
            left = by_position(findings, branches, giving) if branches[1:] else branches[0]
            keep = step.side or step.kind.replace("OUTER", "") or "FULL"
            branches, giving = [by_name(findings, left, branch, keep)], [True]
        else:
            branches.append(branch)
            giving.append(not isinstance(step, exp.Except))
    output = by_position(findings, branches, giving) if branches[1:] else branches[0]
    if order := node.args.get("order"):
        # It may use a name from any branch, so one that is not found proves nothing.
        for column in order.find_all(exp.Column):
            if field := output.by_name.get(column.name.lower()):
                findings.reads.update(dict.fromkeys(field.passes))
    return Relation(output.fields, output.origins, one_row=bool(node.args.get("limit")))


def _values(node: exp.Values, context: Context) -> Relation:
    scope = Scope(context)
    rows = [it.expressions if isinstance(it, exp.Tuple) else [it] for it in node.expressions]
    prefix, first = {"duckdb": ("col", 0), "spark": ("col", 1), "trino": ("_col", 0)}.get(
        scope.engine.family, ("column", 1)
    )
    fields = [
        Field(f"{prefix}{at}", parents=parents_of(inputs(scope, cells)))
        for at, cells in enumerate(zip(*rows, strict=False), first)
    ]
    return Relation(fields, one_row=len(rows) == 1)
