"""Reading what a rule or filter asks for from its parameters.

This reads the code object, because importing `inspect` would add a tenth to start-up.
"""

from collections.abc import Callable
from functools import cache, partial
from types import FunctionType, UnionType
from typing import Any, Union, get_args, get_origin

from msgspec import Struct

from lintage.model import Project
from lintage.model.project import JUDGED_KINDS
from lintage.model.waivers import Waivers


class Signature(Struct, frozen=True):
    """What a rule or filter asks for."""

    # The kinds of subject that it judges.
    kinds: tuple[type, ...]
    # The parameters that the run supplies, each with its annotation.
    given: dict[str, type]
    # Its settings, each with its default.
    defaults: dict[str, Any]
    annotations: dict[str, Any]


def read_signature(function: Callable[..., Any], *, method: bool = False) -> Signature:
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    code = function.__code__
    positional = code.co_varnames[: code.co_argcount]
    # Defaults belong to the last parameters.
    defaults = dict(zip(reversed(positional), reversed(function.__defaults__ or ()), strict=False))
    defaults |= function.__kwdefaults__ or {}
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    if method:
        names = names[1:]
    annotations = {name: _annotation(function, name) for name in names}

    subject, *others = names or ("",)
    kinds = _kinds(annotations.get(subject))
    if not kinds:
        raise TypeError(
            f"{function.__qualname__}: annotate the first parameter with what it judges, "
            "such as `model: Model`."
        )
    given = {name: annotations[name] for name in others if annotations[name] in (Project, Waivers)}
    settings = [name for name in others if name not in given]
    for name in settings:
        if name not in defaults and not method:
            raise TypeError(f"{function.__qualname__}: the setting '{name}' needs a default.")
    defaults = {name: defaults[name] for name in settings if name in defaults}
    return Signature(kinds, given, defaults, annotations)


def with_defaults(function: Callable[..., Any], values: dict[str, Any]) -> Callable[..., Any]:
    """`partial(function, **values)`, but as a copy of the function: calls are twice as quick."""
    if not values:
        return function
    if not isinstance(function, FunctionType) or hasattr(function, "__wrapped__"):
        return partial(function, **values)
    code = function.__code__
    defaults = function.__defaults__ or ()
    names = code.co_varnames[code.co_argcount - len(defaults) : code.co_argcount]
    if not values.keys() <= set(names):
        return partial(function, **values)
    defaults = tuple(
        values.get(name, default) for name, default in zip(names, defaults, strict=False)
    )
    copy = FunctionType(code, function.__globals__, None, defaults, function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _annotation(function: Callable[..., Any], name: str) -> Any:
    annotation = function.__annotations__.get(name)
    if not isinstance(annotation, str):
        return annotation
    # Postponed annotations may name types that are imported only for type checkers.
    import lintage.model

    try:
        return eval(annotation, vars(lintage.model) | function.__globals__)
    except NameError:
        return None


def _kinds(annotation: Any) -> tuple[type, ...]:
    """The kinds of subject that an annotation takes in."""
    options = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]
    classes = tuple(
        option for option in options if isinstance(option, type) and option is not object
    )
    return _judged_subclasses(classes)


@cache
def _judged_subclasses(classes: tuple[type, ...]) -> tuple[type, ...]:
    return tuple(kind for kind in JUDGED_KINDS if issubclass(kind, classes))
