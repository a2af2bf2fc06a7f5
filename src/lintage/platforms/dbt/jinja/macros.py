"""Finding a macro by its name, as dbt does."""

from collections.abc import Callable
from typing import Any

from lintage.platforms.dbt.jinja.inputs import Library
from lintage.platforms.dbt.jinja.limits import RenderError

# The adapters whose macros another one inherits, nearest first.
_INHERITS = {
    "redshift": ("postgres",),
    "materialize": ("postgres",),
    "alloydb": ("postgres",),
    "databricks": ("spark",),
    "sqlserver": ("fabric",),
    "synapse": ("fabric", "sqlserver"),
}


class Return(Exception):
    """How `return()` leaves a macro."""


class BoundMacro:
    """Jinja looks up every name in a template, so a macro is loaded only once it is called."""

    def __init__(self, unique_id: str, load: Callable[[str], Callable[..., Any]]) -> None:
        self._unique_id, self._load = unique_id, load

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return self._load(self._unique_id)(*args, **kwargs)
        except Return as returned:
            return returned.args[0]

    def __repr__(self) -> str:
        return self._unique_id


class MacroIndex:
    def __init__(self, library: Library) -> None:
        self._library = library
        self.packages: dict[str, dict[str, str]] = {}
        for unique_id in library.macro_ids:
            package, _, name = unique_id.partition(".")[2].partition(".")
            self.packages.setdefault(package, {})[name] = unique_id
        self._adapters = (library.adapter, *_INHERITS.get(library.adapter, ()))
        own = self.packages.setdefault("dbt", {})
        for adapter in reversed(self._adapters):
            own |= self.packages.get(f"dbt_{adapter}", {})

    def find(self, name: str, *packages: str) -> str | None:
        for package in packages:
            if name in self.packages.get(package, ()):
                return self.packages[package][name]
        return None

    def dispatch(self, name: str, namespace: str | None, caller: str) -> str:
        root = self._library.project
        order = self._library.variables.dispatch.get(namespace or "") or (
            [root, namespace] if namespace in self.packages else None
        )
        for packages in [[it] for it in order] if order else [[caller, root, "dbt"]]:
            for prefix in (*self._adapters, "default"):
                if found := self.find(f"{prefix}__{name}", *packages):
                    return found
        raise RenderError(f"it calls the macro '{name}', which the manifest lacks")
