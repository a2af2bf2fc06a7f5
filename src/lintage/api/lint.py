"""Linting a project, and writing its report."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Literal, Unpack

from lintage.api.formats import LINT_FORMATS
from lintage.errors import LintageError, unknown
from lintage.lint import Severity
from lintage.lint.dbt_score import BUILT_IN
from lintage.lint.gate import conclude, require_judgement
from lintage.lint.results import Report
from lintage.lint.rule import AnyRule, RuleDefinition
from lintage.lint.rule_set import loaded_rules
from lintage.lint.runner import evaluate
from lintage.lint.waivers import FAMILY
from lintage.model import Project
from lintage.platforms.inputs import stored_path
from lintage.settings.definition import Settings, texts
from lintage.settings.tables import to_severity
from lintage.workspace.selection import selection
from lintage.workspace.workspace import InputOptions, StrPath, Workspace, collector_paused

if TYPE_CHECKING:
    from lintage.lint.baseline import Baseline

BASELINE_FILE = "lintage-baseline.json"


def lint_project(
    path: StrPath | None = None,
    *,
    select: Iterable[str] = (),
    exclude: Iterable[str] = (),
    selector: str | None = None,
    changed_since: str | None = None,
    baseline: StrPath | Literal[False] | None = None,
    preset: str | None = None,
    rules: Iterable[AnyRule] = (),
    only: Iterable[str] = (),
    namespaces: Iterable[str] = (),
    disabled_rules: Iterable[str] = (),
    fail_project_under: float | None = None,
    fail_any_item_under: float | None = None,
    fail_team_under: float | None = None,
    fail_on: Severity | str | None = None,
    show: str | None = None,
    debug: bool | None = None,
    sql: bool | None = None,
    progress: Callable[[int, int], None] | None = None,
    record: bool = False,
    history: str | None = None,
    **options: Unpack[InputOptions],
) -> Report:
    """Do what `lintage lint` does. `rules` run beside the preset's.

    `only` names rules to run alone. `baseline` is a file in place of the project's, or False.
    Raises `LintageError` for bad input or settings. A rule that raises is in `Report.errors`.
    """
    if record and (only := texts(only)):
        raise LintageError(
            "--record keeps the project's score, which --rule does not give. Drop one."
        )
    with collector_paused():
        workspace = Workspace.open(path, **options)
        if workspace.settings.format not in (None, *LINT_FORMATS):
            with workspace.blaming_settings():
                raise LintageError(unknown("format", workspace.settings.format or "", LINT_FORMATS))
        workspace.override(
            rule_namespaces=texts(namespaces),
            disabled_rules=texts(disabled_rules),
            fail_project_under=fail_project_under,
            fail_any_item_under=fail_any_item_under,
            fail_team_under=fail_team_under,
            fail_on=None if fail_on is None else to_severity(fail_on),
            show=show,
            debug=debug,
            sql=sql,
        )
        with loaded_rules(workspace, preset, rules, texts(only)) as loaded:
            active, settings = loaded.active, workspace.settings
            select, exclude = texts(select), texts(exclude)
            plain = not (select or exclude or selector) and _needs_owners_only(active, settings)
            project = workspace.read(owners_only=plain)
            project.rules_offered = loaded.names
            accepted = _baseline(project, baseline)
            selected = selection(project, select, exclude, selector, changed_since)
            untouched = changed_since is not None and not selected
            if settings.sql and not untouched:
                from lintage.api.lineage import trace_for_rules

                trace_for_rules(project, progress)
            judged = evaluate(project, [] if untouched else active, settings, selected)
        if changed_since is not None:
            # The mean of a few changed models is not the project's score.
            settings = settings.replace(fail_project_under=0)
        report = conclude(project, active, settings, *judged, accepted, whole=selected is None)
        if changed_since is None:
            require_judgement(report)
    if record and not report.errors:
        from lintage.api.storage import record_report

        record_report(report, workspace.settings, history, whole=selected is None)
    return report


def _needs_owners_only(rules: Iterable[RuleDefinition], settings: Settings) -> bool:
    """dbt-score's own rules ask for no load, layer or role."""
    return not (
        settings.teams or settings.codeowners or settings.skip_helpers or settings.waivers
    ) and all(
        it.name.startswith((BUILT_IN, FAMILY)) and not (it.select or it.exclude) for it in rules
    )


def _baseline(project: Project, stated: StrPath | Literal[False] | None) -> "Baseline | None":
    path = os.fspath(stated) if stated else stored_path(project, BASELINE_FILE)
    if stated is False or not (stated or os.path.exists(path)):
        return None
    from lintage.lint.baseline import read_baseline

    return read_baseline(path)
