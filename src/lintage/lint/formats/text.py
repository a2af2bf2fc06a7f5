"""A lint report for a person: the worst first, then what to do about it."""

from collections import Counter
from collections.abc import Container, Iterator
from itertools import islice

from msgspec import Struct

from lintage.lint.findings import Locator, findings_in
from lintage.lint.formats.blocks import (
    closing_notes,
    header_line,
    is_shown,
    mistake_place,
    place_text,
    result_line,
    shown_results,
)
from lintage.lint.formats.teams import fix_lines
from lintage.lint.gains import best_fixes, gains
from lintage.lint.results import MISTAKES_RULE, Evaluation, Report, Result, summarize
from lintage.lint.score import display_score, mean_score
from lintage.lint.teams import team_scores
from lintage.model.findings import Finding
from lintage.output.style import Style, and_more, one_line, plural

_BLOCKS_SHOWN = 10
_NAMES_SHOWN = 5
_FIXES_SHOWN = 3
_NEW_SHOWN = 50
_TEAMS_SHOWN = 10
# A rule is reported once when it fails on this share of the models, and on at least this many.
_WIDESPREAD_SHARE = 0.9
_WIDESPREAD_MINIMUM = 5
# Anything less would be printed as +0.0.
_SMALLEST_GAIN = 0.05
_TOP_SCORE = 10


class _Block(Struct):
    """Subjects with the very same findings, which the summary shows once."""

    results: list[tuple[str, Result]]
    evaluations: list[Evaluation]


def render(report: Report, style: Style) -> str:
    lines: list[str] = []
    if report.settings.show != "summary":
        lines += _in_full(report, style)
    elif not report.baseline:
        lines += _summary(report, style)
    if report.baseline:
        lines += _new_findings(report, style)
    lines += _scores(report, style)
    lines += _teams(report)
    lines += _fixes(report)
    lines += _verdict(report, style)
    return "\n".join(lines)


def _worst_first(report: Report) -> list[Evaluation]:
    """The evaluations to show: the blocking ones, then those in the project's score, by score."""
    show = report.settings.show
    counted = {id(evaluation) for evaluation in report.counted}
    return sorted(
        (evaluation for evaluation in report.everything if is_shown(evaluation, show)),
        key=lambda evaluation: (
            not evaluation.blocking,
            id(evaluation) not in counted,
            _TOP_SCORE if evaluation.score is None else evaluation.score,
            evaluation.subject.display_name,
        ),
    )


def _new_findings(report: Report, style: Style) -> Iterator[str]:
    limit = _NEW_SHOWN if report.settings.show == "summary" else None
    listed = list(islice(_unaccepted_findings(report), limit))
    if listed:
        yield style.bold("New findings")
    for finding in listed:
        place = place_text(report.project, finding.file, finding.line)
        name = one_line(finding.subject.display_name)
        rule = style.dim(f"[{finding.rule}]")
        yield f"    {place}: {name}: {one_line(finding.message)} {rule}"
    unlisted = report.baseline.new - len(listed) if report.baseline else 0
    if unlisted:
        yield f"    {unlisted:,} more. See them with --show failing-rules."
    if listed:
        yield ""


def _unaccepted_findings(report: Report) -> Iterator[Finding]:
    locator = Locator(report)
    for evaluation in report.everything:
        if evaluation.new:
            yield from (
                finding for finding in findings_in(evaluation, locator) if not finding.accepted
            )


def _place(
    locator: Locator, report: Report, evaluation: Evaluation, rule: str, result: Result
) -> str:
    """Where the result's first finding is, to add to the end of its line."""
    if not (report.settings.places and result.findings):
        return mistake_place(report.project, rule, result)
    file, line = locator.place(evaluation.subject, rule, result.findings[0])
    return f" [{place_text(report.project, file, line)}]" if file else ""


def _in_full(report: Report, style: Style) -> Iterator[str]:
    locator = Locator(report)
    for evaluation in _worst_first(report):
        yield header_line(evaluation, report, style)
        for rule, result in shown_results(evaluation, report.settings.show):
            yield result_line(rule, result, style) + _place(
                locator, report, evaluation, rule, result
            )
        yield ""


def _summary(report: Report, style: Style) -> Iterator[str]:
    """The worst few subjects, then the rules that nearly every model fails."""
    models = [
        evaluation
        for evaluation in report.evaluations.values()
        if evaluation.subject.resource_type == "model"
    ]
    widespread = _widespread_failures(models)
    blocks = _group_alike(_worst_first(report), widespread)

    locator = Locator(report)
    for block in blocks[:_BLOCKS_SHOWN]:
        first, *alike = block.evaluations
        yield header_line(first, report, style)
        for rule, result in block.results:
            line = result_line(rule, result, style, _short_message(result))
            yield line + _place(locator, report, first, rule, result)
        if alike:
            yield style.dim(f"    The same for {_names(alike)}.")
        yield ""
    if rest := sum(len(block.evaluations) for block in blocks[_BLOCKS_SHOWN:]):
        yield f"{rest:,} more with findings. See them with --show failing-rules, or narrow with -s."
        yield ""
    if widespread:
        yield style.bold("Nearly every model")
        for rule, results in widespread.items():
            commonest_message, _ = Counter(map(_short_message, results)).most_common(1)[0]
            message = f"{len(results):,} of {len(models):,} models. {commonest_message or ''}"
            yield result_line(rule, results[0], style, message.strip())
        yield ""


