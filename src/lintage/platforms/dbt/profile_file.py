"""Finding profiles.yml, and in it the profile and the target that dbt would choose."""

import os
import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from lintage.errors import LintageError, describe_unknown
from lintage.files import read_text, short_path
from lintage.files.yaml import load, strip_like_dbt
from lintage.platforms.dbt.environment import dbt_variable
from lintage.platforms.dbt.folder import PROJECT_FILE, DbtFolder
from lintage.platforms.dbt.profile_values import ProfileValues
from lintage.platforms.reader import ReadOptions

PROFILES_FILE = "profiles.yml"


class NoProfile(LintageError):
    """There is no profiles.yml, or it has no profile for this project."""


class Profile(Struct, frozen=True):
    """One profile as it is written, with its Jinja unrendered."""

    path: str
    name: str
    default_target: Any
    outputs: dict[str, Any]

    def output(self, target: str) -> dict[str, Any]:
        """The fields of one target."""
        if target not in self.outputs:
            problem = describe_unknown("target", target, self.outputs)
            raise LintageError(f"{self.path}: profile '{self.name}': {problem}")
        return _mapping(self.outputs[target], f"{self.path}: target '{target}'")

    def where(self, *keys: str) -> str:
        """A value's place, for messages."""
        return f"{self.path}: {'.'.join((self.name, *keys))}"


def chosen_target(options: ReadOptions, environment: Mapping[str, str]) -> str | None:
    """The target that this run names, which outranks any default."""
    return options.target or dbt_variable("TARGET", environment)


def find_profile(folder: DbtFolder, options: ReadOptions, values: ProfileValues) -> Profile:
    path = _find_file(folder.path, options, values.environment)
    name = dbt_variable("PROFILE", values.environment) or _stated_name(folder, values)
    profiles = _mapping(_read_file(path) or {}, f"{path}: the file")
    if name not in profiles:
        raise NoProfile(
            f"{path}: {describe_unknown('profile', name, profiles.keys() - {'config'})}"
        )
    profile = _mapping(profiles[name], f"{path}: profile '{name}'")
    outputs = _mapping(profile.get("outputs"), f"{path}: 'outputs' of profile '{name}'")
    return Profile(path, name, profile.get("target", "default"), outputs)


def profile_folders(
    project_folder: str, profiles_dir: str | None, environment: Mapping[str, str]
) -> list[str]:
    """Where the profiles' file is looked for, in order."""
    chosen = profiles_dir or dbt_variable("PROFILES_DIR", environment)
    folders = [chosen] if chosen else [project_folder, os.getcwd(), "~/.dbt"]
    return list(dict.fromkeys(os.path.abspath(os.path.expanduser(path)) for path in folders))


def _find_file(project_folder: str, options: ReadOptions, environment: Mapping[str, str]) -> str:
    folders = profile_folders(project_folder, options.profiles_dir, environment)
    for folder in folders:
        path = os.path.join(folder, PROFILES_FILE)
        if os.path.isfile(path):
            return short_path(path)
    problem = f"no {PROFILES_FILE} in {' or '.join(folders)}."
    if options.profiles_dir:
        raise LintageError(f"{problem} Correct --profiles-dir.")
    raise NoProfile(f"{problem} Give its folder with --profiles-dir, or a URL with --warehouse.")


def _stated_name(folder: DbtFolder, values: ProfileValues) -> str:
    where = f"the profile in {PROJECT_FILE}"
    name = values.attempt(folder.settings.get("profile"), where)
    if name.unset:
        raise NoProfile(f"{where}: {name.unset[0].reason}.")
    if not name.value:
        raise NoProfile(f"the project names no profile. Set one in {PROJECT_FILE}.")
    return str(name.value)


def _read_file(path: str) -> Any:
    try:
        return load(path, strip_like_dbt(read_text(path)), notes=[])
    except LintageError as error:
        # A password that starts with "!" is taken for a tag, which the parser's error quotes.
        advice = "it is not a known tag. Quote text that starts with '!'."
        message = re.sub(r"(?s)could not determine a constructor.*", advice, str(error))
        raise LintageError(message) from None


def _mapping(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise LintageError(f"{what} must be a mapping.")
    return {str(key): item for key, item in value.items()}
