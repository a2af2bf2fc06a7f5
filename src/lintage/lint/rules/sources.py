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
    if opt_outs and not source.freshness and source in project.derived(_unwatched):
        return NOT_APPLICABLE
    if not (limits or source.freshness):
        return RuleViolation("No freshness limit. Set warn_after or error_after.")
    return [
        RuleViolation(f"No freshness limit '{it}'. Set it.", key=it)
        for it in limits
        if not source.freshness[it]
    ] or None


@rule(hazard=True)
def is_declared_once(source: Source, project: Project) -> Outcome:
    """No two sources name the same table, which would then have two lineages."""
    first = project.derived(_by_table).get(_table(source), source)
    if first is not source:
        return RuleViolation(f"It is the same table as '{first.display_name}'. Keep one.")


@rule(severity=Severity.LOW, hazard=True, opt_in=True)
def system_is_described(source: Source, project: Project, min_length: int = 1) -> Outcome:
    """The block that holds a source's tables says what system they come from.

    It is reported once, on the first of its tables.
    """
    if not source.platform.has_files or source not in project.derived(_first_tables):
        return NOT_APPLICABLE
    if len(source.source_description.strip()) < min_length:
        lack = "too short a" if source.source_description.strip() else "no"
        return RuleViolation(f"'{source.source_name}' has {lack} description. Say what it is.")


def _unwatched(project: Project) -> set[Source]:
    """The tables that opt out, and those that are unread while others are read."""
    watched = {it.source_name for it in project.sources if it.freshness}
    any_read = any(it.children for it in project.sources)
    return {
        it
        for it in project.sources
        if (any_read and not it.children)
        or (it.source_name in watched and it.freshness is not None and it.freshness.turned_off)
    }


def _table(source: Source) -> tuple[str, ...]:
    return tuple((it or "").lower() for it in (source.database, source.schema, source.identifier))


def _by_table(project: Project) -> dict[tuple[str, ...], Source]:
    """One that is read is the one to keep."""
    known = [it for it in project.sources if it.schema and it.identifier]
    ranked = sorted(known, key=lambda it: (not it.children, it.unique_id), reverse=True)
    return {_table(it): it for it in ranked}


def _first_tables(project: Project) -> set[Source]:
    last_first = sorted(project.sources, key=lambda it: it.name, reverse=True)
    return set({(it.package_name, it.source_name): it for it in last_first}.values())
