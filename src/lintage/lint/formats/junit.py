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
    """`status` is the name of the element that it holds. It passes with none."""

    group: str
    name: str
    status: Literal["failure", "error", "skipped"] | None = None
    message: str = ""
    details: Sequence[str] = ()
    type: str | None = None
    file: str | None = None
    line: int | None = None


def render(report: Report | HealthReport, style: Style) -> list[bytes]:
    outcome = Outcome(report)
    found: dict[str, list[Finding]] = {}
    for it in outcome.findings():
        found.setdefault(it.subject.unique_id, []).append(it)
    evaluations = report.everything if isinstance(report, Report) else []
    broken = {
        each.subject.unique_id: f"{rule} could not run: {result.message}"
        for each in evaluations
        for rule, result in each.results.items()
        if result.status == "ERR"
    }
    cases = [verdict(outcome.errors, outcome.failures)]
    for subject in outcome.subjects:
        key = subject.unique_id
        case = _case(subject.resource_type, key, found.get(key, []))
        if key in broken:
            case.status, case.message = "error", broken[key]
        cases.append(case)
    return document(f"lintage.{outcome.command}", cases)


def verdict(errors: Sequence[str], failures: Sequence[str] = ()) -> Case:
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
    first, rest = findings[0], len(findings) - 1
    message = f"{first.rule}: {first.message}" + f" And {rest:,} more." * bool(rest)
    details = [f"({it.severity}) {location(it)}: {it.rule}: {it.message}" for it in findings]
    return Case(group, name, "failure", message, details, first.severity, first.file, first.line)


def _element(suite: str, case: Case) -> str:
    named = _attributes(
        classname=f"{suite}.{case.group}", name=case.name, file=case.file, line=case.line
    )
    if not case.status:
        return f"    <testcase {named}/>"
    said = _attributes(message=case.message, type=case.type)
    details = "\n".join(map(_escaped, case.details))
    return f"    <testcase {named}><{case.status} {said}>{details}</{case.status}></testcase>"


def _attributes(**values: str | int | None) -> str:
    return " ".join(
        f'{name}="{_escaped(str(value))}"' for name, value in values.items() if value is not None
    )


def _escaped(text: str) -> str:
    """The references hide `::` and `##[` from a CI runner, and read back as they were."""
    return escape(one_line(text)).replace("[", "&#91;").replace("::", "&#58;:")
