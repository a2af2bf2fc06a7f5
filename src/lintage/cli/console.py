"""Writing to the terminal: results to stdout, everything else to stderr."""

import io
import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TextIO

from lintage.errors import LintageError
from lintage.output.style import Style, defuse_for_ci, one_line

if TYPE_CHECKING:
    from lintage.api.formats import AnyReport
    from lintage.cli.outputs import Output


def style() -> Style:
    if os.environ.get("NO_COLOR"):
        return Style(colour=False)
    forced = os.environ.get("FORCE_COLOR", "0") not in ("", "0")
    return Style(
        colour=forced
        or (bool(sys.stdout) and sys.stdout.isatty() and os.environ.get("TERM") != "dumb")
    )


def show(output: str | Iterable[bytes]) -> None:
    if sys.stdout is None:
        raise LintageError("the output could not be written: it is closed.")
    try:
        _write(sys.stdout, output)
    except OSError as problem:
        raise LintageError(f"the output could not be written: {problem.strerror}.") from problem


def conclude(report: "AnyReport", format: str | None, outputs: Sequence["Output"] = ()) -> int:
    """Print a report, write it to each of `outputs`, and give its exit code."""
    from lintage.api.formats import render_output

    printed = [it.format for it in outputs if it.is_stdout] or [format or "text"]
    unwritten = []
    if outputs:
        from lintage.cli.outputs import write_files

        unwritten = write_files(report, outputs)
    for each in printed:
        show(render_output(report, each, style()))
    if hasattr(report, "project") and not {"text", "plain", "markdown"} & {*printed}:
        for message in report.notes:
            note(message)
    for message in (*report.errors, *unwritten):
        error(message)
    return 2 if unwritten else report.exit_code


def progress(doing: str) -> Callable[[int, int], None]:
    """Quiet for a short run. A long one reports every few seconds, or more rarely to a log."""
    due = time.monotonic() + 2

    def report(at: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + (2 if sys.stderr and sys.stderr.isatty() else 10)
            tell(f"{doing} {at:,} of {total:,}")

    return report


def note(message: str) -> None:
    tell(f"note: {one_line(message)}")


def error(message: str) -> None:
    tell("error: " + "\n".join(map(one_line, message.split("\n"))))


def tell(text: str) -> None:
    """If even stderr cannot be written, the exit code is all that is left to speak."""
    if sys.stderr is not None:
        with suppress(OSError):
            _write(sys.stderr, text)


def _write(stream: TextIO, output: str | Iterable[bytes]) -> None:
    try:
        if not isinstance(output, str):
            stream.flush()
            stream.buffer.writelines(output)
        else:
            if isinstance(stream, io.TextIOWrapper):
                # A console that has no emoji gets the badge's name.
                stream.reconfigure(errors="namereplace")
            stream.write(defuse_for_ci(output))
        stream.write("\n")
        stream.flush()
    except OSError as problem:
        # What is still buffered would fail again as Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # A reader that has seen enough, such as `head`, does not change the verdict.
        if not isinstance(problem, BrokenPipeError):
            raise
