"""Compiling each macro and template once, when it is first needed."""

from functools import lru_cache

from jinja2 import Template, nodes

from lintage.platforms.dbt.jinja.inputs import Library
from lintage.platforms.dbt.jinja.limits import RenderError
from lintage.platforms.dbt.jinja.sandbox import Sandbox

# Under its own name, a macro that calls itself would bypass what catches `return()`.
MACRO_NAME = "dbt_macro"


class Compiler:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._sandbox = Sandbox()
        self.macro = lru_cache(maxsize=None)(self._macro)
        self.template = lru_cache(maxsize=1024)(self._template)

    def _macro(self, unique_id: str) -> Template:
        tree = self._sandbox.read(self._library.macro_code(unique_id))
        name = unique_id.rpartition(".")[2]
        for node in tree.body:
            if isinstance(node, nodes.Macro) and node.name == name:
                node.name, tree.body = MACRO_NAME, [node]
                return self._sandbox.build(tree)
        raise RenderError(f"it calls the macro '{name}', whose code the manifest lacks")

    def _template(self, code: str) -> Template:
        tree = self._sandbox.read(code)
        if "config" in code:
            _drop_config(tree)
        if "env_var" in code:
            _drop_unread(tree)
        return self._sandbox.build(tree)


def _drop_config(tree: nodes.Template) -> None:
    """`config()` writes no SQL, so what only it reads must raise no doubt."""
    for output in list(tree.find_all(nodes.Output)):
        output.nodes = [
            nodes.TemplateData("") if _calls(it, "config") else it for it in output.nodes
        ]


def _drop_unread(tree: nodes.Template) -> None:
    """An environment variable may have been put in a name for `config()` alone."""
    read = {it.name for it in tree.find_all(nodes.Name) if it.ctx == "load"}
    tree.body = [
        it
        for it in tree.body
        if not (isinstance(it, nodes.Assign) and _calls(it.node, "env_var"))
        or not isinstance(it.target, nodes.Name)
        or it.target.name in read
    ]


def _calls(node: nodes.Node, function: str) -> bool:
    return isinstance(node, nodes.Call) and node.node == nodes.Name(function, "load")
