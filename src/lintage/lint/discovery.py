"""Finding the rules and filters in modules, and importing a team's own."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module, invalidate_caches
from types import ModuleType

from msgspec import Struct

from lintage.errors import LintageError
from lintage.files import short_path
from lintage.lint.rule import Rule, RuleDefinition
from lintage.lint.rule_filter import RuleFilter


class Found(Struct):
    rules: dict[str, RuleDefinition] = {}
    filters: dict[str, RuleFilter] = {}

    def collect(self, module: ModuleType) -> "Found":
        """Add what the module defines. What it merely imports belongs to another module."""
        for _, value in sorted(vars(module).items()):
            source = value.function if isinstance(value, RuleDefinition) else value
            if getattr(source, "__module__", None) != module.__name__:
                continue
            if isinstance(value, type):
                if issubclass(value, Rule) and hasattr(value, "evaluate"):
                    value = value.define()
                elif issubclass(value, RuleFilter):
                    value = value()
            if isinstance(value, RuleFilter):
                self.filters[value.name] = value
            elif isinstance(value, RuleDefinition):
                earlier = self.rules.setdefault(value.name, value)
                if (earlier.function, earlier.rule_class) != (value.function, value.rule_class):
                    raise LintageError(f"two rules are named '{value.name}'. Rename one.")
        return self


@contextmanager
def importing_from(
    folders: Iterable[str], namespaces: Iterable[str]
) -> Iterator[Callable[[Mapping[str, ModuleType]], None]]:
    """Let `namespaces` be imported afresh from `folders`, and leave no trace afterwards.

    One process may lint several projects, each with a `lintage_rules` of its own. The block is
    given a function that puts stand-in modules in the place of installed ones.
    """
    roots = {name.partition(".")[0] for name in namespaces} - {"lintage"}

    def take(tops: set[str]) -> dict[str, ModuleType]:
        names = [name for name in sys.modules if name.partition(".")[0] in tops]
        return {name: sys.modules.pop(name) for name in names}

    def provide(stand_ins: Mapping[str, ModuleType]) -> None:
        tops = {name.partition(".")[0] for name in stand_ins}
        set_aside.update(take(tops))
        roots.update(tops)
        sys.modules.update(stand_ins)

    set_aside, path, dont_write_bytecode = take(roots), sys.path[:], sys.dont_write_bytecode
    sys.path += dict.fromkeys(map(os.path.abspath, folders))
    sys.dont_write_bytecode = True
    invalidate_caches()
    try:
        yield provide
    finally:
        take(roots)
        sys.modules.update(set_aside)
        sys.path[:], sys.dont_write_bytecode = path, dont_write_bytecode


def exists(namespace: str) -> bool:
    """Whether a top-level module or package could be imported. It is not run."""
    return any(finder.find_spec(namespace, None) for finder in sys.meta_path)


def load_namespaces(namespaces: Iterable[str]) -> Found:
    found = Found()
    for namespace in dict.fromkeys(namespaces):
        with _blaming(namespace):
            root = import_module(namespace)
        for name in (namespace, *_modules_below(root)):
            with _blaming(name):
                found.collect(import_module(name))
    return found


def describe_exception(error: BaseException) -> str:
    """The exception, and the last line of the team's own code that it passed through."""
    import sysconfig
    import traceback

    ours = os.path.dirname(os.path.dirname(__file__)) + os.sep
    theirs = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((ours, "<", sysconfig.get_path("stdlib")))
    ]
    place = f" ({short_path(theirs[-1].filename)}, line {theirs[-1].lineno})" if theirs else ""
    return f"{type(error).__name__}: {error}{place}"


def _modules_below(package: ModuleType) -> list[str]:
    """Every module in a package. Unlike pkgutil, this enters folders with no __init__.py."""
    names = set()
    for top in getattr(package, "__path__", ()):
        for folder, folders, files in os.walk(top):
            folders[:] = [name for name in folders if "." not in name]
            parts = os.path.relpath(folder, top).split(os.sep) if folder != top else []
            for stem, suffix in map(os.path.splitext, files):
                if suffix == ".py" and "." not in stem and stem != "__main__":
                    names.add(".".join([package.__name__, *parts, stem]).removesuffix(".__init__"))
    return sorted(names - {package.__name__})


@contextmanager
def _blaming(module: str) -> Iterator[None]:
    try:
        yield
    except LintageError:
        raise
    except (Exception, SystemExit) as error:
        cause = describe_exception(error)
        raise LintageError(f"the rules in '{module}' failed to import: {cause}") from error
