"""The names that a model and its macros can use. Each model gets its own."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import msgspec
from jinja2 import Template

from lintage.lineage.inputs import Parent
from lintage.platforms.dbt.jinja.adapter import Adapter
from lintage.platforms.dbt.jinja.compiler import MACRO_NAME, Compiler
from lintage.platforms.dbt.jinja.functions import FUNCTIONS, Guessed, nothing
from lintage.platforms.dbt.jinja.inputs import Library, Node
from lintage.platforms.dbt.jinja.limits import RenderError, allow, deeper, doubt, spend
from lintage.platforms.dbt.jinja.macros import BoundMacro, MacroIndex
from lintage.platforms.dbt.jinja.parents import Parents
from lintage.platforms.dbt.jinja.plain import Call, split
from lintage.platforms.dbt.jinja.relations import relation_of
from lintage.platforms.dbt.jinja.variables import Var

_GRAPH_KEYS = ("nodes", "sources", "exposures", "metrics", "groups", "semantic_models")
_STEPS_TO_LOAD_MACRO = 50
_STEPS_TO_COMPILE_CHARACTER = 50  # Compiling costs far more than running.


class Scope(Mapping[str, Any]):
    """Looks a name up in dbt's order: macros, then packages, then what dbt provides."""

    def __init__(
        self,
        library: Library,
        index: MacroIndex,
        compiler: Compiler,
        node: Node,
        parents: Sequence[Parent],
        this: Parent,
    ) -> None:
        self._library = library
        self._index = index
        self._compiler = compiler
        self._node = node
        self._this = this
        self.parents = Parents(library, node, parents)
        self.var = Var(library, node.package, self.render)
        self._macros: dict[str, Callable[..., Any]] = {}
        self._names: dict[str, Any] = {"is_incremental": lambda: node.incremental}

    def render(self, code: str) -> str:
        pieces = []
        size = 0
        for part in split(code):
            for piece in self._pieces(part):
                pieces.append(piece)
                size += len(piece)
                allow(size)
        return "".join(pieces)

    def __getitem__(self, name: str) -> Any:
        if name not in self._names:
            self._names[name] = self._look_up(name)
        return self._names[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def _pieces(self, part: "str | Call") -> Iterator[str]:
        if isinstance(part, str):
            yield part
        elif part.function and not self._macro_id(part.function):
            # A literal `ref` or `source` that no macro overrides needs no compiling.
            yield str(getattr(self.parents, part.function)(*part.arguments))
        else:
            template = self._compiler.template(part.code)
            yield from template.root_render_func(self._context(template))

    def _context(self, template: Template) -> Any:
        # Shared, since Jinja would otherwise copy it, and so look up every name.
        return template.new_context(self, shared=True)  # type: ignore[arg-type]

    def _macro_id(self, name: str) -> str | None:
        return self._index.find(name, self._node.package, self._library.project, "dbt")

    def _look_up(self, name: str) -> Any:
        if unique_id := self._macro_id(name):
            return BoundMacro(unique_id, self._load)
        if name in self._index.packages:
            ids = self._index.packages[name]
            return _Names(ids, lambda macro: BoundMacro(ids[macro], self._load))
        return FUNCTIONS[name] if name in FUNCTIONS else self._provided[name]

    def _load(self, unique_id: str) -> Callable[..., Any]:
        if unique_id not in self._macros:
            spend(_STEPS_TO_LOAD_MACRO)
            template = self._compiler.macro(unique_id)
            context = self._context(template)
            list(template.root_render_func(context))  # Running the template defines the macro.
            self._macros[unique_id] = context.vars[MACRO_NAME]
        return self._macros[unique_id]

    def _dispatch(self, name: str, namespace: str | None) -> BoundMacro:
        return BoundMacro(self._index.dispatch(name, namespace, self._node.package), self._load)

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

        provided = {
            "ref": self.parents.ref,
            "source": self.parents.source,
            "var": self.var,
            "render": self._render_made,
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
        return provided | {
            "builtins": FUNCTIONS | provided,
            "context": _Names(self, self.__getitem__),
        }

    def _render_made(self, code: str) -> str:
        """dbt's `render()`, for code that a template made itself."""
        spend(len(code) * _STEPS_TO_COMPILE_CHARACTER if "{" in code else 0)
        with deeper():
            return self.render(code)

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


class _Names:
    """A package's macros, or `context`. Unlike a dict, it has no methods to hide a name."""

    def __init__(self, names: Container[str], look_up: Callable[[str], Any]) -> None:
        self._names = names
        self._look_up = look_up

    def __getitem__(self, name: str) -> Any:
        return self._look_up(name)

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self._names else default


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
