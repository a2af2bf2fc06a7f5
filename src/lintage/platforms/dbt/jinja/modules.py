"""The part of dbt's `modules` that can be bounded, and gives the same answer every time."""

import datetime
import itertools
import re
from collections.abc import Callable
from functools import partial
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from lintage.platforms.dbt.jinja.limits import MAX_STEPS, RenderError, allow, doubt, spend, weigh

STARTED_AT = datetime.datetime(2000, 1, 1, tzinfo=datetime.UTC)
CLOCK = frozenset({"now", "utcnow", "today"})

_TRIES_PER_STEP = 200
_TOO_MANY = MAX_STEPS * _TRIES_PER_STEP
# The standard library has no public way to see inside a pattern.
_parse_pattern = import_module("re._parser").parse


def read_clock(owner: Any, name: str, tz: datetime.tzinfo | None = None) -> datetime.date:
    doubt("it reads the clock")
    if datetime.date in (owner, type(owner)):
        return STARTED_AT.date()
    return STARTED_AT.replace(tzinfo=tz)


def _timezone(zone: str) -> datetime.tzinfo:
    if zone.upper() != "UTC":
        doubt(f"it uses the time zone {zone}")
    return datetime.UTC


def _ways(pattern: Any, length: int) -> int:
    """At most how many ways a pattern can be tried at one place in a text."""
    total = 1
    for kind, detail in pattern:
        if kind.name == "BRANCH":
            total *= sum(_ways(it, length) for it in detail[1])
        elif kind.name.endswith("_REPEAT"):
            least, most, inner = detail
            each, turns = _ways(inner, length), min(most, max(length, least))
            total *= (turns + 1) * each ** min(turns, 40)
        elif kind.name in ("SUBPATTERN", "ASSERT", "ASSERT_NOT"):
            total *= _ways(detail[-1], length)
        elif kind.name == "ATOMIC_GROUP":
            total *= _ways(detail, length)
        elif kind.name == "GROUPREF":
            total *= length + 1
        elif kind.name == "GROUPREF_EXISTS":
            total *= sum(_ways(it or (), length) for it in detail[1:])
        total = min(total, _TOO_MANY)
    return total


def _pattern(pattern: str, string: str, flags: int) -> re.Pattern[str]:
    """A match cannot be stopped once it has begun, so its worst case is paid beforehand."""
    spend(len(pattern) * 4)
    flags &= ~re.DEBUG
    ways = _ways(_parse_pattern(pattern, flags), len(string))
    tries = (ways + len(pattern)) * (len(string) + 1)
    if tries >= _TOO_MANY:
        raise RenderError("it uses a regular expression that could take too long")
    spend(tries // _TRIES_PER_STEP)
    return re.compile(pattern, flags)


def _matching(name: str) -> Callable[..., Any]:
    def match(pattern: str, string: str, flags: int = 0) -> Any:
        compiled = _pattern(pattern, string, flags)
        allow(compiled.groups * len(string))
        found = getattr(compiled, name)(string)
        return _match(found) if isinstance(found, re.Match) else found

    return match


class _Match(SimpleNamespace):
    """A real match leads to its pattern, which could then be run unpaid."""

    def __getitem__(self, group: int | str) -> Any:
        return self.group(group)

    def __repr__(self) -> str:
        return "<Match>"


def _match(found: re.Match[str]) -> _Match:
    names = "group", "groups", "groupdict", "start", "end", "span"
    return _Match(**{name: getattr(found, name) for name in names})


def _sub(pattern: str, repl: str, string: str, count: int = 0, flags: int = 0) -> str:
    size = 0

    def expand(found: re.Match[str]) -> str:
        nonlocal size
        allow(repl.count("\\") * len(string))
        spend(2)
        size += weigh(text := found.expand(repl))
        allow(size)
        return text

    return _pattern(pattern, string, flags).sub(expand, string, count)


def _split(pattern: str, string: str, maxsplit: int = 0, flags: int = 0) -> list[Any]:
    return _pattern(pattern, string, flags).split(string, maxsplit)


_MATCHING = {name: _matching(name) for name in ("match", "search", "fullmatch", "findall")}


def _compile(pattern: str, flags: int = 0) -> _Match:
    functions: dict[str, Any] = {**_MATCHING, "sub": _sub, "split": _split}
    return _Match(**{name: partial(it, pattern, flags=flags) for name, it in functions.items()})


def _product(*lists: Any, repeat: int = 1) -> Any:
    allow(repeat * max(1, sum(map(len, lists))))
    return itertools.product(*lists, repeat=repeat)


_FLAGS = "I", "IGNORECASE", "M", "MULTILINE", "S", "DOTALL", "X", "VERBOSE"

MODULES = SimpleNamespace(
    datetime=SimpleNamespace(
        date=datetime.date, datetime=datetime.datetime, timedelta=datetime.timedelta
    ),
    pytz=SimpleNamespace(utc=datetime.UTC, UTC=datetime.UTC, timezone=_timezone),
    re=SimpleNamespace(
        **_MATCHING,
        **{name: int(getattr(re, name)) for name in _FLAGS},
        sub=_sub,
        split=_split,
        compile=_compile,
        escape=re.escape,
    ),
    itertools=SimpleNamespace(
        chain=lambda *lists: itertools.chain(*lists),
        product=_product,
        combinations=lambda items, r: itertools.combinations(items, min(r, len(items) + 1)),
    ),
)
