"""Writing a report in one of its formats."""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

from lintage.errors import LintageError, describe_unknown
from lintage.lint.results import Report
from lintage.output.style import Style, defuse_for_ci, defuse_json_for_ci
from lintage.workspace.workspace import collector_paused

if TYPE_CHECKING:
    from lintage.checks.results import ChecksReport
    from lintage.diff.records import DiffReport
    from lintage.lint.health import HealthReport

    AnyReport = Report | HealthReport | DiffReport | ChecksReport

_CI_FORMATS = {
    name: (f"lintage.lint.formats.{name}", "render")
    for name in ("sarif", "junit", "github", "gitlab", "markdown", "badge")
} | {"svg": ("lintage.lint.formats.badge", "render")}
LINT_FORMATS = {
    "text": ("lintage.lint.formats.text", "render"),
    "json": ("lintage.lint.formats.json", "render"),
    "plain": ("lintage.lint.dbt_score.formats", "plain"),
    "manifest": ("lintage.lint.dbt_score.formats", "manifest"),
    "ascii": ("lintage.lint.dbt_score.formats", "ascii_art"),
    **_CI_FORMATS,
}
HEALTH_FORMATS = {
    "text": ("lintage.lint.formats.health", "text"),
    "json": ("lintage.lint.formats.health", "json"),
    **_CI_FORMATS,
}
DIFF_FORMATS = {name: ("lintage.diff.formats", name) for name in ("text", "json", "markdown")}
CHECKS_FORMATS = {name: ("lintage.checks.formats.run", name) for name in ("text", "json", "junit")}

_JSON = ("json", "manifest", "sarif", "gitlab")


def render(report: "AnyReport", format: str | None = None, *, colour: bool = False) -> str:
    """The report as the command prints it. The format defaults to that of the settings."""
    with collector_paused():
        output = render_output(report, format, Style(colour))
        return output if isinstance(output, str) else b"".join(output).decode()


def render_output(report: "AnyReport", format: str | None, style: Style) -> str | Iterable[bytes]:
    """Formats for programs come as UTF-8 bytes, whatever the console's encoding."""
    if isinstance(report, Report):
        formats, format = LINT_FORMATS, format or report.settings.format
    elif hasattr(report, "changes"):
        formats = DIFF_FORMATS
    else:
        formats = HEALTH_FORMATS if hasattr(report, "datasets") else CHECKS_FORMATS
    format = format or "text"
    if format not in formats:
        raise LintageError(describe_unknown("format", format, formats))
    module, function = formats[format]
    output: str | Iterable[bytes] = getattr(import_module(module), function)(report, style)
    if format in _JSON:
        return map(defuse_json_for_ci, [output.encode()] if isinstance(output, str) else output)
    return defuse_for_ci(output) if isinstance(output, str) else output
