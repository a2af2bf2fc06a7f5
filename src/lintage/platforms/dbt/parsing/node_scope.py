"""Running a node's template for its calls to `ref`, `source` and `config`, and not for its SQL."""

from collections.abc import Callable
from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any

from jinja2 import Template, TemplateAssertionError, TemplateSyntaxError, Undefined

from lintage.platforms.dbt.jinja.functions import nothing
from lintage.platforms.dbt.jinja.limits import Raised, RenderError, current, doubt, weighed
from lintage.platforms.dbt.jinja.macros import BoundMacro
from lintage.platforms.dbt.jinja.relations import Columns, Relation, Relations, quote
from lintage.platforms.dbt.parsing.defaults import HOOK_ALIASES
from lintage.platforms.dbt.parsing.engine import Engine, Lenient
from lintage.platforms.dbt.parsing.records import Ref, plain
from lintage.platforms.dbt.parsing.scopes import ParseScope


class NodeScope(ParseScope):
    """`describe` gives the node as templates see it. Few of them ask.

    Unless `overridable`, a macro named `ref` or `source` does not take the place of dbt's own.
    """

    def __init__(
        self,
        engine: Engine,
        package: str,
        name: str,
        describe: Callable[[], dict[str, Any]],
        *,
        overridable: bool = True,
    ) -> None:
        super().__init__(engine, engine.code, package)
        if not overridable:
            self._names |= {name: self._provide(name) for name in ("ref", "source")}
        self._name = name
        self._describe = describe
        # What the template did. The dicts are ordered sets.
        self.refs: dict[Ref, None] = {}
        self.configs: list[dict[str, Any]] = []
        self.called: dict[str, None] = {}

    def run(self, code: str) -> None:
        for _ in self._pieces(self._outline(code, keep_text=False)):
            pass

    def run_whole(self, template: Template) -> None:
        """Slower than `run`, but an error can be traced to its line."""
        for _ in template.root_render_func(self._context(template)):
            pass

    def builtin(self, name: str) -> Any:
        return self._provide(name)

    def _provide(self, name: str) -> Any:
        match name:
            case "ref" | "function" | "metric":
                return partial(self._ref, name)
            case "source":
                return self._source
            case "config":
                return _Config(self._configure)
            case "this":
                return self._this
            case "model":
                return self._model
            case "schema" | "database":
                return getattr(self._this, name)
            case "adapter":
                return _Adapter(self._facts.engine, self._dispatch_if_known)
            case "api":
                engine = self._facts.engine
                return SimpleNamespace(Relation=Relations(engine), Column=Columns(engine))
            case "graph":
                return {}
            case "load_result" | "store_result" | "store_raw_result":
                return _no_result
        return super()._provide(name)

    @cached_property
    def _this(self) -> Relation:
        target = self._facts.use("target")
        return Relation(self._facts.engine, [target["database"], target["schema"], self._name])

    @cached_property
    def _model(self) -> "Node":
        return Node(self._describe())

    def _load(self, unique_id: str) -> Callable[..., Any]:
        if current.get().depth <= 1:
            self.called[unique_id] = None
        try:
            return super()._load(unique_id)
        except TemplateSyntaxError as error:
            _, package, name = unique_id.split(".", 2)
            if package != self._facts.root or isinstance(error, TemplateAssertionError):
                raise Raised(f"the macro '{name}' is not valid: {error.message}") from None
            # The mistake is reported in the macro's own file, and not in each caller's.
            return Lenient(name=name)

    def _dispatch_if_known(self, name: str, namespace: str | None) -> BoundMacro | Lenient:
        try:
            return self._dispatch(name, namespace)
        except RenderError:
            return Lenient(name=name)  # It may be an adapter's, or in a package that is absent.

    def _ref(
        self, kind: str, *names: Any, version: Any = None, v: Any = None, **_: Any
    ) -> Relation:
        if len(names) not in (1, 2):
            raise Raised(f"{kind}() takes a name, or a package and a name")
        *package, name = (_checked_name(kind, name) for name in names)
        version = version or v
        within = package[0] if package else None
        self.refs[Ref(kind, name, within, str(version) if version else None)] = None
        return self._this  # As in dbt, which does not know yet where the parent is.

    def _source(self, *names: Any) -> Relation:
        if len(names) != 2:
            raise Raised("source() takes the names of a source and of its table")
        source, table = (_checked_name("source", name) for name in names)
        self.refs[Ref("source", table, source)] = None
        return self._this

    def _configure(self, settings: dict[str, Any]) -> None:
        self.configs.append(
            {
                HOOK_ALIASES.get(key, key): plain(value)
                for key, value in weighed(settings).items()
                if not _is_unknown(key, value)
            }
        )


class Node(dict[str, Any]):
    """dbt's `model`. It is no plain dict, so that reading a field which it lacks raises doubt."""


def _checked_name(function: str, name: Any) -> str:
    if not isinstance(name, str):
        raise Raised(f"{function}() is given something that is not text")
    return str(plain(name))


def _is_unknown(key: str, value: Any) -> bool:
    if isinstance(value, Undefined):
        doubt(f"it sets {key} from '{value._undefined_name}', which is not defined")
    return isinstance(value, Undefined)


def _no_result(*args: Any, **kwargs: Any) -> None:
    return None


class _Config:
    """dbt's `config`, which has nothing to tell until the project has been read."""

    get = require = meta_get = meta_require = staticmethod(nothing)
    persist_relation_docs = persist_column_docs = staticmethod(_no_result)

    def __init__(self, configure: Callable[[dict[str, Any]], None]) -> None:
        self._configure = configure

    def __call__(self, /, *args: Any, **settings: Any) -> str:
        if len(args) == 1 and not settings and isinstance(args[0], dict):
            settings = args[0]
        elif args or not settings:
            raise Raised("config() takes named settings, or one mapping of them")
        self._configure(settings)
        return ""

    def set(self, name: str, value: Any) -> str:
        return self({name: value})


class _Adapter:
    """dbt's `adapter`, which answers as if the warehouse were empty."""

    get_relation = check_schema_exists = drop_relation = staticmethod(_no_result)
    create_schema = drop_schema = commit = staticmethod(_no_result)

    def __init__(self, engine: str, dispatch: Callable[[str, str | None], Any]) -> None:
        self._engine = engine
        self._dispatch = dispatch
        self.Relation = Relations(engine)
        self.Column = Columns(engine)

    def type(self) -> str:
        return self._engine

    def quote(self, identifier: object) -> str:
        return quote(self._engine, identifier)

    def dispatch(self, macro_name: str, macro_namespace: str | None = None) -> Any:
        return self._dispatch(macro_name, macro_namespace)

    def get_columns_in_relation(self, *args: Any, **kwargs: Any) -> list[Any]:
        return []

    get_missing_columns = list_relations_without_caching = get_columns_in_relation
