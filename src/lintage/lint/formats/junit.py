"""JUnit XML. For lint and health, each subject is a test, and so is the verdict."""

from collections import Counter
from collections.abc import Sequence
from html import escape
from typing import Literal

from msgspec import Struct

from lintage.lint.formats.outcome import Outcome, location
from lintage.lint.health import HealthReport
from lintage.lint.results import Report
from lintage.model.findings import Finding
from lintage.output.style import Style, one_line


class Case(Struct, gc=False):
    """One <testcase>."""

    group: str
    name: str
    # The name of the element inside it. A case with none has passed.
    status: Literal["failure", "error", "skipped"] | None = None
    message: str = ""
    details: Sequence[str] = ()
    type: str | None = None
    file: str | None = None
    line: int | None = None


def render(report: Report | HealthReport, style: Style) -> list[bytes]:
    outcome = Outcome(report)
    findings: dict[str, list[Finding]] = {}
    for finding in outcome.findings():
        findings.setdefault(finding.subject.unique_id, []).append(finding)
    rule_errors = _rule_errors(report) if isinstance(report, Report) else {}
    cases = [verdict(outcome.errors, outcome.failures)]
    for subject in outcome.subjects:
        unique_id = subject.unique_id
        case = _case(subject.resource_type, unique_id, findings.get(unique_id, []))
        if unique_id in rule_errors:
            case.status = "error"
            case.message = rule_errors[unique_id]
        cases.append(case)
    return document(f"lintage.{outcome.command}", cases)


def _rule_errors(report: Report) -> dict[str, str]:
    """By subject, a message on a rule that could not run on it."""
    errors = {}
    for evaluation in report.everything:
        for rule, result in evaluation.results.items():
            if result.status == "ERR":
                errors[evaluation.subject.unique_id] = f"{rule} could not run: {result.message}"
    return errors


def verdict(errors: Sequence[str], failures: Sequence[str] = ()) -> Case:
    """The test case that stands for the run as a whole."""
    if reasons := [*errors, *failures]:
        return Case("run", "verdict", "error" if errors else "failure", reasons[0], reasons)
    return Case("run", "verdict")


def document(suite: str, cases: Sequence[Case]) -> list[bytes]:
    counts = Counter(case.status for case in cases)
    totals = _attributes(
        name=suite, tests=len(cases), failures=counts["failure"], errors=counts["error"]
    )
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f"<testsuites {totals}>",
        f'  <testsuite {totals} skipped="{counts["skipped"]}">',
        *(_element(suite, case) for case in cases),
        "  </testsuite>",
        "</testsuites>",
    ]
    return ["\n".join(lines).encode()]


def _case(group: str, name: str, findings: Sequence[Finding]) -> Case:
    if not findings:
        return Case(group, name)
    first = findings[0]
    message = f"{first.rule}: {first.message}"
    if len(findings) > 1:
        message += f" And {len(findings) - 1:,} more."
    details = [
        f"({finding.severity}) {location(finding)}: {finding.rule}: {finding.message}"
        for finding in findings
    ]
    return Case(group, name, "failure", message, details, first.severity, first.file, first.line)


def _element(suite: str, case: Case) -> str:
    identity = _attributes(
        classname=f"{suite}.{case.group}", name=case.name, file=case.file, line=case.line
    )
    if not case.status:
        return f"    <testcase {identity}/>"
    reason = _attributes(message=case.message, type=case.type)
    details = "\n".join(map(_escaped, case.details))
    return f"    <testcase {identity}><{case.status} {reason}>{details}</{case.status}></testcase>"


def _attributes(**values: str | int | None) -> str:
    return " ".join(
        f'{name}="{_escaped(str(value))}"' for name, value in values.items() if value is not None
    )


def _escaped(text: str) -> str:
    """Escape text for XML. Character references also hide `::` and `##[` from a CI runner."""
    return escape(one_line(text)).replace("[", "&#91;").replace("::", "&#58;:")
