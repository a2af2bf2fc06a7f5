"""Rules that need more than the metadata: whether they can run, and what to say if not."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from lintage.lint.results import RuleCoverage
from lintage.lint.rule import RuleDefinition
from lintage.model import Project
from lintage.settings.definition import Settings

# Beyond this many, skipped rules are counted instead of named.
_NAMES_SHOWN = 3


class NeedWording(Struct, frozen=True, kw_only=True):
    """How messages speak of something that a rule needs."""

    name: str
    # What to do, in the error for a rule that was asked for by name.
    remedy: str
    # What to do, in the note on skipped rules. It is followed by "to run them".
    hint: str


NEEDS = {
    "sql": NeedWording(name="--sql", remedy="Add --sql, or set sql = true", hint="Add --sql"),
    "catalog": NeedWording(
        name="a catalog", remedy="Run `dbt docs generate`", hint="Generate a catalog with dbt"
    ),
    "run_results": NeedWording(
        name="run results",
        remedy="Run `dbt build`, and lint before dbt overwrites them",
        hint="Lint with the run results of `dbt build`",
    ),
    "files": NeedWording(
        name="the project's files",
        remedy="Lint the project's folder",
        hint="Lint the project's files",
    ),
}


def can_run(rule: RuleDefinition, project: Project, settings: Settings) -> bool:
    match rule.needs:
        case None:
            return True
        case "sql":
            return settings.sql
        case "files":
            return project.folder is not None
    return project.origin.has_artifact(rule.needs)


def unmet_need_errors(skipped: Iterable[RuleDefinition]) -> Iterator[str]:
    """An error for each skipped rule that was asked for by name."""
    for rule in skipped:
        if rule.named and rule.needs:
            need = NEEDS[rule.needs]
            yield f"rule '{rule.name}' was asked for, but needs {need.name}. {need.remedy}"


def describe_coverage(coverage: RuleCoverage) -> str:
    artifact = (coverage.rule.needs or "").replace("_", " ")
    return (
        f"rule '{coverage.rule.name}' could not judge {coverage.skipped:,} of {coverage.total:,}: "
        f"what it reads is not in the {artifact}."
    )


def skipped_summary(skipped: Iterable[RuleDefinition]) -> Iterator[str]:
    """A note for each need that kept rules from running."""
    names_by_need: dict[str, list[str]] = {}
    for rule in skipped:
        names_by_need.setdefault(rule.needs or "", []).append(rule.name)
    for need, names in names_by_need.items():
        hint = NEEDS[need].hint
        if len(names) == 1:
            yield f"The rule {names[0]} was skipped. {hint} to run it."
        elif len(names) <= _NAMES_SHOWN:
            yield f"The rules {', '.join(names)} were skipped. {hint} to run them."
        else:
            yield f"{len(names)} rules were skipped. {hint} to run them."
