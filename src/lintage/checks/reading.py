"""Looking at checks and schedules without running anything."""

import sys
import time
from collections.abc import Iterable
from itertools import chain
from typing import Unpack

from lintage.checks import alerts
from lintage.checks import run as stored
from lintage.checks.datasets import datasets_named
from lintage.checks.file import ChecksFile, find_named
from lintage.checks.results import CheckResult, ChecksReport
from lintage.checks.schedules import ScheduleView, recommendations, roles
from lintage.checks.suite import Pick, Suite
from lintage.history.records import StoredResult
from lintage.model import Project
from lintage.model.findings import Finding
from lintage.model.severity import Severity


def latest(suite: Suite, **pick: Unpack[Pick]) -> list[CheckResult]:
    """Each check's latest result. One that has not run, or is paused, is not applicable."""
    checks = suite.pick(suite.read(), **pick)
    with suite.existing_history() as store:
        return stored.latest(store, checks, stored.Describer(suite.project, time.time()))


def history(suite: Suite, limit: int = 20, **pick: Unpack[Pick]) -> list[StoredResult]:
    """Up to `limit` results of each check, newest first."""
    names = [check.name for check in suite.pick(suite.read(), **pick)]
    with suite.existing_history() as store:
        found = store.recent(names, min(max(0, limit), sys.maxsize)) if store else {}
    return sorted(chain.from_iterable(found.values()), key=lambda result: -result.at)


def digest(suite: Suite, *, send: bool = False, **pick: Unpack[Pick]) -> ChecksReport:
    """All that is open. With `send`, each destination gets its part, snoozed checks aside."""
    results, file = latest(suite, **pick), suite.read()
    report = ChecksReport(results=[result for result in results if result.is_open])
    if idle := sum(result.status == "not_applicable" for result in results):
        report.notes.append(
            f"{idle:,} of {len(results):,} checks are paused or have no verdict yet."
        )
    if not send:
        return report
    from lintage.checks import delivery

    groups, checks = {it.name: it for it in file.groups}, {it.name: it for it in file.checks}
    texts: dict[str, list[str]] = {}
    for result in (result for result in report.results if not result.snoozed):
        for name in alerts.destinations(checks[result.check], groups, result.severity):
            texts.setdefault(name, []).append(alerts.describe(result.status.upper(), result))
    for url, names in delivery.by_url(texts).items():
        own = list(dict.fromkeys(text for name in names for text in texts[name]))
        if problem := delivery.send(
            url, f"{alerts.title(suite.project.name, own)}, still open", own
        ):
            report.errors.append(f"the digest did not reach {', '.join(names)}: {problem}.")
    return report


def schedules(suite: Suite, name: str | None = None) -> list[ScheduleView]:
    file, project = suite.read(), suite.project
    return [
        ScheduleView(it, roles(project, it), recommendations(project, it, file.checks, time.time()))
        for it in (
            file.schedules if name is None else [find_named(file.schedules, name, "schedule")]
        )
    ]


def open_findings(suite: Suite, errors: list[str]) -> dict[str, list[Finding]]:
    """The latest results as findings, by dataset. Having no result at all joins `errors`."""
    results = latest(suite)
    if all(result.message == stored.NOT_RUN for result in results):
        errors.append("no check has a result here. Run `lintage checks run` first.")
    return check_findings(suite.project, suite.read(), results)


def check_findings(
    project: Project, file: ChecksFile, results: Iterable[CheckResult]
) -> dict[str, list[Finding]]:
    """A finding for each open check, by dataset. One on a schedule counts against its targets."""
    found: dict[str, list[Finding]] = {}
    for result in (result for result in results if result.is_open):
        grave = result.status == "error" or result.severity == "critical"
        severity = Severity.HIGH if grave else Severity.MEDIUM
        if result.schedule:
            affected = roles(
                project, find_named(file.schedules, result.schedule, "schedule")
            ).targets
        else:
            affected = datasets_named(project, result.dataset or "")
        for dataset in affected:
            rule = f"checks.{result.type}"
            finding = Finding(dataset, rule, severity, result.message, key=result.check)
            found.setdefault(dataset.unique_id, []).append(finding)
    return found
