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
    """A decision, with its reason, that some findings of a rule do not count."""

    # A rule's name, or a pattern such as `docs.*`.
    rule: str
    reason: str
    # What it covers. None stands for everything, the project included.
    subjects: set[Subject] | None
    # The subject in whose `meta` it is written, or None for the settings.
    holder: Subject | None = None
    # If given, it covers only findings on these columns. Each is a name or a pattern.
    columns: tuple[str, ...] = ()
    # If given, it covers only findings with these keys.
    keys: tuple[str, ...] = ()
    expires: "date | None" = None
    # Why its selector picks nothing, if so.
    names_nothing: str | None = None
    # Whether it may cover no finding without being reported as needless.
    optional: bool = False
    expired: bool = False
    # Whether a rule that it names was run.
    rule_ran: bool = False
    # Whether the run left out none of its rules, and none of the subjects that it covers.
    fully_judged: bool = False
    # Whether it covered a finding in this run.
    used: bool = False

    def names(self, rule: str) -> bool:
        """Whether it is a waiver of this rule."""
        return _matches(rule, self.rule)

    def covers(self, column: str | None, key: str | None) -> bool:
        """Whether it applies to a finding with this column and key."""
        if self.keys and key not in self.keys:
            return False
        if not self.columns:
            return True
        if not column:
            return False
        return any(_matches(column, pattern) for pattern in self.columns)


class Waivers:
    """All the waivers of one run. A rule is given this by annotating a parameter with it."""

    def __init__(
        self, project: Project, all: list[Waiver], known_rules: Callable[[], list[str]] = list
    ) -> None:
        self.all = all
        self.known_rules = known_rules
        self._written_on: dict[Subject | Project, list[Waiver]] = {}
        self._copies: dict[Waiver, list[Waiver]] = {}
        if not all:
            return
        for copies in _group_copies(project, all):
            first = copies[0]
            self._copies[first] = copies
            self._written_on.setdefault(first.holder or project, []).append(first)

    def on(self, subject: Subject | Project) -> list[Waiver]:
        """The waivers written on the subject. One that a folder hands to each model counts once."""
        return self._written_on.get(subject, [])

    def may_be_needed(self, waiver: Waiver) -> bool:
        """Whether it or a copy of it covered a finding, or might have in a fuller run."""
        return any(copy.used or not copy.fully_judged for copy in self._copies[waiver])


def _group_copies(project: Project, waivers: list[Waiver]) -> Iterator[list[Waiver]]:
    """Group the waivers that were written once, on a folder or a source, and then inherited.

    Equal waivers are taken for such copies where every sibling of their holders has one too.
    Any other waiver is a group of its own.
    """
    sibling_counts = Counter(
        _sibling_key(subject) for subjects in project.judged.values() for subject in subjects
    )
    equal_waivers: dict[object, list[Waiver]] = {}
    for waiver in waivers:
        terms = (waiver.rule, waiver.reason, waiver.columns, waiver.keys, waiver.expires)
        # A waiver in the settings has no holder, and is never a copy.
        equal_waivers.setdefault(terms if waiver.holder else waiver, []).append(waiver)
    for copies in equal_waivers.values():
        holder_counts = Counter(_sibling_key(copy.holder) for copy in copies if copy.holder)
        if all(count == sibling_counts[key] for key, count in holder_counts.items()):
            yield copies
        else:
            for waiver in copies:
                yield [waiver]


def _sibling_key(subject: Subject) -> tuple[str, ...]:
    """What subjects of one kind, in one folder or source, have in common."""
    # An fqn ends with the subject's name, and then its version if it has one.
    is_versioned = getattr(subject, "version", None) is not None
    folders = subject.fqn[:-2] if is_versioned else subject.fqn[:-1]
    return subject.resource_type, *folders


def _matches(name: str, pattern: str) -> bool:
    if "*" not in pattern:
        return name == pattern
    from fnmatch import fnmatchcase

    return fnmatchcase(name, pattern)
