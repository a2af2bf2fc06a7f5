"""One check as the app shows it, with its recent results."""

from typing import Any

import msgspec
from msgspec import Struct

from lintage.checks.definitions import CheckSeverity
from lintage.checks.memory import series_of
from lintage.checks.quantities import show
from lintage.checks.results import CheckResult
from lintage.checks.types.base import Check
from lintage.checks.verdict import SchemaRow
from lintage.history.records import State, Status, StoredResult


class Point(Struct, gc=False):
    """One point on a chart over time."""

    at: float
    value: float | None
    text: str
    status: Status | None


class CheckView(Struct):
    name: str
    type: str
    dataset: str | None
    schedule: str | None
    # As in the checks file.
    settings: dict[str, Any]
    severity: CheckSeverity
    status: Status
    message: str
    downstream: str
    groups: list[str]
    note: str | None
    paused: bool
    snoozed: str | None
    # Whether accepting the check could end its failure.
    acceptable: bool
    # Oldest first.
    recent: list[Point]
    # What a schema check compares.
    schema: list[SchemaRow]


def check_view(
    check: Check, state: State | None, result: CheckResult, stored: list[StoredResult]
) -> CheckView:
    settings = msgspec.to_builtins(check)
    if check.pinned is not None:
        del settings["columns"]
    snoozed = None
    if check.snooze and result.snoozed:
        snoozed = f"until {check.snooze.until}: {check.snooze.reason}"
    return CheckView(
        name=check.name,
        type=check.type,
        dataset=result.dataset,
        schedule=result.schedule,
        settings=settings,
        severity=result.severity,
        status=result.status,
        message=result.message,
        downstream=result.downstream.sentence() if result.downstream else "",
        groups=list(check.groups),
        note=check.note,
        paused=check.paused,
        snoozed=snoozed,
        acceptable=result.status == "failed" and _can_accept(check, state),
        recent=_points(check, stored),
        schema=check.schema_rows(state),
    )


def _can_accept(check: Check, state: State | None) -> bool:
    if check.pinned is not None:
        return bool(state and state.columns)
    return check.needs_history


def _points(check: Check, stored: list[StoredResult]) -> list[Point]:
    series = series_of(check)
    points = []
    for result in reversed(stored):
        # A value from another series is not comparable, so it is not plotted.
        value = result.value if result.series == series else None
        text = "" if result.value is None else show(result.value, check.unit)
        points.append(Point(result.at, value, text, result.status))
    return points
