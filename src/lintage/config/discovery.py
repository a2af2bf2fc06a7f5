"""Finding and reading the settings file."""

import os
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from lintage.errors import LintageError
from lintage.files import folders_upward, read_text, short_path


class SettingsFile(Struct):
    """`tool` is the name of the table that was found."""

    path: str
    tool: str
    table: dict[str, Any]


def find_settings_file(starts: Iterable[str], tools: tuple[str, ...]) -> SettingsFile | None:
    """The nearest settings at or above a start. Earlier starts win, then earlier tools."""
    for start in starts:
        paths = (
            os.path.join(folder, name)
            for folder in folders_upward(start)
            for name in ("lintage.toml", "pyproject.toml")
        )
        found = []
        for path in filter(os.path.isfile, paths):
            if file := read_settings_file(short_path(path), tools):
                if file.tool == tools[0]:
                    return file
                found.append(file)
        if found:
            return found[0]
    return None


def read_settings_file(path: str, tools: tuple[str, ...]) -> SettingsFile | None:
    """None for a pyproject.toml that has no table for any of the tools."""
    text = read_text(path)
    shared = os.path.basename(path) == "pyproject.toml"
    if shared and not any(tool in text for tool in tools):
        return None
    document = _parse(path, text)
    tables = document.get("tool")
    for tool in tools:
        if isinstance(tables, dict) and tool in tables:
            if not isinstance(tables[tool], dict):
                raise LintageError(f"{path}: [tool.{tool}] must be a table.")
            if shared or len(document) == 1:
                return SettingsFile(path, tool, tables[tool])
    return None if shared else SettingsFile(path, tools[0], document)


def _parse(path: str, text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text + "\n")  # So that an error on the last line has a line number.
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise LintageError(f"{path}: not valid TOML: {error}.") from error
