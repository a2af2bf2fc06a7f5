"""The allowance of work for one model, and the doubt that rendering it gathers.

Work is counted and not timed, so that a model passes or fails alike on every machine. Only
regular expressions are timed, as their work cannot be counted.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

MAX_STEPS = 3_000_000
MAX_SIZE = 2_000_000  # Characters, in the SQL or in any one value.
MAX_CODE = 500_000
MAX_DEPTH = 50
MAX_RANGE = 100_000
MAX_BITS = 4096
CHARACTERS_PER_STEP = 32
# Of processor time, for all of a model's regular expressions. One usually takes microseconds.
MAX_SECONDS = 2.0
# Another machine may give another answer, so a result with this reason is never cached.
TIMED_OUT = "its regular expressions take too long"

_COLLECTIONS: tuple[type[Any], ...] = (
    *(dict, list, tuple, set),
    *(type({}.keys()), type({}.values()), type({}.items())),
)


class RenderError(Exception):
    """Its message is the reason that a user is given."""


class Run:
    def __init__(self) -> None:
        self.steps = MAX_STEPS
        self.seconds = MAX_SECONDS
        self.depth = 0
        self.doubt: str | None = None


current: ContextVar[Run] = ContextVar("run")


@contextmanager
def running() -> Iterator[Run]:
    token = current.set(run := Run())
    try:
        yield run
    finally:
        current.reset(token)


@contextmanager
def deeper() -> Iterator[None]:
    run = current.get()
    if run.depth >= MAX_DEPTH:
        raise RenderError(f"its macros nest more than {MAX_DEPTH} deep")
    run.depth += 1
    try:
        yield
    finally:
        run.depth -= 1


def doubt(reason: str) -> None:
    """The first reason is kept, since later ones tend to follow from it."""
    run = current.get()
    run.doubt = run.doubt or reason


def spend(steps: int) -> bool:
    run = current.get()
    run.steps -= steps
    if run.steps < 0:
        raise RenderError(f"it takes more than {MAX_STEPS:,} steps to render")
    return True


def allow(size: int) -> None:
    if size > MAX_SIZE:
        raise RenderError(f"it makes a value of more than {MAX_SIZE:,} characters")


def allow_bits(bits: int) -> None:
    if bits > MAX_BITS:
        raise RenderError("it makes too large a number")


def weigh(value: Any, depth: int = 0) -> int:
    """Pay for going through a value, and give roughly its length as text.

    A part counts as often as it occurs, which is what printing or comparing would cost.
    """
    if isinstance(value, str | bytes):
        size = len(value)
        if size < CHARACTERS_PER_STEP:
            return size + 1
        spend(size // CHARACTERS_PER_STEP)
    elif isinstance(value, int):
        allow_bits(value.bit_length())
        return value.bit_length() // 3 + 1
    elif isinstance(value, range):
        spend(size := len(value))
    elif isinstance(value, _COLLECTIONS):
        if depth > MAX_DEPTH:
            raise RenderError(f"it nests a value more than {MAX_DEPTH} deep")
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        spend(len(parts) + 1)
        size = 2
        for part in parts:
            size += weigh(part, depth + 1)
            allow(size)
    elif isinstance(value, Sized):
        return weigh(value._parts(), depth + 1)
    else:
        return 8
    allow(size)
    return size


def weighed(value: T) -> T:
    weigh(value)
    return value


class Sized:
    """An object of ours that prints as much as a template put into it."""

    def _parts(self) -> object:
        return list(vars(self).values())
