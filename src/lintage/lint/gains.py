"""Which fixes would raise the project's score the most."""

from collections import Counter, defaultdict

from msgspec import Struct

from lintage.lint.results import Report
from lintage.lint.score import STANDARD_POINTS, failure_points


class Gain(Struct):
    """Mending `rule` on all `resources` that fail it adds `points` to the project's score."""

    rule: str
    resources: int
    points: float


def gains(report: Report) -> list[Gain]:
    """Largest first. Points are reckoned as if no critical finding held the score at 0."""
    hazards = {rule.name: rule.hazard for rule in reversed(report.rules)}
    points: dict[str, float] = defaultdict(float)
    failing = Counter[str]()
    for each in report.counted:
        for name, result in each.results.items():
            if not result.findings:
                continue
            earned, possible = failure_points(result.severity, hazards[name])
            mended = 0 if hazards[name] else STANDARD_POINTS
            out_of = each.possible - possible + mended
            after = (each.earned - earned + mended) / out_of if out_of else 1
            points[name] += 10 * (after - each.earned / each.possible) / len(report.counted)
            failing[name] += 1
    found = [Gain(name, failing[name], points[name]) for name in failing]
    return sorted(found, key=lambda gain: (-gain.points, gain.rule))
