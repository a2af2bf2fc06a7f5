"""Live checks, for Python callers. Start with `open_checks`."""

from lintage.checks.definitions import Group, Schedule, Subscriber
from lintage.checks.editing import (
    accept,
    add,
    add_recommended,
    pause,
    remove,
    remove_group,
    remove_schedule,
    resume,
    save_group,
    save_schedule,
    snooze,
    update,
)
from lintage.checks.reading import digest, history, latest, schedules
from lintage.checks.running import run
from lintage.checks.suite import Pick, Suite, open_checks
from lintage.checks.watching import Alarm, watch

__all__ = [
    "Alarm",
    "Group",
    "Pick",
    "Schedule",
    "Subscriber",
    "Suite",
    "accept",
    "add",
    "add_recommended",
    "digest",
    "history",
    "latest",
    "open_checks",
    "pause",
    "remove",
    "remove_group",
    "remove_schedule",
    "resume",
    "run",
    "save_group",
    "save_schedule",
    "schedules",
    "snooze",
    "update",
    "watch",
]
