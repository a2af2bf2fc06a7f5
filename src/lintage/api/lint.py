"""Linting a project, and writing its report."""

from collections.abc import Iterable
from importlib import import_module
from typing import Unpack

from lintage.api.rule_set import loaded_rules
from lintage.api.workspace import InputOptions, StrPath, Workspace, collector_paused, texts
from lintage.config.tables import to_severity
from lintage.errors import LintageError, unknown
from lintage.lint import RuleDefinition, Severity
from lintage.lint.gate import conclude
from lintage.lint.results import Report
from lintage.lint.runner import evaluate
from lintage.model import Project, Subject
from lintage.reports.style import Style

FORMATS = {
    "text": ("lintage.reports.text", "render"),
    "json": ("lintage.reports.json", "render"),
    "plain": ("lintage.compat.formats", "plain"),
    "manifest": ("lintage.compat.formats", "manifest"),
    "ascii": ("lintage.compat.formats", "ascii_art"),
}


def lint_project(
    path: StrPath | None = None,
    *,
    select: Iterable[str] = (),
    exclude: Iterable[str] = (),
    selector: str | None = None,
    preset: str | None = None,
    rules: Iterable[RuleDefinition] = (),
    namespaces: Iterable[str] = (),
    disabled_rules: Iterable[str] = (),
    fail_project_under: float | None = None,
    fail_any_item_under: float | None = None,
    fail_on: Severity | str | None = None,
    show: str | None = None,
    debug: bool | None = None,
    **options: Unpack[InputOptions],
) -> Report:
    """Do what `lintage lint` does. `rules` run beside the preset's.

    Raises `LintageError` for bad input or settings. A rule that raises is in `Report.errors`.
    """
    with collector_paused():
        workspace = Workspace.open(path, **options)
        workspace.override(
            preset=preset,
            rule_namespaces=texts(namespaces),
            disabled_rules=texts(disabled_rules),
            fail_project_under=fail_project_under,
            fail_any_item_under=fail_any_item_under,
            fail_on=fail_on and to_severity(fail_on),
            show=show,
            debug=debug,
        )
        with loaded_rules(workspace) as loaded:
            project, active = workspace.read(), [*loaded.active, *rules]
            selected = selection(project, texts(select), texts(exclude), selector)
            evaluations, overall = evaluate(project, active, workspace.settings, selected)
        return conclude(project, active, workspace.settings, evaluations, overall)


def render(report: Report, format: str | None = None, *, colour: bool = False) -> str:
    """The report as the command prints it. The format defaults to that of the settings."""
    output = render_output(report, format, Style(colour))
    return output if isinstance(output, str) else b"".join(output).decode()


def render_output(report: Report, format: str | None, style: Style) -> str | Iterable[bytes]:
    """Formats for programs come as UTF-8 bytes, whatever the console's encoding."""
    format = format or report.settings.format or "text"
    if format not in FORMATS:
        raise LintageError(unknown("format", format, FORMATS))
    module, function = FORMATS[format]
    output: str | Iterable[bytes] = getattr(import_module(module), function)(report, style)
    return output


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
