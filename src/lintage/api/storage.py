"""Where a project's checks file and history are, and recording reports in that history."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from lintage.config.settings import Settings
from lintage.files import short_path
from lintage.history.records import Reading
from lintage.history.store import History
from lintage.lint.health import HealthReport
from lintage.lint.results import Report
from lintage.model import Project

CHECKS_FILE = "lintage-checks.yml"


def checks_path(project: Project) -> str:
    """In the project's folder, unless it has none, or only the working directory holds the file."""
    paths = [os.path.join(folder, CHECKS_FILE) for folder in (project.folder, ".") if folder]
    return short_path(os.path.abspath(next(filter(os.path.exists, paths), paths[0])))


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
    """The project's own score is kept only from a run over the `whole` project."""
    now, project = time.time(), report.project
    if isinstance(report, Report):
        scored = [*report.evaluations.values(), *[report.overall] * whole]
        readings = [
            Reading(now, it.subject.unique_id, it.score, None)
            for it in scored
            if it.score is not None
        ]
    else:
        readings = [Reading(now, key, None, it.level) for key, it in report.datasets.items()]
    with open_history(project, checks_path(project), history) as store:
        store.add_readings(readings)
        store.prune(now, settings.history_days)
