"""Where a node is built: its database, schema and alias, as the `generate_*_name` macros say."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from lintage.platforms.dbt.jinja.relations import Relation
from lintage.platforms.dbt.parsing.engine import Engine
from lintage.platforms.dbt.parsing.facts import is_looked_up
from lintage.platforms.dbt.parsing.node_scope import NodeScope
from lintage.platforms.dbt.parsing.records import plain

_PARTS = ("database", "schema", "alias")
_QUOTED_PARTS = ("database", "schema", "identifier")


class _WatchedNode(Mapping[str, Any]):
    """A macro's `node`, which records the fields that it reads."""

    def __init__(self, field: Callable[[str], Any]) -> None:
        self._field = field
        self._read: dict[str, None] = {}

    def __getitem__(self, name: str) -> Any:
        self._read[name] = None
        return self._field(name)

    def __iter__(self) -> Iterator[str]:
        return iter(("unique_id", "name", "resource_type", "package_name", "fqn", "config"))

    def __len__(self) -> int:
        return len(list(iter(self)))


class Naming:
    """A macro is run once for all the nodes that agree in what it reads of them."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._facts = engine.facts
        # For each package and part, the sets of fields that its macro has been seen to read.
        self._fields_read: dict[tuple[str, str], list[tuple[str, ...]]] = {}
        # A scope for each package, which binds its macros once, and the facts that it has used.
        self._scopes: dict[str, tuple[NodeScope, set[str]]] = {}
        self._names: dict[object, tuple[Any, set[str]]] = {}

    def names(
        self, package: str, config: dict[str, Any], field: Callable[[str], Any]
    ) -> dict[str, Any]:
        """`field` gives a field of the node, or raises KeyError."""
        return {part: self._name(package, part, config.get(part), field) for part in _PARTS}

    def relation_name(self, path: list[str | None], *quotings: dict[str, Any] | None) -> str:
        """The name as SQL. Each of `quotings` overrides the project's, and those before it."""
        project = self._facts.packages.root.settings.get("quoting")
        policy = {
            part: quoting[part]
            for quoting in (project, *quotings)
            if isinstance(quoting, dict)
            for part in _QUOTED_PARTS
            if isinstance(quoting.get(part), bool)
        }
        relation = Relation(self._facts.engine, path)
        name = (relation.quote(**policy) if policy else relation).render()
        return name.lower() if self._facts.engine == "databricks" else name

    def _name(self, package: str, part: str, custom: Any, field: Callable[[str], Any]) -> Any:
        def key(fields: tuple[str, ...]) -> object:
            return package, part, custom, fields, repr([_or_none(field, name) for name in fields])

        facts = self._facts
        known_fields = self._fields_read.setdefault((package, part), [])
        for fields in known_fields:
            if found := self._names.get(key(fields)):
                facts.used |= found[1]
                return found[0]
        node = _WatchedNode(field)
        with facts.apart() as used:
            name = self._run_macro(package, part, custom, node)
        if tuple(node._read) not in known_fields:
            known_fields.append(tuple(node._read))
        self._names[key(tuple(node._read))] = name, used
        return name

    def _run_macro(self, package: str, part: str, custom: Any, node: _WatchedNode) -> Any:
        macro = f"generate_{part}_name"
        # A package's own macro runs with that package's vars, and any other with the root's.
        owner = package if self._engine.index.find(macro, package) else self._facts.root
        if owner not in self._scopes:
            self._scopes[owner] = NodeScope(self._engine, owner, macro, dict), set()
        scope, looked_up = self._scopes[owner]
        try:
            with self._engine.attempt():
                name = scope[macro](custom, node)
                return None if name is None else str(plain(name)).strip()
        finally:
            # The scope looks each name up once, and so would not record it again.
            looked_up.update(filter(is_looked_up, self._facts.used))
            self._facts.used |= looked_up


def _or_none(field: Callable[[str], Any], name: str) -> Any:
    try:
        return field(name)
    except KeyError:
        return None
