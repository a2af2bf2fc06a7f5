"""Running checks once."""

import time
from typing import Unpack

from lintage.checks.definitions import CheckSeverity
from lintage.checks.evaluation import Evaluation, Progress
from lintage.checks.memory import next_state
from lintage.checks.results import ChecksReport
from lintage.checks.run import Describer, record
from lintage.checks.schedules import guarded_dataset
from lintage.checks.suite import Pick, Suite
from lintage.errors import LintageError, describe_unknown
from lintage.history.store import History
from lintage.model import Dataset
from lintage.platforms.artifacts import read_builds

MAX_SAMPLES = 100
_COLUMNS_NAMED = 10


def run(
    suite: Suite,
    *,
    fail_on: CheckSeverity = "critical",
    samples: int = 0,
    new_history: bool = False,
    alerts: bool = True,
    run_results: str | None = None,
    progress: Progress | None = None,
    **pick: Unpack[Pick],
) -> ChecksReport:
    """Evaluate checks, record their results, and send the alerts that are due."""
    if fail_on not in ("moderate", "critical"):
        raise LintageError(describe_unknown("severity", fail_on, ("moderate", "critical")))
    if not 0 <= samples <= MAX_SAMPLES:
        raise LintageError(f"samples must be from 0 to {MAX_SAMPLES}.")
    file, now, project = suite.read(), time.time(), suite.project
    if not (checks := suite.pick(file, **pick)):
        cause = "no check matches" if file.checks else "there is no check. See `lintage checks add`"
        raise LintageError(f"{suite.path}: nothing to judge: {cause}.")
    due = [check for check in checks if not check.paused]
    report, describe = ChecksReport(results=[], fail_on=fail_on), Describer(project, now)

    with suite.history() as history:
        if new_history:
            history.start()
        if run_results or any("builds" in check.reads for check in file.checks):
            _note_builds(suite, history, run_results, report)
        with suite.source() as source:
            evaluation = Evaluation(project, file, due, source, history, now)
            verdicts = evaluation.run(samples, progress)
            report.notes += source.notes(now)
        for check in due:
            if (verdict := verdicts[check.name]).changed and (
                dataset := guarded_dataset(project, check)
            ):
                verdict.message += _columns_below(suite, dataset, verdict.changed)
        # What was found is reported even if it cannot be kept.
        results = {}
        try:
            results = record(history, file, verdicts, describe, now, alerts=alerts)
            if alerts and history.waiting_destinations():
                from lintage.checks.delivery import deliver_pending

                report.notes += deliver_pending(history, project.name, file.variables)
            history.prune(now, suite.settings.history_days)
        except LintageError as error:
            report.errors.append(str(error))

    for check in checks:
        found = verdicts.get(check.name)
        if check.name not in results:
            state = next_state(check, found, None, now) if found else None
            results[check.name] = describe(check, state, found)
        report.results.append(results[check.name])
    return report


def _columns_below(suite: Suite, dataset: Dataset, changed: list[str]) -> str:
    if not any(isinstance(child, Dataset) for child in dataset.children):
        return ""
    from lintage.model.column_graph import ColumnGraph

    suite.trace()
    project = suite.project
    graph = project.derived(ColumnGraph)
    below = (
        ref for name in changed for ref in graph.reach((dataset.unique_id, name), upstream=False)
    )
    names = [f"{project.subjects[key].display_name}.{name}" for key, name in dict.fromkeys(below)]
    rest = f" and {len(names) - _COLUMNS_NAMED:,} more" if len(names) > _COLUMNS_NAMED else ""
    return f" That affects {', '.join(names[:_COLUMNS_NAMED])}{rest}." if names else ""


def _note_builds(suite: Suite, history: History, stated: str | None, report: ChecksReport) -> None:
    project = suite.project
    try:
        history.add_builds(read_builds(stated, project) if stated else suite.reader.builds(project))
    except LintageError as error:
        report.errors.append(str(error))
