"""A lint or a health report as Markdown, for a comment or a job's summary."""

from collections.abc import Iterator

from lintage.lint.formats.outcome import Outcome, location
from lintage.lint.health import HealthReport
from lintage.lint.results import Report
from lintage.lint.score import display_score
from lintage.lint.teams import team_scores
from lintage.output.markdown import cell, code, comment
from lintage.output.style import Style, plural

_FINDINGS_LISTED, _TEAMS_LISTED = 50, 30


def render(report: Report | HealthReport, style: Style) -> list[bytes]:
    outcome = Outcome(report)
    blocks = [
        [f"### Lintage {outcome.command}: {outcome.verdict}"],
        [" ".join(_score(report)) if isinstance(report, Report) else _levels(report)],
        [
            *(f"- **Incomplete:** {code(it)}" for it in outcome.errors),
            *(f"- **Failed:** {code(it)}" for it in outcome.failures),
            *(f"- Note: {code(it)}" for it in outcome.notes),
        ],
        list(_teams(report)) if isinstance(report, Report) else [],
        list(_findings(outcome)),
    ]
    return [comment(line for block in blocks if block for line in (*block, ""))]


def _score(report: Report) -> Iterator[str]:
    yield f"Score: {_scored(report, report.score, report.badge)}."
    if held := report.baseline:
        yield f"Baseline: {held.new:,} new, {held.accepted:,} accepted, {held.fixed:,} fixed."
    if report.waived:
        yield f"{plural(report.waived, 'finding')} waived."


def _scored(report: Report, score: float | None, badge: str | None) -> str:
    if score is None:
        return "none"
    # A badge is any text that the settings give, and only ASCII can be markup.
    plain = badge and badge.isprintable() and not any(map(str.isascii, badge))
    return f"**{display_score(score, report)}** {badge if plain else cell(badge or '')}"


def _levels(report: HealthReport) -> str:
    counts = (
        f"{report.count('ok'):,} OK, {report.count('warning'):,} WARN, "
        f"{report.count('error'):,} ERROR"
    )
    return f"{plural(len(report.datasets), 'dataset')}: {counts}."


def _teams(report: Report) -> Iterator[str]:
    teams = team_scores(report)
    if len(teams) < 2:
        return
    yield from ("| Team | Score | Findings |", "|---|--:|--:|")
    for it in teams[:_TEAMS_LISTED]:
        yield f"| {cell(it.name)} | {_scored(report, it.score, it.badge)} | {it.findings:,} |"
    if rest := teams[_TEAMS_LISTED:]:
        yield f"| and {len(rest):,} more | | |"


def _findings(outcome: Outcome) -> Iterator[str]:
    if not (total := outcome.open_count):
        return
    yield from (f"#### {'New findings' if outcome.baseline else 'Findings'} ({total:,})", "")
    listed = outcome.findings(most=_FINDINGS_LISTED)
    for it in listed:
        yield f"- **{it.severity}** {code(it.subject.display_name)} at {code(location(it))}  "
        yield f"  {code(f'{it.rule}: {it.message}')}"
    if total > len(listed):
        yield f"- and {total - len(listed):,} more; see -f json"
