"""UNION, INTERSECT and EXCEPT."""

from collections.abc import Sequence

from msgspec.structs import replace

from lintage.lineage.tracer.findings import Findings
from lintage.lineage.tracer.relations import Field, Origin, Relation, blended


def by_position(
    findings: Findings, branches: Sequence[Relation], giving: Sequence[bool]
) -> Relation:
    """`giving` says which branches give values: the right of an EXCEPT only takes rows away."""
    first = branches[0]
    for branch in branches:
        findings.count_by_position(branch)  # To lose any column would shift the rest.
    closed = [it for it in branches if not it.open]
    widths = list(dict.fromkeys(len(it.fields) for it in closed))
    if len(widths) > 1:
        findings.faults[f"the sides of a union have {widths[0]} and {widths[1]} columns"] = None
    givers = [it for it, gives in zip(branches, giving, strict=True) if gives]
    if any(it.open and origin.parent for it in branches for origin in it.origins):
        findings.doubts["a side of a union has columns that are not all known"] = None
    if first.open:
        # No position is known, so the same name is the best guess at the same column.
        fields = [
            _loose([found for it in givers if (found := it.by_name.get(field.name.lower()))])
            for field in first.fields
        ]
        return Relation(fields, [origin for it in givers for origin in it.origins])
    known = [it.fields for it in givers if not it.open]
    fields = [blended([it[at] for it in known if at < len(it)]) for at in range(len(first.fields))]
    if len(known) < len(givers):
        fields = [_loose([it]) for it in fields]
    return Relation(fields, first.origins)


def by_name(findings: Findings, left: Relation, right: Relation, keep: str) -> Relation:
    """`keep` says whose columns remain: FULL, LEFT or INNER."""
    findings.count_all(left)
    findings.count_all(right)
    fields = []
    for field in left.fields:
        if other := right.by_name.get(field.name.lower()):
            # Either side could lose it, and the query would still run.
            fields.append(replace(blended([field, other]), passes=()))
        elif keep != "INNER":
            fields.append(field)
    if keep == "FULL":
        fields += [it for it in right.fields if it.name.lower() not in left.by_name]
    origins: list[Origin] = [*left.origins, *(right.origins if keep == "FULL" else ())]
    if left.open or right.open:
        findings.doubts["a side of a union has columns that are not all known"] = None
    return Relation(fields, origins)


def _loose(fields: Sequence[Field]) -> Field:
    return replace(blended(fields), type=None, copied=False)
