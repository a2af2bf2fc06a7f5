"""A comparison as text, as JSON, and as Markdown for a pull request."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from msgspec import Struct

from lintage.diff.rebuild import selector
from lintage.diff.records import DATA_CHANGES, Change, DiffReport
from lintage.diff.wording import Quote, details, name_of, sentence
from lintage.model.findings import Finding
from lintage.output.json import to_json
from lintage.output.markdown import code, comment
from lintage.output.style import Style, one_line, plural

T = TypeVar("T")

# These keep a comment on a pull request readable, and within the size that hosts accept.
_MAX_ITEMS = 25
_MAX_DETAILS = 10


class _Item(Struct):
    """A line, and those that belong under it."""

    line: str
    details: list[str] = []


class _Section(Struct):
    title: str
    items: list[_Item]


def text(report: DiffReport, style: Style) -> str:
    lines = [style.status("ERR" if report.exit_code else "OK", _verdict(report)), ""]
    for section in _sections(report, lambda name: f"`{one_line(name)}`", one_line):
        lines.append(style.bold(section.title))
        for item in section.items:
            lines.append(f"  {item.line}")
            lines += [f"      {detail}" for detail in item.details]
        lines.append("")
    lines += _score_and_notes(report, one_line)
    return "\n".join(lines)


def markdown(report: DiffReport, style: Style) -> list[bytes]:
    lines = [f"### Lintage: {_verdict(report)}", ""]
    for section in _sections(report, code, code):
        lines += [f"#### {section.title}", ""]
        for item in section.items:
            lines.append(f"- {item.line}")
            lines += [f"  - {detail}" for detail in item.details]
        lines.append("")
    lines.append("  \n".join(_score_and_notes(report, code)))
    return [comment(lines)]


def selection(report: DiffReport, style: Style) -> str:
    """For dbt's --select."""
    return selector(report)


def json(report: DiffReport, style: Style) -> list[bytes]:
    before, after = report.scores
    document = {
        "changes": report.changes,
        "verdicts": report.verdicts,
        "unjudged": list(report.unjudged),
        "reasons": report.unjudged,
        "findings": {
            "added": list(map(_json_entry, report.added)),
            "fixed": list(map(_json_entry, report.fixed)),
        },
        "score": {
            "before": float(before) if before else None,
            "after": float(after) if after else None,
        },
    }
    return [to_json(document)]


def _json_entry(finding: Finding) -> dict[str, Any]:
    return {
        "subject": finding.subject.unique_id,
        "rule": finding.rule,
        "column": finding.column,
        "key": finding.key,
        "message": finding.message,
    }


def _sections(report: DiffReport, quote_name: Quote, quote_text: Quote) -> list[_Section]:
    """The sections that have something to show."""

    def change_item(change: Change) -> _Item:
        lines = list(details(report, change, quote_name))
        if len(lines) > _MAX_DETAILS:
            lines = [*lines[:_MAX_DETAILS], _and_more(len(lines) - _MAX_DETAILS)]
        return _Item(sentence(report, change, quote_name), lines)

    def unjudged_item(unique_id: str) -> _Item:
        name = quote_name(name_of(report, unique_id))
        if unique_id in report.allowed:
            name += " (allowed)"
        return _Item(f"{name}: {quote_text(report.unjudged[unique_id])}")

    def finding_item(finding: Finding) -> _Item:
        message = quote_text(f"{finding.rule}: {finding.message}")
        return _Item(f"{quote_name(finding.subject.display_name)}: {message}")

    changes = _changes_to_list(report.changes)
    breaking = [change for change in changes if change.breaking]
    safe = [change for change in changes if not change.breaking]
    of_data = [change for change in safe if change.kind in DATA_CHANGES]
    others = [change for change in safe if change.kind not in DATA_CHANGES]
    harmless = [
        unique_id for unique_id, verdict in report.verdicts.items() if verdict == "harmless"
    ]
    sections = [
        _section("Breaking", breaking, change_item),
        _section("Not judged", list(report.unjudged), unjudged_item),
        _section("Changes data", of_data, change_item),
        _section("Other changes", others, change_item),
        _section("Harmless", harmless, lambda name: _Item(quote_name(name_of(report, name)))),
        _section("Findings added", report.added, finding_item),
        _section("Findings fixed", report.fixed, finding_item),
    ]
    return [section for section in sections if section.items]


def _changes_to_list(changes: list[Change]) -> list[Change]:
    """The changes to show. An inherited one is left out, unless it breaks more than its cause."""
    already_listed: set[str] = set()
    for change in changes:
        if not change.inherited:
            already_listed.update(change.affects, change.checks)
    return [
        change
        for change in changes
        if not change.inherited or not already_listed.issuperset(change.affects + change.checks)
    ]


def _section(title: str, entries: Sequence[T], to_item: Callable[[T], _Item]) -> _Section:
    items = [to_item(entry) for entry in entries[:_MAX_ITEMS]]
    if len(entries) > _MAX_ITEMS:
        items.append(_Item(_and_more(len(entries) - _MAX_ITEMS)))
    return _Section(f"{title} ({len(entries):,})", items)


def _and_more(count: int) -> str:
    return f"and {count:,} more; see -f json"


def _score_and_notes(report: DiffReport, quote_text: Quote) -> list[str]:
    before, after = (score or "none" for score in report.scores)
    score = f"Score: {after}, unchanged." if before == after else f"Score: {before} to {after}."
    return [score, *map(quote_text, report.notes)]


def _verdict(report: DiffReport) -> str:
    breaking = [change for change in report.changes if change.breaking]
    # Inherited breaks are counted only where there are no others.
    causes = [change for change in breaking if not change.inherited] or breaking
    unjudged = report.unjudged.keys() - report.allowed
    parts = []
    if causes:
        parts.append(plural(len(causes), "breaking change"))
    if unjudged:
        parts.append(f"{plural(len(unjudged), 'dataset')} not judged")
    if report.errors:
        parts.append("a rule could not run")
    verdict = f"{', '.join(parts)}." if parts else "Nothing breaks."
    changed = {change.dataset for change in report.changes if change.kind in DATA_CHANGES}
    return (
        f"{verdict} Data may change in {plural(len(changed), 'dataset')}." if changed else verdict
    )
