"""Finding the column that a name means, and noting that it is read."""

from collections.abc import Sequence

from lintage.lineage.tracer.relations import Field, Origin, Relation, blended, parents_of
from lintage.lineage.tracer.scope import Scope, Source

# Clauses in which not every engine lets a name mean an alias.
_BEFORE_ALIASES = {"from_", "expressions", "where"}
# Engines that read a name which is no column as something else, or that have hidden columns.
_FORGIVING = {"sqlite", "clickhouse"}


def resolve(scope: Scope, parts: Sequence[str], *, optional: bool = False) -> Field:
    """An `optional` name may be a keyword, and counts only if a column is known to have it."""
    for at in range(len(parts) - 1):
        if source := scope.source(parts[at]):
            found = column_of(scope, [source], parts[at + 1], optional=optional)
            return found if at + 2 == len(parts) else Field(parts[-1], parents=found.parents)
        if _is_known(scope, parts[0].lower()):
            break
    if len(parts) == 1:
        return _unqualified(scope, parts[0], optional)
    if parts[-1].lower() in ("nextval", "currval"):
        return Field(parts[-1])
    if not (scope.engine.structs or optional or _is_known(scope, parts[0].lower())):
        scope.findings.doubts[f"it is not clear what {'.'.join(parts)} names"] = None
        return Field(parts[-1])
    return Field(parts[-1], parents=_unqualified(scope, parts[0], optional).parents)


def column_of(
    scope: Scope, sources: Sequence[Source], name: str, *, optional: bool = False
) -> Field:
    """The column of this name that one of these sources must have."""
    key = name.lower()
    for source in sources:
        if found := source.relation.by_name.get(key):
            return named(scope, found)
    if optional or scope.engine.is_pseudo_column(key):
        return Field(name)
    if origins := _open_origins(sources, key):
        return _attributed(scope, origins, name)
    return _absent(scope, sources, name)


def named(scope: Scope, field: Field) -> Field:
    for ref in field.passes:
        scope.findings.reads[ref] = None
    return field


def whole_row(scope: Scope, relation: Relation) -> Field:
    scope.findings.count_all(relation)
    for origin in relation.origins:
        if origin.open and origin.parent:
            doubt = f"it uses whole rows of {origin.label}, whose columns are not all known"
            scope.findings.doubts[doubt] = None
    feeds = (Field("", parents=it.feeds) for it in relation.origins)
    from_rows = any(it.from_rows for it in relation.fields)
    return Field("", parents=parents_of((*relation.fields, *feeds)), from_rows=from_rows)


def _is_known(scope: Scope, key: str) -> bool:
    return any(
        key in it.outputs or any(key in source.relation.by_name for source in it.sources)
        for it in scope.outward()
    )


def _unqualified(scope: Scope, name: str, optional: bool) -> Field:
    key = name.lower()
    optional = optional or scope.engine.is_pseudo_column(key)
    origins: list[Origin] = []
    for level in scope.outward():
        if origins:
            # The inner table may have it. Only in a condition is an outer one as likely.
            if scope.clause == "expressions" or level.clause == "from_":
                break
            holders = [it for it in level.sources if key in it.relation.by_name]
            origins += [
                Origin(it.name, feeds=named(scope, it.relation.by_name[key]).parents)
                for it in holders
            ]
            level.touched.update(holders or level.sources)
            if holders:
                break
            origins += _open_origins(level.sources, key)
            continue
        if found := _known(level, key):
            return found
        origins = [] if optional else _open_origins(level.sources, key)
        if key in level.outputs and _means_alias(level, origins, key):
            return level.outputs[key]
        level.touched.update(it for it in level.sources if origins and it.relation.open)
    if origins:
        return _attributed(scope, origins, name)
    if scope.engine.row_values and (source := scope.source(name)):
        return whole_row(scope, source.relation)
    if optional or (key == "level" and scope.engine.family == "snowflake"):
        return Field(name)
    if key in scope.aliases and scope.engine.lateral_aliases and scope.engine.family != "duckdb":
        scope.findings.doubts[f"{name} may be an alias that is defined later"] = None
        return Field(name)
    scope.touched.update(scope.sources)
    # A subquery in FROM may see the tables beside it, but its own are far likelier to be meant.
    levels = [
        it for it in scope.outward() if it is scope or it.clause != "from_" or not scope.sources
    ]
    return _absent(scope, [it for level in levels for it in level.sources], name)


def _known(scope: Scope, key: str) -> Field | None:
    if key in scope.merged:
        return scope.merged[key]
    holders = [it for it in scope.sources if key in it.relation.by_name]
    if not holders:
        return None
    scope.touched.update(holders)
    if len(holders) == 1:
        return named(scope, holders[0].relation.by_name[key])
    if key in scope.outputs:
        return scope.outputs[key]
    fields = [named(scope, it.relation.by_name[key]) for it in holders]
    message = f"{fields[0].name} could come from {' or '.join(it.name for it in holders)}"
    scope.findings.doubts[message] = None
    # A join's condition does not see every table, and a declared column may be out of date.
    certain = scope.clause != "from_" and not any(it.relation.open for it in holders)
    if certain and scope.engine.family not in _FORGIVING:
        scope.findings.faults[message] = None
    return blended(fields)


def _means_alias(scope: Scope, origins: Sequence[Origin], key: str) -> bool:
    if scope.clause in _BEFORE_ALIASES and not scope.engine.lateral_aliases:
        return not origins
    # A column comes before an alias, and one that the alias is made from must exist.
    parents = {it.parent for it in origins}
    return not any(
        parent in parents and name.lower() == key for parent, name in scope.outputs[key].parents
    )


def _open_origins(sources: Sequence[Source], key: str) -> list[Origin]:
    return [
        origin
        for source in sources
        for origin in source.relation.origins
        if origin.open and key not in origin.hidden
    ]


def _attributed(scope: Scope, origins: Sequence[Origin], name: str) -> Field:
    spell = scope.context.statement.tables.spelling
    refs = tuple(dict.fromkeys(spell(it.parent, name) for it in origins if it.parent))
    scope.findings.reads.update(dict.fromkeys(refs))
    parents = tuple(dict.fromkeys((*refs, *(ref for it in origins for ref in it.feeds))))
    certain = len({(it.parent, it.feeds) for it in origins}) == 1
    if not certain:
        labels = " or ".join(dict.fromkeys(it.label for it in origins))
        scope.findings.doubts[f"{name} could come from {labels}"] = None
    return Field(name, parents=parents, copied=certain and bool(refs))


def _absent(scope: Scope, sources: Sequence[Source], name: str) -> Field:
    findings, key = scope.findings, name.lower()
    if (
        not sources
        or scope.engine.family in _FORGIVING
        or any(it.relation.has_guesses for it in sources)
    ):
        findings.doubts[f"it is not clear what {name} names"] = None
        return Field(name)
    tables = scope.context.statement.tables
    refs = tuple(
        dict.fromkeys(
            tables.spelling(origin.parent, name)
            for source in sources
            for origin in source.relation.origins
            if origin.parent and key not in origin.hidden and not tables.has(origin.parent, key)
        )
    )
    findings.reads.update(dict.fromkeys(refs))
    findings.missing.update(dict.fromkeys(refs))
    if not refs:
        where = " or ".join(it.name or "a subquery" for it in sources)
        findings.faults[f"there is no column {name} in {where}"] = None
    return Field(name, parents=refs, copied=len(refs) == 1)
