"""dbt-score's output formats, apart from JSON, which is our own."""

import json
from collections.abc import Iterator

from lintage.errors import LintageError
from lintage.files import read_bytes
from lintage.lint.formats.blocks import (
    closing_notes,
    header_line,
    is_shown,
    mistake_place,
    result_line,
    shown_results,
)
from lintage.lint.results import Report
from lintage.lint.score import display_score
from lintage.output.style import Style, one_line

_MEDAL = r"""
  \\     //
   \\   //
    \\ //
   .-'''-.
  /   *   \
 |  10/10  |
  \       /
   '-...-'
"""
_BARRIER = r"""
  o               o
 _|_______________|_
|///   ///   ///   /|
|/___///___///___///|
  ||             ||
 /__\           /__\
"""


def plain(report: Report, style: Style) -> str:
    if report.settings.show == "summary":
        from lintage.lint.formats import text

        return text.render(report, style)
    return "\n".join([*_blocks(report, style), *_ending(report, style)])


def ascii_art(report: Report, style: Style) -> str:
    return (_MEDAL if report.score == 10 else _BARRIER).strip("\n")


def manifest(report: Report, style: Style) -> str:
    """The input, with each scored item's score and badge added to its meta."""
    if not report.project.origin.platform.has_files:
        raise LintageError("the format 'manifest' is only for dbt projects. Use -f json.")
    document = json.loads(read_bytes(_manifest_path(report)))
    for section in ("nodes", "sources", "exposures", "macros"):
        for unique_id, entry in (document.get(section) or {}).items():
            evaluation = report.evaluations.get(unique_id)
            if evaluation and evaluation.score is not None:
                meta = entry.get("meta") or {}
                entry["meta"] = meta | {"score": evaluation.score, "badge": evaluation.badge}
    return json.dumps(document, indent=2)


def _manifest_path(report: Report) -> str:
    from lintage.platforms.placement import placement_of

    placement = placement_of(report.project)
    if placement is None:
        return report.project.path
    if placement.manifest_path is None:
        raise LintageError(
            "the format 'manifest' adds scores to dbt's manifest, and there is none. "
            "Add --run-dbt-parse, or use -f json."
        )
    return placement.manifest_path


def _blocks(report: Report, style: Style) -> Iterator[str]:
    show = report.settings.show
    for evaluation in (*report.evaluations.values(), report.overall):
        if is_shown(evaluation, show):
            yield header_line(evaluation, report, style)
            for name, result in shown_results(evaluation, show):
                line = result_line(name, result, style)
                if not result.findings:
                    line = line.replace(f" ({result.severity})", "", 1)
                yield line + mistake_place(report.project, name, result)
            yield ""


def _ending(report: Report, style: Style) -> Iterator[str]:
    if report.score is None:
        yield "Project score: none"
    else:
        yield f"Project score: {style.bold(display_score(report.score, report))} {report.badge}"
    yield from closing_notes(report)

    threshold = report.item_threshold
    too_low = [evaluation for evaluation in report.counted if (evaluation.score or 0) < threshold]
    if report.failures:
        yield ""
    if too_low:
        yield f"Error: evaluable score too low, fail_any_item_under = {threshold}"
        for evaluation in too_low:
            subject = evaluation.subject
            score = display_score(evaluation.score or 0, report)
            yield f"{type(subject).__name__} {one_line(subject.display_name)} scored {score}"
    elif report.score is not None and report.score < report.project_threshold:
        yield f"Error: project score too low, fail_project_under = {report.project_threshold}"
    else:
        yield from (f"Error: {one_line(failure)}" for failure in report.failures)
