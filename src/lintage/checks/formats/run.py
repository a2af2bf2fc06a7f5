"""One run of checks, in each of its formats."""

from lintage.checks.formats import results as checks
from lintage.checks.results import CheckResult, ChecksReport
from lintage.lint.formats.junit import Case, document, verdict
from lintage.output.style import Style


def text(report: ChecksReport, style: Style) -> str:
    return checks.text(report.results, style, report.fail_on)


def json(report: ChecksReport, style: Style) -> list[bytes]:
    return checks.json(report.results)


def junit(report: ChecksReport, style: Style) -> list[bytes]:
    incomplete = [verdict(report.errors)] if report.errors else []
    return document("lintage.checks", [*incomplete, *map(_case, report.results)])


def _case(result: CheckResult) -> Case:
    case = Case(result.dataset or result.schedule or result.type, result.check)
    if result.is_open:
        case.status = "failure" if result.status == "failed" else "error"
        case.type = result.severity
        case.details = [result.message, *result.examples, *result.details]
    elif result.status != "passed":
        case.status = "skipped"
    case.message = result.message
    return case
