"""What an expression's value comes from."""

import re
from collections.abc import Iterable

from msgspec.structs import replace
from sqlglot import exp

from lintage.lineage.tracer.engines import DATE_PARTS
from lintage.lineage.tracer.names import resolve, whole_row
from lintage.lineage.tracer.naming import bare
from lintage.lineage.tracer.relations import Field, Relation, parents_of
from lintage.lineage.tracer.scope import Scope

_TAKES_DATE_PART = re.compile("date|time|day|week|trunc|extract|anonymous")
_TAKES_ROW = re.compile("json|^row_to|^hstore$")
_LEAVES = (exp.Literal, exp.Identifier, exp.DataType, exp.Null, exp.Boolean, exp.Var)
_ROWS = Field("", from_rows=True)


def value_of(scope: Scope, node: exp.Expr) -> Field:
    """The field's name means nothing: that is for the select list to give."""
    node = bare(node)
    if isinstance(node, exp.Column) and not isinstance(node.this, exp.Star):
        return _column(scope, node)
    cast = node.args.get("to") if isinstance(node, exp.Cast) else None
    # sqlglot writes SQL Server's REAL back as FLOAT, which is another type.
    if cast and scope.engine.family == "tsql" and cast.is_type("float"):
        cast = None
    fields = inputs(scope, [node])
    counted = all(it.counted for it in fields if it.parents)
    return Field(
        "",
        scope.engine.text(cast) if cast else None,
        parents_of(fields),
        counted=counted,
        from_rows=any(it.from_rows for it in fields),
    )


def inputs(scope: Scope, nodes: Iterable[exp.Expr]) -> list[Field]:
    """Walks with a stack, as a sum of a thousand terms is a tree a thousand deep."""
    found: list[Field] = []
    windows: set[str] = set()
    stack = [(node, frozenset[str](), False) for node in nodes][::-1]
    while stack:
        node, bound, counted = stack.pop()
        if isinstance(node, _LEAVES):
            continue
        if isinstance(node, exp.Column):
            if isinstance(node.this, exp.Star):
                found.append(_all_columns(scope, node))
            elif not bound or node.parts[0].name.lower() not in bound:
                field = _column(scope, node)
                found.append(replace(field, counted=True) if counted else field)
        elif isinstance(node, exp.Star | exp.Columns):
            found.append(_all_columns(scope, node))
        elif isinstance(node, exp.Query | exp.Values):
            relation = scope.subquery(node)
            tested = isinstance(node.parent, exp.Exists)
            found.append(_ROWS if tested else whole_row(scope, relation))
        else:
            if isinstance(node, exp.AggFunc | exp.Window):
                found.append(_ROWS)
            if isinstance(node, exp.Lambda | exp.Comprehension):
                bound |= _parameters(node)
            elif isinstance(node, exp.Window):
                key = node.alias.lower()
                if key in scope.windows and key not in windows:
                    windows.add(key)
                    stack.append((scope.windows[key], bound, True))
            elif isinstance(node, exp.Dot) and scope.engine.family == "duckdb":
                found += _receiver(scope, node, bound)
            for child in node.iter_expressions(reverse=True):
                orders = isinstance(node, exp.Window) and child.arg_key != "this"
                stack.append((child, bound, counted or orders or isinstance(node, exp.Count)))
    return found


def everything(scope: Scope) -> Relation:
    origins = [origin for it in scope.sources for origin in it.relation.origins]
    return Relation([field for _, field in scope.star], origins)


def _column(scope: Scope, node: exp.Column) -> Field:
    if not node.args.get("table"):
        name, caller = node.name, node.parent
        if not isinstance(node.this, exp.Identifier):
            return Field(name)
        key = name.lower()
        if key in scope.by_name and _is_row(scope, key, caller):
            return whole_row(scope, scope.by_name[key].relation)
        return resolve(scope, [name], optional=key in DATE_PARTS and _may_be_unit(scope, node))
    return resolve(scope, [it.name for it in node.parts])


def _is_row(scope: Scope, key: str, caller: exp.Expr | None) -> bool:
    if not (scope.engine.row_values and isinstance(caller, exp.Func)):
        return False
    function = caller.name.lower() if isinstance(caller, exp.Anonymous) else caller.key
    return (
        bool(_TAKES_ROW.search(function))
        and "extract" not in function
        and not any(key in it.relation.by_name for it in scope.sources)
    )


def _may_be_unit(scope: Scope, node: exp.Column) -> bool:
    caller = node.parent
    return (
        scope.engine.bare_date_parts
        and not node.this.quoted
        and isinstance(caller, exp.Func)
        and bool(_TAKES_DATE_PART.search(caller.key))
    )


def _all_columns(scope: Scope, node: exp.Expr) -> Field:
    if isinstance(node.parent, exp.Count):
        return Field("")
    if isinstance(node, exp.Columns):
        scope.findings.doubts["it picks columns with COLUMNS()"] = None
        scope.findings.count_by_position(everything(scope))
    if not isinstance(node, exp.Column):
        # In `(address).*` the star is over a struct.
        return (
            Field("") if isinstance(node.parent, exp.Dot) else whole_row(scope, everything(scope))
        )
    if source := scope.source(node.table):
        return whole_row(scope, source.relation)
    return resolve(scope, [it.name for it in node.parts[:-1]])


def _parameters(node: exp.Expr) -> set[str]:
    given = [*node.expressions, node.args.get("expression"), node.args.get("position")]
    return {name.name.lower() for it in given if it for name in it.find_all(exp.Identifier)}


def _receiver(scope: Scope, node: exp.Dot, bound: frozenset[str]) -> list[Field]:
    """`name.upper()` calls a function on a column, and `util.clean()` one in a schema."""
    if not isinstance(node.expression, exp.Func):
        return []
    parts = list(node.this.flatten()) if isinstance(node.this, exp.Dot) else [node.this]
    if not all(isinstance(it, exp.Identifier) for it in parts) or parts[0].name.lower() in bound:
        return []
    # Which it is cannot be told unless the column is known.
    return [resolve(scope, [it.name for it in parts], optional=True)]
