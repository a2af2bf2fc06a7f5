"""A comparison as text, as JSON, and as Markdown for a pull request."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from lintage.diff.records import Change, DiffReport
from lintage.diff.wording import Quote, details, name_of, sentence
from lintage.model.findings import Finding
from lintage.output.json import to_json
from lintage.output.markdown import code, comment
from lintage.output.style import Style, one_line, plural

T = TypeVar("T")

# Keeps a comment on a pull request readable, and within the size that hosts accept.
_LISTED, _DETAILS_LISTED = 25, 10

# A line, with those that belong under it.
_Item = tuple[str, list[str]]


def text(report: DiffReport, style: Style) -> str:
    lines = []
    for title, items in _sections(report, lambda name: f"`{one_line(name)}`", one_line):
        lines.append(style.bold(title))
        for line, under in items:
            lines += [f"  {line}", *(f"      {it}" for it in under)]
        lines.append("")
    verdict = style.status("ERR" if report.exit_code else "OK", _verdict(report))
    return "\n".join([*lines, *_closing(report, one_line), verdict])


def markdown(report: DiffReport, style: Style) -> list[bytes]:
    lines = [f"### Lintage: {_verdict(report)}", ""]
    for title, items in _sections(report, code, code):
        lines += [f"#### {title}", ""]
        for line, under in items:
            lines += [f"- {line}", *(f"  - {it}" for it in under)]
        lines.append("")
    return [comment([*lines, "  \n".join(_closing(report, code))])]


def json(report: DiffReport, style: Style) -> list[bytes]:
    document = {
        "changes": report.changes,
        "unjudged": list(report.unjudged),
        "reasons": report.unjudged,
        "findings": {
            "added": list(map(_entry, report.added)),
            "fixed": list(map(_entry, report.fixed)),
        },
        "score": {
            "before": report.scores[0] and float(report.scores[0]),
            "after": report.scores[1] and float(report.scores[1]),
        },
    }
    return [to_json(document)]


def _entry(finding: Finding) -> dict[str, Any]:
    facts = {key: getattr(finding, key) for key in ("rule", "column", "key", "message")}
    return {"subject": finding.subject.unique_id, **facts}


def _sections(report: DiffReport, name: Quote, prose: Quote) -> Iterator[tuple[str, list[_Item]]]:
    def finding(it: Finding) -> _Item:
        return f"{name(it.subject.display_name)}: {prose(f'{it.rule}: {it.message}')}", []

    # A break that is only inherited is told with its cause, unless that one is not a break.
    told = {
        it
        for change in report.changes
        if not change.inherited
        for it in (*change.affects, *change.checks)
    }
    own = [it for it in report.changes if not it.inherited or {*it.affects, *it.checks} - told]

    def change(it: Change) -> _Item:
        return sentence(report, it, name), _capped(list(details(report, it, name)), _DETAILS_LISTED)

    def unjudged(key: str) -> _Item:
        allowed = " (allowed)" * (key in report.allowed)
        return f"{name(name_of(report, key))}{allowed}: {prose(report.unjudged[key])}", []

    yield from _section("Breaking", [it for it in own if it.breaking], change)
    yield from _section("Not judged", list(report.unjudged), unjudged)
    yield from _section("Other changes", [it for it in own if not it.breaking], change)
    yield from _section("Findings added", report.added, finding)
    yield from _section("Findings fixed", report.fixed, finding)


def _section(
    title: str, items: Sequence[T], word: Callable[[T], _Item]
) -> Iterator[tuple[str, list[_Item]]]:
    if items:
        rest: list[_Item] = [(it, []) for it in _more(items, _LISTED)]
        yield f"{title} ({len(items):,})", [*map(word, items[:_LISTED]), *rest]


def _capped(lines: list[str], most: int) -> list[str]:
    return lines[:most] + _more(lines, most)


def _more(items: Sequence[object], most: int) -> list[str]:
    return [f"and {len(items) - most:,} more; see -f json"] * (len(items) > most)


def _closing(report: DiffReport, prose: Quote) -> list[str]:
    before, after = (score or "none" for score in report.scores)
    score = f"Score: {after}, unchanged." if before == after else f"Score: {before} to {after}."
    return [score, *map(prose, report.notes)]


def _verdict(report: DiffReport) -> str:
    breaking = sum(change.breaking and not change.inherited for change in report.changes)
    breaking = breaking or sum(change.breaking for change in report.changes)
    unjudged = len(report.unjudged.keys() - report.allowed)
    parts = [plural(breaking, "breaking change")] * bool(breaking)
    parts += [f"{plural(unjudged, 'dataset')} not judged"] * bool(unjudged)
    parts += ["a rule could not run"] * bool(report.errors)
    return f"{', '.join(parts) or 'Nothing breaks'}."
