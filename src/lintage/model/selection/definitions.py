"""The named selectors of selectors.yml, as a manifest holds them."""

from typing import Any

from lintage.errors import LintageError, describe_unknown
from lintage.model import Project, Subject
from lintage.model.selection.expressions import pick, union
from lintage.model.selection.terms import term_from_definition

MAX_DEPTH = 100


class Definitions:
    """Evaluates a project's named selectors, each only once however many others refer to it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        # None marks a selector that is still being evaluated.
        self._picked: dict[str, set[Subject] | None] = {}

    def named(self, name: str, depth: int = 0) -> set[Subject]:
        """The subjects that the selector of this name picks."""
        definitions = self._project.named_selectors
        if name not in definitions:
            raise LintageError(describe_unknown("selector", name, definitions))
        if name not in self._picked:
            self._picked[name] = None
            self._picked[name] = self._evaluate(definitions[name], name, depth)
        picked = self._picked[name]
        if picked is None:
            raise LintageError(f"the selector '{name}' refers to itself.")
        return picked

    def _evaluate(self, definition: Any, name: str, depth: int) -> set[Subject]:
        def evaluate_all(parts: list[Any]) -> list[set[Subject]]:
            return [self._evaluate(part, name, depth + 1) for part in parts]

        if depth > MAX_DEPTH:
            raise LintageError(f"the selector '{name}' is nested more than {MAX_DEPTH} deep.")
        if isinstance(definition, str):
            return union(self._project, [definition])
        if not isinstance(definition, dict):
            raise LintageError(f"the selector '{name}' has no valid definition.")
        excluded = _as_list(definition.get("exclude"))
        if "union" in definition or "intersection" in definition:
            included = []
            for part in _as_list(definition.get("union") or definition.get("intersection")):
                if isinstance(part, dict) and part.keys() == {"exclude"}:
                    excluded += _as_list(part["exclude"])
                else:
                    included.append(part)
            combine = set.union if "union" in definition else set.intersection
            picked = combine(*evaluate_all(included)) if included else set()
        else:
            term = term_from_definition(definition)
            if term.method == "selector":
                picked = self.named(term.value, depth + 1)
            else:
                picked = pick(self._project, term)
        return picked.difference(*evaluate_all(excluded))


def _as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list) else [value]
