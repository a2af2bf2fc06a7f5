"""Rendering one model, whatever goes wrong."""

import re
from collections.abc import Sequence

from lintage.lineage.inputs import Parent, Rendered
from lintage.platforms.dbt.jinja.compiler import SqlCompiler
from lintage.platforms.dbt.jinja.context import Scope
from lintage.platforms.dbt.jinja.inputs import Library, Node
from lintage.platforms.dbt.jinja.limits import running
from lintage.platforms.dbt.jinja.macros import MacroIndex
from lintage.platforms.dbt.jinja.reasons import failure_reason, one_line
from lintage.platforms.dbt.jinja.sandbox import Sandbox
from lintage.platforms.dbt.jinja.variables import resolve_unknown_vars

_SNAPSHOT_TAGS = re.compile(r"\{%-?\s*(?:snapshot\s+\w+|endsnapshot)\s*-?%\}")


class Renderer:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._index = MacroIndex(library)
        self._compiler = SqlCompiler(library.macro_code, Sandbox())

    def render(self, node: Node, parents: Sequence[Parent], this: Parent) -> Rendered:
        """The model's SQL, or why there is none. `this` is the model's own relation."""
        with running() as run:
            try:
                scope = Scope(self._library, self._index, self._compiler, node, parents, this)
                sql = scope.render(_SNAPSHOT_TAGS.sub("", node.code))
                sql = resolve_unknown_vars(scope.var, sql, scope.parents)
                sql.encode()  # Jinja's escapes can make half a character, which nothing can store.
            except ModuleNotFoundError:
                raise  # The fault is in the installation.
            except Exception as error:  # A template can make Python raise anything.
                return Rendered(None, failure_reason(error, run))
            return Rendered(sql, one_line(run.doubt) if run.doubt else None)
