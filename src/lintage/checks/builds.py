"""Checks on builds. Lintage watches builds, through what they leave behind; it never runs them."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from lintage.checks.bounds import Past, hold
from lintage.checks.definitions import LastUpdated, Measured
from lintage.checks.quantities import show_time
from lintage.checks.verdict import Verdict, error
from lintage.history.records import Build
from lintage.model import Dataset

_NO_BUILD = (
    "No build is on record. Run the checks after `dbt build` or `dbt run`, before another dbt "
    "command replaces run_results.json, and keep the history."
)
_NAMED = 10


def judge_status(builds: Sequence[tuple[Dataset, Sequence[Build]]]) -> Verdict:
    """Each dataset comes with its builds, newest first."""
    last = [(dataset.display_name, found[0]) for dataset, found in builds if found]
    if not last:
        return error(_NO_BUILD)
    newest = max((build for _, build in last), key=lambda build: build.finished)
    when = show_time(newest.finished)
    if faults := [f"{name}: {build.status}" for name, build in last if build.status != "success"]:
        rest = f" and {len(faults) - _NAMED:,} more" if len(faults) > _NAMED else ""
        message = (
            f"The last build, at {when}, did not succeed ({', '.join(faults[:_NAMED])}{rest})."
        )
        return Verdict("failed", message, " ".join(faults), evidence=newest.invocation)
    if unseen := [dataset.display_name for dataset, found in builds if not found]:
        return error(f"No build is on record of {', '.join(unseen[:_NAMED])}.")
    return Verdict("passed", f"The last build, at {when}, succeeded.", evidence=newest.invocation)


def judge_duration(check: Measured, builds: Iterable[Build], ends: set[str]) -> Verdict:
    """From first start to last finish, in each invocation that built all of `ends`."""
    by_invocation: dict[str, list[Build]] = {}
    for build in builds:
        by_invocation.setdefault(build.invocation, []).append(build)
    spans = sorted(
        (
            (max(it.finished for it in group), min(it.started for it in group), invocation)
            for invocation, group in by_invocation.items()
            if ends <= {it.dataset for it in group if it.updated}
        ),
        reverse=True,
    )
    if not by_invocation:
        return error(_NO_BUILD)
    if not spans:
        return Verdict("not_applicable", "No build on record was complete, so none can be timed.")
    latest, *earlier = (finished - started for finished, started, _ in spans)
    verdict = hold(
        check, "The last build's duration", latest, Past(earlier, next(iter(earlier), None))
    )
    verdict.evidence = spans[0][2]
    return verdict


def judge_last_updated(
    check: LastUpdated, built: float | None, altered: datetime | None, past: Past, now: float
) -> Verdict:
    if not (times := [it for it in (built, altered and altered.timestamp()) if it]):
        return error(
            f"The engine keeps no record of updates; for a source, use freshness. {_NO_BUILD}"
        )
    return hold(check, "The time since the last update", now - max(times), past)
