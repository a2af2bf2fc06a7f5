"""Writing to the terminal: results to stdout, everything else to stderr."""

import io
import os
import sys
from collections.abc import Iterable
from typing import TextIO

from lintage.errors import LintageError
from lintage.reports.style import Style, one_line


def style() -> Style:
    if os.environ.get("NO_COLOR"):
        return Style(colour=False)
    forced = os.environ.get("FORCE_COLOR", "0") not in ("", "0")
    return Style(colour=forced or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb"))


def show(output: str | Iterable[bytes]) -> None:
    try:
        _write(sys.stdout, output)
    except OSError as problem:
        raise LintageError(f"the output could not be written: {problem.strerror}.") from problem


def note(message: str) -> None:
    _write(sys.stderr, f"note: {one_line(message)}")


def error(message: str) -> None:
    _write(sys.stderr, "error: " + "\n".join(map(one_line, message.split("\n"))))


def _write(stream: TextIO, output: str | Iterable[bytes]) -> None:
    try:
        if not isinstance(output, str):
            stream.flush()
            stream.buffer.writelines(output)
        else:
            if isinstance(stream, io.TextIOWrapper):
                # A console that has no emoji gets the badge's name.
                stream.reconfigure(errors="namereplace")
            stream.write(output)
        stream.write("\n")
        stream.flush()
    except OSError as problem:
        # What is still buffered would fail again as Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # A reader that has seen enough, such as `head`, does not change the verdict.
        if not isinstance(problem, BrokenPipeError):
            raise
