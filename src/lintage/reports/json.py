"""A lint report as JSON."""

import msgspec
from msgspec import Struct, field

from lintage.lint.results import Report, Result
from lintage.reports.style import Style


class _Entry(Struct, gc=False):
    type: str
    score: float | None
    badge: str | None
    passed: bool = field(name="pass")
    results: dict[str, Result]


def render(report: Report, style: Style) -> bytes:
    entries = {
        unique_id: _Entry(it.subject.resource_type, it.score, it.badge, it.passed, it.results)
        for unique_id, it in report.evaluations.items()
    }
    overall = report.overall
    project = {
        "score": overall.score,
        "badge": overall.badge,
        "pass": overall.passed,
        "results": overall.results,
    }
    return to_json({"evaluables": entries, "project": project})


def to_json(document: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(document, enc_hook=str), indent=2)
