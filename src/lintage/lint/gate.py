"""The project's score, and whether the run passes."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from lintage.errors import LintageError
from lintage.lint.needs import can_run, lacking, unmet
from lintage.lint.results import BaselineOutcome, Evaluation, Report
from lintage.lint.rule import RuleDefinition
from lintage.lint.score import badge_for, counted_in_score, display_score, mean_score
from lintage.model import Project
from lintage.model.severity import Severity
from lintage.settings.definition import DEFAULT_THRESHOLD, Settings

if TYPE_CHECKING:
    from lintage.lint.baseline import Baseline

_NAMES_SHOWN = 5


def conclude(
    project: Project,
    rules: list[RuleDefinition],
    settings: Settings,
    evaluations: dict[str, Evaluation],
    overall: Evaluation,
    baseline: "Baseline | None" = None,
    *,
    whole: bool = True,
) -> Report:
    everything = [*evaluations.values(), overall]
    counted = counted_in_score(everything, settings)
    blocking = [each for each in everything if each.blocking]
    overall.score = 0.0 if any(each.critical for each in blocking) else mean_score(counted)
    if overall.score is not None:
        overall.badge = badge_for(overall.score, settings.badges)
    if baseline:
        # Accepted findings still count in the score, so only a threshold that was asked for holds.
        settings = settings.replace(
            fail_project_under=settings.fail_project_under or 0,
            fail_any_item_under=settings.fail_any_item_under or 0,
        )
    skipped = [rule for rule in rules if not can_run(rule, project, settings)]
    report = Report(
        project=project,
        settings=settings,
        rules=[rule for rule in rules if rule not in skipped],
        skipped=skipped,
        evaluations=evaluations,
        overall=overall,
        counted=counted,
        failures=[],
        errors=[*unmet(skipped), *rule_errors(blocking)],
        whole=whole,
    )
    for rule, missed, offered in overall.unjudged:
        if missed:
            said = report.errors if missed == offered else project.notes
            said.append(lacking(rule, missed, offered))
    if baseline:
        report.failures += _new_findings(report, baseline)
    else:
        report.failures += _grave_findings(blocking, rules, settings)
    for each in blocking:
        if not baseline or any(it.status == "ERR" for it in each.results.values()):
            each.passed = overall.passed = False
    report.failures += _low_scores(report)
    if settings.has_team_threshold:
        report.failures += _low_teams(report)
    return report


def require_judgement(report: Report) -> None:
    """A run that judged nothing must not pass as if it had."""
    # A hazard that was looked for by name, and had nowhere to arise, is absent.
    sought = tuple(
        kind for it in report.rules if it.named and it.hazard for kind in it.signature.kinds
    )
    if not (
        report.errors
        or any(it.results or isinstance(it.subject, sought) for it in report.everything)
    ):
        raise LintageError("nothing to judge: no rule applies to anything that was selected.")
    thresholds = {report.settings.project_threshold, report.settings.item_threshold}
    if not report.counted and thresholds - {0, DEFAULT_THRESHOLD}:
        raise LintageError("a threshold is set, but no standard applies, so nothing has a score.")


def _new_findings(report: Report, baseline: "Baseline") -> Iterator[str]:
    everything = report.everything
    unmatched = baseline.match(everything)
    fixed = baseline.fixed(unmatched, report.project, report.rules, everything, report.whole)
    having = [each for each in everything if each.new]
    new = sum(len(found) for each in having for found in (each.new or {}).values())
    accepted = baseline.entries.total() - unmatched.total()
    report.baseline = BaselineOutcome(baseline.path, accepted, new, fixed.total())
    for each in having:
        each.passed = report.overall.passed = False
    project = report.project
    if project.outdated and project.certainly_outdated:
        # The newest edits are the very ones that a baseline is there to catch.
        project.notes.remove(project.outdated)
        report.errors.append(project.outdated)
    if new and not baseline.catalog and project.origin.has("catalog"):
        project.notes.append("The baseline was made without a catalog, which shows more columns.")
    if new:
        yield f"{new:,} new finding{'s' * (new > 1)}, not in the baseline: {_names(having)}"


def _low_scores(report: Report) -> Iterator[str]:
    settings, score = report.settings, report.score
    if score is not None and score < settings.project_threshold:
        report.overall.passed = False
        yield (
            f"the project's score, {display_score(score, settings)}, is under "
            f"{settings.project_threshold} (fail_project_under)"
        )
    least = settings.item_threshold
    if under := [each for each in report.counted if (each.score or 0) < least]:
        for each in under:
            each.passed = False
        under.sort(key=lambda each: each.score or 0)
        yield f"{len(under)} scored under {least} (fail_any_item_under): {_names(under)}"


def _low_teams(report: Report) -> Iterator[str]:
    from lintage.lint.teams import team_scores

    teams, settings = team_scores(report), report.settings
    if not report.whole:
        report.project.notes.append("Only teams that were selected whole were held to a threshold.")
    else:
        scored = [it.name for it in teams if it.score is not None]
        if not scored:
            raise LintageError("a threshold is set for teams, but nothing has an owner.")
        for name, stated in settings.teams.items():
            if stated.fail_under and name not in scored:
                raise LintageError(
                    f"the team '{name}' has a threshold, but owns nothing with a score. "
                    f"The teams are: {', '.join(scored)}."
                )
    for team in teams:
        if team.score is not None and not team.passed:
            report.overall.passed = False
            shown = display_score(team.score, settings, team.threshold)
            yield f"the score of the team '{team.name}', {shown}, is under {team.threshold}"


def rule_errors(evaluations: Sequence[Evaluation]) -> list[str]:
    """One message for each rule that raised, however often it did."""
    first: dict[str, str] = {}
    times = Counter[str]()
    for each in evaluations:
        for name, result in each.results.items():
            if result.status == "ERR":
                first.setdefault(name, f"on {each.subject.display_name}: {result.message}")
                times[name] += 1
    return [
        f"rule '{name}' could not run {cause}"
        + (f", nor on {times[name] - 1} more" if times[name] > 1 else "")
        for name, cause in first.items()
    ]


def _grave_findings(
    blocking: Sequence[Evaluation], rules: Sequence[RuleDefinition], settings: Settings
) -> list[str]:
    def having(least: Severity, among: Collection[str]) -> list[Evaluation]:
        return [
            each
            for each in blocking
            if any(
                result.findings and result.severity.rank >= least.rank and name in among
                for name, result in each.results.items()
            )
        ]

    every_rule = {rule.name for rule in rules}
    reasons = {
        "with a critical finding": having(Severity.CRITICAL, every_rule),
        "in ERROR health": having(Severity.HIGH, {rule.name for rule in rules if rule.health}),
    }
    if settings.fail_on and settings.fail_on is not Severity.CRITICAL:
        reason = f"with a finding of {settings.fail_on} severity or worse (fail_on)"
        reasons[reason] = having(settings.fail_on, every_rule)
    return [f"{len(found)} {reason}: {_names(found)}" for reason, found in reasons.items() if found]


def _names(evaluations: Sequence[Evaluation]) -> str:
    names = ", ".join(each.subject.display_name for each in evaluations[:_NAMES_SHOWN])
    rest = len(evaluations) - _NAMES_SHOWN
    return f"{names} and {rest} more" if rest > 0 else names
