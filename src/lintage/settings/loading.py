"""Loading the settings that govern a project, from a file or from Python."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from lintage.errors import BadSetting, LintageError
from lintage.settings import dbt_score
from lintage.settings.definition import Settings
from lintage.settings.discovery import SettingsFile, find_settings_file, read_settings_file
from lintage.settings.tables import checked, settings_from_table, table_of

StrPath = str | os.PathLike[str]

TOOLS = ("lintage", dbt_score.TOOL)


class LoadedSettings(Struct, frozen=True):
    """Settings, with the file that they came from and its policies, the farthest first."""

    settings: Settings
    file: SettingsFile | None = None
    policies: list[SettingsFile] = []

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """Give a `BadSetting` that is raised inside the file and line of its key."""
        try:
            yield
        except BadSetting as error:
            if not (files := [*self.policies, *filter(None, [self.file])]):
                raise
            raise files[-1].fault(error, files[:-1]) from error


def load_settings(
    project_folder: str | None, config: StrPath | None, given: Settings | None
) -> LoadedSettings:
    """`given` takes the place of any file, and `config` that of the file that would be found."""
    if given is not None:
        return _from_python(checked(given))
    if config is None:
        file = find_settings_file(project_folder, TOOLS)
    elif not (file := read_settings_file(os.fspath(config), TOOLS)):
        raise LintageError(f"{os.fspath(config)}: there is no [tool.lintage] table.")
    if file is None:
        return LoadedSettings(Settings())
    if file.tool != dbt_score.TOOL and "extends" in file.table:
        from lintage.settings.extends import extended

        settings, policies = extended(file)
        return LoadedSettings(settings, file, policies)
    read = dbt_score.translate if file.tool == dbt_score.TOOL else settings_from_table
    try:
        return LoadedSettings(read(file.table), file)
    except LintageError as error:
        raise file.fault(error) from error


def _from_python(given: Settings) -> LoadedSettings:
    if not given.extends:
        return LoadedSettings(given)
    from lintage.settings.extends import extended

    # A value that was left at its default must not undo the policy's.
    defaults = table_of(Settings())
    stated = {name: value for name, value in table_of(given).items() if value != defaults.get(name)}
    settings, policies = extended(SettingsFile("settings", TOOLS[0], stated))
    return LoadedSettings(settings, None, policies)
