"""Points, scores and badges."""

import math
from collections.abc import Iterable, Sequence
from functools import cache

from lintage.lint.results import Evaluation, Report
from lintage.model.severity import Severity
from lintage.settings.definition import Badge, Settings

STANDARD_POINTS = 3


@cache
def failure_points(severity: Severity, hazard: bool) -> tuple[int, int]:
    """What a failed rule earns, and out of how much."""
    cost = min(severity.rank, STANDARD_POINTS)
    return (0, cost) if hazard else (STANDARD_POINTS - cost, STANDARD_POINTS)


def assign_scores(resources: Iterable[Evaluation], badges: Sequence[Badge]) -> None:
    badge = cache(lambda score: badge_for(score, badges))
    for each in resources:
        if each.has_standard or each.critical:
            each.score = 0.0 if each.critical else 10 * each.earned / each.possible
            each.badge = badge(each.score)


def counted_in_score(evaluations: Iterable[Evaluation], settings: Settings) -> list[Evaluation]:
    scored = [each for each in evaluations if each.score is not None]
    kinds = settings.project_score_over or ()
    return [each for each in scored if each.subject.resource_type in kinds] or scored


def mean_score(evaluations: Sequence[Evaluation]) -> float | None:
    """The mean, taken in whole numbers so that one exactly on a threshold is not a hair under."""
    if not evaluations:
        return None
    common = math.lcm(*{each.possible or 1 for each in evaluations})
    total = sum(each.earned * common // each.possible for each in evaluations if not each.critical)
    return 10 * total / (common * len(evaluations))


def badge_for(score: float, badges: Iterable[Badge]) -> str:
    for badge in badges:
        if score >= badge.threshold:
            return badge.icon
    raise ValueError(f"{score} is under every badge")


def display_score(score: float, report: Report, also: float | None = None) -> str:
    """The nearest tenth, unless that would seem to reach a threshold that the score misses."""
    tenths = math.floor(score * 10 + 0.5)
    thresholds = [badge.threshold for badge in report.settings.badges]
    thresholds += [report.project_threshold, report.item_threshold, also or 0]
    if any(score < threshold <= tenths / 10 for threshold in thresholds):
        tenths -= 1
    return f"{tenths / 10:.1f}"
