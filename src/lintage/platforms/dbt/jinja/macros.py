"""Finding a macro by its name, as dbt does."""

from collections.abc import Callable
from typing import Any

from lintage.platforms.dbt.jinja.inheritance import adapters_for
from lintage.platforms.dbt.jinja.inputs import Library
from lintage.platforms.dbt.jinja.limits import RenderError

# Every macro is compiled under this name. Under its own, a macro that calls itself would bypass
# `BoundMacro`, which catches `return()`.
MACRO_NAME = "dbt_macro"


class Return(Exception):
    """Raised by `return()` to leave a macro. Its argument is the value returned."""


class BoundMacro:
    """A macro that is loaded only when it is called, since Jinja looks up every name up front."""

    def __init__(self, unique_id: str, load: Callable[[str], Callable[..., Any]]) -> None:
        self._unique_id = unique_id
        self._load = load

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return self._load(self._unique_id)(*args, **kwargs)
        except Return as returned:
            return returned.args[0]
        except TypeError as error:
            # Jinja knows the macro only by the name that all are compiled under.
            name = self._unique_id.rpartition(".")[2]
            error.args = (str(error).replace(repr(MACRO_NAME), repr(name)),)
            raise

    def __repr__(self) -> str:
        return self._unique_id


class MacroIndex:
    """`note` is told each name that is looked for, since a result depends on what that finds."""

    def __init__(self, library: Library, note: Callable[[str], object] = str) -> None:
        self._note = note
        self._library = library
        self.project = library.project
        # The macros' unique IDs, by package and then by name.
        self.packages: dict[str, dict[str, str]] = {}
        for unique_id in library.macro_ids:
            package, _, name = unique_id.partition(".")[2].partition(".")
            self.packages.setdefault(package, {})[name] = unique_id
        self._adapters = adapters_for(library.adapter)
        # An adapter's macros count as dbt's, and the nearest adapter's win.
        built_in = self.packages.setdefault("dbt", {})
        for adapter in reversed(self._adapters):
            built_in |= self.packages.get(f"dbt_{adapter}", {})

    def find(self, name: str, *packages: str) -> str | None:
        """The macro's unique ID, from the first of the packages that has it."""
        self._note(name)
        for package in packages:
            if name in self.packages.get(package, ()):
                return self.packages[package][name]
        return None

    def dispatch(self, name: str, namespace: str | None, caller: str) -> str:
        """The unique ID of the macro that `adapter.dispatch` chooses."""
        root = self.project
        order = self._library.variables.dispatch.get(namespace or "")
        # Every prefix is tried in one group of packages before any is tried in the next.
        if order:
            groups = [[package] for package in order]
        elif namespace in self.packages:
            groups = [[root], [namespace]]
        else:
            groups = [[caller, root, "dbt"]]
        for packages in groups:
            for prefix in (*self._adapters, "default"):
                if found := self.find(f"{prefix}__{name}", *packages):
                    return found
        raise RenderError(f"it calls the macro '{name}', which no package defines")
