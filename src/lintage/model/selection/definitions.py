"""The named selectors of selectors.yml, as a manifest holds them."""

from collections.abc import Iterable
from typing import Any

from lintage.errors import LintageError, describe_unknown
from lintage.model import Project, Subject
from lintage.model.selection.expressions import pick, union
from lintage.model.selection.terms import term_from_definition

MAX_DEPTH = 100


class Definitions:
    """Each is worked out once, however many others refer to it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._known: dict[str, set[Subject] | None] = {}

    def named(self, name: str, depth: int = 0) -> set[Subject]:
        stated = self._project.named_selectors
        if name not in stated:
            raise LintageError(describe_unknown("selector", name, stated))
        if name not in self._known:
            self._known[name] = None
            self._known[name] = self._defined(stated[name], name, depth)
        if (picked := self._known[name]) is None:
            raise LintageError(f"the selector '{name}' refers to itself.")
        return picked

    def _defined(self, definition: Any, name: str, depth: int) -> set[Subject]:
        def each(parts: Iterable[Any]) -> list[set[Subject]]:
            return [self._defined(part, name, depth + 1) for part in parts]

        if depth > MAX_DEPTH:
            raise LintageError(f"the selector '{name}' is nested more than {MAX_DEPTH} deep.")
        if isinstance(definition, str):
            return union(self._project, [definition])
        if not isinstance(definition, dict):
            raise LintageError(f"the selector '{name}' has no valid definition.")
        excluded = _listed(definition.get("exclude"))
        if "union" in definition or "intersection" in definition:
            parts = []
            for part in _listed(definition.get("union") or definition.get("intersection")):
                if isinstance(part, dict) and part.keys() == {"exclude"}:
                    excluded += _listed(part["exclude"])
                else:
                    parts.append(part)
            combine = set.union if "union" in definition else set.intersection
            picked = combine(*each(parts)) if parts else set()
        elif (term := term_from_definition(definition)).method == "selector":
            picked = self.named(term.value, depth + 1)
        else:
            picked = pick(self._project, term)
        return picked.difference(*each(excluded))


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list) else [] if value is None else [value]
