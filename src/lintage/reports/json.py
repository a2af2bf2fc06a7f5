"""A lint report as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct, field

from lintage.lint.results import Report, Result
from lintage.reports.style import Style

_BATCH = 32


class _Entry(Struct, gc=False):
    type: str
    score: float | None
    badge: str | None
    passed: bool = field(name="pass")
    results: dict[str, Result]


def render(report: Report, style: Style) -> Iterator[bytes]:
    entries = [
        (unique_id, _Entry(it.subject.resource_type, it.score, it.badge, it.passed, it.results))
        for unique_id, it in report.evaluations.items()
    ]
    overall = report.overall
    project = {
        "score": overall.score,
        "badge": overall.badge,
        "pass": overall.passed,
        "results": overall.results,
    }
    return json_pieces("evaluables", entries, {"project": project})


def json_pieces(
    key: str, items: Sequence[tuple[str, Any]], rest: dict[str, Any]
) -> Iterator[bytes]:
    """`{key: dict(items), **rest}`, a batch at a time, since small buffers are reused."""
    opening, closing = f'{{\n  "{key}": {{'.encode(), b"\n  }\n}"
    for start in range(0, len(items), _BATCH):
        batch = to_json({key: dict(items[start : start + _BATCH])})
        yield (b"," if start else opening) + batch[len(opening) : -len(closing)]
    yield b"\n  }," + to_json(rest)[1:] if items else to_json({key: {}, **rest})


def to_json(document: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(document, enc_hook=str), indent=2)
