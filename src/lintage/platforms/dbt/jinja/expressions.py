"""Evaluating simple expressions, such as `ref('orders')`, without having Jinja compile them.

An expression is simple if it has only names, attributes, calls and literals. Python's parser reads
those as Jinja's does, in a fiftieth of the time.
"""

import ast
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from msgspec import Struct

from lintage.platforms.dbt.jinja.sandbox import Sandbox, paid_call

# Only tokens that the two languages share: no escape, string prefix or triple quote.
_SHARED_TOKENS = re.compile(
    r"""(?x) (?:
        [A-Za-z_][A-Za-z0-9_]*+ (?!['"])
      | [][(){},:=\ \t\r\n]++
      | '[^'\\\n\r\0]*+' (?!') | "[^"\\\n\r\0]*+" (?!")
      | [0-9]{1,18}+ (?:\.[0-9]++)? (?![\w.])
      | \. (?=[A-Za-z_])
    )++"""
)
_LONGEST = 100_000
_CONSTANTS = {"true": True, "false": False, "none": None}

_Evaluate = Callable[[Sandbox, Mapping[str, Any]], Any]


class Expression(Struct, frozen=True):
    evaluate: _Evaluate
    # The names that it looks up.
    names: frozenset[str]
    # The name that it calls, if the whole of it is a call to a name.
    function: str | None


class _NotSimple(Exception):
    pass


@lru_cache(maxsize=4096)
def simple_expression(code: str) -> Expression | None:
    if len(code) > _LONGEST or not _SHARED_TOKENS.fullmatch(code) or code.isspace():
        return None
    names: set[str] = set()
    try:
        # The brackets let it span lines, and leave a tuple without any of its own to Jinja.
        wrapper = ast.parse(f"[{code}]", mode="eval").body
        if not isinstance(wrapper, ast.List) or len(wrapper.elts) != 1 or _ends_in_comma(code):
            return None
        tree = wrapper.elts[0]
        evaluate = _evaluator(tree, names)
    except (SyntaxError, RecursionError, MemoryError, _NotSimple):
        return None
    called = tree.func if isinstance(tree, ast.Call) else None
    function = called.id if isinstance(called, ast.Name) else None
    return Expression(evaluate, frozenset(names), function)


def _ends_in_comma(code: str) -> bool:
    return code.rstrip().endswith(",")


def _evaluator(node: ast.expr | None, names: set[str]) -> _Evaluate:
    """A function that gives the node's value. The names that it looks up join `names`."""
    match node:
        case ast.Constant(value):
            return lambda sandbox, scope: value
        case ast.Name(name) if name in _CONSTANTS:
            return lambda sandbox, scope: _CONSTANTS[name]
        case ast.Name(name):
            names.add(name)
            return lambda sandbox, scope: _look_up(name, sandbox, scope)
        case ast.Attribute(owner_node, attribute):
            owner = _evaluator(owner_node, names)
            return lambda sandbox, scope: sandbox.getattr(owner(sandbox, scope), attribute)
        case ast.List(elements) | ast.Tuple(elements):
            items = [_evaluator(element, names) for element in elements]
            kind = list if isinstance(node, ast.List) else tuple
            return lambda sandbox, scope: kind([item(sandbox, scope) for item in items])
        case ast.Dict(keys, values):
            pairs = [
                (_evaluator(key, names), _evaluator(value, names))
                for key, value in zip(keys, values, strict=True)
            ]
            return lambda sandbox, scope: {
                key(sandbox, scope): value(sandbox, scope) for key, value in pairs
            }
        case ast.Call():
            return _call_evaluator(node, names)
    raise _NotSimple


def _call_evaluator(call: ast.Call, names: set[str]) -> _Evaluate:
    function = _evaluator(call.func, names)
    positional = [_evaluator(argument, names) for argument in call.args]
    named = {str(keyword.arg): _evaluator(keyword.value, names) for keyword in call.keywords}
    if len(named) < len(call.keywords):
        raise _NotSimple  # An argument is repeated, which is for Jinja to report.
    return lambda sandbox, scope: paid_call(
        function(sandbox, scope),
        *[argument(sandbox, scope) for argument in positional],
        **{name: argument(sandbox, scope) for name, argument in named.items()},
    )


def _look_up(name: str, sandbox: Sandbox, scope: Mapping[str, Any]) -> Any:
    try:
        return scope[name]
    except KeyError:
        return sandbox.undefined(name=name)
