"""Checking a project's health."""

from collections.abc import Iterable
from typing import Literal, Unpack

from lintage.errors import LintageError, unknown
from lintage.lint import RuleDefinition
from lintage.lint.findings import Locator
from lintage.lint.gate import rule_errors
from lintage.lint.health import DatasetHealth, HealthReport, health_findings
from lintage.lint.needs import can_run, unmet
from lintage.lint.results import count_waived
from lintage.lint.rule_set import loaded_rules
from lintage.lint.runner import evaluate
from lintage.model import Dataset, Project, Subject
from lintage.settings.definition import Settings, texts
from lintage.workspace.selection import selection
from lintage.workspace.workspace import InputOptions, StrPath, Workspace, collector_paused

FAIL_ON = ("warning", "error")


def check_health(
    path: StrPath | None = None,
    *,
    select: Iterable[str] = (),
    exclude: Iterable[str] = (),
    selector: str | None = None,
    changed_since: str | None = None,
    namespaces: Iterable[str] = (),
    disabled_rules: Iterable[str] = (),
    fail_on: Literal["warning", "error"] = "warning",
    with_checks: bool = False,
    record: bool = False,
    history: str | None = None,
    **options: Unpack[InputOptions],
) -> HealthReport:
    """Do what `lintage health` does. The health rules run whatever preset the settings name."""
    if fail_on not in FAIL_ON:
        raise LintageError(unknown("level", fail_on, FAIL_ON))
    with collector_paused():
        workspace = Workspace.open(path, **options)
        workspace.override(rule_namespaces=texts(namespaces), disabled_rules=texts(disabled_rules))
        with loaded_rules(workspace, preset="recommended") as loaded:
            project, settings = workspace.read(), workspace.settings
            if settings.sql and any(it.health and it.needs == "sql" for it in loaded.active):
                from lintage.api.lineage import trace_for_rules

                trace_for_rules(project)
            selected = selection(project, texts(select), texts(exclude), selector, changed_since)
            report = judge_health(project, loaded.active, settings, selected)
    report.fail_on, rules = fail_on, [rule for rule in loaded.active if rule.health]
    if not (rules and (report.datasets or changed_since is not None)):
        cause = "no dataset was selected" if rules else "every health rule is off"
        raise LintageError(f"nothing to judge: {cause}.")
    if with_checks:
        from lintage.api.storage import checks_path
        from lintage.checks import reading, suite

        access = suite.Access(history=history)
        reading.add_to_health(
            suite.Suite(project, workspace.settings, checks_path(project), access), report
        )
    if record:
        from lintage.api.storage import record_report

        record_report(report, workspace.settings, history, whole=selected is None)
    return report


def judge_health(
    project: Project,
    rules: Iterable[RuleDefinition],
    settings: Settings,
    selected: set[Subject] | None = None,
) -> HealthReport:
    rules = [rule for rule in rules if rule.health]
    evaluations, overall = evaluate(project, rules, settings, selected)
    everything = [*evaluations.values(), overall]
    report = HealthReport(
        project=project,
        datasets={},
        others={},
        errors=[
            *unmet(it for it in rules if not can_run(it, project, settings)),
            *rule_errors(everything),
        ],
        rules=rules,
    )
    if project.waivers:
        report.waived = count_waived(everything)
    locator = Locator(project, rules)
    for each in everything:
        health = DatasetHealth(each.subject, health_findings(each, locator))
        if isinstance(each.subject, Dataset):
            report.datasets[each.subject.unique_id] = health
        elif health.findings:
            report.others[each.subject.unique_id] = health
    return report
