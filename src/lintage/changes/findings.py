"""Which findings a change adds and which it fixes."""

from lintage.changes.records import FindingChange
from lintage.lint.results import Report


def only_in(report: Report, other: Report) -> list[FindingChange]:
    """A finding is the same one whatever its wording."""
    known = _by_identity(other)
    return [finding for identity, finding in _by_identity(report).items() if identity not in known]


def _by_identity(report: Report) -> dict[object, FindingChange]:
    return {
        (each.subject.unique_id, rule, it.column, it.key): FindingChange(
            each.subject.unique_id, rule, it.column, it.key, it.message
        )
        for each in (*report.evaluations.values(), report.overall)
        for rule, result in each.results.items()
        for it in result.findings
    }
