"""Where a project's checks file and history are, and recording reports in that history."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from lintage.history.records import Reading
from lintage.history.store import History
from lintage.lint.health import HealthReport
from lintage.lint.results import Report
from lintage.lint.teams import team_scores
from lintage.model import Project
from lintage.platforms.inputs import stored_path
from lintage.settings.definition import Settings

CHECKS_FILE = "lintage-checks.yml"


def checks_path(project: Project) -> str:
    return stored_path(project, CHECKS_FILE)


def history_location(checks_file: str, stated: str | None) -> tuple[str, bool]:
    """Where the history is, and whether that is the default place."""
    chosen = stated or os.environ.get("LINTAGE_HISTORY")
    return chosen or os.path.join(
        os.path.dirname(checks_file), ".lintage", "history.db"
    ), not chosen


@contextmanager
def open_history(project: Project, checks_file: str, stated: str | None) -> Iterator[History]:
    location, default = history_location(checks_file, stated)
    if default and not os.path.exists(location):
        from lintage.files.atomic import state_folder

        state_folder(os.path.dirname(checks_file))
    with closing(History(location, project.name)) as history:
        yield history


@contextmanager
def existing_history(
    project: Project, checks_file: str, stated: str | None
) -> Iterator[History | None]:
    """For readers, which must not make one."""
    location, _ = history_location(checks_file, stated)
    if "://" in location or os.path.exists(location):
        with open_history(project, checks_file, stated) as history:
            yield history
    else:
        yield None


def record_report(
    report: Report | HealthReport, settings: Settings, history: str | None, *, whole: bool
) -> None:
    """The scores of the project and its teams are kept only from a run over the `whole` project."""
    now, project = time.time(), report.project
    if isinstance(report, Report):
        scored = [*report.evaluations.values(), *[report.overall] * whole]
        readings = [
            Reading(now, it.subject.unique_id, it.score, None)
            for it in scored
            if it.score is not None
        ]
        if whole:
            readings += [Reading(now, it.history_id, it.score, None) for it in team_scores(report)]
    else:
        readings = [Reading(now, key, None, it.level) for key, it in report.datasets.items()]
    with open_history(project, checks_path(project), history) as store:
        store.add_readings(readings)
        store.prune(now, settings.history_days)
