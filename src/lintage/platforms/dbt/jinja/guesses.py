"""Values that are not known, such as a manifest's `target.name`, and others worth trying for them.

A model is rendered with a guess for each. The others are whatever the template compares the guess
with, and one that is like none of those.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, NoReturn

from jinja2 import Template, nodes

from lintage.platforms.dbt.jinja.inputs import MADE_UP, Guess
from lintage.platforms.dbt.jinja.limits import CHARACTERS_PER_STEP, doubt, macro_line, spend
from lintage.platforms.dbt.jinja.sandbox import Sandbox

# Filters that no template can name. They see the two sides of a comparison.
_LEFT = "<left>"
_RIGHT = "<right>"
_COMPARING_TESTS = ("in", "==", "eq", "equalto", "!=", "ne")
_COMPARING_METHODS = ("startswith", "endswith", "get")
_MATCHING_FUNCTIONS = ("match", "fullmatch", "search", "findall")
# A text this long that starts or ends a guess is taken to have been cut from it.
_SHORTEST_PART = 3
_WORD = re.compile(r"\w+")
# A macro may give its list of values as text, for `in` to search.
_QUOTED = re.compile(r"'([^']*)'")
_OPPOSITES = {"true": "false", "false": "true", "True": "False", "False": "True"}
_COLLECTIONS: tuple[type[Any], ...] = (dict, list, tuple, set, type({}.keys()), type({}.values()))


class Unset:
    """A var with no value and no default. It is empty, and prints as a mark.

    The mark is replaced once the whole query shows what it stands for.
    """

    def __init__(self, mark: str, reason: str) -> None:
        self._mark = mark
        self._reason = reason

    def __repr__(self) -> str:
        return self._mark

    def __len__(self) -> int:
        return 0

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __getitem__(self, key: object) -> NoReturn:
        doubt(self._reason)  # No value that is tried in its place has parts.
        raise KeyError(key)


class Guesses:
    """The guesses of one rendering. `trying` gives the values to use in place of first guesses."""

    def __init__(self, trying: Mapping[str, Any]) -> None:
        self._trying = trying
        self.made: dict[str, Guess] = {}
        # The value in use for each, as it is recognized in a comparison.
        self._texts: dict[str, str] = {}
        self._left_sides: list[Any] = []

    def guess(self, name: str, reason: str, first: Any) -> Any:
        """The value to use for something that is not known. `reason` says so to the user."""
        value = self._trying.get(name, first)
        if name not in self.made:
            self.made[name] = Guess(name, reason, [_unlike(name, first)], macro_line())
            self._texts[name] = _text(value)
        return value

    def note_compared(self, left: Any, right: Any) -> None:
        for subject, other in ((left, right), (right, left)):
            for guess in self.behind(subject):
                values = other if isinstance(other, _COLLECTIONS) else [other]
                spend(len(values))
                guess.others.extend(near for value in values for near in _around(value))

    def behind(self, value: Any) -> list[Guess]:
        """The guesses that a value may have come from."""
        if not isinstance(value, str | int | float | Unset):
            return []
        spend(len(self._texts))
        text = _text(value)
        return [self.made[name] for name, whole in self._texts.items() if _is_from(text, whole)]


_current: ContextVar[Guesses] = ContextVar("guesses")


@contextmanager
def guessing(trying: Mapping[str, Any]) -> Iterator[Guesses]:
    guesses = Guesses(trying)
    token = _current.set(guesses)
    try:
        yield guesses
    finally:
        _current.reset(token)


class WatchingSandbox(Sandbox):
    """Notes what each guess is compared with."""

    def __init__(self) -> None:
        super().__init__()
        self.filters |= {_LEFT: _left_side, _RIGHT: _right_side}
        tests: dict[str, Any] = self.tests
        for name in _COMPARING_TESTS:
            tests[name] = _watched_test(tests[name])

    def build(self, tree: nodes.Template) -> Template:
        for comparison in list(tree.find_all(nodes.Compare)):
            right = comparison.ops[0]
            comparison.expr = nodes.Filter(comparison.expr, _LEFT, [], [], None, None)
            right.expr = nodes.Filter(right.expr, _RIGHT, [], [], None, None)
        return super().build(tree)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if type(obj) is dict:
            _note(argument, obj)
        return super().getitem(obj, argument)

    def getattr(self, obj: Any, attribute: str) -> Any:
        value = super().getattr(obj, attribute)
        if attribute in _COMPARING_METHODS and type(obj) in (str, dict):
            return _watched_method(obj, value)
        if attribute in _MATCHING_FUNCTIONS and isinstance(value, partial):
            return partial(_match, value)
        return value


def _note(left: Any, right: Any) -> None:
    guesses = _current.get()
    if guesses.made:
        guesses.note_compared(left, right)


def _left_side(value: Any) -> Any:
    _current.get()._left_sides.append(value)
    return value


def _right_side(value: Any) -> Any:
    _note(_current.get()._left_sides.pop(), value)
    return value


def _watched_test(test: Callable[..., bool]) -> Callable[..., bool]:
    def watched(left: Any, right: Any) -> bool:
        _note(left, right)
        return test(left, right)

    return watched


def _watched_method(subject: Any, method: Callable[..., Any]) -> Callable[..., Any]:
    def watched(first: Any, *rest: Any) -> Any:
        _note(subject, first)
        return method(first, *rest)

    watched.__name__ = method.__name__  # The sandbox charges for a call by its name.
    return watched


def _match(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Run a regular expression. It does not tell what would match, so a guess is doubted."""
    for argument in (*args, *kwargs.values()):
        for guess in _current.get().behind(argument) if isinstance(argument, str) else ():
            doubt(guess.reason)
    return function(*args, **kwargs)


def _text(value: Any) -> str:
    return str(value).strip().lower()


def _is_from(text: str, whole: str) -> bool:
    if len(text) < _SHORTEST_PART:
        return text == whole
    if whole.startswith(MADE_UP):
        return whole.startswith(text)  # Its end is a variable's name, which other texts may share.
    return whole.startswith(text) or whole.endswith(text)


def _around(value: Any) -> list[Any]:
    """The values that a comparison with this one could tell apart."""
    if isinstance(value, str):
        spend(len(value) // CHARACTERS_PER_STEP)
        return _QUOTED.findall(value) or [value]
    if isinstance(value, bool):
        return [value]
    return [value - 1, value, value + 1] if isinstance(value, int | float) else []


def _unlike(name: str, first: Any) -> str:
    """Another value, of the same kind where SQL would need that."""
    text = str(first)
    if text.isdecimal():
        return str(int(text) + 1)
    # Each guess has its own, so that a comparison with one is not credited to another.
    return _OPPOSITES.get(text, MADE_UP + "_".join(["other", *_WORD.findall(name)]))
