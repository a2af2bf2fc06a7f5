"""Linting a project, and writing its report."""

from collections.abc import Callable, Iterable
from typing import Unpack

from lintage.api.rule_set import loaded_rules
from lintage.api.workspace import InputOptions, StrPath, Workspace, collector_paused, texts
from lintage.compat import BUILT_IN
from lintage.config.tables import to_severity
from lintage.errors import LintageError
from lintage.lint import Severity
from lintage.lint.gate import conclude
from lintage.lint.results import Report
from lintage.lint.rule import AnyRule
from lintage.lint.runner import evaluate
from lintage.model import Project, Subject


def lint_project(
    path: StrPath | None = None,
    *,
    select: Iterable[str] = (),
    exclude: Iterable[str] = (),
    selector: str | None = None,
    preset: str | None = None,
    rules: Iterable[AnyRule] = (),
    namespaces: Iterable[str] = (),
    disabled_rules: Iterable[str] = (),
    fail_project_under: float | None = None,
    fail_any_item_under: float | None = None,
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

    Raises `LintageError` for bad input or settings. A rule that raises is in `Report.errors`.
    """
    with collector_paused():
        workspace = Workspace.open(path, **options)
        workspace.override(
            rule_namespaces=texts(namespaces),
            disabled_rules=texts(disabled_rules),
            fail_project_under=fail_project_under,
            fail_any_item_under=fail_any_item_under,
            fail_on=None if fail_on is None else to_severity(fail_on),
            show=show,
            debug=debug,
            sql=sql,
        )
        with loaded_rules(workspace, preset, rules) as loaded:
            active, select, exclude = loaded.active, texts(select), texts(exclude)
            simple = all(
                it.name.startswith(BUILT_IN) and not (it.select or it.exclude) for it in active
            )
            project = workspace.read(owners_only=simple and not (select or exclude or selector))
            if workspace.settings.sql:
                from lintage.api.lineage import trace_for_rules

                trace_for_rules(project, progress)
            selected = selection(project, select, exclude, selector)
            evaluations, overall = evaluate(project, active, workspace.settings, selected)
        report = conclude(project, active, workspace.settings, evaluations, overall)
    if record and not report.errors:
        from lintage.api.storage import record_report

        record_report(report, workspace.settings, history, whole=selected is None)
    return report


def selection(
    project: Project, select: tuple[str, ...], exclude: tuple[str, ...], selector: str | None
) -> set[Subject] | None:
    """What the selectors pick among the judged subjects; None where none was given."""
    if not (select or exclude or selector is not None):
        return None
    from lintage.model import selection

    picked = selection.select(project, select, exclude, selector)
    if not picked:
        raise LintageError("the selectors, taken together, name nothing.")
    packages = {subject.package_name for subject in picked}
    if not packages & project.packages:
        options = " ".join(f"--package {name}" for name in sorted(packages))
        raise LintageError(f"all that is selected is in packages. To judge it, add {options}")
    return picked
