"""A lint report as JSON."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from msgspec import UNSET, Struct, UnsetType, field

from lintage.lint.results import Evaluation, Report, Result
from lintage.model.severity import Severity
from lintage.output.json import json_pieces
from lintage.output.style import Style


class _Entry(Struct, gc=False):
    type: str
    score: float | None
    badge: str | None
    passed: bool = field(name="pass")
    results: dict[str, Result]


class _FindingEntry(Struct, gc=False):
    message: str | None
    column: str | None
    key: str | None
    file: str | None
    line: int | None
    severity: Severity | UnsetType | None = UNSET
    accepted: bool | UnsetType = UNSET


def render(report: Report, style: Style) -> Iterator[bytes]:
    detailed = report.settings.places or report.baseline
    results = _Detailer(report) if detailed else attrgetter("results")
    entries = (
        (unique_id, _Entry(it.subject.resource_type, it.score, it.badge, it.passed, results(it)))
        for unique_id, it in report.evaluations.items()
    )
    overall = report.overall
    project = {
        "score": overall.score,
        "badge": overall.badge,
        "pass": overall.passed,
        "results": results(overall),
    }
    rest = {
        "project": project,
        "baseline": report.baseline,
        "waived": report.waived,
        "notes": report.notes,
        "errors": report.errors,
        "skipped": {rule.name: rule.needs for rule in report.skipped},
    }
    return json_pieces("evaluables", entries, {key: it for key, it in rest.items() if it})


class _Detailer:
    """Gives each finding its place, and says whether the baseline holds it."""

    def __init__(self, report: Report) -> None:
        from lintage.lint.findings import Locator

        self._places = Locator(report).places_in

    def __call__(self, each: Evaluation) -> dict[str, Result]:
        failed = [item for item in each.results.items() if item[1].findings]
        if not failed:
            return each.results
        results, place = each.results.copy(), self._places(each.subject)
        for rule, result in failed:
            findings: list[Any] = []
            for it in result.findings:
                file, line = place(rule, it)
                findings.append(
                    _FindingEntry(it.message, it.column, it.key, file, line, it.severity)
                )
            if each.new is not None:
                for entry, accepted in zip(findings, each.accepted(rule), strict=True):
                    entry.accepted = accepted
            results[rule] = Result("WARN", result.severity, result.message, findings, result.waived)
        return results
