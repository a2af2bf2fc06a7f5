"""Following the schedules' cron lines, and telling people when their checks cannot be run."""

import time
from collections.abc import Callable, Iterator

from lintage.checks.alerts import catch_all, title
from lintage.checks.definitions import Schedule
from lintage.checks.file import ChecksFile
from lintage.checks.suite import Suite
from lintage.errors import LintageError

# How soon a watcher notices that the file has changed.
_POLL_SECONDS = 30


def watch(
    suite: Suite, only: str | None = None, sleep: Callable[[float], None] = time.sleep
) -> Iterator[str]:
    """Yield each schedule's name when its cron line comes round, for ever.

    Times that pass while the caller is busy are made up for once, not once each.
    """
    from lintage.checks.cron import next_time

    def followed(file: ChecksFile) -> list[Schedule]:
        return [schedule for schedule in file.schedules if only is None or schedule.name == only]

    schedules = followed(suite.read())
    if not any(schedule.cron for schedule in schedules):
        which = f"schedule named {only!r}" if only else "schedule"
        raise LintageError(f"{suite.path}: no {which} has a cron line to follow.")
    since = time.time()
    while True:
        now = time.time()
        soonest = float("inf")
        for schedule in schedules:
            if not schedule.cron:
                continue
            if next_time(schedule.cron, schedule.timezone, since) <= now:
                yield schedule.name
            soonest = min(soonest, next_time(schedule.cron, schedule.timezone, now))
        since = now
        sleep(max(0, min(soonest - time.time(), _POLL_SECONDS)))
        # While the file is broken or gone the old times hold, so that a run comes and reports it.
        if file := _read_if_usable(suite):
            schedules = followed(file)


class Alarm:
    """Tells every subscriber when a schedule's checks cannot be run at all, and when they can.

    It keeps its own memory, since the file or the history may be what is broken.
    """

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._variables = suite.read().variables
        # The problem that was last reported, by URL and schedule.
        self._told: dict[tuple[str, str], str | None] = {}

    def report(self, schedule: str, problem: str | None) -> list[str]:
        """Announce a new problem, or the end of one. Call it after each run.

        Returns a note for each alert that was not delivered, which the next call tries again.
        """
        from lintage.checks.delivery import by_url, send

        if file := _read_if_usable(self._suite):
            self._variables = file.variables
        if problem:
            text = f"ERROR (critical) The checks of '{schedule}' did not run: {problem}"
        else:
            text = f"RECOVERED (critical) The checks of '{schedule}' are running again."
        notes = []
        for url, names in by_url({*self._variables, *catch_all()}).items():
            if self._told.get((url, schedule)) == problem:
                continue
            if fault := send(url, title(self._suite.project.name, [text]), [text]):
                notes.append(f"The alert did not reach {', '.join(names)}: {fault}.")
            else:
                self._told[url, schedule] = problem
        return notes


def _read_if_usable(suite: Suite) -> ChecksFile | None:
    """The checks file, or None while it is broken, empty or gone."""
    try:
        file = suite.read()
    except LintageError:
        return None
    return None if file == ChecksFile() else file
