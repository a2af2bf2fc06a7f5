"""A health report, as text and as JSON."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from lintage.lint.formats.blocks import place_text
from lintage.lint.health import DatasetHealth, HealthReport
from lintage.model import Dataset, Project
from lintage.output.json import json_pieces
from lintage.output.style import Style, one_line, plural

_FINDING_KEYS = ("rule", "severity", "message", "column", "key", "file", "line")
_LABELS = {"ok": "OK", "warning": "WARN", "error": "ERROR"}


def text(report: HealthReport, style: Style) -> str:
    total = len(report.datasets)
    notes = list(map(one_line, report.notes))
    notes += [f"{plural(report.waived, 'finding')} waived."] * bool(report.waived)
    if not total:
        return "\n".join([style.status("OK", "No dataset to judge."), *notes])
    affected = [it for it in report.everything if it.findings]
    if not affected:
        verdict = f"All {total:,} datasets are healthy." if total > 1 else "The dataset is healthy."
        return "\n".join([style.status("OK", verdict), *notes])
    counts = ", ".join(
        f"{report.count(level):,} {_LABELS[level]}" for level in ("ok", "warning", "error")
    )
    lines = [f"{plural(total, 'dataset')}: {counts}", *notes]
    for each in sorted(affected, key=lambda each: each.level != "error"):
        lines += ["", *_block(each, report.project, style)]
    return "\n".join(lines)


def json(report: HealthReport, style: Style) -> Iterator[bytes]:
    entries = [(unique_id, _entry(each)) for unique_id, each in report.datasets.items()]
    totals = {level: report.count(level) for level in ("ok", "warning", "error")}
    others = {unique_id: _entry(each) for unique_id, each in report.others.items()}
    return json_pieces(
        "datasets",
        entries,
        {"totals": totals, "waived": report.waived} | ({"others": others} if others else {}),
    )


def _entry(each: DatasetHealth) -> dict[str, Any]:
    name, layer = each.subject.display_name, _layer(each)
    findings = [{key: getattr(it, key) for key in _FINDING_KEYS} for it in each.findings]
    return {"name": name, "layer": layer, "level": each.level, "findings": findings}


def _layer(each: DatasetHealth) -> str | None:
    subject = each.subject
    return subject.layer.name if isinstance(subject, Dataset) and subject.layer else None


def _block(each: DatasetHealth, project: Project, style: Style) -> Iterator[str]:
    subject, label = each.subject, _LABELS[each.level]
    facts = one_line(", ".join(filter(None, [_layer(each), subject.unique_id])))
    name = style.bold(one_line(subject.display_name))
    yield f"{style.status(label, f'{label:<5}')} {name} {style.dim(f'({facts})')}"
    for family, findings in groupby(each.findings, key=lambda finding: finding.family):
        yield f"  {family}"
        for it in findings:
            rule = style.dim(f"[{it.rule}]")
            place = (
                f" {place_text(project, it.file, it.line)}" if it.file and project.folder else ""
            )
            yield f"    ({it.severity}) {one_line(it.message)} {rule}{place}"
