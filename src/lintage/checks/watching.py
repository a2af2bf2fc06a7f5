"""Following the schedules' cron lines, and telling people when their checks cannot be run."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from lintage.checks.alerts import catch_all, title
from lintage.checks.file import ChecksFile
from lintage.checks.suite import Suite
from lintage.errors import LintageError

# How soon a watcher notices that the file has changed.
_GLANCE_SECONDS = 30


def watch(
    suite: Suite, only: str | None = None, sleep: Callable[[float], None] = time.sleep
) -> Iterator[str]:
    """Yield each schedule's name when its cron line comes round, for ever.

    Times that pass while the caller is busy are made up for once, not once each.
    """
    from lintage.checks.cron import next_time

    schedules = suite.read().schedules
    if not any(it.cron and only in (None, it.name) for it in schedules):
        raise LintageError(
            f"{suite.path}: no schedule {f'named {only!r} ' if only else ''}has a "
            "cron line to follow."
        )
    since = time.time()
    while True:
        now, soonest = time.time(), float("inf")
        for it in schedules:
            if it.cron and only in (None, it.name):
                if next_time(it.cron, it.timezone, since) <= now:
                    yield it.name
                soonest = min(soonest, next_time(it.cron, it.timezone, now))
        since = now
        sleep(max(0, min(soonest - time.time(), _GLANCE_SECONDS)))
        # While the file is broken or gone the old times hold, so that a run comes and reports it.
        with suppress(LintageError):
            if (file := suite.read()) != ChecksFile():
                schedules = file.schedules


class Alarm:
    """Tells every subscriber when a schedule's checks cannot be run at all, and when they can.

    It keeps its own memory, since the file or the history may be what is broken.
    """

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._variables = suite.read().variables
        self._told: dict[tuple[str, str], str | None] = {}

    def report(self, schedule: str, problem: str | None) -> list[str]:
        """Call it after each run. Gives what could not be delivered, which is tried again."""
        from lintage.checks.delivery import by_url, send

        with suppress(LintageError):
            if (file := self._suite.read()) != ChecksFile():
                self._variables = file.variables
        text = (
            f"ERROR (critical) The checks of '{schedule}' did not run: {problem}"
            if problem
            else f"RECOVERED (critical) The checks of '{schedule}' are running again."
        )
        notes = []
        for url, names in by_url({*self._variables, *catch_all()}).items():
            if self._told.get((url, schedule)) == problem:
                continue
            if fault := send(url, title(self._suite.project.name, [text]), [text]):
                notes.append(f"The alert did not reach {', '.join(names)}: {fault}.")
            else:
                self._told[url, schedule] = problem
        return notes
