"""The calls to `dbt.ref`, `dbt.source` and `dbt.config` in a Python model, which is never run."""

import ast
import warnings
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

_FUNCTIONS = ("ref", "source", "config")


class DbtCall(Struct):
    function: str
    arguments: list[Any]
    named: dict[str, Any]


def dbt_calls(code: str) -> Iterator[DbtCall]:
    """It raises SyntaxError, with a line, for code that dbt would refuse."""
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(code)
    calls = [
        (node, node.func.attr)
        for node in ast.walk(tree)
        if isinstance(node, ast.Call)
        and isinstance(node.func, ast.Attribute)
        and node.func.attr in _FUNCTIONS
        and isinstance(node.func.value, ast.Name)
        and node.func.value.id == "dbt"
    ]
    for call, function in sorted(calls, key=lambda found: (found[0].lineno, found[0].col_offset)):
        try:
            arguments = [ast.literal_eval(argument) for argument in call.args]
            named = {str(word.arg): ast.literal_eval(word.value) for word in call.keywords}
        except (ValueError, TypeError):
            error = SyntaxError(f"dbt.{function}() takes only literal values")
            error.lineno = call.lineno
            raise error from None
        yield DbtCall(function, arguments, named)
