"""The schedules, groups and snoozes of the checks file. The checks themselves are in `types`."""

import re
from typing import Literal

from msgspec import Struct

from lintage.checks.quantities import parse_time
from lintage.errors import LintageError

CheckSeverity = Literal["moderate", "critical"]


class Entry(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """An item of one of the file's lists."""

    name: str


class Snooze(Struct, forbid_unknown_fields=True):
    until: str
    reason: str

    def __post_init__(self) -> None:
        parse_time(self.until)
        if not self.reason.strip():
            raise LintageError("a snooze needs a reason.")


class Schedule(Entry, kw_only=True):
    """A named build. `targets` and `triggers` are selectors.

    It builds its targets alone, with all their `ancestors`, or with all `between` the triggers
    and them.
    """

    targets: tuple[str, ...]
    triggers: tuple[str, ...] = ()
    builds: Literal["targets", "ancestors", "between"] = "targets"
    cron: str | None = None
    timezone: str = "UTC"

    def __post_init__(self) -> None:
        if not self.targets:
            raise LintageError("a schedule needs targets.")
        if self.builds == "between" and not self.triggers:
            raise LintageError("a schedule that builds what is 'between' needs triggers.")
        if self.cron is not None:
            from lintage.checks.cron import next_time

            next_time(self.cron, self.timezone, 0)  # Refuses a bad cron line or time zone.


class Subscriber(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """`url_env` is the name of an environment variable that holds an Apprise URL."""

    url_env: str
    critical_only: bool = False

    def __post_init__(self) -> None:
        # The value is not quoted back: it is most likely the secret URL itself.
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", self.url_env):
            raise LintageError("a subscriber is the name of an environment variable, not its URL.")


class Group(Entry, kw_only=True):
    """Checks that share subscribers."""

    subscribers: tuple[Subscriber, ...] = ()
