"""The files that -o asks for."""

import os
import re
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from lintage.api.formats import render
from lintage.errors import LintageError, describe_unknown
from lintage.files import read_bytes
from lintage.files.atomic import replace_file

if TYPE_CHECKING:
    from lintage.api.formats import AnyReport

_STDOUT = ("-", "/dev/stdout", "/dev/fd/1")
_BY_SUFFIX = {
    ".sarif": "sarif",
    ".sarif.json": "sarif",
    "gl-code-quality-report.json": "gitlab",
    ".json": "json",
    ".xml": "junit",
    ".md": "markdown",
    ".svg": "badge",
    ".txt": "text",
}
_INPUT_ARGUMENTS = (
    *("path", "manifest", "base", "project", "state", "config", "baseline"),
    *("catalog", "checks_file", "run_results", "history"),
)
# No format is any of these, so such a file is one that Lintage reads.
_INPUT_ENDINGS = (
    *(".yml", ".yaml", ".toml", ".sql", ".py", ".csv", ".db", ".duckdb"),
    *("lintage-baseline.json", "codeowners"),
)
_DBT_ARTIFACTS = ("manifest.json", "catalog.json", "run_results.json")


class Output(Struct, frozen=True):
    format: str
    path: str

    @property
    def is_stdout(self) -> bool:
        return self.path in _STDOUT

    @property
    def is_stream(self) -> bool:
        """Whether it is added to: replacing it would lose what others wrote, or a device."""
        path = self.path
        special = os.path.exists(path) and not os.path.isfile(path)
        return special or path.startswith(("/dev/fd/", "/dev/stderr")) or _is_step_summary(path)


def outputs_of(arguments: Namespace, formats: Sequence[str]) -> list[Output]:
    outputs = [_output(value, arguments.format, formats) for value in arguments.output]
    if arguments.format and any(it.is_stdout and it.format != arguments.format for it in outputs):
        raise LintageError("-f and -o both print to stdout, in different formats. Drop one.")
    inputs = [getattr(arguments, name, None) for name in _INPUT_ARGUMENTS]
    taken = set()
    for it in outputs:
        if os.path.isdir(it.path) or it.path.endswith(("/", os.sep)):
            raise LintageError(f"-o {it.path}: is a folder. Name a file.")
        if not (it.is_stdout or it.is_stream):
            if (real := os.path.realpath(it.path)) in taken:
                raise LintageError(f"-o {it.path}: is named twice.")
            taken.add(real)
            _refuse_input(it.path, [each for each in inputs if isinstance(each, str)])
    return outputs


def write_files(report: "AnyReport", outputs: Sequence[Output]) -> list[str]:
    """Write as many as can be written, and say why the others could not."""
    problems = []
    for it in outputs:
        try:
            if not it.is_stdout:
                _refuse_input(it.path, _inputs(report))
                _write(it, f"{render(report, it.format)}\n".encode())
        except LintageError as error:
            problems.append(str(error))
    return problems


def _output(value: str, stated: str | None, formats: Sequence[str]) -> Output:
    name, equals, path = value.partition("=")
    if equals and not {*name} & {*"./\\"}:
        if name.lower() not in formats:
            raise LintageError(f"-o: {describe_unknown('format', name, formats)}")
        if not path:
            raise LintageError(f"-o {value}: the file's name is empty.")
        return Output(name.lower(), path)
    if value in formats:
        raise LintageError(f"-o {value}: name the file too, as in {value}=FILE, or use -f {value}.")
    implied = (it for suffix, it in _BY_SUFFIX.items() if value.lower().endswith(suffix))
    format = stated or next(implied, "markdown" if _is_step_summary(value) else "")
    if format not in formats:
        raise LintageError(
            f"-o {value}: its format cannot be told. "
            f"Write FORMAT={value}, with one of: {', '.join(formats)}."
        )
    return Output(format, value)


def _is_step_summary(path: str) -> bool:
    return path == os.environ.get("GITHUB_STEP_SUMMARY")


def _inputs(report: "AnyReport") -> Iterator[str]:
    for project in filter(None, (getattr(report, side, None) for side in ("project", "base"))):
        yield project.path
    if baseline := getattr(report, "baseline", None):
        yield baseline.path


def _refuse_input(path: str, inputs: Iterable[str]) -> None:
    if not os.path.isfile(path):
        return
    folder, name = os.path.split(os.path.realpath(path))
    if (
        name.lower().endswith(_INPUT_ENDINGS)
        or (name.endswith(".md") and re.search(rb"\{%-?\s*enddocs", read_bytes(path)))
        or (name in _DBT_ARTIFACTS and os.path.basename(folder) == "target")
        or any(os.path.exists(it) and os.path.samefile(it, path) for it in inputs)
    ):
        raise LintageError(f"-o {path}: that would overwrite an input. Name another file.")


def _write(output: Output, data: bytes) -> None:
    try:
        if output.is_stream:
            with open(output.path, "ab") as file:
                file.write(data)
        else:
            os.makedirs(os.path.dirname(output.path) or ".", exist_ok=True)
            replace_file(output.path, data)
    except OSError as error:
        raise LintageError(f"{output.path}: cannot be written: {error.strerror}.") from error
