"""One item of a FROM clause: a table, a subquery or a function."""

from msgspec.structs import replace
from sqlglot import exp

from lintage.lineage.tracer.findings import Findings
from lintage.lineage.tracer.names import resolve
from lintage.lineage.tracer.relations import Field, Origin, Relation, parents_of, unknown_relation
from lintage.lineage.tracer.scope import Scope, Source
from lintage.lineage.tracer.values import inputs
from lintage.model.lineage import ColumnRef

_FLATTEN_COLUMNS = ("SEQ", "KEY", "PATH", "INDEX", "VALUE", "THIS")
# Functions whose arrays hold no structs.
_SCALARS = (exp.GenerateSeries, exp.GenerateDateArray, exp.Split, exp.RegexpExtractAll)


def source_of(scope: Scope, node: exp.Expr) -> Source:
    alias = node.args.get("alias")
    name = node.alias
    columns = [it.name for it in alias.columns] if isinstance(alias, exp.TableAlias) else []
    inner = node.this if isinstance(node, exp.Lateral | exp.Table | exp.TableFromRows) else node
    if written := _name_in_string(inner):
        relation = scope.context.statement.tables.relation(written)
        name = name or written.rpartition(".")[2].strip('"`')
        return Source(name, renamed(scope.findings, relation, columns))
    if isinstance(node, exp.Table) and not isinstance(inner, exp.Func | None):
        return _table(scope, node, columns)
    if isinstance(inner, exp.Query | exp.Values | exp.Pivot):
        lateral = isinstance(node, exp.Lateral)
        if lateral or scope.engine.family == "duckdb":
            scope.touched.clear()
            relation = scope.subquery(inner)
            lateral = lateral or bool(scope.touched)
        else:
            relation = scope.context.statement.trace_query(inner, scope.context)
        return Source(name or inner.alias, renamed(scope.findings, relation, columns), lateral)
    return _function(scope, node, inner or node, columns)


def renamed(findings: Findings, relation: Relation, names: list[str]) -> Relation:
    """Applies a list of names, as in `t (a, b)`, by position."""
    if not names:
        return relation
    findings.count_by_position(relation)
    if relation.open:
        feeds = tuple(ref for it in relation.origins for ref in it.feeds)
        if any(it.parent for it in relation.origins):
            findings.doubts["it renames, by position, columns that are not all known"] = None
        fields = [Field(it, parents=feeds) for it in names]
        return Relation(fields, [it for it in relation.origins if it.open])
    fields = [
        replace(field, name=name, passes=(), guessed=False)
        for field, name in zip(relation.fields, names, strict=False)
    ]
    fields += relation.fields[len(names) :]
    result = Relation(fields, relation.origins, one_row=relation.one_row)
    if len(result.by_name) == len(relation.by_name) == len(fields):
        new = {
            old.name.lower(): it.name.lower()
            for old, it in zip(relation.fields, fields, strict=True)
        }
        if relation.grain is not None and new.keys() >= set(relation.grain):
            result.grain = tuple(new[it] for it in relation.grain)
        result.ranks = {
            new[rank]: tuple(new[it] for it in key)
            for rank, key in relation.ranks.items()
            if new.keys() >= {rank, *key}
        }
    return result


def _name_in_string(node: exp.Expr | None) -> str | None:
    """As in `identifier('db.s.t')` and `table('db.s.t')`."""
    if isinstance(node, exp.Anonymous) and node.name.lower() == "identifier":
        node = next(iter(node.expressions), None)
    elif node and node.key == "dynamicidentifier":
        node = node.this
    return node.name if isinstance(node, exp.Literal) else None


def _table(scope: Scope, node: exp.Table, columns: list[str]) -> Source:
    parts = [it.name for it in node.parts]
    name, context = node.alias or parts[-1], scope.context
    if len(parts) == 1 and (cte := context.ctes.get(parts[0].lower())):
        relation, findings = cte
        scope.findings.used.append(findings)
    elif len(parts) > 1 and _is_array_path(scope, parts):
        feeds = resolve(scope, parts).parents
        return Source(
            name, Relation([Field(name, parents=feeds)], [Origin(name, feeds=feeds)]), True
        )
    elif isinstance(node.this, exp.Identifier | exp.Dot) and not node.this.args.get("temporary"):
        relation = context.statement.tables.relation(".".join(parts))
    else:
        relation = unknown_relation(name)
    return Source(name, renamed(scope.findings, relation, columns))


def _is_array_path(scope: Scope, parts: list[str]) -> bool:
    """As in `from orders o, o.items`."""
    return (
        scope.engine.family in ("bigquery", "redshift")
        and not scope.context.statement.tables.is_known(".".join(parts))
        and scope.source(parts[0]) is not None
    )


def _function(scope: Scope, node: exp.Expr, call: exp.Expr, columns: list[str]) -> Source:
    name, family = node.alias, scope.engine.family
    arguments = call.expressions if isinstance(call, exp.Unnest) else [call]
    if isinstance(call, exp.Unnest | exp.Explode):
        feeds = parents_of(inputs(scope, arguments))
    else:
        feeds = _arguments_read(scope, call)
    label = "a table function"
    # Whether there may be columns beside those that are named.
    more = not columns
    if isinstance(call, exp.Explode) and family == "snowflake":
        columns, more = [*columns, *_FLATTEN_COLUMNS[len(columns) :]], False
    elif isinstance(call, exp.Unnest) and family in ("bigquery", "redshift"):
        name, label = name or "".join(columns[:1]), "an array"
        columns, more = columns or [name or "f0_"], not all(map(_holds_scalars, arguments))
    elif family in ("postgres", "duckdb") and isinstance(call, exp.GenerateSeries | exp.Unnest):
        default = "unnest" if isinstance(call, exp.Unnest) else "generate_series"
        default = "range" if call.args.get("is_end_exclusive") else default
        columns = columns or [name if name and family == "postgres" else default]
        name, more = name or default, len(arguments) > len(columns)
    elif isinstance(call, exp.Generator):
        more = False
    elif not isinstance(call, exp.Unnest | exp.Explode):
        more = not columns or not node.args.get("view")
    fields = [Field(it, parents=feeds) for it in columns]
    if isinstance(offset := call.args.get("offset"), exp.Identifier):
        fields.append(Field(offset.name, parents=feeds))
    elif offset is True or node.args.get("ordinality"):
        more = more or len(columns) < 2
    return Source(name, Relation(fields, [Origin(label, feeds=feeds)] * more), generated=True)


def _arguments_read(scope: Scope, call: exp.Expr) -> tuple[ColumnRef, ...]:
    """An argument may name an option or a table, as in `read_csv('a', header = true)`."""
    values: list[exp.Expr] = []
    for argument in call.iter_expressions():
        if isinstance(argument, exp.Table):
            relation = _table(scope, argument, []).relation
            scope.findings.count_all(relation)
            scope.findings.doubts["it passes a table to a function"] = None
        elif isinstance(argument, exp.EQ):
            values.append(argument.expression)
        elif any(it.sources for it in scope.outward()) or argument.find(exp.Query):
            values.append(argument)
    return parents_of(inputs(scope, values))


def _holds_scalars(array: exp.Expr) -> bool:
    if isinstance(array, exp.Array):
        return all(isinstance(it, exp.Literal) for it in array.expressions)
    return isinstance(array, _SCALARS)
