"""The files that a reading of a dbt project depends on, whether or not they exist yet."""

import os
from contextlib import suppress

from lintage.errors import LintageError
from lintage.platforms.dbt.environment import find_env_file, read_environment
from lintage.platforms.dbt.folder import IGNORE_FILE, PROJECT_FILE, DbtFolder
from lintage.platforms.dbt.packages import DEPENDENCY_FILES, VARS_FILE, find_packages
from lintage.platforms.dbt.parsing.listing import list_files
from lintage.platforms.dbt.profile_file import PROFILES_FILE, profile_folders

LOCK_FILE = "package-lock.yml"
# What is read from a package's own folder, as against its resource folders.
FILES_BESIDE = (PROJECT_FILE, IGNORE_FILE, VARS_FILE, "selectors.yml", *DEPENDENCY_FILES, LOCK_FILE)


def project_files(path: str) -> list[str]:
    """Those of the project in a folder, and of its packages."""
    files = [os.path.join(path, name) for name in FILES_BESIDE]
    if env_file := find_env_file(path):
        files.append(env_file)
    # While one of those is not valid, only an edit to it can change the reading.
    with suppress(LintageError):
        for name, folder in find_packages(DbtFolder(path)).folders.items():
            files += [os.path.join(folder.path, beside) for beside in FILES_BESIDE]
            files += [file.location for file in list_files(name, folder)]
    return list(dict.fromkeys(files))


def profile_files(path: str, profiles_dir: str | None) -> list[str]:
    folders = profile_folders(path, profiles_dir, read_environment(path))
    return [os.path.join(folder, PROFILES_FILE) for folder in folders]
