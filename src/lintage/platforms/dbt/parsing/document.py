"""One YAML file of properties: its entries, rendered and checked, and the lines they stand on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

import msgspec
from yaml import Node

from lintage.files.yaml_values import line_of
from lintage.platforms.dbt.parsing import shapes
from lintage.platforms.dbt.parsing.config import Configs
from lintage.platforms.dbt.parsing.engine import Engine, Fault
from lintage.platforms.dbt.parsing.listing import File
from lintage.platforms.dbt.parsing.naming import Naming
from lintage.platforms.dbt.parsing.node_scope import NodeScope
from lintage.platforms.dbt.parsing.records import Parsed, Problem, Ref
from lintage.platforms.dbt.parsing.scopes import DescriptionScope, ValueScope

# The keys and positions that lead to a value.
Path = tuple[Any, ...]

# An entry with more values of the wrong type than this is left out.
_MAX_REPAIRS = 20
_RENDERED_LATER = frozenset({"description", "tests", "data_tests", "loaded_at_query"})
_RUN_AS_SQL = frozenset({"pre_hook", "post_hook", "pre-hook", "post-hook", "loaded_at_query"})
_DESCRIBED_ITEMS = frozenset({"columns", "dimensions", "measures", "entities", "arguments"})


class Document:
    def __init__(
        self, file: File, root: Node, engine: Engine, configs: Configs, naming: Naming
    ) -> None:
        self.file = file
        self.package = file.package
        self.engine = engine
        self.facts = engine.facts
        self.configs = configs
        self.naming = naming
        self.scope = ValueScope(engine, file.package)
        self._descriptions = DescriptionScope(engine, file.package)
        self.parsed = Parsed()
        self._root = root

    def entries(self, section: str, listed: Any, shape: type) -> Iterator[tuple[Path, Any]]:
        """Each entry of a section that has the right shape, with its Jinja rendered."""
        if not isinstance(listed, list):
            self.report((section,), Fault(f"'{section}' must be a list"))
            return
        for position, entry in enumerate(listed):
            path = (section, position)
            self.scope.is_guessing = False
            if isinstance(entry, dict):
                self._render(entry, [*path])
            if self._repair(entry, path, shape):
                yield path, entry

    def line(self, path: Path) -> int:
        return line_of(self._root, path)

    def report(self, path: Sequence[Any], fault: Fault) -> None:
        self.parsed.problems.append(fault.at(line_of(self._root, path)))

    @contextmanager
    def reporting(self, path: Path) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            self.report(path, fault)

    @contextmanager
    def problems_apart(self) -> Iterator[list[Problem]]:
        """Gather the block's problems in a list of their own, and not with the file's."""
        others, self.parsed.problems = self.parsed.problems, []
        try:
            yield self.parsed.problems
        finally:
            self.parsed.problems = others

    def description(self, entry: dict[str, Any], path: Path) -> str:
        text = entry.get("description")
        try:
            return self._descriptions.description(text)
        except Fault as fault:
            self.report((*path, "description"), fault)
            return str(text)

    def refs_in(self, expression: str, path: Path) -> list[Ref]:
        """What an expression such as `ref('orders')` names."""
        scope = NodeScope(self.engine, self.package, "", dict, overridable=False)
        with self.reporting(path), self.engine.attempt():
            scope.run(f"{{{{ {expression} }}}}")
        return list(scope.refs)

    def identity(self, kind: str, name: str, fqn: list[str]) -> dict[str, Any]:
        return {
            "resource_type": kind,
            "name": name,
            "package_name": self.package,
            "path": self.file.relative,
            "original_file_path": self.file.path,
            "fqn": fqn,
        }

    def _render(self, holder: dict[Any, Any] | list[Any], path: list[Any]) -> None:
        """Render the values in place, but for those that dbt leaves for later."""
        for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
            if isinstance(value, str):
                if ("{" in value or "\n" in value) and not _is_left_for_later([*path, key]):
                    with self.reporting((*path, key)):
                        holder[key] = self.scope.value(value)
            elif isinstance(value, dict | list):
                path.append(key)
                if key not in _RENDERED_LATER or not _is_left_for_later(path):
                    self._render(value, path)
                path.pop()
            elif isinstance(value, date):
                holder[key] = value.isoformat()

    def _repair(self, entry: Any, path: Path, shape: type) -> bool:
        """Report and remove each value of the wrong type. False if too little is left."""
        for _ in range(_MAX_REPAIRS):
            try:
                msgspec.convert(entry, shape)
            except msgspec.ValidationError as error:
                problem, inner = shapes.explain(error)
                keys = [step for step in (*path, *inner) if isinstance(step, str)]
                is_item = not inner or isinstance(inner[-1], int)
                what = f"an item of '{keys[-1]}'" if is_item else f"'{keys[-1]}'"
                fault = Fault(f"{what} {problem}", is_ours=self.scope.is_guessing)
                self.report((*path, *inner), fault)
                if inner in ([], ["name"]):
                    return False
                _remove(entry, inner[:-1] if inner[-1] == "name" else inner)
            else:
                return True
        return False


def _remove(holder: Any, path: Sequence[Any]) -> None:
    for step in path[:-1]:
        holder = holder[step]
    del holder[path[-1]]


def _is_left_for_later(path: list[Any]) -> bool:
    """Descriptions, tests, hooks and filters are told by their position, and not by key alone."""
    section, _, *keys = path
    if section == "sources" and keys[0] == "tables" and len(keys) > 2:
        keys = keys[2:]
    elif section == "sources":
        return keys[0] in _RENDERED_LATER or keys == ["config", "loaded_at_query"]
    if section == "metrics" and "filter" in keys[-2:]:
        return True
    if section == "saved_queries" and keys[:2] == ["query_params", "where"]:
        return True
    if keys[0] in _RENDERED_LATER or (len(keys) == 2 and keys[1] in _RENDERED_LATER):
        return True
    if keys[0] == "config" and len(keys) > 1 and keys[1] in _RUN_AS_SQL:
        return True
    if len(keys) == 5 and keys[4] == "description":
        return True
    if keys[0] == "versions" and len(keys) > 2:
        return _is_left_for_later([section, 0, *keys[2:]])
    return keys[0] in _DESCRIBED_ITEMS and len(keys) > 2 and keys[2] in _RENDERED_LATER
