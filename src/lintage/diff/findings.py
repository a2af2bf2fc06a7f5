"""Which findings a change adds and which it fixes."""

from collections.abc import Iterator

from lintage.diff.records import FindingChange
from lintage.lint.results import Report

_Identity = tuple[str, str, str | None, str | None]


def only_in(report: Report, other: Report) -> list[FindingChange]:
    """A finding is the same one whatever its wording."""
    known = {identity for identity, _ in _findings(other)}
    messages = {identity: text for identity, text in _findings(report) if identity not in known}
    return [FindingChange(*identity, text) for identity, text in messages.items()]


def _findings(report: Report) -> Iterator[tuple[_Identity, str | None]]:
    for each in (*report.evaluations.values(), report.overall):
        for rule, result in each.results.items():
            for it in result.findings:
                yield (each.subject.unique_id, rule, it.column, it.key), it.message
