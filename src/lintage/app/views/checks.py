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
    at: float
    value: float | None
    text: str
    status: Status | None


class CheckView(Struct):
    """`settings` are as in the file.

    `recent` is oldest first. `schema` is what a schema check compares.
    """

    name: str
    type: str
    dataset: str | None
    schedule: str | None
    settings: dict[str, Any]
    severity: CheckSeverity
    status: Status
    message: str
    downstream: str
    groups: list[str]
    note: str | None
    paused: bool
    snoozed: str | None
    acceptable: bool
    recent: list[Point]
    schema: list[SchemaRow]


def check_view(
    check: Check, state: State | None, result: CheckResult, stored: list[StoredResult]
) -> CheckView:
    series = series_of(check)
    recent = [
        Point(
            it.at,
            it.value if it.series == series else None,
            "" if it.value is None else show(it.value, check.unit),
            it.status,
        )
        for it in reversed(stored)
    ]
    snooze, is_schema = check.snooze, check.pinned is not None
    settings = msgspec.to_builtins(check)
    if is_schema:
        del settings["columns"]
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
        snoozed=f"until {snooze.until}: {snooze.reason}" if snooze and result.snoozed else None,
        acceptable=result.status == "failed"
        and (bool(state and state.columns) if is_schema else check.needs_history),
        recent=recent,
        schema=check.schema_rows(state),
    )
