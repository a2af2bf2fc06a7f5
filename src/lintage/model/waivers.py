"""Waivers: findings that someone has decided, for a stated reason, do not count."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from lintage.model.project import Project
from lintage.model.subjects import Subject

if TYPE_CHECKING:
    from datetime import date

META_KEY = "lintage"


class Waiver(Struct, kw_only=True, eq=False):
    """`rule`, and each of `columns`, is a name or a pattern such as `docs.*`."""

    rule: str
    reason: str
    # What it covers. None stands for everything, the project included.
    subjects: set[Subject] | None
    # The subject in whose `meta` it is written, or None for the settings.
    holder: Subject | None = None
    columns: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    expires: "date | None" = None
    # Why its selector picks nothing, if so.
    names_nothing: str | None = None
    optional: bool = False
    expired: bool = False
    # Whether a rule that it names was run, and whether on all that it covers.
    rule_ran: bool = False
    fully_judged: bool = False
    used: bool = False

    def names(self, rule: str) -> bool:
        return _matches(rule, self.rule)

    def covers(self, column: str | None, key: str | None) -> bool:
        if self.columns and not (column and any(_matches(column, it) for it in self.columns)):
            return False
        return not self.keys or key in self.keys


class Waivers:
    """Those of one run. A rule is given this by annotating a parameter with it."""

    def __init__(
        self, project: Project, all: list[Waiver], known_rules: Callable[[], list[str]] = list
    ) -> None:
        self.all = all
        self.known_rules = known_rules
        self._written_on: dict[Subject | Project, list[Waiver]] = {}
        self._copies: dict[Waiver, list[Waiver]] = {}
        for copies in _handed_down(project, all) if all else ():
            self._copies[copies[0]] = copies
            self._written_on.setdefault(copies[0].holder or project, []).append(copies[0])

    def on(self, subject: Subject | Project) -> list[Waiver]:
        """Those that are written there. One that a folder hands to each model counts once."""
        return self._written_on.get(subject, [])

    def may_be_needed(self, waiver: Waiver) -> bool:
        return any(copy.used or not copy.fully_judged for copy in self._copies[waiver])


def _handed_down(project: Project, waivers: list[Waiver]) -> Iterator[list[Waiver]]:
    """Like waivers are one where every neighbour of their holders has it too."""
    sizes = Counter(_neighbourhood(it) for group in project.judged.values() for it in group)
    alike: dict[object, list[Waiver]] = {}
    for it in waivers:
        terms = (it.rule, it.reason, it.columns, it.keys, it.expires)
        alike.setdefault(terms if it.holder else it, []).append(it)
    for copies in alike.values():
        held = Counter(_neighbourhood(it.holder) for it in copies if it.holder)
        if all(count == sizes[place] for place, count in held.items()):
            yield copies
        else:
            yield from ([it] for it in copies)


def _neighbourhood(subject: Subject) -> tuple[str, ...]:
    versioned = getattr(subject, "version", None) is not None
    return subject.resource_type, *subject.fqn[: -1 - versioned]


def _matches(name: str, pattern: str) -> bool:
    if "*" not in pattern:
        return name == pattern
    from fnmatch import fnmatchcase

    return fnmatchcase(name, pattern)
