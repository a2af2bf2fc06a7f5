"""Deciding who must hear what. Each destination hears of each change of state once."""

import os
from collections.abc import Iterator, Mapping, Sequence

from lintage.checks.definitions import Group
from lintage.checks.results import CheckResult
from lintage.checks.types.base import Check
from lintage.history.records import Alert, State

# Where it is set, this variable's URL hears of every check.
CATCH_ALL = "LINTAGE_ALERT_URL"


def catch_all() -> list[str]:
    return [CATCH_ALL] if os.environ.get(CATCH_ALL) else []


def destinations(check: Check, groups: Mapping[str, Group], severity: str) -> list[str]:
    """The variables whose URLs should hear of a failure of this severity."""
    names = [
        subscriber.url_env
        for name in check.groups
        for subscriber in groups[name].subscribers
        if severity == "critical" or not subscriber.critical_only
    ]
    return list(dict.fromkeys(names + catch_all()))


def alerts_for(
    check: Check,
    result: CheckResult,
    state: State,
    groups: Mapping[str, Group],
    told: Mapping[str, str],
) -> Iterator[Alert]:
    """The alerts that a result calls for, given the failure that each destination was last `told`.

    A snooze only delays them.
    """
    if check.is_snoozed(state.at):
        return
    if not result.is_open:
        label = "RECOVERED" if result.status == "passed" else "UNJUDGED"
        for destination in told:
            yield Alert(destination, check.name, state.at, None, describe(label, result))
        return
    failure = f"{state.cause} {state.severity}"
    for destination in destinations(check, groups, state.severity):
        last_told = told.get(destination)
        if last_told in (failure, f"{state.cause} critical"):
            continue  # It has heard of this failure, at this severity or a higher one.
        escalated = last_told == f"{state.cause} moderate"
        label = "ESCALATED" if escalated else result.status.upper()
        yield Alert(destination, check.name, state.at, failure, describe(label, result))


def describe(label: str, result: CheckResult) -> str:
    return "\n".join(
        [f"{label} ({result.severity}) {result.check}: {result.message}", *result.details]
    )


def title(project: str, texts: Sequence[str]) -> str:
    """A message's heading, which counts its alerts by label: "Lintage, shop: 2 failed"."""
    labels = [text.partition(" ")[0].lower() for text in texts]
    counts = ", ".join(f"{labels.count(label)} {label}" for label in dict.fromkeys(labels))
    return f"Lintage, {project}: {counts}"
