"""Letter case, on engines where `"col"` and `"COL"` are two columns.

Names are first found in any case. What was found is then checked here.
"""

from msgspec.structs import replace
from sqlglot import exp

from lintage.lineage.tracer.relations import Field, untyped
from lintage.lineage.tracer.scope import Scope, Source
from lintage.lineage.tracer.terms import Term


def in_exact_case(scope: Scope, node: exp.Column, found: Field) -> Field:
    """The column that a name means once its case counts. It is a fault if there is none."""
    wanted = scope.engine.stored_name(node.this)
    if wanted is None or wanted == found.stored_name:
        return found
    sources = _sources_in_sight(scope, node.table)
    if not found.stored_name and not any(source.relation.has_twins for source in sources):
        if found.term and wanted != scope.engine.folded(node.name):
            # The table may have the name in both cases.
            return replace(found, term=Term(("spelled", wanted), [found.term]))
        return found

    key = node.name.lower()
    namesakes = [
        field for source in sources for field in source.relation.fields if field.name.lower() == key
    ]
    for field in namesakes:
        if (field.stored_name or field.name) == wanted:
            scope.findings.reads.update(dict.fromkeys(field.via_star))
            return field
    may_be_alias = not node.table and any(
        key in level.outputs or key in level.aliases for level in scope.outward()
    )
    is_certain = all(field.stored_name for field in namesakes) and not (
        may_be_alias or any(source.relation.open for source in sources)
    )
    is_certain = is_certain and not _may_be_miscased(scope, node.this)
    if namesakes and is_certain and scope.engine.family != "clickhouse":
        fault = f'there is no column "{wanted}", only "{namesakes[0].stored_name}"'
        scope.findings.misuse(fault, namesakes)
    return replace(untyped(found), term=scope.context.statement.not_understood)


def output_name(scope: Scope, item: exp.Expr) -> str | None:
    """The name of an item of the select list as the engine stores it, if case counts."""
    name = item.this if isinstance(item, exp.Column) else item.args.get("alias")
    stored = scope.engine.stored_name(name)
    return stored if stored and name and not _may_be_miscased(scope, name) else None


def _may_be_miscased(scope: Scope, name: exp.Expr) -> bool:
    """Whether a macro may have quoted the name in another case than the warehouse would give it."""
    return (
        name.name != scope.engine.folded(name.name)
        and bool(name.args.get("quoted"))
        and name.name in scope.context.statement.tables.names_of_unknown_case
    )


def _sources_in_sight(scope: Scope, table: str) -> list[Source]:
    if not table:
        return [source for level in scope.outward() for source in level.sources]
    source = scope.find_source(table)
    return [source] if source else []
