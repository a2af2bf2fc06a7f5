"""Rendering one model, whatever goes wrong."""

import re
from collections.abc import Sequence

from jinja2 import TemplateSyntaxError

from lintage.lineage.inputs import Parent, Rendered
from lintage.platforms.dbt.jinja.compiler import Compiler
from lintage.platforms.dbt.jinja.context import Scope
from lintage.platforms.dbt.jinja.inputs import Library, Node
from lintage.platforms.dbt.jinja.limits import TIMED_OUT, RenderError, Run, running
from lintage.platforms.dbt.jinja.macros import MacroIndex, Return
from lintage.platforms.dbt.jinja.variables import resolve_unknown_vars

_SNAPSHOT_TAGS = re.compile(r"\{%-?\s*(?:snapshot\s+\w+|endsnapshot)\s*-?%\}")
_LONGEST_REASON = 160


class Renderer:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._index = MacroIndex(library)
        self._compiler = Compiler(library)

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
                return Rendered(None, _one_line(_reason(error, run)))
            return Rendered(sql, _one_line(run.doubt) if run.doubt else None)


def _reason(error: Exception, run: Run) -> str:
    """Why rendering failed, in the words that the user is given."""
    hit_limit = isinstance(error, RenderError) and (run.steps_left < 0 or str(error) == TIMED_OUT)
    if run.doubt and not hit_limit:
        return run.doubt  # After a guess, the guess is the likeliest cause of an error.
    if isinstance(error, RenderError):
        return str(error)
    if isinstance(error, RecursionError):
        return "its Jinja nests too deeply"
    if isinstance(error, Return):
        return "it calls return() outside a macro"
    if isinstance(error, TemplateSyntaxError):
        return f"its Jinja is not valid: {error.message}"
    return f"its Jinja fails: {str(error) or type(error).__name__}"


def _one_line(reason: str) -> str:
    """The reason as one short line that can be stored as UTF-8."""
    line = " ".join(reason.split()).rstrip(".").encode(errors="replace").decode()
    return line if len(line) <= _LONGEST_REASON else line[: _LONGEST_REASON - 3] + "..."
