"""UNION, INTERSECT and EXCEPT."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from lintage.lineage.tracer.findings import Findings
from lintage.lineage.tracer.relations import Field, Relation, merge_fields, untyped

_UNKNOWN_COLUMNS = "a side of a union has columns that are not all known"


class Branch(Struct):
    """One of the queries that a set operation combines."""

    relation: Relation
    # False for the right of an EXCEPT, which only takes rows away.
    gives_values: bool = True


def union_by_position(findings: Findings, branches: Sequence[Branch]) -> Relation:
    """The columns of a set operation that matches its branches' columns by position."""
    first = branches[0].relation
    if len(branches) == 1:
        return first
    _check_positions(findings, [branch.relation for branch in branches])
    givers = [branch.relation for branch in branches if branch.gives_values]
    fields = []
    if first.open:
        # No position is known, so the same name is the best guess at the same column.
        for field in first.fields:
            key = field.name.lower()
            namesakes = [giver.by_name[key] for giver in givers if key in giver.by_name]
            fields.append(_uncertain(merge_fields(namesakes)))
        return Relation(fields, [origin for giver in givers for origin in giver.origins])
    rows = [giver.fields for giver in givers if not giver.open]
    for index in range(len(first.fields)):
        field = merge_fields([row[index] for row in rows if index < len(row)])
        fields.append(field if len(rows) == len(givers) else _uncertain(field))
    return Relation(fields, first.origins)


def union_by_name(findings: Findings, left: Relation, right: Relation, keep: str) -> Relation:
    """The columns of a set operation that matches its sides' columns by name.

    `keep` says whose columns remain: FULL, LEFT or INNER.
    """
    findings.use_all_columns(left)
    findings.use_all_columns(right)
    fields = []
    for field in left.fields:
        if other := right.by_name.get(field.name.lower()):
            # Either side could lose it, and the query would still run.
            fields.append(replace(merge_fields([field, other]), via_star=()))
        elif keep != "INNER":
            fields.append(field)
    origins = left.origins
    if keep == "FULL":
        fields += [field for field in right.fields if field.name.lower() not in left.by_name]
        origins += right.origins
    if left.open or right.open:
        findings.doubts[_UNKNOWN_COLUMNS] = None
        fields = [untyped(field) for field in fields]
    return Relation(fields, origins)


def _check_positions(findings: Findings, sides: Sequence[Relation]) -> None:
    """Note that the sides' columns are taken by position, and whether they fail to line up."""
    for side in sides:
        findings.use_by_position(side)  # To lose any column would shift the rest.
        if side.open and any(origin.parent for origin in side.origins):
            findings.doubts[_UNKNOWN_COLUMNS] = None
    widths = list(dict.fromkeys(len(side.fields) for side in sides if not side.open))
    if len(widths) > 1:
        findings.faults[f"the sides of a union have {widths[0]} and {widths[1]} columns"] = None


def _uncertain(field: Field) -> Field:
    """The field, given that a column which is not known may feed it too."""
    return replace(untyped(field), copied=False)
