"""Refusing, before it is made, a result that is far larger than what it is made from."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lintage.platforms.dbt.jinja.limits import allow, allow_bits, spend, weigh

# Methods and filters, by what makes their result grow.
_BY_NUMBER = {"center", "ljust", "rjust", "zfill", "to_bytes", "batch", "slice"}
_BY_LINE = {"indent", "expandtabs"}
# At worst, these compare every character with every other.
_BY_PAIR = {"strip", "lstrip", "rstrip", "trim", "rfind", "rindex", "rsplit", "rpartition"}
_OTHERS = {"replace", "join", "format", "round", "sum", "strftime"}
GROWING = _BY_NUMBER | _BY_LINE | _BY_PAIR | _OTHERS


def check_operator(operator: str, left: Any, right: Any) -> None:
    sizes = weigh(left), weigh(right)
    if isinstance(left, int) and isinstance(right, int):
        if operator == "**" and abs(left) > 1:
            allow_bits((left.bit_length() - 1) * right)
    elif operator == "*" and isinstance(right, int):
        allow(sizes[0] * right if isinstance(left, Sequence) else 0)
    elif operator == "*" and isinstance(left, int):
        allow(sizes[1] * left if isinstance(right, Sequence) else 0)
    elif operator == "%" and isinstance(left, str | bytes):
        values = right if isinstance(right, tuple) else [right]
        _check_percent(str(left), list(right.values() if isinstance(right, dict) else values))


def check_call(name: str, subject: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
    """`subject` is what a filter is applied to, or what a method belongs to."""
    given = [*args, *kwargs.values()]
    largest = max((abs(it) for it in given if isinstance(it, int)), default=0)
    longest = max(map(weigh, given), default=0)
    if name in _BY_NUMBER:
        allow(largest)
    elif name in _BY_LINE:
        text = str(subject)
        allow((len(text.splitlines()) + text.count("\t")) * max(largest, longest))
    elif name in _BY_PAIR:
        spend(weigh(subject) * longest // 1000)
    elif name == "replace" and not hasattr(subject, "year"):
        old = args[0] if args else kwargs.get("old", "")
        found = subject.count(old) if isinstance(subject, bytes) else str(subject).count(str(old))
        allow(found * longest)
    elif name == "join":
        allow(len(subject) * longest)
    elif name == "format":
        _check_percent(str(subject), given)
    elif name == "round":
        allow_bits(largest * 4)
    elif name == "sum" and any(isinstance(it, list | tuple) for it in given):
        spend(len(subject) * weigh(subject) // 100)
    elif name == "strftime":
        check_widths(re.findall(r"%[-_^#]*(\d+)", str(given)))


def check_widths(widths: Iterable[str]) -> None:
    allow(sum(int(it.lstrip("0")[:12] or 0) for it in widths))


def _check_percent(pattern: str, values: Sequence[Any]) -> None:
    if "%(" in pattern:  # A name may hold anything, and may be used many times.
        check_widths(re.findall(r"(?<=[)\-+#.\s])\d+", pattern))
        allow(pattern.count("%(") * max(map(weigh, values), default=0))
    specs = " ".join(re.findall(r"%([-+#\s\d.*]+)", pattern))
    check_widths(re.findall(r"\d+", specs))
    if "*" in specs:
        allow(sum(abs(it) for it in values if isinstance(it, int)))
