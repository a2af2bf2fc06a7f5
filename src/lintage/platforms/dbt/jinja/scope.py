"""Running a template among a project's macros. A subclass adds the names that dbt provides."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from jinja2 import Template

from lintage.platforms.dbt.jinja.compiler import Compiler
from lintage.platforms.dbt.jinja.expressions import Expression
from lintage.platforms.dbt.jinja.functions import FUNCTIONS
from lintage.platforms.dbt.jinja.limits import MAX_CODE, RenderError, allow, deeper, spend, weighed
from lintage.platforms.dbt.jinja.macros import MACRO_NAME, BoundMacro, MacroIndex
from lintage.platforms.dbt.jinja.outline import PASSAGE, Outline, Passage, outline

_STEPS_TO_LOAD_MACRO = 50
_STEPS_TO_COMPILE_CHARACTER = 50  # Compiling costs far more than running.


class MacroScope(Mapping[str, Any]):
    """Looks a name up in dbt's order: macros, then packages, then what dbt provides."""

    def __init__(self, index: MacroIndex, compiler: Compiler, package: str) -> None:
        self._index = index
        self._compiler = compiler
        self._package = package
        self._macros: dict[str, Callable[..., Any]] = {}
        self._names: dict[str, Any] = {}

    def render(self, code: str) -> str:
        return joined(self._pieces(self._outline(code, keep_text=True)))

    def __getitem__(self, name: str) -> Any:
        if name not in self._names:
            self._names[name] = self._look_up(name)
        return self._names[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def _provide(self, name: str) -> Any:
        """What dbt provides under this name. It raises KeyError for any other."""
        match name:
            case "builtins":
                return Names(self._provide)
            case "context":
                return Names(self.__getitem__)
            case "render":
                return self._render_made
        return FUNCTIONS[name]

    def _outline(self, code: str, *, keep_text: bool) -> Outline:
        if len(code) > MAX_CODE:
            raise RenderError(f"it has a template of more than {MAX_CODE:,} characters")
        return outline(code, keep_text=keep_text)

    def _pieces(self, outlined: Outline) -> Iterator[Any]:
        if outlined.skeleton is None:
            return self._values_in(outlined.passages[0])
        template = self._compiler.template(outlined.skeleton)
        context = self._context(template)
        context.vars[PASSAGE] = lambda number: joined(self._values_in(outlined.passages[number]))
        return template.root_render_func(context)

    def _values_in(self, passage: Passage) -> Iterator[Any]:
        for part in passage:
            yield part if isinstance(part, str) else weighed(self._evaluate(part))

    def _evaluate(self, expression: Expression) -> Any:
        return expression.evaluate(self._compiler.sandbox, self)

    def _context(self, template: Template) -> Any:
        # Shared, since Jinja would otherwise copy it, and so look up every name.
        return template.new_context(self, shared=True)  # type: ignore[arg-type]

    def _look_up(self, name: str) -> Any:
        if unique_id := self._index.find(name, self._package, self._index.project, "dbt"):
            return BoundMacro(unique_id, self._load)
        if name in self._index.packages:
            return Names(partial(self._macro_of, name))
        return self._provide(name)

    def _macro_of(self, package: str, name: str) -> BoundMacro:
        if unique_id := self._index.find(name, package):
            return BoundMacro(unique_id, self._load)
        raise KeyError(name)

    def _load(self, unique_id: str) -> Callable[..., Any]:
        if unique_id not in self._macros:
            spend(_STEPS_TO_LOAD_MACRO)
            template = self._compiler.macro(unique_id)
            context = self._context(template)
            list(template.root_render_func(context))  # Running the template defines the macro.
            self._macros[unique_id] = context.vars[MACRO_NAME]
        return self._macros[unique_id]

    def _dispatch(self, name: str, namespace: str | None) -> BoundMacro:
        return BoundMacro(self._index.dispatch(name, namespace, self._package), self._load)

    def _render_made(self, code: str) -> str:
        """dbt's `render()`, for code that a template made itself."""
        spend(len(code) * _STEPS_TO_COMPILE_CHARACTER if "{" in code else 0)
        with deeper():
            return self.render(code)


class Names:
    """A package's macros, or `context`. Unlike a dict, it has no methods to hide a name."""

    def __init__(self, look_up: Callable[[str], Any]) -> None:
        self._look_up = look_up

    def __getitem__(self, name: str) -> Any:
        if not isinstance(name, str):
            raise TypeError("only a name can be looked up")
        return self._look_up(name)

    def __contains__(self, name: str) -> bool:
        return self.get(name, self) is not self

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default


def joined(pieces: Iterator[Any]) -> str:
    texts = []
    size = 0
    for text in map(str, pieces):
        texts.append(text)
        size += len(text)
        allow(size)
    return "".join(texts)
