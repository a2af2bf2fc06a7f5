"""Writing a project's first settings."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct

from lintage.errors import LintageError
from lintage.files import short_path
from lintage.files.atomic import replace_file
from lintage.lint.dbt_score import RULES_MODULE
from lintage.model import Project
from lintage.platforms.inputs import locate
from lintage.platforms.placement import placement_of
from lintage.platforms.reader import Reader, ReadOptions
from lintage.settings.dbt_score import TOOL as DBT_SCORE
from lintage.settings.definition import UNKNOWN_ENGINE, Settings, as_tuple
from lintage.settings.discovery import (
    FILE_NAME,
    SettingsFile,
    find_settings_file,
    read_settings_file,
    without_own_table,
)
from lintage.settings.loading import TOOLS, StrPath
from lintage.settings.starter import starter_text
from lintage.settings.survey import Survey, survey
from lintage.workspace.workspace import collector_paused


class Initialised(Struct):
    """The file that was written, what was found for it, and what else the user should know."""

    path: str
    found: Survey
    notes: list[str]


def init_project(
    path: StrPath | None = None,
    *,
    force: bool = False,
    packages: Iterable[str] = (),
    target: str | None = None,
    profiles_dir: str | None = None,
    vars: Mapping[str, Any] | str | None = None,
    target_path: str | None = None,
    run_dbt_parse: bool = False,
) -> Initialised:
    """Do what `lintage init` does."""
    stated = None if path is None else os.fspath(path)
    options = ReadOptions(target_path, run_dbt_parse, False, target, profiles_dir, vars)
    reader = locate(stated, options)
    # With no folder of its own, a project takes the working directory's settings.
    folder = os.path.abspath(reader.folder or ".")
    file = short_path(os.path.join(folder, FILE_NAME))
    pyproject = short_path(os.path.join(folder, "pyproject.toml"))
    if os.path.lexists(file) and not force:
        raise LintageError(f"{file} already exists. Add --force to replace it.")
    displaced = _displaced(reader, file, pyproject)
    if displaced and not force:
        raise LintageError(
            f"Lintage already reads {_named(displaced)}, and a new {file} would take its place. "
            "Keep it and run `lintage baseline create`, or add --force."
        )
    # Lintage refuses a folder that has its settings in both files.
    clashes = displaced and (displaced.path, displaced.tool) == (pyproject, TOOLS[0])
    trimmed = without_own_table(pyproject) if clashes else None

    with collector_paused():
        project = reader.read(
            Settings(packages=as_tuple(packages) or tuple(reader.main_packages()))
        )
        seen = survey(project)
    seen.takes_engine = project.origin.platform.has_files
    if seen.takes_engine:
        seen.engine = project.adapter or _engine_of_last_run(project)
    replace_file(file, starter_text(seen).encode())
    notes = [note for note in project.notes if not (seen.engine and note == UNKNOWN_ENGINE)]
    if trimmed is not None:
        replace_file(pyproject, trimmed.encode())
        notes.append(f"[tool.lintage] was removed from {pyproject}.")
    elif displaced:
        notes.append(f"Lintage no longer reads {_named(displaced)} for this project.")
    elif _has_dbt_score_rules(folder):
        notes.append(f'To score as dbt-score does, add preset = "{DBT_SCORE}".')
    return Initialised(file, seen, notes)


def _engine_of_last_run(project: Project) -> str | None:
    placement = placement_of(project)
    try:
        return placement.last_manifest().engine if placement else None
    except LintageError:
        return None  # The project was read without this manifest, so its faults stop nothing.


def _displaced(reader: Reader, target: str, pyproject: str) -> SettingsFile | None:
    """The settings, other than `target` itself, that apply now."""
    if os.path.lexists(target):
        beside = os.path.isfile(pyproject) and read_settings_file(pyproject, TOOLS[:1])
        return beside or None
    return find_settings_file(reader.folder, TOOLS)


def _has_dbt_score_rules(folder: str) -> bool:
    module = os.path.join(folder, RULES_MODULE)
    return os.path.exists(module) or os.path.exists(f"{module}.py")


def _named(file: SettingsFile) -> str:
    shared = os.path.basename(file.path) != FILE_NAME
    return f"[tool.{file.tool}] in {file.path}" if shared else file.path
