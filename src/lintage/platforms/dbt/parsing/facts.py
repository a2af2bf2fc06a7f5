"""What reading a file may depend on besides its own text. Each use is recorded, for the cache."""

import os
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, TypeVar

from lintage.errors import LintageError
from lintage.files import read_text
from lintage.platforms.dbt.folder import PROJECT_FILE
from lintage.platforms.dbt.invocation import Invocation
from lintage.platforms.dbt.jinja.facts import hidden, readable_environment
from lintage.platforms.dbt.packages import Packages

T = TypeVar("T")

# Facts from outside the project's files, or that may hold those. Their values are never stored.
_PRIVATE = ("env ", "target", "vars", "override ")
_UNSET = "unset "
# One macro that runs away may be called by every model, and each takes a second or so to stop.
_MAX_RUNAWAYS = 3


class Facts:
    """A fact's name is its kind, and then any argument: `macro cents`, `doc id` or `target`."""

    def __init__(self, packages: Packages, invocation: Invocation) -> None:
        self.packages = packages
        self.root = packages.root.name
        self.engine = invocation.engine or ""
        self.variables = packages.variables(invocation.vars)
        self._invocation = invocation
        self._environment = readable_environment(invocation.environment)
        self._today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        # By name and then by package: each macro's code, docs block's text and fixture's text.
        self.macros: dict[str, dict[str, str]] = {}
        self.docs: dict[str, dict[str, str]] = {}
        self.fixtures: dict[str, dict[str, str]] = {}
        # Sources that override another package's, by "package.source".
        self.overrides: dict[str, dict[str, Any]] = {}
        # The names of the facts that the file in hand has used.
        self.used: set[str] = set()
        # Why each template was stopped, of those that used up their allowance.
        self.runaways: list[str] = []
        self._remembered: dict[Hashable, tuple[Any, set[str]]] = {}

    def value(self, name: str) -> Any:
        kind, _, argument = name.partition(" ")
        match kind:
            case "macro":
                return self.macros.get(argument)
            case "doc":
                return self.docs.get(argument)
            case "fixture":
                return self.fixtures.get(argument)
            case "override":
                return self.overrides.get(argument)
            case "env":
                return self._environment.get(argument)
            case "settings":
                return read_text(os.path.join(self.packages.folders[argument].path, PROJECT_FILE))
            case "target":
                return self._invocation.target
            case "vars":
                return self._invocation.vars
            case "today":
                return self._today
        return None

    def comparable(self, name: str) -> str | None:
        """The value in a form that can be hashed. None where there is no value."""
        value = self.value(name)
        return None if value is None or value == {} else ascii(value)

    def use(self, name: str) -> Any:
        self.used.add(name)
        return self.value(name)

    def env(self, name: str) -> str | None:
        value: str | None = self.use(f"env {hidden(name)}")
        return value

    def note_macro(self, name: str) -> None:
        self.used.add(f"macro {name}")

    def flag(self, name: str, *, default: bool) -> bool:
        """One of dbt's `flags` in the root project, which every result depends on anyway."""
        flags = self.packages.root.settings.get("flags")
        return bool(flags.get(name, default)) if isinstance(flags, dict) else default

    @contextmanager
    def apart(self) -> Iterator[set[str]]:
        """Give the facts that the block uses as a set of their own. They still count outside it."""
        outer, self.used = self.used, set()
        try:
            yield self.used
        finally:
            outer |= self.used
            self.used = outer

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute a value once for all files. Each that asks is charged with what that used."""
        if key not in self._remembered:
            with self.apart() as used:
                self._remembered[key] = compute(), used
        value, used = self._remembered[key]
        self.used |= used
        result: T = value
        return result

    def note_runaway(self, reason: str) -> None:
        self.runaways.append(reason)
        if len(self.runaways) >= _MAX_RUNAWAYS:
            raise LintageError(
                f"one template after another runs away: {reason}. "
                "Look for a macro that loops, or name a manifest to read."
            )

    def note_unset(self, what: str) -> None:
        self.used.add(_UNSET + what)

    def unset(self) -> list[str]:
        return sorted(name.removeprefix(_UNSET) for name in self.used if name.startswith(_UNSET))


def is_private(name: str) -> bool:
    return name.startswith(_PRIVATE)


def is_looked_up(name: str) -> bool:
    """Whether a template uses the fact by looking up a name, and not by making a call."""
    return name.startswith(("macro ", "target", "vars", "today"))
