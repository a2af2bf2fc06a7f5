"""Workflow commands, which GitHub Actions turns into annotations."""

from lintage.lint.formats.outcome import Outcome, sentence
from lintage.lint.health import HealthReport
from lintage.lint.results import Report
from lintage.output.style import Style, defuse_for_ci, one_line, plural

_LEVELS = {"low": "notice", "medium": "warning", "high": "error", "critical": "error"}


def render(report: Report | HealthReport, style: Style) -> list[bytes]:
    outcome = Outcome(report)
    title = f"lintage {outcome.command}"
    # Only a step's first few annotations are shown, so the verdict leads and the gravest follow.
    lines = [_command("error", f"Incomplete: {it}", title=title) for it in outcome.errors]
    lines += [_command("error", f"Failed: {it}.", title=title) for it in outcome.failures]
    findings = outcome.findings()
    for it in findings:
        # With a baseline, any finding that is left fails the run.
        level = "error" if outcome.baseline else _LEVELS[it.severity]
        lines.append(_command(level, sentence(it), file=it.file, line=it.line, title=it.rule))
    counted = plural(len(findings), "new finding" if outcome.baseline else "finding")
    return ["\n".join([*lines, f"{title}: {outcome.verdict}, with {counted}."]).encode()]


def _command(level: str, message: str, **properties: str | int | None) -> str:
    listed = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
        if value
    )
    return f"::{level} {listed}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return defuse_for_ci(one_line(text)).replace("%", "%25")
