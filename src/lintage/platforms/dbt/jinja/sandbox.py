"""Jinja's sandbox, with every way to do work charged to the model's allowance."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial, wraps
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any, NoReturn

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
from lintage.platforms.dbt.jinja.modules import CLOCK_METHODS, read_clock

# `random` gives a new answer each time; the others are for web pages, and hard to bound.
_REFUSED_FILTERS = {"random", "urlize", "wordwrap", "striptags", "xmlattr", "pprint"}
_REFUSED_METHODS = ("translate", "encode")
# These cost the same however large their subject is.
_CHEAP_FILTERS = {"length", "count", "default", "d", "first", "last", "attr"}
_CHEAP_METHODS = {"append", "add", "get", "items", "keys", "values", "update", "setdefault"}
# These go through a text in Python, one character at a time.
_PER_CHARACTER_FILTERS = frozenset(
    {"map", "select", "reject", "selectattr", "rejectattr", "unique", "sort", "groupby"}
    | {"min", "max", "batch", "join", "title", "urlencode", "wordcount"}
)
_COMPARING_TESTS = "in == eq equalto != ne > gt greaterthan >= ge < lt lessthan <= le lower upper"
_DIVIDING_TESTS = ("odd", "even", "divisibleby")
_STEPS_PER_CALL = 5
_STEPS_PER_FILTER = 2


class Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset({"+", "-", "*", "**", "%"})

    def __init__(self, **options: Any) -> None:
        # Nothing is charged while compiling, so Jinja must evaluate nothing then. That is why the
        # optimizer is off, and why `finalize` asks for the context.
        super().__init__(
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
            optimized=False,
            finalize=pass_context(lambda _, value: weighed(value)),
            **options,
        )
        self.filters = {
            name: function if name in _CHEAP_FILTERS else _metered(name, function)
            for name, function in {**self.filters, **FILTERS}.items()
        }
        self.filters |= {name: partial(_refuse_filter, name) for name in _REFUSED_FILTERS}
        self.filters |= {SPEND: spend, WEIGH: weighed}
        tests: dict[str, Any] = self.tests
        for name in _COMPARING_TESTS.split():
            tests[name] = _metered(name, tests[name])
        for name in _DIVIDING_TESTS:
            tests[name] = partial(_test_unless_text, tests[name])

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
        return context.call(paid_call, function, *args, **kwargs)

    def getattr(self, obj: Any, attribute: str) -> Any:
        if attribute in CLOCK_METHODS:
            owner_class = obj if isinstance(obj, type) else type(obj)
            if issubclass(owner_class, date):
                return partial(read_clock, obj, attribute)
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        weigh(argument)
        if isinstance(argument, str) and isinstance(obj, date | type):
            return self.getattr(obj, argument)
        return super().getitem(obj, argument)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        if attr in _REFUSED_METHODS:
            return False
        # Jinja's own checks are slow, and matter only for what is not plain data.
        if type(obj) in (str, list, dict):
            return not attr.startswith("_")
        return super().is_safe_attribute(obj, attr, value)

    def wrap_str_format(self, value: Any) -> Callable[..., str] | None:
        """A bounded stand-in for a text's `format` or `format_map`. None for any other value."""
        if not isinstance(value, BuiltinMethodType | MethodType):
            return None
        pattern = value.__self__
        if not isinstance(pattern, str) or value.__name__ not in ("format", "format_map"):
            return None
        if value.__name__ == "format_map":
            return lambda names: _Formatter(self).vformat(weighed(pattern), (), names)
        return lambda *args, **kwargs: _Formatter(self).vformat(weighed(pattern), args, kwargs)


class _Formatter(SandboxedFormatter):
    """`str.format`, with a limit on the total size of its fields."""

    _size = 0

    def format_field(self, value: Any, format_spec: str) -> str:
        growth.check_widths(re.findall(r"\d+", format_spec))
        text = format(value, format_spec)
        self._size += weigh(text)
        allow(self._size)
        return text


def paid_call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Make any call that is written in a template, and charge for it."""
    spend(_STEPS_PER_CALL + len(args) + len(kwargs))
    if isinstance(function, BoundMacro | Macro | LoopContext):
        with deeper():
            return function(*args, **kwargs)
    return _call(function, *args, **kwargs)


def _call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Call a Python function or method, and weigh what goes in and what comes out."""
    if isinstance(function, Undefined):
        return function()  # Raises Jinja's own error.
    name = getattr(function, "__name__", "")
    subject = getattr(function, "__self__", None)
    args = tuple(map(_argument, args))
    kwargs = {key: _argument(value) for key, value in kwargs.items()}
    if name in _CHEAP_METHODS:
        return function(*args, **kwargs)
    weigh(subject)
    if name == "join" and args:  # The method has its operands the other way round from the filter.
        growth.check_call(name, args[0], [subject], {})
    elif name in growth.GROWING and isinstance(subject, str | bytes | int | date):
        growth.check_call(name, subject, args, kwargs)
    return _result(function(*args, **kwargs))


def _argument(value: Any) -> Any:
    """Pay for a value that goes into Python code. An iterator is read into a list first."""
    if isinstance(value, BuiltinMethodType | MethodType | FunctionType):
        return partial(_call, value)  # Python may call it back, as it does a sort's key.
    return weighed(list(value) if _is_lazy(value) else value)


def _metered(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a filter or a test so that it pays for its arguments and its result."""
    # Some are passed Jinja's context or environment before their subject.
    subject_index = 1 if hasattr(function, "jinja_pass_arg") else 0
    is_per_character = name in _PER_CHARACTER_FILTERS

    @wraps(function)
    def metered(*args: Any, **kwargs: Any) -> Any:
        subject = _argument(args[subject_index])
        rest = args[subject_index + 1 :]
        for value in (*rest, *kwargs.values()):
            weigh(value)
        spend(len(subject) if is_per_character and isinstance(subject, str) else _STEPS_PER_FILTER)
        if name in growth.GROWING:
            growth.check_call(name, subject, rest, kwargs)
        return _result(function(*args[:subject_index], subject, *rest, **kwargs))

    return metered


def _refuse_filter(name: str, *args: Any, **kwargs: Any) -> NoReturn:
    raise RenderError(f"it uses the filter '{name}', which Lintage does not run")


def _test_unless_text(test: Callable[..., bool], value: Any, *args: Any, **kwargs: Any) -> bool:
    # On text, the test's `%` would be a format.
    return not isinstance(value, str | bytes) and test(value, *args, **kwargs)


def _is_lazy(value: Any) -> bool:
    return hasattr(type(value), "__next__") and not isinstance(value, LoopContext)


def _result(value: Any) -> Any:
    """Pay for a value that comes out of Python code. An iterator pays as it is read."""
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
    """A set that is read in sorted order, since Python's order differs between processes."""

    def __iter__(self) -> Iterator[Any]:
        return iter(sorted(super().__iter__(), key=str))
