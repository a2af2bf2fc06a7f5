"""The names that a model and its macros can use when its SQL is written. Each gets its own."""

from collections.abc import Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import msgspec

from lintage.lineage.inputs import Parent
from lintage.platforms.dbt.jinja.adapter import Adapter
from lintage.platforms.dbt.jinja.compiler import Compiler
from lintage.platforms.dbt.jinja.expressions import Expression
from lintage.platforms.dbt.jinja.functions import Guessed, nothing
from lintage.platforms.dbt.jinja.inputs import Library, Node
from lintage.platforms.dbt.jinja.limits import RenderError, doubt
from lintage.platforms.dbt.jinja.macros import MacroIndex
from lintage.platforms.dbt.jinja.parents import Parents
from lintage.platforms.dbt.jinja.relations import relation_of
from lintage.platforms.dbt.jinja.scope import MacroScope
from lintage.platforms.dbt.jinja.variables import Var

_GRAPH_KEYS = ("nodes", "sources", "exposures", "metrics", "groups", "semantic_models")


class Scope(MacroScope):
    def __init__(
        self,
        library: Library,
        index: MacroIndex,
        compiler: Compiler,
        node: Node,
        parents: Sequence[Parent],
        this: Parent,
    ) -> None:
        super().__init__(index, compiler, node.package)
        self._library = library
        self._node = node
        self._this = this
        self.parents = Parents(library, node, parents)
        self.var = Var(library, node.package, self.render)
        self._names["is_incremental"] = lambda: node.incremental

    def _provide(self, name: str) -> Any:
        return self._provided[name] if name in self._provided else super()._provide(name)

    def _evaluate(self, expression: Expression) -> Any:
        # `config()` writes no SQL, so its arguments must raise no doubt.
        return "" if expression.function == "config" else super()._evaluate(expression)

    @cached_property
    def _record(self) -> dict[str, Any]:
        return msgspec.json.decode(self._node.record, type=dict[str, Any])

    @cached_property
    def _provided(self) -> dict[str, Any]:
        """The names that dbt provides and whose values depend on the model."""
        library, this = self._library, self._this
        adapter = Adapter(library.adapter, self.parents, this, self._dispatch)
        results: dict[str, Any] = {}

        def store_result(name: str, response: Any = None, agate_table: Any = None) -> str:
            results[name] = {"response": response, "table": agate_table, "data": agate_table}
            return ""

        return {
            "ref": self.parents.ref,
            "source": self.parents.source,
            "var": self.var,
            "this": relation_of(library.adapter, this),
            "model": _Record(self._record),
            "config": _Config(self._record.get("config") or {}),
            "target": self._target(),
            "adapter": adapter,
            "api": SimpleNamespace(Relation=adapter.Relation, Column=adapter.Column),
            "store_result": store_result,
            "load_result": lambda name: results.get(name),
            "project_name": library.project,
            "database": this.database,
            "schema": this.schema,
            "graph": Guessed("graph", {}, {key: {} for key in _GRAPH_KEYS}),
        }

    def _target(self) -> Guessed:
        """dbt's `target`, worked out without reading a profile.

        Its database and schema are the model's, unless a config or a macro moved the model.
        """
        config = self._record.get("config") or {}
        known: dict[str, Any] = {"type": self._library.adapter}
        guesses: dict[str, Any] = {"name": "default", "target_name": "default", "threads": 1}
        for part, value, aliases in (
            ("database", self._this.database, ("dbname", "project", "catalog")),
            ("schema", self._this.schema, ("dataset",)),
        ):
            custom = config.get(part)
            moved = config.get(f"target_{part}") or self._index.find(
                f"generate_{part}_name", self._node.package, self._library.project
            )
            if part == "schema" and custom and value and value.endswith(f"_{custom}"):
                # By default, dbt adds a custom schema to the end of the target's.
                value = value.removesuffix(f"_{custom}")
                custom = None
            if moved or custom:
                guesses[part] = value
            else:
                known[part] = value
            guesses |= dict.fromkeys(aliases, value)
        return Guessed("target", known, guesses)


class _Record(dict[str, Any]):
    """dbt's `model`."""

    def __missing__(self, key: str) -> Any:
        if key in ("created_at", "root_path", "compiled_code", "compiled_sql", "primary_key"):
            doubt(f"it reads model.{key}, which only dbt knows")
        raise KeyError(key)


class _Config:
    """dbt's `config`."""

    # These do nothing, since the manifest already holds what they set.
    __call__ = set = staticmethod(nothing)

    def __init__(self, values: dict[str, Any]) -> None:
        self._values = values

    def get(self, name: str, default: Any = None, validator: Any = None) -> Any:
        value = self._values.get(name)
        return default if value is None else value

    def meta_get(self, name: str, default: Any = None, validator: Any = None) -> Any:
        return self.get("meta", {}).get(name, default)

    def require(self, name: str, validator: Any = None) -> Any:
        return _required(self._values, name)

    def meta_require(self, name: str, validator: Any = None) -> Any:
        return _required(self.get("meta", {}), name)


def _required(values: dict[str, Any], name: str) -> Any:
    if name not in values:
        raise RenderError(f"it requires the config '{name}', which is not set")
    return values[name]
