"""A lint report for a person: the worst first, then what to do about it."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from lintage.lint.findings import Locator, findings_in
from lintage.lint.formats.blocks import (
    header_line,
    is_shown,
    place_text,
    remarks,
    result_line,
    shown_results,
)
from lintage.lint.formats.teams import fix_lines
from lintage.lint.gains import best_fixes, gains
from lintage.lint.results import Evaluation, Report, Result, summarize
from lintage.lint.score import display_score, mean_score
from lintage.lint.teams import team_scores
from lintage.output.style import Style, one_line, plural

_BLOCKS_SHOWN = 10
_NAMES_SHOWN = 5
_FIXES_SHOWN = 3
_NEW_SHOWN = 50
_TEAMS_SHOWN = 10
# A rule is reported once when it fails on this share of at least this many models.
_WIDESPREAD_SHARE, _WIDESPREAD_FROM = 0.9, 5


def render(report: Report, style: Style) -> str:
    show = report.settings.show
    counted = {id(each) for each in report.counted}
    everything = [*report.evaluations.values(), report.overall]
    shown = sorted(
        (each for each in everything if is_shown(each, show)),
        key=lambda each: (
            not each.blocking,
            id(each) not in counted,
            10 if each.score is None else each.score,
            each.subject.display_name,
        ),
    )
    body = _summary(report, shown, style) if show == "summary" else _in_full(report, shown, style)
    if report.baseline:
        body = chain(() if show == "summary" else body, _new_findings(report, style))
    closing = _scores(report, style), _teams(report), _fixes(report), _verdict(report, style)
    return "\n".join(chain(body, *closing))


def _new_findings(report: Report, style: Style) -> Iterator[str]:
    having = [each for each in report.everything if each.new]
    most = _NEW_SHOWN if report.settings.show == "summary" else None
    locator = Locator(report)
    found = (finding for each in having for finding in findings_in(each, locator))
    listed = list(islice((it for it in found if not it.accepted), most))
    if listed:
        yield style.bold("New findings")
    for it in listed:
        place = place_text(report.project, it.file, it.line)
        name = one_line(it.subject.display_name)
        yield f"    {place}: {name}: {one_line(it.message)} {style.dim(f'[{it.rule}]')}"
    if report.baseline and (rest := report.baseline.new - len(listed)):
        yield f"    {rest:,} more. See them with --show failing-rules."
    if listed:
        yield ""


def _place(locator: Locator | None, each: Evaluation, name: str, result: Result) -> str:
    """Where the result's first finding is."""
    if not (locator and result.findings):
        return ""
    file, line = locator.place(each.subject, name, result.findings[0])
    return f" [{place_text(locator.project, file, line)}]" if file else ""


def _locator(report: Report) -> Locator | None:
    return Locator(report) if report.settings.places else None


def _in_full(report: Report, shown: list[Evaluation], style: Style) -> Iterator[str]:
    locator = _locator(report)
    for each in shown:
        yield header_line(each, report, style)
        for name, result in shown_results(each, report.settings.show):
            yield result_line(name, result, style) + _place(locator, each, name, result)
        yield ""


def _summary(report: Report, shown: list[Evaluation], style: Style) -> Iterator[str]:
    models = [each for each in report.evaluations.values() if each.subject.resource_type == "model"]
    widespread = _widespread(models)

    # Subjects with the very same findings share one block.
    blocks: dict[object, tuple[list[tuple[str, Result]], list[Evaluation]]] = {}
    for each in shown:
        kind = each.subject.resource_type
        said = widespread if kind == "model" else {}
        own = [(name, it) for name, it in shown_results(each, None) if name not in said]
        if own or not each.passed:
            key = (kind, each.score, *((name, result.message) for name, result in own))
            blocks.setdefault(key, (own, []))[1].append(each)

    listed, locator = list(blocks.values()), _locator(report)
    for own, (first, *alike) in listed[:_BLOCKS_SHOWN]:
        yield header_line(first, report, style)
        for name, result in own:
            yield result_line(name, result, style, _shortened(result)) + _place(
                locator, first, name, result
            )
        if alike:
            yield style.dim(f"    The same for {_names(alike)}.")
        yield ""
    if rest := sum(len(group) for _, group in listed[_BLOCKS_SHOWN:]):
        yield f"{rest:,} more with findings. See them with --show failing-rules, or narrow with -s."
        yield ""
    if widespread:
        yield style.bold("Nearly every model")
        for name, failed in widespread.items():
            [(message, _)] = Counter(map(_shortened, failed)).most_common(1)
            count = f"{len(failed):,} of {len(models):,} models"
            yield result_line(name, failed[0], style, f"{count}. {message or ''}".strip())
        yield ""