def _widespread_failures(models: list[Evaluation]) -> dict[str, list[Result]]:
    """The rules that nearly every model fails, each with its failing results."""
    failures: dict[str, list[Result]] = {}
    for model in models:
        for rule, result in model.results.items():
            if result.findings and rule != MISTAKES_RULE:
                failures.setdefault(rule, []).append(result)
    minimum = max(_WIDESPREAD_MINIMUM, _WIDESPREAD_SHARE * len(models))
    return {rule: results for rule, results in failures.items() if len(results) >= minimum}


def _group_alike(evaluations: list[Evaluation], widespread: Container[str]) -> list[_Block]:
    """Group subjects by their findings, leaving out models' failures of the widespread rules."""
    blocks: dict[object, _Block] = {}
    for evaluation in evaluations:
        kind = evaluation.subject.resource_type
        left_out = widespread if kind == "model" else ()
        results = [
            (rule, result)
            for rule, result in shown_results(evaluation, None)
            if rule not in left_out
        ]
        if evaluation.has_failed(MISTAKES_RULE):
            blocks[evaluation.subject] = _Block(results, [evaluation])  # Each has its own place.
        elif results or not evaluation.passed:
            key = (kind, evaluation.score, *((rule, result.message) for rule, result in results))
            blocks.setdefault(key, _Block(results, [])).evaluations.append(evaluation)
    return list(blocks.values())


def _short_message(result: Result) -> str | None:
    rest = len(result.findings) - _NAMES_SHOWN
    if rest <= 0:
        return result.message
    return f"{summarize(result.findings[:_NAMES_SHOWN])} And {rest:,} more."


def _names(evaluations: list[Evaluation]) -> str:
    names = [one_line(evaluation.subject.display_name) for evaluation in evaluations[:_NAMES_SHOWN]]
    return and_more(", ".join(names), len(evaluations) - len(names))


def _scores(report: Report, style: Style) -> Iterator[str]:
    if not (report.evaluations or report.overall.results):
        yield "Nothing to judge."
    elif report.score is None:
        yield "Project score: none, as no standard applies to what was selected."
    else:
        yield f"Project score: {style.bold(display_score(report.score, report))} {report.badge}"
    by_kind: dict[str, list[Evaluation]] = {}
    for evaluation in report.evaluations.values():
        if evaluation.score is not None:
            by_kind.setdefault(evaluation.subject.resource_type, []).append(evaluation)
    means = [
        f"{plural(len(group), kind)} {display_score(mean_score(group) or 0, report)}"
        for kind, group in by_kind.items()
    ]
    if means:
        yield style.dim(f"    {', '.join(means)}")
    yield from closing_notes(report)


def _teams(report: Report) -> Iterator[str]:
    teams = [team for team in team_scores(report) if team.score is not None]
    if len(teams) < 2:
        return
    yield ""
    if len(teams) <= _TEAMS_SHOWN:
        yield "Teams:"
    else:
        yield f"The lowest of {len(teams)} teams (see `lintage teams`):"
    for team in teams[-_TEAMS_SHOWN:]:
        score = display_score(team.score or 0, report, team.threshold)
        yield f"    {team.badge} {score:>4}  {one_line(team.name)}"


def _fixes(report: Report) -> Iterator[str]:
    best_gains = [gain for gain in gains(report)[:_FIXES_SHOWN] if gain.points >= _SMALLEST_GAIN]
    if best_gains:
        yield ""
        if any(evaluation.critical for evaluation in report.everything):
            yield "What would raise it most, once nothing is critical:"
        else:
            yield "What would raise it most:"
    for gain in best_gains:
        yield f"    +{gain.points:.1f}  {gain.rule}, on {plural(gain.resources, 'resource')}"
    if len(report.counted) <= _BLOCKS_SHOWN:
        return
    if fixes := best_fixes(report, report.counted, _FIXES_SHOWN):
        yield "Where to start, by points and by what lies downstream:"
        yield from fix_lines(fixes)


def _verdict(report: Report, style: Style) -> Iterator[str]:
    yield ""
    for failure in report.failures:
        yield f"{style.status('ERR', 'Failed:')} {one_line(failure)}."
    if report.errors:
        yield f"{style.status('ERR', 'Incomplete:')} {plural(len(report.errors), 'error')}."
    elif not report.failures:
        yield style.status("OK", "Passed.")
