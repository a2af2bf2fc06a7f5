"""The plain data that rendering is handed."""

from collections.abc import Callable, Collection
from typing import Any

from msgspec import Struct


class Variables(Struct, frozen=True):
    """The vars and the dispatch order that dbt_project.yml files set."""

    project: dict[str, Any] | None = None  # None where there are no files to read.
    packages: dict[str, dict[str, Any]] = {}  # Each package's vars, by its name.
    dispatch: dict[str, list[str]] = {}  # The packages to search, by macro namespace.
    command_line: dict[str, Any] = {}

    def seen_by(self, package: str) -> dict[str, Any]:
        """The root project overrides the package. In each, vars under the package's name win."""
        values: dict[str, Any] = {}
        for stated in (self.packages.get(package, {}), self.project or {}):
            values |= stated
            scoped = stated.get(package)
            if isinstance(scoped, dict):
                values |= scoped
        return values | self.command_line


class Library(Struct, frozen=True):
    """What all the models of a project share."""

    project: str
    adapter: str
    macro_ids: Collection[str]
    macro_code: Callable[[str], str]
    variables: Variables

    def knows_vars(self, package: str) -> bool:
        if package == self.project:
            return self.variables.project is not None
        return package in self.variables.packages


class Link(Struct, frozen=True):
    """How `ref` or `source` names a parent."""

    unique_id: str
    package: str
    name: str
    source: str | None = None
    version: str | None = None
    latest: bool = True
    ephemeral: bool = False


class Node(Struct, frozen=True):
    """A model or snapshot to render."""

    package: str
    code: str
    record: bytes  # What it can read of itself through `model` and `config`, as JSON.
    links: tuple[Link, ...]
    incremental: bool = False
