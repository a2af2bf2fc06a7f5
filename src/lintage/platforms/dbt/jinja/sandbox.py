"""Jinja's sandbox, with every way to do work charged to the model's allowance."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial, wraps
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

from jinja2 import Template, Undefined, nodes, pass_context
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import SandboxedEnvironment, SandboxedFormatter

from lintage.platforms.dbt.jinja import growth
from lintage.platforms.dbt.jinja.functions import FILTERS
from lintage.platforms.dbt.jinja.limits import (
    MAX_CODE,
    RenderError,
    allow,
    deeper,
    spend,
    weigh,
    weighed,
)
from lintage.platforms.dbt.jinja.macros import BoundMacro
from lintage.platforms.dbt.jinja.metering import SPEND, WEIGH, Meter
from lintage.platforms.dbt.jinja.modules import CLOCK, read_clock

# One gives a new answer each time; the others are for web pages, and hard to bound.
_NO_FILTERS = {"random", "urlize", "wordwrap", "striptags", "xmlattr", "pprint"}
# These cost the same however large their subject is.
_CHEAP_FILTERS = {"length", "count", "default", "d", "first", "last", "attr"}
_CHEAP_METHODS = {"append", "add", "get", "items", "keys", "values", "update", "setdefault"}
_COMPARING_TESTS = "in == eq equalto != ne > gt greaterthan >= ge < lt lessthan <= le lower upper"
_DIVIDING_TESTS = ("odd", "even", "divisibleby")


class Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset({"+", "-", "*", "**", "%"})

    def __init__(self, **options: Any) -> None:
        # What needs the context is never worked out while compiling, where nothing is charged.
        super().__init__(
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
            optimized=False,
            finalize=pass_context(lambda _, value: weighed(value)),
            **options,
        )
        self.filters = {
            name: function if name in _CHEAP_FILTERS else _metered(name, function)
            for name, function in {**self.filters, **FILTERS}.items()
            if name not in _NO_FILTERS
        }
        self.filters |= {SPEND: spend, WEIGH: weighed}
        tests: dict[str, Any] = self.tests
        for name in _COMPARING_TESTS.split():
            tests[name] = _metered(name, tests[name])
        for name in _DIVIDING_TESTS:
            tests[name] = partial(_of_numbers, tests[name])

    def read(self, code: str) -> nodes.Template:
        if len(code) > MAX_CODE:
            raise RenderError(f"it has a template of more than {MAX_CODE:,} characters")
        return self.parse(code)

    def build(self, tree: nodes.Template) -> Template:
        return self.from_string(Meter().visit(tree))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        growth.check_operator(operator, left, right)
        return _result(self.binop_table[operator](left, right))

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        return context.call(_paid_call, function, *args, **kwargs)

    def getattr(self, obj: Any, attribute: str) -> Any:
        if attribute in CLOCK and issubclass(obj if isinstance(obj, type) else type(obj), date):
            return partial(read_clock, obj, attribute)
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        weigh(argument)
        if isinstance(argument, str) and isinstance(obj, date | type):
            return self.getattr(obj, argument)
        return super().getitem(obj, argument)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # Jinja's own checks are slow, and matter only for what is not plain data.
        if type(obj) in (str, list, dict):
            return not attr.startswith("_") and attr not in ("translate", "encode")
        return attr not in ("translate", "encode") and super().is_safe_attribute(obj, attr, value)

    def wrap_str_format(self, value: Any) -> Callable[..., str] | None:
        if not isinstance(value, BuiltinMethodType | MethodType):
            return None
        pattern = value.__self__
        if not isinstance(pattern, str) or value.__name__ not in ("format", "format_map"):
            return None
        if value.__name__ == "format_map":
            return lambda names: _Formatter(self).vformat(weighed(pattern), (), names)
        return lambda *args, **kwargs: _Formatter(self).vformat(weighed(pattern), args, kwargs)


class _Formatter(SandboxedFormatter):
    _size = 0

    def format_field(self, value: Any, format_spec: str) -> str:
        growth.check_widths(re.findall(r"\d+", format_spec))
        text = format(value, format_spec)
        self._size += weigh(text)
        allow(self._size)
        return text


def _paid_call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    spend(5 + len(args) + len(kwargs))
    if isinstance(function, BoundMacro | Macro | LoopContext):
        with deeper():
            return function(*args, **kwargs)
    return _call(function, *args, **kwargs)


def _call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    if isinstance(function, Undefined):
        return function()
    name, subject = getattr(function, "__name__", ""), getattr(function, "__self__", None)
    args = tuple(map(_argument, args))
    kwargs = {key: _argument(it) for key, it in kwargs.items()}
    if name in _CHEAP_METHODS:
        return function(*args, **kwargs)
    weigh(subject)
    if name == "join" and args:
        growth.check_call(name, args[0], [subject], {})
    elif name in growth.GROWING and isinstance(subject, str | bytes | int | date):
        growth.check_call(name, subject, args, kwargs)
    return _result(function(*args, **kwargs))


def _argument(value: Any) -> Any:
    if isinstance(value, BuiltinMethodType | MethodType | FunctionType):
        return partial(_call, value)  # Python may call it back, as it does a sort's key.
    return weighed(list(value) if _is_lazy(value) else value)


def _metered(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    at = int(hasattr(function, "jinja_pass_arg"))

    @wraps(function)
    def metered(*args: Any, **kwargs: Any) -> Any:
        subject = _argument(args[at])
        rest = args[at + 1 :]
        for value in (*rest, *kwargs.values()):
            weigh(value)
        spend(len(subject) if isinstance(subject, str) and name in _BY_CHARACTER else 2)
        if name in growth.GROWING:
            growth.check_call(name, subject, rest, kwargs)
        return _result(function(*args[:at], subject, *rest, **kwargs))

    return metered


# These go through a text in Python, one character at a time.
_BY_CHARACTER = frozenset(
    {"map", "select", "reject", "selectattr", "rejectattr", "unique", "sort", "groupby"}
    | {"min", "max", "batch", "join", "title", "urlencode", "wordcount"}
)


def _of_numbers(test: Callable[..., bool], value: Any, *args: Any, **kwargs: Any) -> bool:
    # On text, the test's `%` would be a format.
    return not isinstance(value, str | bytes) and test(value, *args, **kwargs)


def _is_lazy(value: Any) -> bool:
    return hasattr(type(value), "__next__") and not isinstance(value, LoopContext)


def _result(value: Any) -> Any:
    if type(value) is set:
        return _SortedSet(weighed(value))
    return _each(value) if _is_lazy(value) else weighed(value)


def _each(values: Iterator[Any]) -> Iterator[Any]:
    size = 0
    for value in values:
        spend(1)
        size += weigh(value)
        allow(size)
        yield value


class _SortedSet(set[Any]):
    """Python's own order differs from one process to the next."""

    def __iter__(self) -> Iterator[Any]:
        return iter(sorted(super().__iter__(), key=str))
