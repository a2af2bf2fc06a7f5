"""Compiling each macro and template once, when it is first needed."""

from collections.abc import Callable
from functools import lru_cache

from jinja2 import Template, nodes

from lintage.platforms.dbt.jinja.blocks import as_macro
from lintage.platforms.dbt.jinja.limits import RenderError
from lintage.platforms.dbt.jinja.macros import MACRO_NAME
from lintage.platforms.dbt.jinja.sandbox import Sandbox


class Compiler:
    def __init__(self, macro_code: Callable[[str], str], sandbox: Sandbox) -> None:
        self._macro_code = macro_code
        self.sandbox = sandbox
        self.macro = lru_cache(maxsize=None)(self._macro)
        self.template = lru_cache(maxsize=1024)(self._template)

    def _macro(self, unique_id: str) -> Template:
        tree = self.sandbox.read(as_macro(self._macro_code(unique_id).lstrip()))
        name = unique_id.rpartition(".")[2]
        for node in tree.body:
            if isinstance(node, nodes.Macro) and node.name == name:
                node.name = MACRO_NAME
                tree.body = [node]
                template = self.sandbox.build(tree)
                template.name = unique_id  # So that a doubt can say where it was raised.
                return template
        raise RenderError(f"it calls the macro '{name}', whose code the manifest lacks")

    def _template(self, code: str) -> Template:
        return self.sandbox.build(self._read(code))

    def _read(self, code: str) -> nodes.Template:
        return self.sandbox.read(code)


class SqlCompiler(Compiler):
    """Leaves out what writes no SQL."""

    def _read(self, code: str) -> nodes.Template:
        tree = super()._read(code)
        if "config" in code:
            _drop_config(tree)
        if "env_var" in code:
            _drop_unused_env_vars(tree)
        return tree


def _drop_config(tree: nodes.Template) -> None:
    """Remove calls to `config()`. They write no SQL, so their arguments must raise no doubt."""
    for output in list(tree.find_all(nodes.Output)):
        output.nodes = [
            nodes.TemplateData("") if _calls(node, "config") else node for node in output.nodes
        ]


def _drop_unused_env_vars(tree: nodes.Template) -> None:
    """Remove each `set name = env_var(...)` that nothing reads, as when only `config()` did."""
    used = {node.name for node in tree.find_all(nodes.Name) if node.ctx == "load"}
    tree.body = [node for node in tree.body if not _sets_unused_env_var(node, used)]


def _sets_unused_env_var(node: nodes.Node, used: set[str]) -> bool:
    return (
        isinstance(node, nodes.Assign)
        and _calls(node.node, "env_var")
        and isinstance(node.target, nodes.Name)
        and node.target.name not in used
    )


def _calls(node: nodes.Node, function: str) -> bool:
    return isinstance(node, nodes.Call) and node.node == nodes.Name(function, "load")
