"""Finding and reading the settings file."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec import Struct

from lintage.errors import BadSetting, LintageError
from lintage.files import MB, folders_upward, read_text, short_path
from lintage.settings.dbt_score import TOOL
from lintage.settings.definition import Settings

FILE_NAME = "lintage.toml"
MAX_BYTES = 4 * MB


class SettingsFile(Struct):
    """`tool` says whose settings `table` holds, and `root` is the key of that table in `text`."""

    path: str
    tool: str
    table: dict[str, Any]
    text: str = ""
    root: tuple[str, ...] = ()


@contextmanager
def locating_errors_in(files: Sequence[SettingsFile]) -> Iterator[None]:
    """Start a `BadSetting` with the file and line of its key. `files` are the farthest first."""
    try:
        yield
    except BadSetting as error:
        if not (place := _place_of(error.key, files)):
            raise
        raise LintageError(f"{place}: {error}") from error


def _place_of(key: tuple[str | int, ...], files: Sequence[SettingsFile]) -> str | None:
    """The nearest file that sets the key, or else the table around it. None if no file does."""
    from lintage.files.toml_layout import line_of

    if not key:
        return files[-1].path if files else None
    if key[0] == "rules" and key[2:3] == ("filters",) and files and files[-1].tool == TOOL:
        key = (*key[:2], "rule_filter_names", *key[3:])
    if key[0] == "waivers" and len(key) > 1 and isinstance(position := key[1], int):
        # Waivers add up, so the position counts those of the farther files too.
        while len(files) > 1 and position >= len(files[0].table.get("waivers", ())):
            position -= len(files[0].table.get("waivers", ()))
            files = files[1:]
        key, files = ("waivers", position, *key[2:]), files[:1]
    while key:
        for file in reversed(files):
            if line := line_of(file.text, (*file.root, *key)):
                return f"{file.path}: line {line}"
        # Cut to one part, a key would lead to some other rule, team or layer.
        key = key[:-1] if len(key) > 2 else ()
    return None


def find_settings_file(project: str | None, tools: tuple[str, ...]) -> SettingsFile | None:
    """Look in the project's folder, then up from the working directory, then up from the project.

    Within each of these searches, an earlier tool's settings win over a later one's.
    """
    searches: list[Iterable[str]] = [folders_upward(".")]
    if project and os.path.abspath(project) != os.getcwd():
        searches = [[os.path.abspath(project)], *searches, folders_upward(project)]
    for folders in searches:
        fallback = None
        for file in filter(None, (_in_folder(folder, tools) for folder in folders)):
            if file.tool == tools[0]:
                return file
            fallback = fallback or file
        if fallback:
            return fallback
    return None


def _in_folder(folder: str, tools: tuple[str, ...]) -> SettingsFile | None:
    paths = [short_path(os.path.join(folder, name)) for name in (FILE_NAME, "pyproject.toml")]
    files = [
        file for path in paths if os.path.isfile(path) and (file := read_settings_file(path, tools))
    ]
    if len(files) == 2 and files[0].tool == files[1].tool:
        raise LintageError(f"there are settings in both {' and '.join(paths)}. Keep one.")
    return files[0] if files else None


def read_settings_file(path: str, tools: tuple[str, ...]) -> SettingsFile | None:
    """None for a pyproject.toml that has no table for any of the tools."""
    text = read_text(path, MAX_BYTES)
    shared = os.path.basename(path) == "pyproject.toml"
    if shared and not any(tool in spelling(text) for tool in tools):
        return None
    from lintage.files import toml

    document = toml.load(path, text)
    tables = document["tool"] if isinstance(document.get("tool"), dict) else {}
    for tool in tools:
        if not (names := [name for name in tables if spelling(name) == tool]):
            continue
        file = SettingsFile(path, tool, tables[names[0]], text, ("tool", names[0]))
        with locating_errors_in([SettingsFile(path, tool, document, text)]):
            if len(names) > 1:
                problem = f"'{names[1]}' is already set, as [tool.{names[0]}]. Keep one."
                raise BadSetting(problem, ("tool", names[1]))
            if not isinstance(file.table, dict):
                raise BadSetting(f"[tool.{names[0]}] must be a table.", file.root)
        if shared or not document.keys() & Settings.__struct_fields__:
            return file
    return None if shared else SettingsFile(path, tools[0], document, text)


def without_own_table(path: str) -> str:
    """The text of a pyproject.toml, less its [tool.lintage] table."""
    from lintage.files.toml_layout import without_table

    file = read_settings_file(path, ("lintage",))
    if not file or (trimmed := without_table(file.text, file.root)) is None:
        raise LintageError(f"{path}: [tool.lintage] cannot be removed safely. Remove it by hand.")
    return trimmed


def spelling(name: str) -> str:
    return name.lower().replace("_", "-")
