"""Turning verdicts into results, and keeping them with the alerts that they call for."""

from collections.abc import Mapping, Sequence
from functools import cache

import msgspec

from lintage.checks.alerts import alerts_for
from lintage.checks.datasets import downstream
from lintage.checks.file import ChecksFile
from lintage.checks.memory import next_state, state_of
from lintage.checks.results import CheckResult
from lintage.checks.schedules import guarded_dataset
from lintage.checks.types.base import Check, dataset_of, schedule_of
from lintage.checks.verdict import Verdict
from lintage.history.records import Alert, State, StoredResult
from lintage.history.store import History
from lintage.model import Project

NOT_RUN = "It has not run yet."


class Describer:
    """Makes the result that a check in some state stands for."""

    def __init__(self, project: Project, now: float) -> None:
        self._project = project
        self._now = now
        self._downstream = cache(downstream)

    def __call__(
        self, check: Check, state: State | None, verdict: Verdict | None = None
    ) -> CheckResult:
        dataset = guarded_dataset(self._project, check)
        idle = "It is paused." if check.paused else NOT_RUN
        state = None if check.paused else state
        result = CheckResult(
            check=check.name,
            type=check.type,
            dataset=dataset.unique_id if dataset else dataset_of(check),
            schedule=schedule_of(check),
            severity=state.severity if state else check.severity,
            status=state.status if state else "not_applicable",
            message=state.message if state else idle,
            value=verdict.value if verdict else None,
            note=check.note,
            samples=verdict.samples if verdict else [],
            snoozed=check.is_snoozed(self._now),
        )
        if dataset and result.status == "failed":
            result.downstream = self._downstream(dataset)
        return result


def record(
    history: History,
    file: ChecksFile,
    verdicts: Mapping[str, Verdict],
    describe: Describer,
    now: float,
    *,
    alerts: bool,
) -> dict[str, CheckResult]:
    """Results, states and queued alerts are stored together or not at all."""
    groups = {group.name: group for group in file.groups}
    results, stored, changed, queued = {}, [], {}, list[Alert]()
    with history.transaction():
        # Read again under the lock: another run may have finished since this one began.
        states, told = history.states(), history.told()
        for check in (check for check in file.checks if check.name in verdicts):
            verdict, before = verdicts[check.name], state_of(check, states)
            state = next_state(check, verdict, before, now)
            result = results[check.name] = describe(check, state, verdict)
            stored.append(_stored(check, result, state))
            if before and before.at > now:
                continue
            changed[check.name] = state
            if alerts:
                queued += alerts_for(check, result, state, groups, told.get(check.name, {}))
        history.add_results(stored)
        history.set_states(changed)
        history.queue(queued)
    return results


def latest(
    history: History | None, checks: Sequence[Check], describe: Describer
) -> list[CheckResult]:
    states = history.states() if history else {}
    return [describe(check, state_of(check, states)) for check in checks]


def _stored(check: Check, result: CheckResult, state: State) -> StoredResult:
    return StoredResult(
        at=state.at,
        check=check.name,
        series=state.series,
        status=result.status,
        severity=result.severity,
        value=result.value,
        message=result.message,
        definition=msgspec.json.encode(check).decode(),
    )
