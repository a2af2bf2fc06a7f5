"""Cron lines."""

from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from lintage.errors import LintageError

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}


def next_time(cron: str, timezone: str, after: float) -> float:
    try:
        start = datetime.fromtimestamp(after, ZoneInfo(timezone))
    except (KeyError, ValueError, OSError):
        raise LintageError(f"'{timezone}' is not a time zone like Europe/Lisbon.") from None
    try:
        return next(CronSim(_NICKNAMES.get(cron, cron), start)).timestamp()
    except (CronSimError, StopIteration) as error:
        raise LintageError(
            f"'{cron}' is not a valid cron line: {error or 'it never comes'}."
        ) from None


def longest_gap(cron: str, timezone: str, now: float) -> float:
    """The longest wait between two runs in the coming week or so, such as over a weekend."""
    times = [next_time(cron, timezone, now)]
    while len(times) < 3 or (times[-1] < now + 8 * 86_400 and len(times) < 12_000):
        times.append(next_time(cron, timezone, times[-1]))
    return max(later - earlier for earlier, later in pairwise(times))
