"""Whether a run passes."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from lintage.errors import BadSetting, LintageError
from lintage.lint.results import BaselineOutcome, Evaluation, Report
from lintage.lint.score import display_score
from lintage.model.severity import Severity
from lintage.settings.definition import DEFAULT_THRESHOLD

if TYPE_CHECKING:
    from lintage.lint.baseline import Baseline

_NAMES_SHOWN = 5


def apply_gate(report: Report, baseline: "Baseline | None", *, only_edits: bool = False) -> None:
    """Fill in the report's `failures`, and mark each evaluation that does not pass."""
    settings = report.settings
    if baseline:
        # Accepted findings still count in the score, so only a threshold that was asked for holds.
        report.project_threshold = settings.fail_project_under or 0
        report.item_threshold = settings.fail_any_item_under or 0
    if only_edits:
        # The mean of a few changed models is not the project's score.
        report.project_threshold = 0

    grave = _grave_findings(report)
    for evaluations in grave.values():
        for evaluation in evaluations:
            evaluation.blocking = True
    for evaluation in report.everything:
        evaluation.blocking |= evaluation.has_error
        if evaluation.has_error or (evaluation.blocking and not baseline):
            evaluation.passed = report.overall.passed = False

    if baseline:
        report.failures += _new_findings(report, baseline)
    else:
        report.failures += [
            f"{len(found)} {reason}: {_names(found)}" for reason, found in grave.items() if found
        ]
    report.failures += _low_scores(report)
    if settings.has_team_threshold:
        report.failures += _low_teams(report)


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
    thresholds = {report.project_threshold, report.item_threshold}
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
        report.notes.remove(project.outdated)
        report.errors.append(project.outdated)
    if new and not baseline.catalog and project.origin.has("catalog"):
        report.notes.append("The baseline was made without a catalog, which shows more columns.")
    if new:
        yield f"{new:,} new finding{'s' * (new > 1)}, not in the baseline: {_names(having)}"


def _low_scores(report: Report) -> Iterator[str]:
    score = report.score
    if score is not None and score < report.project_threshold:
        report.overall.passed = False
        yield (
            f"the project's score, {display_score(score, report)}, is under "
            f"{report.project_threshold} (fail_project_under)"
        )
    least = report.item_threshold
    if under := [each for each in report.counted if (each.score or 0) < least]:
        for each in under:
            each.passed = False
        under.sort(key=lambda each: each.score or 0)
        yield f"{len(under)} scored under {least} (fail_any_item_under): {_names(under)}"


def _low_teams(report: Report) -> Iterator[str]:
    from lintage.lint.teams import team_scores

    teams, settings = team_scores(report), report.settings
    if not report.whole:
        report.notes.append("Only teams that were selected whole were held to a threshold.")
    else:
        scored = [it.name for it in teams if it.score is not None]
        if not scored:
            raise LintageError("a threshold is set for teams, but nothing has an owner.")
        for name, stated in settings.teams.items():
            if stated.fail_under and name not in scored:
                raise BadSetting(
                    f"the team '{name}' has a threshold, but owns nothing with a score. "
                    f"The teams are: {', '.join(scored)}.",
                    ("teams", name, "fail_under"),
                )
    for team in teams:
        if team.score is not None and not team.passed:
            report.overall.passed = False
            shown = display_score(team.score, report, team.threshold)
            yield f"the score of the team '{team.name}', {shown}, is under {team.threshold}"


def _grave_findings(report: Report) -> dict[str, list[Evaluation]]:
    """The subjects that a finding fails whatever their score, by the reason."""
    having = [evaluation for evaluation in report.everything if evaluation.worst_rank]
    high, fail_on = Severity.HIGH.rank, report.settings.fail_on
    grave = {
        "with a critical finding": [found for found in having if found.critical],
        "in ERROR health": [found for found in having if found.worst_health_rank >= high],
    }
    if fail_on and fail_on is not Severity.CRITICAL:
        reason = f"with a finding of {fail_on} severity or worse (fail_on)"
        grave[reason] = [found for found in having if found.worst_rank >= fail_on.rank]
    return grave


def _names(evaluations: Sequence[Evaluation]) -> str:
    names = ", ".join(each.subject.display_name for each in evaluations[:_NAMES_SHOWN])
    rest = len(evaluations) - _NAMES_SHOWN
    return f"{names} and {rest} more" if rest > 0 else names
