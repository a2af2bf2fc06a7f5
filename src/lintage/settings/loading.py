"""Loading the settings that govern a project, from a file or from Python."""

import os
from contextlib import AbstractContextManager

from msgspec import Struct, to_builtins

from lintage.errors import LintageError
from lintage.settings import dbt_score
from lintage.settings.definition import Settings, settings_from_table
from lintage.settings.discovery import (
    SettingsFile,
    find_settings_file,
    locating_errors_in,
    read_settings_file,
)

StrPath = str | os.PathLike[str]

TOOLS = ("lintage", dbt_score.TOOL)


class LoadedSettings(Struct, frozen=True):
    """Settings, with the file that they came from and its policies, the farthest first."""

    settings: Settings
    file: SettingsFile | None = None
    policies: list[SettingsFile] = []

    def locating_errors(self) -> AbstractContextManager[None]:
        """Inside this block, a `BadSetting` is given the file and line of its key."""
        return locating_errors_in([*self.policies, self.file] if self.file else self.policies)


def load_settings(
    project_folder: str | None, config: StrPath | None, given: Settings | None
) -> LoadedSettings:
    """The settings that govern a project: those `given`, or in `config`, or in the file found."""
    if given is not None:
        return _from_python(given)
    if config is None:
        file = find_settings_file(project_folder, TOOLS)
        if file is None:
            return LoadedSettings(Settings())
    else:
        file = read_settings_file(os.fspath(config), TOOLS)
        if file is None:
            raise LintageError(f"{os.fspath(config)}: there is no [tool.lintage] table.")
    if file.tool != dbt_score.TOOL and "extends" in file.table:
        from lintage.settings.extends import apply_policies

        settings, policies = apply_policies(file)
        return LoadedSettings(settings, file, policies)
    read = dbt_score.translate if file.tool == dbt_score.TOOL else settings_from_table
    with locating_errors_in([file]):
        return LoadedSettings(read(file.table), file)


def _from_python(given: Settings) -> LoadedSettings:
    if not given.extends:
        return LoadedSettings(given)
    from lintage.settings.extends import apply_policies

    # A value that was left at its default must not undo the policy's.
    table = to_builtins(given)
    defaults = to_builtins(Settings())
    stated = {name: value for name, value in table.items() if value != defaults[name]}
    settings, policies = apply_policies(SettingsFile("settings", TOOLS[0], stated))
    return LoadedSettings(settings, None, policies)
