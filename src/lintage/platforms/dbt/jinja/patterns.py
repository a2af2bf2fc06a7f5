"""dbt's `modules.re`. It runs on the `regex` package, which can stop a match that runs away."""

import re
import time
from functools import lru_cache, partial
from math import prod
from types import SimpleNamespace
from typing import Any

from lintage.platforms.dbt.jinja.limits import TIMED_OUT, RenderError, allow, current, spend, weigh

_FLAGS = "I", "IGNORECASE", "M", "MULTILINE", "S", "DOTALL", "X", "VERBOSE"
_MAX_GROWTH = 20_000


class _Opaque(SimpleNamespace):
    """Stands for a match or a pattern. A real one could be run with no limit."""

    def __getitem__(self, group: int | str) -> Any:
        return self.group(group)

    def __repr__(self) -> str:
        return "<Match>"


@lru_cache(maxsize=32)
def _compiled(pattern: str, flags: int) -> Any:
    import regex

    # A verbose pattern may have spaces and comments anywhere, even inside a count.
    bare = re.sub(r"#.*\n|\s", "", pattern)
    if max(_growth(pattern), _growth(bare)) > _MAX_GROWTH:
        raise RenderError("it uses a regular expression with too many repeats")
    return regex.compile(pattern, flags & (re.I | re.M | re.S | re.X), cache_pattern=False)


def _growth(pattern: str) -> int:
    """An upper bound on how much longer a pattern gets when it is compiled.

    Compiling writes repeats out in full, and cannot be stopped.
    """
    counts = map(int, re.findall(r"\{(\d+)", pattern))  # The 3 of `a{3}` or `a{3,5}`.
    group_counts = re.findall(r"\)(?:\+|\{(\d+))", pattern)  # The 3 of `(a){3}`; "" for `(a)+`.
    copies = prod(int(count or 1) + 1 for count in group_counts)
    return sum(counts) * copies + len(pattern) * (copies - 1)


def _run(method: str, pattern: str, flags: int, *arguments: Any) -> Any:
    """Call a method of the compiled pattern, within the time that the model has left."""
    spend(len(pattern) * 4)
    compiled = _compiled(pattern, flags)
    run = current.get()
    started = time.thread_time()
    try:
        return getattr(compiled, method)(*arguments, timeout=max(run.seconds_left, 0))
    except TimeoutError:
        raise RenderError(TIMED_OUT) from None
    finally:
        run.seconds_left -= time.thread_time() - started


def _find(method: str, pattern: str, string: str, flags: int = 0) -> Any:
    allow(_compiled(pattern, flags).groups * len(string))
    found = _run(method, pattern, flags, string)
    if found is None or method == "findall":
        return found
    names = "group", "groups", "groupdict", "start", "end", "span"
    return _Opaque(**{name: getattr(found, name) for name in names})


def _sub(pattern: str, repl: str, string: str, count: int = 0, flags: int = 0) -> Any:
    size = 0

    def expand(found: re.Match[str]) -> str:
        nonlocal size
        allow(repl.count("\\") * len(string))  # Each backreference may be the whole string.
        spend(2)
        text = found.expand(repl)
        size += weigh(text)
        allow(size)
        return text

    return _run("sub", pattern, flags, expand, string, count)


def _split(pattern: str, string: str, maxsplit: int = 0, flags: int = 0) -> Any:
    allow(_compiled(pattern, flags).groups * len(string))
    return _run("split", pattern, flags, string, maxsplit)


def _compile(pattern: str, flags: int = 0) -> _Opaque:
    methods = {name: partial(call, pattern, flags=flags) for name, call in _FUNCTIONS.items()}
    return _Opaque(**methods)


_FUNCTIONS: dict[str, Any] = {
    **{name: partial(_find, name) for name in ("match", "search", "fullmatch", "findall")},
    "sub": _sub,
    "split": _split,
}
RE = SimpleNamespace(
    **_FUNCTIONS,
    **{name: int(getattr(re, name)) for name in _FLAGS},
    compile=_compile,
    escape=re.escape,
)
