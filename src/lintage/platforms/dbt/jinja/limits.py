"""The allowance of work for one model, and the doubt that rendering it gathers.

Work is counted and not timed, so that a model passes or fails alike on every machine. Only
regular expressions are timed, as their work cannot be counted.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from inspect import currentframe
from traceback import walk_stack
from types import FrameType
from typing import Any, TypeVar

from lintage.model.lineage import MacroLine

T = TypeVar("T")

MAX_STEPS = 3_000_000
MAX_SIZE = 2_000_000  # Characters, in the SQL or in any one value.
MAX_CODE = 500_000
MAX_DEPTH = 50
MAX_RANGE = 100_000
MAX_BITS = 4096
CHARACTERS_PER_STEP = 32
# Processor time for all of a model's regular expressions. One usually takes microseconds.
MAX_SECONDS = 2.0
# Another machine may give another answer, so a result with this reason is never cached.
TIMED_OUT = "its regular expressions take too long"

_DICT_VIEWS: tuple[type[Any], ...] = (type({}.keys()), type({}.values()), type({}.items()))
_COLLECTIONS: tuple[type[Any], ...] = (dict, list, tuple, set, *_DICT_VIEWS)
_BITS_PER_DIGIT = 3
_SIZE_OF_OTHER_VALUES = 8


class RenderError(Exception):
    """A model cannot be rendered. The message is the reason that the user is given."""


class Raised(RenderError):
    """The template raised an error itself, or made a call that dbt would refuse."""


class Run:
    """The state of rendering one model."""

    def __init__(self) -> None:
        self.steps_left = MAX_STEPS
        self.seconds_left = MAX_SECONDS
        self.depth = 0
        self.doubt: str | None = None
        self.raised_in: MacroLine | None = None
        # Gives the moment that stands for now, where the clock may be read.
        self.today: Callable[[], datetime] | None = None


current: ContextVar[Run] = ContextVar("run")


@contextmanager
def running() -> Iterator[Run]:
    """Give the block a fresh allowance."""
    run = Run()
    token = current.set(run)
    try:
        yield run
    finally:
        current.reset(token)


@contextmanager
def deeper() -> Iterator[None]:
    """Count the block as one more level of nested calls."""
    run = current.get()
    if run.depth >= MAX_DEPTH:
        raise RenderError(f"its macros nest more than {MAX_DEPTH} deep")
    run.depth += 1
    try:
        yield
    finally:
        run.depth -= 1


def doubt(reason: str) -> None:
    """Record why the SQL may differ from dbt's.

    Only the first reason is kept, since later ones tend to follow from it.
    """
    run = current.get()
    if not run.doubt:
        run.doubt, run.raised_in = reason, macro_line()


def macro_line(frames: Iterable[tuple[FrameType, int]] | None = None) -> MacroLine | None:
    """The line that the innermost macro is at, leaving out dbt's own.

    `frames` go from the inside out, and are those now running unless they are given.
    """
    for frame, line in walk_stack(currentframe()) if frames is None else frames:
        template = frame.f_globals.get("__jinja_template__")
        if template and template.name and not template.name.startswith("macro.dbt."):
            return MacroLine(template.name, template.get_corresponding_lineno(line))
    return None


def spend(steps: int) -> bool:
    """Take steps from the allowance. Returns True, so that it can be put in a loop's test."""
    run = current.get()
    run.steps_left -= steps
    if run.steps_left < 0:
        raise RenderError(f"it takes more than {MAX_STEPS:,} steps to render")
    return True


def allow(size: int) -> None:
    """Refuse a value of this many characters, if that is too many."""
    if size > MAX_SIZE:
        raise RenderError(f"it makes a value of more than {MAX_SIZE:,} characters")


def allow_bits(bits: int) -> None:
    """Refuse a number of this many bits, if that is too many."""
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
        return value.bit_length() // _BITS_PER_DIGIT + 1
    elif isinstance(value, range):
        size = len(value)
        spend(size)
    elif isinstance(value, _COLLECTIONS):
        if depth > MAX_DEPTH:
            raise RenderError(f"it nests a value more than {MAX_DEPTH} deep")
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        spend(len(parts) + 1)
        size = 2  # The brackets.
        for part in parts:
            size += weigh(part, depth + 1)
            allow(size)
    elif isinstance(value, Sized):
        return weigh(value._parts(), depth + 1)
    else:
        return _SIZE_OF_OTHER_VALUES
    allow(size)
    return size


def weighed(value: T) -> T:
    """Pay for a value, and pass it on."""
    weigh(value)
    return value


class Sized:
    """An object of ours that can hold a template's text, and so is weighed by its parts."""

    def _parts(self) -> object:
        return list(vars(self).values())
