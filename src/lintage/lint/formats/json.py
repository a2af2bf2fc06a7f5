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
    needs_detail = report.settings.places or report.baseline
    results_of = _DetailedResults(report) if needs_detail else attrgetter("results")
    entries = (
        (
            unique_id,
            _Entry(
                evaluation.subject.resource_type,
                evaluation.score,
                evaluation.badge,
                evaluation.passed,
                results_of(evaluation),
            ),
        )
        for unique_id, evaluation in report.evaluations.items()
    )
    overall = report.overall
    project = {
        "score": overall.score,
        "badge": overall.badge,
        "pass": overall.passed,
        "results": results_of(overall),
    }
    rest = {
        "project": project,
        "baseline": report.baseline,
        "waived": report.waived,
        "notes": report.notes,
        "errors": report.errors,
        "skipped": {rule.name: rule.needs for rule in report.skipped},
    }
    return json_pieces("evaluables", entries, {key: value for key, value in rest.items() if value})


class _DetailedResults:
    """Gives each finding its place, and says whether the baseline holds it."""

    def __init__(self, report: Report) -> None:
        from lintage.lint.findings import Locator

        self._places_in = Locator(report).places_in

    def __call__(self, evaluation: Evaluation) -> dict[str, Result]:
        # For speed, this reuses the (rule, result) pairs, and copies only if a rule failed.
        failed = [pair for pair in evaluation.results.items() if pair[1].findings]
        if not failed:
            return evaluation.results
        results = evaluation.results.copy()
        locate = self._places_in(evaluation.subject)
        for rule, result in failed:
            entries: list[Any] = []
            for finding in result.findings:
                file, line = locate(rule, finding)
                entries.append(
                    _FindingEntry(
                        finding.message, finding.column, finding.key, file, line, finding.severity
                    )
                )
            if evaluation.new is not None:
                for entry, accepted in zip(entries, evaluation.accepted(rule), strict=True):
                    entry.accepted = accepted
            results[rule] = Result("WARN", result.severity, result.message, entries, result.waived)
        return results
