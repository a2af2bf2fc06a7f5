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


# These formats print a report's notes themselves.
_FORMATS_WITH_NOTES = {"text", "plain", "markdown"}
# Seconds between lines of progress.
_TERMINAL_INTERVAL = 2
_LOG_INTERVAL = 10


def style() -> Style:
    if os.environ.get("NO_COLOR"):
        return Style(colour=False)
    if os.environ.get("FORCE_COLOR", "") not in ("", "0"):
        return Style(colour=True)
    return Style(colour=is_terminal(sys.stdout) and os.environ.get("TERM") != "dumb")


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def show(output: str | Iterable[bytes]) -> None:
    """Print a command's result to stdout."""
    if sys.stdout is None:
        raise LintageError("the output could not be written: it is closed.")
    try:
        _write(sys.stdout, output)
    except OSError as problem:
        raise LintageError(f"the output could not be written: {problem.strerror}.") from problem


def conclude(report: "AnyReport", format: str | None, outputs: Sequence["Output"] = ()) -> int:
    """Print a report, write it to each of `outputs`, and give its exit code."""
    from lintage.api.formats import render_output

    write_errors = []
    if outputs:
        from lintage.cli.outputs import write_files

        write_errors = write_files(report, outputs)
    printed_formats = [output.format for output in outputs if output.is_stdout]
    if not printed_formats:
        printed_formats = [format or "text"]
    for printed_format in printed_formats:
        show(render_output(report, printed_format, style()))
    # A report of checks has no project, and its command prints its notes.
    if hasattr(report, "project") and _FORMATS_WITH_NOTES.isdisjoint(printed_formats):
        for message in report.notes:
            note(message)
    for message in (*report.errors, *write_errors):
        error(message)
    return 2 if write_errors else report.exit_code


def progress(activity: str) -> Callable[[int, int], None]:
    """A callback that prints how far a long run has got. A short run prints nothing."""
    due = time.monotonic() + _TERMINAL_INTERVAL

    def report(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            interval = _TERMINAL_INTERVAL if is_terminal(sys.stderr) else _LOG_INTERVAL
            due = time.monotonic() + interval
            tell(f"{activity} {done:,} of {total:,}")

    return report


def note(message: str) -> None:
    tell(f"note: {one_line(message)}")


def error(message: str) -> None:
    tell("error: " + "\n".join(map(one_line, message.split("\n"))))


def tell(text: str) -> None:
    """Print to stderr. A failure is ignored, since there is nowhere left to report it."""
    if sys.stderr is not None:
        with suppress(OSError):
            _write(sys.stderr, text)


def _write(stream: TextIO, output: str | Iterable[bytes]) -> None:
    try:
        if isinstance(output, str):
            if isinstance(stream, io.TextIOWrapper):
                # A console that has no emoji gets the badge's name.
                stream.reconfigure(errors="namereplace")
            stream.write(defuse_for_ci(output))
        else:
            stream.flush()
            stream.buffer.writelines(output)
        stream.write("\n")
        stream.flush()
    except OSError as problem:
        # Discard what is still buffered, or it would fail again as Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # A reader that has seen enough, such as `head`, does not change the verdict.
        if not isinstance(problem, BrokenPipeError):
            raise