def _widespread(models: list[Evaluation]) -> dict[str, list[Result]]:
    failed: dict[str, list[Result]] = {}
    for each in models:
        for name, result in each.results.items():
            if result.findings:
                failed.setdefault(name, []).append(result)
    least = max(_WIDESPREAD_FROM, _WIDESPREAD_SHARE * len(models))
    return {name: results for name, results in failed.items() if len(results) >= least}


def _shortened(result: Result) -> str | None:
    rest = len(result.findings) - _NAMES_SHOWN
    if rest <= 0:
        return result.message
    return f"{summarize(result.findings[:_NAMES_SHOWN])} And {rest:,} more."


def _names(evaluations: list[Evaluation]) -> str:
    names = ", ".join(one_line(each.subject.display_name) for each in evaluations[:_NAMES_SHOWN])
    rest = len(evaluations) - _NAMES_SHOWN
    return f"{names} and {rest:,} more" if rest > 0 else names


def _scores(report: Report, style: Style) -> Iterator[str]:
    if not (report.evaluations or report.overall.results):
        yield "Nothing to judge."
    elif report.score is None:
        yield "Project score: none, as no standard applies to what was selected."
    else:
        yield f"Project score: {style.bold(display_score(report.score, report))} {report.badge}"
    by_kind: dict[str, list[Evaluation]] = {}
    for each in report.evaluations.values():
        if each.score is not None:
            by_kind.setdefault(each.subject.resource_type, []).append(each)
    means = [
        f"{plural(len(group), kind)} {display_score(mean_score(group) or 0, report)}"
        for kind, group in by_kind.items()
    ]
    if means:
        yield style.dim(f"    {', '.join(means)}")
    yield from remarks(report)


def _teams(report: Report) -> Iterator[str]:
    if len(teams := [it for it in team_scores(report) if it.score is not None]) < 2:
        return
    yield ""
    yield (
        "Teams:"
        if len(teams) <= _TEAMS_SHOWN
        else f"The lowest of {len(teams)} teams (see `lintage teams`):"
    )
    for it in teams[-_TEAMS_SHOWN:]:
        score = display_score(it.score or 0, report, it.threshold)
        yield f"    {it.badge} {score:>4}  {one_line(it.name)}"


def _fixes(report: Report) -> Iterator[str]:
    best = [gain for gain in gains(report)[:_FIXES_SHOWN] if gain.points >= 0.05]
    if best:
        held = any(each.critical for each in (*report.evaluations.values(), report.overall))
        yield ""
        yield f"What would raise it most{', once nothing is critical' if held else ''}:"
    for gain in best:
        yield f"    +{gain.points:.1f}  {gain.rule}, on {plural(gain.resources, 'resource')}"
    if len(report.counted) > _BLOCKS_SHOWN and (
        first := best_fixes(report, report.counted, _FIXES_SHOWN)
    ):
        yield "Where to start, by points and by what lies downstream:"
        yield from fix_lines(first)


def _verdict(report: Report, style: Style) -> Iterator[str]:
    yield ""
    for failure in report.failures:
        yield f"{style.status('ERR', 'Failed:')} {one_line(failure)}."
    if report.errors:
        yield f"{style.status('ERR', 'Incomplete:')} {plural(len(report.errors), 'error')}."
    elif not report.failures:
        yield style.status("OK", "Passed.")
