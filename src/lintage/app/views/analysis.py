"""One reading of a project, scored and checked for health."""

from collections.abc import Iterable
from copy import copy
from typing import Any

from msgspec import Struct

from lintage.api.health import judge_health
from lintage.api.lineage import trace_for_rules
from lintage.api.storage import checks_path
from lintage.checks.suite import Access, Suite
from lintage.lint.findings import Locator
from lintage.lint.gate import conclude, require_judgement
from lintage.lint.health import HealthReport
from lintage.lint.results import Report
from lintage.lint.rule import RuleDefinition
from lintage.lint.rule_set import loaded_rules
from lintage.lint.runner import evaluate
from lintage.lint.teams import Standing
from lintage.workspace.workspace import Workspace, collector_paused


class Analysis(Struct):
    lint: Report
    health: HealthReport
    suite: Suite
    rules: dict[str, RuleDefinition]
    locator: Locator
    # The leaderboard as last worked out, with the state of the history that it was for.
    leaderboard: tuple[object, list[Standing]] | None = None

    @property
    def errors(self) -> list[str]:
        return list(dict.fromkeys([*self.lint.errors, *self.health.errors]))


def analyse(workspace: Workspace, access: dict[str, Any], *, sql: bool = False) -> Analysis:
    """`access` holds the keywords of `open_checks` that say where data and history are."""
    reach = dict(access)
    file = reach.pop("file", None)
    workspace.override(sql=sql or None)
    # Loading a preset fills in a workspace's settings, and the two presets may differ.
    for_lint, for_health = copy(workspace), copy(workspace)
    with collector_paused():
        with loaded_rules(for_lint) as linting:
            project, settings = for_lint.read(), for_lint.settings
            if settings.sql:
                trace_for_rules(project)
            project.rules_offered = linting.names
            lint = conclude(
                project, linting.active, settings, *evaluate(project, linting.active, settings)
            )
            require_judgement(lint)
        with loaded_rules(for_health, "recommended") as checking:
            health = judge_health(project, _unsettled(checking.active, lint), for_health.settings)
    return Analysis(
        lint,
        health,
        Suite(project, settings, file or checks_path(project), Access(**reach)),
        {it.name: it for it in (*checking.active, *linting.active)},
        Locator(project, lint.rules),
    )


def _unsettled(rules: Iterable[RuleDefinition], lint: Report) -> list[RuleDefinition]:
    """A rule that has just found nothing would find nothing again, and most find nothing."""
    spoke = {
        name
        for each in lint.everything
        for name, result in each.results.items()
        if result.status != "OK" or result.waived
    }
    # One that defers to another may have been silenced by a rule that health does not run.
    silent = {it.name: it for it in lint.rules if it.name not in spoke and not it.defers_to}
    return [rule for rule in rules if silent.get(rule.name) != rule]
