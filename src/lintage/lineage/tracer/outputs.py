"""The select list."""

from collections.abc import Sequence

from msgspec.structs import replace
from sqlglot import exp

from lintage.lineage.tracer.limits import MAX_COLUMNS, Refused
from lintage.lineage.tracer.names import column_of, resolve
from lintage.lineage.tracer.naming import engine_name, given_name
from lintage.lineage.tracer.relations import Field, Origin, Relation, unknown_relation
from lintage.lineage.tracer.scope import Scope, Source
from lintage.lineage.tracer.values import everything, value_of


def select_list(scope: Scope, items: Sequence[exp.Expr]) -> tuple[list[Field], list[Origin]]:
    fields: list[Field] = []
    origins: list[Origin] = []
    unnamed = 0
    scope.aliases = {it.alias.lower() for it in items if isinstance(it, exp.Alias)}
    for item in items:
        if expanded := _expansion(scope, item):
            fields += expanded.fields
            origins += expanded.origins
            if len(fields) > MAX_COLUMNS:
                raise Refused(f"its * gives over {MAX_COLUMNS:,} columns")
            continue
        name, certain = given_name(item), True
        if name is None:
            name, certain = engine_name(scope.engine, item, len(fields), unnamed)
            unnamed += 1
        # An item cannot mean itself.
        scope.aliases.discard(name.lower())
        value = value_of(scope, item)
        fields.append(replace(value, name=name, passes=(), guessed=not certain))
        scope.outputs.setdefault(name.lower(), fields[-1])
    if scope.engine.family == "duckdb" and (len(items) > 1 or len(scope.sources) > 1):
        fields = _numbered(fields)
    return fields, origins


def _expansion(scope: Scope, item: exp.Expr) -> Relation | None:
    """The columns of an item that gives several."""
    if isinstance(item, exp.Star):
        return _modified(scope, item, everything(scope), None)
    if isinstance(item, exp.Column):
        if not isinstance(item.this, exp.Star):
            return None
        if source := scope.source(item.table):
            return _modified(scope, item.this, source.relation, source)
        struct = resolve(scope, [it.name for it in item.parts[:-1]])
        return unknown_relation(item.table, struct.parents)
    if isinstance(item, exp.Aliases):
        parents = value_of(scope, item.this).parents
        return Relation([Field(it.name, parents=parents) for it in item.expressions])
    if _spreads(scope, item):
        return unknown_relation("an expression", value_of(scope, item).parents)
    return None


def _spreads(scope: Scope, item: exp.Expr) -> bool:
    if isinstance(item, exp.Dot) and isinstance(item.expression, exp.Star):
        return True
    if scope.engine.family not in ("duckdb", "clickhouse", "spark"):
        return False
    if isinstance(item, exp.Explode | exp.Unnest | exp.Inline | exp.Apply):
        return True
    if isinstance(item, exp.Binary) and item.this.is_star:
        return True  # As in `* like 'a%'`.
    return any(
        isinstance(it, exp.Columns) and not it.args.get("unpack")
        for it in item.walk(prune=lambda it: isinstance(it, exp.Query))
    )


def _modified(scope: Scope, star: exp.Star, relation: Relation, source: Source | None) -> Relation:
    """Applies EXCEPT, REPLACE and RENAME, each of which names its column."""
    if star.args.get("ilike"):
        scope.findings.count_by_position(relation)
        return unknown_relation("a pattern", value_of(scope, exp.Star()).parents)
    if not any(star.args.values()):
        return relation
    sources = [source] if source else scope.sources
    changed: dict[str, Field | None] = {}
    dropped_from: set[tuple[Source | None, str]] = set()
    for column in star.args.get("except_") or ():
        owner = scope.source(column.text("table"))
        if column.text("table") and not owner:
            resolve(scope, [it.name for it in column.parts])  # A field of a struct.
            continue
        column_of(scope, [owner] if owner else sources, column.name)
        if owner and not source:
            dropped_from.add((owner, column.name.lower()))
        else:
            changed[column.name.lower()] = None
    for item in star.args.get("replace") or ():
        column_of(scope, sources, item.alias)
        changed[item.alias.lower()] = replace(value_of(scope, item), name=item.alias, passes=())
    for item in star.args.get("rename") or ():
        key = item.this.name.lower()
        # DuckDB passes over a name that is not there.
        if scope.engine.family != "duckdb" or key in relation.by_name or relation.open:
            old = changed.get(key) or column_of(scope, sources, item.this.name)
            changed[key] = replace(old, name=item.alias, passes=())
    fields = relation.fields
    if dropped_from:
        fields = [it for owner, it in scope.star if (owner, it.name.lower()) not in dropped_from]
    kept = [changed.get(it.name.lower(), it) for it in fields]
    kept += [it for key, it in changed.items() if key not in relation.by_name]
    origins = [replace(it, hidden=it.hidden.union(changed)) for it in relation.origins]
    return Relation([it for it in kept if it], origins)


def _numbered(fields: list[Field]) -> list[Field]:
    """DuckDB calls a second `id` `id_1`."""
    counts: dict[str, int] = {}
    for at, field in enumerate(fields):
        key = first = field.name.lower()
        while key in counts:
            counts[first] += 1
            key = f"{first}_{counts[first]}"
            fields[at] = replace(field, name=f"{field.name}_{counts[first]}")
        counts[key] = 0
    return fields
