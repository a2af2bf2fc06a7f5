"""The lines that show one subject and its results."""

from collections.abc import Iterable

from lintage.config.settings import Settings
from lintage.lint.results import Evaluation, Result
from lintage.lint.score import display_score
from lintage.reports.style import Style, one_line


def is_shown(evaluation: Evaluation, show: str | None) -> bool:
    if show == "all" or not evaluation.passed:
        return bool(evaluation.results) or evaluation.subject.resource_type != "project"
    failed = any(result.status != "OK" for result in evaluation.results.values())
    return failed and show != "failing-items"


def shown_results(evaluation: Evaluation, show: str | None) -> Iterable[tuple[str, Result]]:
    return [item for item in evaluation.results.items() if show == "all" or item[1].status != "OK"]


def header_line(evaluation: Evaluation, settings: Settings, style: Style) -> str:
    subject = evaluation.subject
    kind = subject.resource_type.replace("_", " ").capitalize()
    title = style.bold(f"{kind}: {one_line(subject.display_name)}")
    if evaluation.score is None:
        return f"-- {title} (no score)"
    return f"{evaluation.badge} {title} (score: {display_score(evaluation.score, settings)})"


def result_line(name: str, result: Result, style: Style, message: str | None = None) -> str:
    line = f"    {style.status(result.status)} ({result.severity}) {name}"
    message = message or result.message
    return f"{line}: {one_line(message)}" if message else line
