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
    """A file's table of settings, as it was written."""

    path: str
    # Whose settings they are: Lintage's or dbt-score's.
    tool: str
    table: dict[str, Any]
    text: str = ""
    # The key of `table` in the file, such as ("tool", "lintage").
    root: tuple[str, ...] = ()


@contextmanager
def locating_errors_in(files: Sequence[SettingsFile]) -> Iterator[None]:
    """Start a `BadSetting` with the file and line of its key. `files` are the farthest first."""
    try:
        yield
    except BadSetting as error:
        place = _place_of(error.key, files)
        if not place:
            raise
        raise LintageError(f"{place}: {error}") from error


def _place_of(key: tuple[str | int, ...], files: Sequence[SettingsFile]) -> str | None:
    """The nearest file and line that set the key, or else the table around it. None if none do."""
    from lintage.files.toml_layout import line_of

    if not key:
        return files[-1].path if files else None
    # dbt-score has another name for a rule's `filters`.
    if key[0] == "rules" and key[2:3] == ("filters",) and files and files[-1].tool == TOOL:
        key = (*key[:2], "rule_filter_names", *key[3:])
    if key[0] == "waivers" and len(key) > 1 and isinstance(key[1], int):
        position = key[1]
        # Waivers add up, so the position counts those of the farther files too.
        while len(files) > 1 and position >= len(files[0].table.get("waivers", ())):
            position -= len(files[0].table.get("waivers", ()))
            files = files[1:]
        key = ("waivers", position, *key[2:])
        files = files[:1]
    while key:
        for file in reversed(files):
            if line := line_of(file.text, (*file.root, *key)):
                return f"{file.path}: line {line}"
        # Cut to one part, a key would lead to some other rule, team or layer.
        key = key[:-1] if len(key) > 2 else ()
    return None


def find_settings_file(project: str | None, tools: tuple[str, ...]) -> SettingsFile | None:
    """Find the settings file that governs a project.

    The search is in the project's folder, then up from the working directory, then up from the
    project. Within each of these, an earlier tool's settings win over a later one's.
    """
    searches: list[Iterable[str]] = [folders_upward(".")]
    if project and os.path.abspath(project) != os.getcwd():
        searches = [[os.path.abspath(project)], *searches, folders_upward(project)]
    for folders in searches:
        fallback = None
        for folder in folders:
            file = _in_folder(folder, tools)
            if file and file.tool == tools[0]:
                return file
            fallback = fallback or file
        if fallback:
            return fallback
    return None


def _in_folder(folder: str, tools: tuple[str, ...]) -> SettingsFile | None:
    paths = [short_path(os.path.join(folder, name)) for name in (FILE_NAME, "pyproject.toml")]
    candidates = [read_settings_file(path, tools) for path in paths if os.path.isfile(path)]
    files = [file for file in candidates if file]
    if len(files) == 2 and files[0].tool == files[1].tool:
        raise LintageError(f"there are settings in both {' and '.join(paths)}. Keep one.")
    return files[0] if files else None


def read_settings_file(path: str, tools: tuple[str, ...]) -> SettingsFile | None:
    """Read a settings file. A pyproject.toml that has no table for any of the tools gives None."""
    text = read_text(path, MAX_BYTES)
    is_pyproject = os.path.basename(path) == "pyproject.toml"
    if is_pyproject and not any(tool in _normalize(text) for tool in tools):
        return None
    from lintage.files import toml

    document = toml.load(path, text)
    has_top_level_settings = bool(document.keys() & Settings.__struct_fields__)
    for tool in tools:
        file = _tool_table(SettingsFile(path, tool, document, text))
        if file and (is_pyproject or not has_top_level_settings):
            return file
    return None if is_pyproject else SettingsFile(path, tools[0], document, text)


def _tool_table(whole: SettingsFile) -> SettingsFile | None:
    """Narrow a whole file to the [tool.NAME] table of its tool, however that name is spelled."""
    tables = whole.table.get("tool")
    if not isinstance(tables, dict):
        return None
    names = [name for name in tables if _normalize(name) == whole.tool]
    if not names:
        return None
    name = names[0]
    with locating_errors_in([whole]):
        if len(names) > 1:
            problem = f"'{names[1]}' is already set, as [tool.{name}]. Keep one."
            raise BadSetting(problem, ("tool", names[1]))
        if not isinstance(tables[name], dict):
            raise BadSetting(f"[tool.{name}] must be a table.", ("tool", name))
    return SettingsFile(whole.path, whole.tool, tables[name], whole.text, ("tool", name))


def without_own_table(path: str) -> str:
    """The text of a pyproject.toml, less its [tool.lintage] table."""
    from lintage.files.toml_layout import without_table

    file = read_settings_file(path, ("lintage",))
    trimmed = without_table(file.text, file.root) if file else None
    if trimmed is None:
        raise LintageError(f"{path}: [tool.lintage] cannot be removed safely. Remove it by hand.")
    return trimmed


def _normalize(text: str) -> str:
    """Spell tools' names one way, so that dbt_score is found as dbt-score."""
    return text.lower().replace("_", "-")
