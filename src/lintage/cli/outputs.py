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
# The first suffix that matches wins.
_FORMAT_BY_SUFFIX = {
    ".sarif": "sarif",
    ".sarif.json": "sarif",
    "gl-code-quality-report.json": "gitlab",
    ".json": "json",
    ".xml": "junit",
    ".md": "markdown",
    ".svg": "badge",
    ".txt": "text",
}
# The arguments, of any command, that name a file to read.
_INPUT_ARGUMENTS = (
    *("path", "manifest", "base", "project", "state", "config", "baseline"),
    *("catalog", "checks_file", "run_results", "history"),
)
# No output format has these endings, so such a file is one that Lintage reads.
_INPUT_ENDINGS = (
    *(".yml", ".yaml", ".toml", ".sql", ".py", ".csv", ".db", ".duckdb"),
    *("lintage-baseline.json", "codeowners"),
)
_DBT_ARTIFACTS = ("manifest.json", "catalog.json", "run_results.json")
# The end of a dbt docs block, which marks a Markdown file as part of the project.
_END_OF_DOCS_BLOCK = rb"\{%-?\s*enddocs"


class Output(Struct, frozen=True):
    format: str
    path: str

    @property
    def is_stdout(self) -> bool:
        return self.path in _STDOUT

    @property
    def is_stream(self) -> bool:
        """Whether to append to it. Replacing it would lose what others wrote, or a device."""
        path = self.path
        is_special = os.path.exists(path) and not os.path.isfile(path)
        return is_special or path.startswith(("/dev/fd/", "/dev/stderr")) or _is_step_summary(path)


def parse_outputs(arguments: Namespace, formats: Sequence[str]) -> list[Output]:
    """Read the values of -o, and refuse any that could not or should not be written."""
    outputs = [_parse_output(value, arguments.format, formats) for value in arguments.output]
    printed_formats = {output.format for output in outputs if output.is_stdout}
    if arguments.format and printed_formats - {arguments.format}:
        raise LintageError("-f and -o both print to stdout, in different formats. Drop one.")
    inputs = _inputs_in_arguments(arguments)
    real_paths = set()
    for output in outputs:
        if os.path.isdir(output.path) or output.path.endswith(("/", os.sep)):
            raise LintageError(f"-o {output.path}: is a folder. Name a file.")
        if output.is_stdout or output.is_stream:
            continue
        real_path = os.path.realpath(output.path)
        if real_path in real_paths:
            raise LintageError(f"-o {output.path}: is named twice. Give each output its own file.")
        real_paths.add(real_path)
        _refuse_to_overwrite_input(output.path, inputs)
    return outputs


def write_files(report: "AnyReport", outputs: Sequence[Output]) -> list[str]:
    """Write every file that can be written, and return an error message for each of the rest."""
    errors = []
    for output in outputs:
        if output.is_stdout:
            continue
        try:
            _refuse_to_overwrite_input(output.path, _inputs_of_report(report))
            _write(output, f"{render(report, output.format)}\n".encode())
        except LintageError as error:
            errors.append(str(error))
    return errors


def _parse_output(value: str, chosen_format: str | None, formats: Sequence[str]) -> Output:
    """Read FORMAT=FILE, or a FILE whose format comes from -f or from its name."""
    name, equals, path = value.partition("=")
    looks_like_path = any(character in name for character in "./\\")
    if equals and not looks_like_path:
        if name.lower() not in formats:
            raise LintageError(f"-o: {describe_unknown('format', name, formats)}")
        if not path:
            raise LintageError(f"-o {value}: the file's name is empty.")
        return Output(name.lower(), path)
    if value in formats:
        raise LintageError(f"-o {value}: name the file too, as in {value}=FILE, or use -f {value}.")
    format = chosen_format or _format_implied_by(value)
    if format is None or format not in formats:
        raise LintageError(
            f"-o {value}: its name does not say which format to write. "
            f"Write FORMAT={value}, with one of: {', '.join(formats)}."
        )
    return Output(format, value)


def _format_implied_by(path: str) -> str | None:
    for suffix, format in _FORMAT_BY_SUFFIX.items():
        if path.lower().endswith(suffix):
            return format
    return "markdown" if _is_step_summary(path) else None


def _is_step_summary(path: str) -> bool:
    return path == os.environ.get("GITHUB_STEP_SUMMARY")


def _inputs_in_arguments(arguments: Namespace) -> list[str]:
    values = (getattr(arguments, name, None) for name in _INPUT_ARGUMENTS)
    return [value for value in values if isinstance(value, str)]


def _inputs_of_report(report: "AnyReport") -> Iterator[str]:
    for attribute in ("project", "base", "baseline"):
        if source := getattr(report, attribute, None):
            yield source.path


def _refuse_to_overwrite_input(path: str, inputs: Iterable[str]) -> None:
    if not os.path.isfile(path):
        return
    folder, name = os.path.split(os.path.realpath(path))
    if (
        name.lower().endswith(_INPUT_ENDINGS)
        or (name.endswith(".md") and re.search(_END_OF_DOCS_BLOCK, read_bytes(path)))
        or (name in _DBT_ARTIFACTS and os.path.basename(folder) == "target")
        or any(os.path.exists(known) and os.path.samefile(known, path) for known in inputs)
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
