"""Holding a measured value to bounds, to a trend, or to its own history."""

import math
import operator
from collections.abc import Sequence

from msgspec import Struct

from lintage.checks.definitions import SHORTEST_WINDOW, Measured
from lintage.checks.quantities import show
from lintage.checks.verdict import Verdict

# Makes the median absolute deviation equal the standard deviation of normal data.
_DEVIATION_SCALE = 1.4826
_TRENDS = {
    "increases": operator.gt,
    "never_decreases": operator.ge,
    "constant": operator.eq,
    "never_increases": operator.le,
    "decreases": operator.lt,
}


class Past(Struct):
    """Earlier values, newest first.

    A trend goes by the last sound one, so a fall stays a failure.
    """

    values: Sequence[float] = ()
    last_sound: float | None = None


def hold(check: Measured, what: str, value: float, past: Past) -> Verdict:
    if not math.isfinite(value):
        return Verdict("failed", f"{what} is {value}.", "not finite")

    def shown(number: float) -> str:
        return show(number, check.unit)

    def failure(problem: str, cause: str) -> Verdict:
        return Verdict("failed", f"{what} is {shown(value)}, {problem}.", cause, value)

    low, high = check.bounds
    if low is not None and value < low:
        return failure(f"under the minimum of {shown(low)}", "under")
    if high is not None and value > high:
        return failure(f"over the maximum of {shown(high)}", "over")

    last, recent = past.last_sound, past.values[: check.window]
    if check.trend and last is not None and not _TRENDS[check.trend](value, last):
        return failure(f"after {shown(last)}, against the trend '{check.trend}'", "trend")
    if check.deviations and len(recent) >= SHORTEST_WINDOW:
        from statistics import median

        middle = median(recent)
        reach = check.deviations * _DEVIATION_SCALE * median(abs(it - middle) for it in recent)
        if abs(value - middle) > reach and not math.isclose(value, middle):
            problem = (
                f"more than {check.deviations:g} deviations ({shown(reach)}) from the "
                f"recent median, {shown(middle)}"
            )
            return failure(problem, "above usual" if value > middle else "below usual")

    needed = SHORTEST_WINDOW if check.deviations else 1
    if (check.trend and last is None) or (check.deviations and len(recent) < needed):
        message = (
            f"{what} is {shown(value)}. The history has {len(recent)} of the {needed} "
            "values needed."
        )
        return Verdict("not_applicable", message, value=value)
    return Verdict("passed", f"{what} is {shown(value)}.", value=value)
