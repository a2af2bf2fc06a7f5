"""The bases of types that hold a value to bounds, to a trend, or to its own history."""

import math
import operator
from typing import Annotated, ClassVar, Literal

from lintage.checks.quantities import Written, parse, show
from lintage.checks.types.base import Check, Past
from lintage.checks.types.settings import ColumnName, Maximum, Minimum, Setting, setting
from lintage.checks.verdict import Verdict, no_values
from lintage.errors import LintageError

Trend = Literal["increases", "never_decreases", "constant", "never_increases", "decreases"]

_SHORTEST_WINDOW = 5
_LONGEST_WINDOW = 10_000
# Makes the median absolute deviation equal the standard deviation of normal data.
_DEVIATION_SCALE = 1.4826
_TRENDS = {
    "increases": operator.gt,
    "never_decreases": operator.ge,
    "constant": operator.eq,
    "never_increases": operator.le,
    "decreases": operator.lt,
}
_UNITS = {
    "number": "A number.",
    "share": "A share, such as 5%.",
    "duration": "A duration, such as 6h.",
}


class Measured(Check, kw_only=True):
    # The bounds where none of min, max, trend and deviations is given.
    default_bounds: ClassVar[tuple[Written | None, Written | None]] = (None, None)

    min: Minimum = None
    max: Maximum = None
    trend: Annotated[
        Trend | None, setting("Trend", "How it must move from the last value that passed.")
    ] = None
    deviations: Annotated[
        float | None, setting("Deviations", "How far it may stray from its recent median.")
    ] = None
    window: Annotated[
        int, setting("Window", "How many values count as recent. By default, 30.")
    ] = 30

    def __post_init__(self) -> None:
        super().__post_init__()
        low, high = self.bounds
        if low is None and high is None and not self.needs_history:
            raise LintageError(f"a {self.type} check needs a min, a max, a trend or deviations.")
        if low is not None and high is not None and low > high:
            raise LintageError(f"min, {self.min}, is above max, {self.max}.")
        if not (self.deviations is None or 0 < self.deviations < math.inf):
            raise LintageError("deviations must be a number above 0.")
        if not _SHORTEST_WINDOW <= self.window <= _LONGEST_WINDOW:
            raise LintageError(f"window must be from {_SHORTEST_WINDOW} to {_LONGEST_WINDOW:,}.")

    @property
    def needs_history(self) -> bool:
        return self.trend is not None or self.deviations is not None

    @property
    def values_recalled(self) -> int:
        return self.window

    @property
    def bounds(self) -> tuple[float | None, float | None]:
        low, high = self.min, self.max
        if low is None and high is None and not self.needs_history:
            low, high = self.default_bounds
        return (
            None if low is None else parse(low, self.unit),
            None if high is None else parse(high, self.unit),
        )

    @classmethod
    def explain(cls, setting: Setting) -> str:
        return _UNITS[cls.unit] if setting.name in ("min", "max") else setting.help

    def hold(self, what: str, value: float, past: Past) -> Verdict:
        """Judge a value. `what` begins the message, as in "The row count"."""
        if not math.isfinite(value):
            return Verdict("failed", f"{what} is {value}.", "not finite")

        def shown(number: float) -> str:
            return show(number, self.unit)

        def failure(problem: str, cause: str) -> Verdict:
            return Verdict("failed", f"{what} is {shown(value)}, {problem}.", cause, value)

        low, high = self.bounds
        if low is not None and value < low:
            return failure(f"under the minimum of {shown(low)}", "under")
        if high is not None and value > high:
            return failure(f"over the maximum of {shown(high)}", "over")

        last = past.last_sound
        recent = past.values[: self.window]
        # The history holds floats, so a long integer is rounded as its earlier values were.
        if self.trend and last is not None and not _TRENDS[self.trend](float(value), last):
            return failure(f"after {shown(last)}, against the trend '{self.trend}'", "trend")
        if self.deviations and len(recent) >= _SHORTEST_WINDOW:
            from statistics import median

            middle = median(recent)
            spread = median(abs(earlier - middle) for earlier in recent)
            reach = self.deviations * _DEVIATION_SCALE * spread
            if abs(value - middle) > reach and not math.isclose(value, middle):
                problem = (
                    f"more than {self.deviations:g} deviations ({shown(reach)}) from the "
                    f"recent median, {shown(middle)}"
                )
                return failure(problem, "above usual" if value > middle else "below usual")

        needed = _SHORTEST_WINDOW if self.deviations else 1
        if (self.trend and last is None) or (self.deviations and len(recent) < needed):
            message = (
                f"{what} is {shown(value)}. The history has {len(recent)} of the {needed} "
                "values needed."
            )
            return Verdict("not_applicable", message, value=value)
        return Verdict("passed", f"{what} is {shown(value)}.", value=value)


class MeasuredDataset(Measured, kw_only=True):
    dataset: str


class MeasuredColumn(MeasuredDataset, kw_only=True):
    column: ColumnName

    @property
    def columns_named(self) -> list[tuple[str, str]]:
        return [(self.dataset, self.column)]

    def hold_share(self, what: str, column: str, part: int, whole: int, past: Past) -> Verdict:
        return self.hold(what, part / whole, past) if whole else no_values(column)
