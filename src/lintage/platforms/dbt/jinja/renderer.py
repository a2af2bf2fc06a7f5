"""Rendering one model, whatever goes wrong."""

import re
from collections.abc import Sequence

from jinja2 import TemplateSyntaxError

from lintage.lineage.inputs import Parent, Rendered
from lintage.platforms.dbt.jinja.compiler import Compiler
from lintage.platforms.dbt.jinja.context import Scope
from lintage.platforms.dbt.jinja.inputs import Library, Node
from lintage.platforms.dbt.jinja.limits import TIMED_OUT, RenderError, running
from lintage.platforms.dbt.jinja.macros import MacroIndex, Return
from lintage.platforms.dbt.jinja.variables import settle

_SNAPSHOT_TAGS = re.compile(r"\{%-?\s*(?:snapshot\s+\w+|endsnapshot)\s*-?%\}")
_LONGEST_REASON = 160


class Renderer:
    def __init__(self, library: Library) -> None:
        self._shared = library, MacroIndex(library), Compiler(library)

    def render(self, node: Node, parents: Sequence[Parent], own: Parent) -> Rendered:
        with running() as run:
            try:
                scope = Scope(*self._shared, node, parents, own)
                sql = scope.render(_SNAPSHOT_TAGS.sub("", node.code))
                sql = settle(scope.var, sql, scope.parents)
                sql.encode()  # Jinja's escapes can make half a character, which nothing can store.
            except ModuleNotFoundError:
                raise  # The fault is in the installation.
            except Exception as error:  # A template can make Python raise anything.
                # After a guess, an error is most likely the guess's doing.
                limited = isinstance(error, RenderError) and (
                    run.steps < 0 or str(error) == TIMED_OUT
                )
                return Rendered(None, _short((not limited and run.doubt) or _reason(error)))
            return Rendered(sql, run.doubt and _short(run.doubt))


def _reason(error: Exception) -> str:
    if isinstance(error, RenderError):
        return str(error)
    if isinstance(error, RecursionError):
        return "its Jinja nests too deeply"
    if isinstance(error, Return):
        return "it calls return() outside a macro"
    if isinstance(error, TemplateSyntaxError):
        return f"its Jinja is not valid: {error.message}"
    return f"its Jinja fails: {str(error) or type(error).__name__}"


def _short(reason: str) -> str:
    line = " ".join(reason.split()).rstrip(".").encode(errors="replace").decode()
    return line if len(line) <= _LONGEST_REASON else line[: _LONGEST_REASON - 3] + "..."
