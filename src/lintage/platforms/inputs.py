"""Working out what a PATH is, and handing it to its reader."""

import os
from collections.abc import Callable, Collection
from importlib import import_module
from typing import Protocol

from msgspec import Struct

from lintage.errors import LintageError
from lintage.files import first_bytes, folders_upward, short_path
from lintage.model import Project
from lintage.platforms.dbt.folder import PROJECT_FILE, dbt_variable
from lintage.platforms.dbt.input import DbtInput

DATASETS_FILES = ("lintage-datasets.yml", "lintage-datasets.yaml")

# Every reader but dbt's, as MODULE:FUNCTION, by a test of the file's name and first bytes.
_READERS: dict[str, Callable[[str, bytes], bool]] = {
    "elevata.repository:read_sqlite": lambda name, start: start.startswith(b"SQLite format 3"),
    "declared.file:read_datasets_file": lambda name, start: (
        name.lower().endswith((".yml", ".yaml")) and name != PROJECT_FILE
    ),
    "elevata.repository:read_dump": lambda name, start: start.lstrip(
        b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"
    ).startswith(b"["),
}
_URL_READER = "elevata.repository:read_postgres"


class Input(Protocol):
    """An input that has been found and not yet read."""

    @property
    def folder(self) -> str | None:
        """The project's own folder, where its settings and rules may be."""

    def read(self, packages: Collection[str], short_lived: bool) -> Project: ...

    def files(self) -> list[str]:
        """The paths, or the URL, that a reading depends on."""


class _SinglePackage(Struct):
    """An input with no packages, read by one function."""

    reader: str
    path: str
    folder: str | None

    def read(self, packages: Collection[str], short_lived: bool) -> Project:
        module, function = self.reader.split(":")
        project: Project = getattr(import_module(f"lintage.platforms.{module}"), function)(
            self.path
        )
        for name in set(packages) - project.packages:
            raise LintageError(f"{project.path}: unknown package '{name}'. Only dbt has packages.")
        return project

    def files(self) -> list[str]:
        return [self.path, f"{self.path}-wal"]  # SQLite may have a write-ahead log.


def locate(
    path: str | None, *, target_path: str | None = None, run_dbt_parse: bool = False
) -> Input:
    stated = path if path is not None else dbt_variable("PROJECT_DIR")
    found: Input | None = _find_other(stated)
    if found and run_dbt_parse:
        raise LintageError("--run-dbt-parse needs a dbt project.")
    if found := found or DbtInput.find(stated, target_path, run_dbt_parse):
        return found
    from glob import escape, glob

    start = escape(stated or ".")
    below = [it for depth in (1, 2) for it in glob(f"{start}/{'*/' * depth}{PROJECT_FILE}")]
    hint = f", such as {os.path.normpath(os.path.dirname(min(below)))}" if below else ""
    raise LintageError(
        f"no project in {stated or 'this folder or above it'}: expected a {PROJECT_FILE}, a "
        f"manifest.json or a {DATASETS_FILES[0]}. Give the path of a project or of its file{hint}."
    )


def _find_other(path: str | None) -> _SinglePackage | None:
    """Any input but dbt."""
    if path is not None and "://" in path:
        if path.startswith("sqlite:///"):
            return _find_other(path.removeprefix("sqlite:///"))
        return _SinglePackage(_URL_READER, path, None)
    if path is not None and not os.path.exists(path):
        raise LintageError(f"{path}: no such file or folder.")
    if path is None or os.path.isdir(path):
        for folder in [path] if path else folders_upward("."):
            for name in (PROJECT_FILE, "target/manifest.json", *DATASETS_FILES):
                if os.path.isfile(candidate := os.path.join(folder, name)):
                    return _find_other(short_path(candidate))
        return None

    folder, name = os.path.split(path)
    start = first_bytes(path)
    reader = next((it for it, takes in _READERS.items() if takes(name, start)), None)
    return _SinglePackage(reader, path, folder or ".") if reader else None


def stored_path(project: Project, name: str) -> str:
    """In the project's folder, unless it has none, or only the working directory holds the file."""
    paths = [os.path.join(folder, name) for folder in (project.folder, ".") if folder]
    return short_path(os.path.abspath(next(filter(os.path.exists, paths), paths[0])))
