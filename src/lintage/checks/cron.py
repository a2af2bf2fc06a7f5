"""Working out when a cron line comes round."""

from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from lintage.errors import LintageError

_LOOK_AHEAD_SECONDS = 8 * 86_400
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


def next_time(cron: str, timezone: str, after: float) -> float:
    return next(_times(cron, timezone, after))


def longest_gap(cron: str, timezone: str, now: float) -> float:
    """The longest wait between two runs in the coming week or so, such as over a weekend."""
    coming = _times(cron, timezone, now)
    times: list[float] = []
    while len(times) < 3 or times[-1] < now + _LOOK_AHEAD_SECONDS:
        times.append(next(coming))
    return max(later - earlier for earlier, later in pairwise(times))


def _times(cron: str, timezone: str, after: float) -> Iterator[float]:
    try:
        start = datetime.fromtimestamp(after, ZoneInfo(timezone))
    except (KeyError, ValueError, OSError):
        raise LintageError(f"'{timezone}' is not a time zone like Europe/Lisbon.") from None
    line = _NICKNAMES.get(cron.strip().lower(), cron)
    # Schedulers disagree on whether a sixth field is the first, for seconds, or the last.
    if len(line.split()) != 5:
        raise _invalid(cron, "it needs five fields: minute, hour, day, month and weekday")
    try:
        for moment in CronSim(line, start):
            # In the hour that repeats when the clocks go back, cronsim can give a time gone by.
            if moment.timestamp() > after:
                yield moment.timestamp()
    except (CronSimError, ValueError) as error:
        raise _invalid(cron, str(error)) from None
    raise _invalid(cron, "it never comes")


def _invalid(cron: str, problem: str) -> LintageError:
    return LintageError(f"'{cron}' is not a valid cron line: {problem}.")
