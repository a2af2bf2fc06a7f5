"""Rules that need more than the metadata: whether they can run, and what to say if not."""

from collections.abc import Iterable, Iterator

from lintage.lint.results import RuleCoverage
from lintage.lint.rule import RuleDefinition
from lintage.model import Project
from lintage.settings.definition import Settings

# How to name each need, and how to meet it.
NEEDS = {
    "sql": ("--sql", "Add --sql, or set sql = true"),
    "catalog": ("a catalog", "Run `dbt docs generate`"),
    "run_results": ("run results", "Run `dbt build`, and lint before dbt overwrites them"),
    "files": ("the project's files", "Lint the project's folder"),
}


def can_run(rule: RuleDefinition, project: Project, settings: Settings) -> bool:
    match rule.needs:
        case None:
            return True
        case "sql":
            return settings.sql
        case "files":
            return project.folder is not None
    return project.origin.has(rule.needs)


def unmet(skipped: Iterable[RuleDefinition]) -> Iterator[str]:
    """A rule that was asked for by name must not be passed over."""
    for rule in skipped:
        if rule.named and rule.needs:
            what, how = NEEDS[rule.needs]
            yield f"rule '{rule.name}' was asked for, but needs {what}. {how}"


def lacking(coverage: RuleCoverage) -> str:
    artifact = (coverage.rule.needs or "").replace("_", " ")
    return (
        f"rule '{coverage.rule.name}' could not judge {coverage.skipped:,} of {coverage.total:,}: "
        f"what it reads is not in the {artifact}."
    )


def skipped_summary(skipped: Iterable[RuleDefinition]) -> Iterator[str]:
    by_need: dict[str, list[str]] = {}
    for rule in skipped:
        by_need.setdefault(rule.needs or "", []).append(rule.name)
    for need, names in by_need.items():
        listed = ", ".join(names) if len(names) <= 3 else f"{len(names)} rules"
        yield f"Skipped for want of {NEEDS[need][0]}: {listed}."
