"""Finding and reading the settings file."""

import os
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from lintage.errors import LintageError
from lintage.files import MB, folders_upward, read_text, short_path
from lintage.settings.definition import Settings

FILE_NAME = "lintage.toml"
MAX_BYTES = 4 * MB


class SettingsFile(Struct):
    """`tool` names the table that was found, and `shared` is whether that is under [tool]."""

    path: str
    tool: str
    table: dict[str, Any]
    text: str = ""
    shared: bool = False

    def fault(self, problem: object, policies: Iterable["SettingsFile"] = ()) -> LintageError:
        """The problem, at the line of this file, or of a policy, that it speaks of."""
        from lintage.settings.blame import place_of

        return LintageError(f"{place_of(str(problem), [*policies, self])}: {problem}")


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
        file = SettingsFile(path, tool, tables[names[0]], text, shared=True)
        if len(names) > 1:
            raise file.fault(f"'{names[1]}' is already set, as [tool.{names[0]}]. Keep one.")
        if not isinstance(file.table, dict):
            raise file.fault(f"[tool.{names[0]}] must be a table.")
        if shared or not document.keys() & Settings.__struct_fields__:
            return file
    return None if shared else SettingsFile(path, tools[0], document, text)


def spelling(name: str) -> str:
    return name.lower().replace("_", "-")
