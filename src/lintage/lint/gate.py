"""The project's score, and whether the run passes."""

from collections import Counter
from collections.abc import Collection, Sequence

from lintage.config.settings import DEFAULT_THRESHOLD, Settings
from lintage.errors import LintageError
from lintage.lint.results import Evaluation, Report
from lintage.lint.rule import RuleDefinition
from lintage.lint.score import badge_for, display_score, mean_score
from lintage.model import Project
from lintage.model.severity import Severity

_NAMES_SHOWN = 5


def conclude(
    project: Project,
    rules: list[RuleDefinition],
    settings: Settings,
    evaluations: dict[str, Evaluation],
    overall: Evaluation,
) -> Report:
    everything = [*evaluations.values(), overall]
    if not any(each.results for each in everything):
        raise LintageError("nothing to judge: no rule applies to anything that was selected.")

    scored = [each for each in everything if each.score is not None]
    thresholds = {settings.fail_project_under, settings.fail_any_item_under}
    if not scored and thresholds - {0, DEFAULT_THRESHOLD}:
        raise LintageError("a threshold is set, but no standard applies, so nothing has a score.")
    kinds = settings.project_score_over or ()
    counted = [each for each in scored if each.subject.resource_type in kinds] or scored
    blocking = [each for each in everything if each.blocking]
    under = [each for each in counted if (each.score or 0) < settings.fail_any_item_under]
    for each in (*blocking, *under):
        each.passed = False

    failures = _finding_failures(blocking, rules, settings)
    overall.score = 0.0 if any(each.critical for each in blocking) else mean_score(counted)
    if overall.score is not None:
        overall.badge = badge_for(overall.score, settings.badges)
        if overall.score < settings.fail_project_under:
            overall.passed = False
            failures.append(
                f"the project's score, {display_score(overall.score, settings)}, is under "
                f"{settings.fail_project_under} (fail_project_under)"
            )
    if under:
        under.sort(key=lambda each: each.score or 0)
        failures.append(
            f"{len(under)} scored under {settings.fail_any_item_under} (fail_any_item_under): "
            + _names(under)
        )
    if blocking:
        overall.passed = False
    return Report(
        project=project,
        settings=settings,
        rules=rules,
        evaluations=evaluations,
        overall=overall,
        counted=counted,
        failures=failures,
        errors=rule_errors(blocking),
    )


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


def _finding_failures(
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
