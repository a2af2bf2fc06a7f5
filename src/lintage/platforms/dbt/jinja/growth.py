"""Refusing, before it is made, a result that is far larger than what it is made from."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lintage.platforms.dbt.jinja.limits import allow, allow_bits, spend, weigh

# The names of methods and filters, grouped by what makes their result grow.
_BY_NUMBER = {"center", "ljust", "rjust", "zfill", "to_bytes", "batch", "slice"}
_BY_LINE = {"indent", "expandtabs"}
# At worst, these compare every character with every other.
_BY_PAIR = {"strip", "lstrip", "rstrip", "trim", "rfind", "rindex", "rsplit", "rpartition"}
_OTHERS = {"replace", "join", "format", "round", "sum", "strftime"}
GROWING = _BY_NUMBER | _BY_LINE | _BY_PAIR | _OTHERS


_BITS_PER_DIGIT = 4
# A width with this many digits is already far over the limit, so the rest are not read.
_MAX_WIDTH_DIGITS = 12


def check_operator(operator: str, left: Any, right: Any) -> None:
    """Refuse a power, a repetition or a `%` format whose result would be too large."""
    left_size, right_size = weigh(left), weigh(right)
    if isinstance(left, int) and isinstance(right, int):
        if operator == "**" and abs(left) > 1:
            allow_bits((left.bit_length() - 1) * right)
    elif operator == "*":
        if isinstance(right, int) and isinstance(left, Sequence):
            allow(left_size * right)
        elif isinstance(left, int) and isinstance(right, Sequence):
            allow(right_size * left)
    elif operator == "%" and isinstance(left, str | bytes):
        if isinstance(right, dict):
            _check_percent(str(left), list(right.values()))
        else:
            _check_percent(str(left), right if isinstance(right, tuple) else [right])


def check_call(name: str, subject: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
    """Refuse a filter or a method whose result would be too large, and charge for a slow one.

    `subject` is what the filter is applied to, or what the method belongs to.
    """
    given = [*args, *kwargs.values()]
    largest = max((abs(value) for value in given if isinstance(value, int)), default=0)
    longest = max(map(weigh, given), default=0)
    if name in _BY_NUMBER:
        allow(largest)
    elif name in _BY_LINE:
        text = str(subject)
        allow((len(text.splitlines()) + text.count("\t")) * max(largest, longest))
    elif name in _BY_PAIR:
        spend(weigh(subject) * longest // 1000)
    elif name == "replace" and not hasattr(subject, "year"):  # A date's `replace` cannot grow.
        old = args[0] if args else kwargs.get("old", "")
        found = subject.count(old) if isinstance(subject, bytes) else str(subject).count(str(old))
        allow(found * longest)
    elif name == "join":
        allow(len(subject) * longest)
    elif name == "format":
        _check_percent(str(subject), given)
    elif name == "round":
        allow_bits(largest * _BITS_PER_DIGIT)
    elif name == "sum" and any(isinstance(value, list | tuple) for value in given):
        # Adding lists up copies the total so far for each one.
        spend(len(subject) * weigh(subject) // 100)
    elif name == "strftime":
        check_widths(re.findall(r"%[-_^#]*(\d+)", str(given)))  # The 10 of `%-10d`.


def check_widths(widths: Iterable[str]) -> None:
    """Refuse a format whose fields are too wide in total. Each width is a run of digits."""
    allow(sum(int(width.lstrip("0")[:_MAX_WIDTH_DIGITS] or 0) for width in widths))


def _check_percent(pattern: str, values: Sequence[Any]) -> None:
    """Refuse a `%` format whose result would be too large."""
    if "%(" in pattern:
        # The name in `%(name)10s` may hold anything, so every number that follows a bracket or
        # a flag counts as a width. A name may also be used many times.
        check_widths(re.findall(r"(?<=[)\-+#.\s])\d+", pattern))
        allow(pattern.count("%(") * max(map(weigh, values), default=0))
    specs = " ".join(re.findall(r"%([-+#\s\d.*]+)", pattern))  # The `-10.2` of `%-10.2f`.
    check_widths(re.findall(r"\d+", specs))
    if "*" in specs:  # The width is one of the values.
        allow(sum(abs(value) for value in values if isinstance(value, int)))
