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

# Each table gives a format's module and function by name, so that only the one in use is imported.
_CI_FORMATS = {
    "sarif": ("lintage.lint.formats.sarif", "render"),
    "junit": ("lintage.lint.formats.junit", "render"),
    "github": ("lintage.lint.formats.github", "render"),
    "gitlab": ("lintage.lint.formats.gitlab", "render"),
    "markdown": ("lintage.lint.formats.markdown", "render"),
    "badge": ("lintage.lint.formats.badge", "render"),
    "svg": ("lintage.lint.formats.badge", "render"),
}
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
DIFF_FORMATS = {
    name: ("lintage.diff.formats", name) for name in ("text", "json", "markdown", "selection")
}
CHECKS_FORMATS = {name: ("lintage.checks.formats.run", name) for name in ("text", "json", "junit")}

_JSON_FORMATS = ("json", "manifest", "sarif", "gitlab")


def render(report: "AnyReport", format: str | None = None, *, colour: bool = False) -> str:
    """The report as the command prints it. The format defaults to that of the settings."""
    with collector_paused():
        output = render_output(report, format, Style(colour))
        return output if isinstance(output, str) else b"".join(output).decode()


def render_output(report: "AnyReport", format: str | None, style: Style) -> str | Iterable[bytes]:
    """The report as text for a person, or as pieces of UTF-8 for a program.

    A program gets bytes so that the console's encoding does not affect them.
    """
    if not format and isinstance(report, Report):
        format = report.settings.format
    format = format or "text"
    formats = _formats_of(report)
    if format not in formats:
        raise LintageError(describe_unknown("format", format, formats))
    module, function = formats[format]
    output: str | Iterable[bytes] = getattr(import_module(module), function)(report, style)
    if format in _JSON_FORMATS:
        pieces = [output.encode()] if isinstance(output, str) else output
        return map(defuse_json_for_ci, pieces)
    return defuse_for_ci(output) if isinstance(output, str) else output


def _formats_of(report: "AnyReport") -> dict[str, tuple[str, str]]:
    if isinstance(report, Report):
        return LINT_FORMATS
    # The other kinds are told apart by their fields, to avoid importing their classes.
    if hasattr(report, "changes"):
        return DIFF_FORMATS
    if hasattr(report, "datasets"):
        return HEALTH_FORMATS
    return CHECKS_FORMATS
