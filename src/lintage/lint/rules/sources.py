"""Sources: data that arrives from outside."""

from typing import Literal

from lintage.lint import NOT_APPLICABLE, Outcome, RuleViolation, Severity, rule
from lintage.model import Project, Source


@rule
def has_freshness(
    source: Source,
    project: Project,
    opt_outs: bool = True,
    limits: tuple[Literal["warn_after", "error_after"], ...] = (),
) -> Outcome:
    """A source says how old its data may get, so that a stalled load is noticed.

    Either limit will do, unless `limits` names those that it must have. With `opt_outs`, a
    table may say `freshness: null` where others of its source have limits, as a static one does;
    and one that nothing reads is left out.
    """
    if source.freshness is None:
        return NOT_APPLICABLE
    if opt_outs and not source.freshness and source in project.derived(_exempt_from_freshness):
        return NOT_APPLICABLE
    if not (limits or source.freshness):
        return RuleViolation("No freshness limit. Set warn_after or error_after.")
    return [
        RuleViolation(f"No freshness limit '{limit}'. Set it.", key=limit)
        for limit in limits
        if not source.freshness[limit]
    ] or None


@rule(hazard=True)
def is_declared_once(source: Source, project: Project) -> Outcome:
    """No two sources name the same table, which would then have two lineages."""
    first = project.derived(_source_by_table).get(_table(source), source)
    if first is not source:
        return RuleViolation(f"It is the same table as '{first.display_name}'. Keep one.")


@rule(severity=Severity.LOW, hazard=True, opt_in=True)
def system_is_described(source: Source, project: Project, min_length: int = 1) -> Outcome:
    """The block that holds a source's tables says what system they come from.

    It is reported once, on the first of its tables.
    """
    if not source.platform.has_files or source not in project.derived(_first_tables):
        return NOT_APPLICABLE
    description = source.source_description.strip()
    if len(description) < min_length:
        problem = "too short a description" if description else "no description"
        return RuleViolation(f"'{source.source_name}' has {problem}. Say what it is.")


def _exempt_from_freshness(project: Project) -> set[Source]:
    """The tables that opt out, and those that are unread while others are read."""
    systems_with_limits = {source.source_name for source in project.sources if source.freshness}
    any_is_read = any(source.children for source in project.sources)
    exempt = set()
    for source in project.sources:
        turned_off = source.freshness is not None and source.freshness.turned_off
        opts_out = turned_off and source.source_name in systems_with_limits
        if opts_out or (any_is_read and not source.children):
            exempt.add(source)
    return exempt


def _table(source: Source) -> tuple[str, ...]:
    return tuple(
        (part or "").lower() for part in (source.database, source.schema, source.identifier)
    )


def _source_by_table(project: Project) -> dict[tuple[str, ...], Source]:
    """For each table, the source to keep: one that is read, and then the first by id."""
    known = [source for source in project.sources if source.schema and source.identifier]
    known.sort(key=lambda source: (not source.children, source.unique_id))
    kept: dict[tuple[str, ...], Source] = {}
    for source in known:
        kept.setdefault(_table(source), source)
    return kept


def _first_tables(project: Project) -> set[Source]:
    """The first table, by name, of each block of sources."""
    last_first = sorted(project.sources, key=lambda source: source.name, reverse=True)
    by_block = {(source.package_name, source.source_name): source for source in last_first}
    return set(by_block.values())
