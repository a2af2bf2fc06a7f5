"""What checks remember from run to run, and how a run's verdicts add to it."""

import hashlib
from collections.abc import Mapping, Sequence

import msgspec

from lintage.checks.types.base import Check, Past
from lintage.checks.verdict import Verdict
from lintage.errors import LintageError
from lintage.history.records import State
from lintage.history.store import History

# A change to any of these makes earlier values, and adopted columns, those of another check.
_IDENTITY = ("dataset", "schedule", "column", "columns", "to", "to_column", "accepted")


def series_of(check: Check) -> str:
    identity = [check.type, *(getattr(check, name, None) for name in _IDENTITY)]
    return hashlib.sha256(msgspec.json.encode(identity)).hexdigest()[:12]


def state_of(check: Check, states: Mapping[str, State]) -> State | None:
    state = states.get(check.name)
    return state if state and state.series == series_of(check) else None


class Memory:
    def __init__(self, history: History, checks: Sequence[Check], now: float) -> None:
        states = history.states()
        self._is_kept = history.is_kept(now)
        self._states, wanted = {}, {}
        for check in checks:
            if check.needs_history and (state := state_of(check, states)):
                self._states[check.name] = state
                if check.values_recalled:
                    wanted[check.name] = state, check.values_recalled
        self._values = history.values(wanted)

    def past(self, check: Check) -> Past:
        if check.needs_history and not self._is_kept:
            raise LintageError(
                "this check needs a history, and there is none here. Keep the .lintage folder "
                "between runs, or set LINTAGE_HISTORY to a PostgreSQL URL. To start one, add "
                "--new-history once."
            )
        if not (state := self._states.get(check.name)):
            return Past()
        return Past(self._values.get(check.name, ()), state.last_sound, state.adopted or {})


def next_state(check: Check, verdict: Verdict, before: State | None, now: float) -> State:
    failures = before.failures if before else 0
    if verdict.status == "passed":
        failures = 0
    elif verdict.status == "failed":
        judged_already = before and verdict.evidence and verdict.evidence == before.evidence
        failures = max(1, failures + (not judged_already))
    escalated = check.escalate_after is not None and failures >= check.escalate_after
    sound = verdict.value if verdict.status != "failed" else None
    return State(
        series=series_of(check),
        at=now,
        since=before.since if before and before.status == verdict.status else now,
        status=verdict.status,
        severity="critical" if escalated else check.severity,
        message=verdict.message,
        cause=hashlib.sha256(verdict.cause.encode()).hexdigest()[:12],
        failures=failures,
        began=before.began if before else now,
        evidence=verdict.evidence or (before.evidence if before else None),
        last_sound=before.last_sound if before and sound is None else sound,
        columns=verdict.columns,
        dialect=verdict.dialect,
        adopted=((before and before.adopted) or {}) | (verdict.adopted or {}) or None,
    )
