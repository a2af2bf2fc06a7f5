"""The names that templates can use while a project is read, when no query is run."""

import re
from collections.abc import Iterator
from typing import Any

from lintage.platforms.dbt.jinja.compiler import Compiler
from lintage.platforms.dbt.jinja.functions import Guessed
from lintage.platforms.dbt.jinja.limits import Raised, deeper, doubt
from lintage.platforms.dbt.jinja.scope import MacroScope, joined
from lintage.platforms.dbt.jinja.tags import has_tags
from lintage.platforms.dbt.jinja.var import Var
from lintage.platforms.dbt.packages import file_vars
from lintage.platforms.dbt.parsing.engine import Engine
from lintage.platforms.dbt.parsing.records import plain

# Jinja works out an expression with no name in it as it compiles, and then gives only its text.
_KEEPS_TYPE = re.compile(r"\b(?!(?:[Tt]rue|[Ff]alse|[Nn]one)\b)[A-Za-z_]")
_FLAGS = {"WHICH": "parse", "FULL_REFRESH": False, "EMPTY": False, "STORE_FAILURES": False}


class Target(dict[str, Any]):
    """dbt's `target`. It is no plain dict, so that reading a field which it lacks raises doubt."""


class ParseScope(MacroScope):
    """What SQL and YAML can both use."""

    def __init__(self, engine: Engine, compiler: Compiler, package: str) -> None:
        super().__init__(engine.index, compiler, package)
        self._engine = engine
        self._facts = engine.facts

    def native(self, code: str, compiler: Compiler) -> Any:
        """Render a value. One that is a single expression keeps its type."""
        outlined = self._outline(code, keep_text=True)
        pieces: Iterator[Any]
        if outlined.skeleton is None:
            pieces = self._pieces(outlined)
        else:
            template = compiler.template(code)
            pieces = template.root_render_func(self._context(template))
        first = next(pieces, "")
        second = next(pieces, None)
        if second is not None:
            return joined(iter([first, second])) + joined(pieces)
        if isinstance(first, str) or _KEEPS_TYPE.search(code):
            return first
        return str(first)

    def _provide(self, name: str) -> Any:
        match name:
            case "env_var":
                return self._env_var
            case "var":
                self._facts.use("vars")
                values = self._vars()
                return Var(values.__contains__, values.get, self._var_text, self._missing_var)
            case "target":
                return Target(self._facts.use("target"))
            case "project_name":
                return self._facts.root
            case "execute":
                return False
            case "flags":
                return Guessed("flags", _FLAGS, {})
            case "run_started_at":
                return self._facts.use("today")
            case "selected_resources":
                return []
        return super()._provide(name)

    def _vars(self) -> dict[str, Any]:
        return self._vars_seen_by(self._package)

    def _vars_seen_by(self, package: str) -> dict[str, Any]:
        variables = self._facts.variables
        return self._facts.remembered(("vars", package), lambda: variables.seen_by(package))

    def _var_text(self, text: str) -> str:
        if not has_tags(text):
            return text
        with deeper():
            return self.render(text)

    def _missing_var(self, name: str) -> Any:
        return None

    def _env_var(self, var: str, default: Any = None) -> Any:
        value = self._facts.env(var)
        if value is None and default is None:
            self._facts.note_unset(f"env {var}")
            doubt(f"it reads the environment variable {var}, which is not set")
            return var
        return default if value is None else value


class ValueScope(ParseScope):
    """For values in YAML, which cannot call macros."""

    def __init__(self, engine: Engine, package: str) -> None:
        super().__init__(engine, engine.values, package)
        # Whether a value has had to do without a variable that is not set.
        self.is_guessing = False

    def value(self, text: str) -> Any:
        """The text's value. It raises a `Fault` if there is none."""
        if not has_tags(text):
            return text.replace("\r\n", "\n").removesuffix("\n")
        with self._engine.attempt() as run:
            value = plain(self.native(text, self._compiler))
            self.is_guessing |= run.doubt is not None
            return value

    def _look_up(self, name: str) -> Any:
        return self._doc if name == "doc" else self._provide(name)

    def _var_text(self, text: str) -> str:
        return text

    def _missing_var(self, name: str) -> Any:
        self._facts.note_unset(f"var {name}")
        doubt(f"it reads the var '{name}', which is not set")
        return name

    def _doc(self, *names: str) -> str:
        *package, name = names
        by_package = self._facts.use(f"doc {name}") or {}
        for candidate in package or (self._facts.root, self._package, *by_package):
            if candidate in by_package:
                return str(by_package[candidate])
        if self._facts.packages.may_lack_nodes:
            return f"{{{{ doc({name!r}) }}}}"
        raise Raised(f"there is no docs block named '{name}'")


class DescriptionScope(ValueScope):
    """For descriptions, which see the root project's vars whatever package they are in."""

    def description(self, text: str | None) -> str:
        if not text or not has_tags(text):
            return text or ""
        with self._engine.attempt():
            return self.render(text)

    def _vars(self) -> dict[str, Any]:
        return self._vars_seen_by(self._facts.root)


class ProjectScope(ValueScope):
    """For dbt_project.yml, which cannot read the vars that it sets."""

    def _vars(self) -> dict[str, Any]:
        facts = self._facts
        if self._package != facts.root:
            return {}
        in_file = facts.remembered("vars file", lambda: file_vars(facts.packages.root))
        return in_file | facts.variables.command_line
