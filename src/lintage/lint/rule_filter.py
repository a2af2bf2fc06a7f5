"""Filters, which narrow a rule to some of its subjects."""

from collections.abc import Callable
from typing import Any, overload

from lintage.lint.signature import read_signature


class RuleFilter:
    """Subclass this and define `evaluate`, or decorate a function with `@rule_filter`."""

    description = ""

    def evaluate(self, subject: Any) -> object:
        """Return something true where the rule applies."""
        raise NotImplementedError

    @property
    def kinds(self) -> tuple[type, ...]:
        return read_signature(type(self).evaluate, method=True).kinds

    @property
    def name(self) -> str:
        return f"{self.__module__}.{type(self).__name__}"


class _FunctionFilter(RuleFilter):
    def __init__(self, function: Callable[[Any], object], description: str | None) -> None:
        self.evaluate = function  # type: ignore[method-assign, assignment]
        self.description = description or function.__doc__ or ""
        self.__module__ = function.__module__

    @property
    def kinds(self) -> tuple[type, ...]:
        return read_signature(self.evaluate).kinds

    @property
    def name(self) -> str:
        return f"{self.__module__}.{self.evaluate.__name__}"

    def __call__(self, *subject: Any) -> Any:
        """With no subject, return the filter, as calling a class gives an instance."""
        return self.evaluate(*subject) if subject else self


@overload
def rule_filter(function: Callable[[Any], object], /) -> _FunctionFilter: ...
@overload
def rule_filter(
    *, description: str | None = None
) -> Callable[[Callable[[Any], object]], _FunctionFilter]: ...
def rule_filter(
    function: Callable[[Any], object] | None = None, /, *, description: str | None = None
) -> Any:
    """Make a filter of a function that takes a subject and says whether a rule applies."""
    if function is None:
        return lambda decorated: _FunctionFilter(decorated, description)
    return _FunctionFilter(function, description)
