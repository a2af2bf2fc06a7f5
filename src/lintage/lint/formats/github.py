"""Workflow commands, which GitHub Actions turns into annotations."""

from lintage.lint.formats.outcome import Outcome, sentence
from lintage.lint.health import HealthReport
from lintage.lint.results import Report
from lintage.output.style import Style, defuse_for_ci, one_line, plural

_LEVELS = {"low": "notice", "medium": "warning", "high": "error", "critical": "error"}


def render(report: Report | HealthReport, style: Style) -> list[bytes]:
    outcome = Outcome(report)
    title = f"lintage {outcome.command}"
    # Only a step's first few annotations are shown, so errors and failures come first.
    lines = [_command("error", f"Incomplete: {error}", title=title) for error in outcome.errors]
    lines += [_command("error", f"Failed: {failure}.", title=title) for failure in outcome.failures]
    findings = outcome.findings()
    for finding in findings:
        # With a baseline, any finding that is left fails the run.
        level = "error" if outcome.baseline else _LEVELS[finding.severity]
        lines.append(
            _command(
                level, sentence(finding), file=finding.file, line=finding.line, title=finding.rule
            )
        )
    counted = plural(len(findings), "new finding" if outcome.baseline else "finding")
    return ["\n".join([*lines, f"{title}: {outcome.verdict}, with {counted}."]).encode()]


def _command(level: str, message: str, **properties: str | int | None) -> str:
    pairs = []
    for name, value in properties.items():
        if value:
            text = _escaped(str(value)).replace(":", "%3A").replace(",", "%2C")
            pairs.append(f"{name}={text}")
    return f"::{level} {','.join(pairs)}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return defuse_for_ci(one_line(text)).replace("%", "%25")
