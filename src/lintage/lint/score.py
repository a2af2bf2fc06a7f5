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
    """Give a score and a badge to each resource that a standard or critical finding applies to."""
    cached_badge = cache(lambda score: badge_for(score, badges))
    for resource in resources:
        if resource.critical:
            resource.score = 0.0
        elif resource.has_standard:
            resource.score = 10 * resource.earned / resource.possible
        else:
            continue
        resource.badge = cached_badge(resource.score)


def counted_in_score(evaluations: Iterable[Evaluation], settings: Settings) -> list[Evaluation]:
    """The evaluations to average: those of the kinds that count, or else all that have a score."""
    scored = [evaluation for evaluation in evaluations if evaluation.score is not None]
    kinds = settings.project_score_over or ()
    counted = [evaluation for evaluation in scored if evaluation.subject.resource_type in kinds]
    return counted or scored


def project_score(everything: Iterable[Evaluation], counted: Sequence[Evaluation]) -> float | None:
    """The mean of those that are counted, unless anything at all has a critical failure."""
    return 0.0 if any(evaluation.critical for evaluation in everything) else mean_score(counted)


def mean_score(evaluations: Sequence[Evaluation]) -> float | None:
    """The mean, taken in whole numbers so that one exactly on a threshold is not a hair under."""
    if not evaluations:
        return None
    denominator = math.lcm(*{evaluation.possible or 1 for evaluation in evaluations})
    total = sum(
        evaluation.earned * denominator // evaluation.possible
        for evaluation in evaluations
        if not evaluation.critical
    )
    return 10 * total / (denominator * len(evaluations))


def badge_for(score: float, badges: Iterable[Badge]) -> str:
    for badge in badges:
        if score >= badge.threshold:
            return badge.icon
    raise ValueError(f"{score} is under every badge")


def display_score(score: float, report: Report, also: float | None = None) -> str:
    """A score as text, to the nearest tenth.

    It is not rounded up to a threshold that it misses. `also` is one more such threshold.
    """
    tenths = math.floor(score * 10 + 0.5)
    thresholds = [badge.threshold for badge in report.settings.badges]
    thresholds += [report.project_threshold, report.item_threshold, also or 0]
    if any(score < threshold <= tenths / 10 for threshold in thresholds):
        tenths -= 1
    return f"{tenths / 10:.1f}"
