"""The environment variables that dbt would see: the process's own, and those in a `.env` file."""

import os
from collections.abc import Mapping
from io import StringIO

from lintage.files import folders_upward, read_text, short_path

# dbt lets only profiles and package lists read a variable whose name starts so.
SECRET_PREFIX = "DBT_ENV_SECRET"
# An expression that is one plain call. It is so common that it is worth reading without Jinja.
ENV_VAR_CALL = r"""(?x)
    \{\{-? \s* env_var\( \s*
    ['"] (?P<name>\w+) ['"] \s*
    (?: , \s* (?:default \s* = \s*)? ['"] (?P<default>[^'"]*) ['"] \s* )?
    \) \s* -?\}\}
"""


def find_env_file(project_folder: str) -> str | None:
    """The project's own `.env`, or else the nearest at or above the working directory."""
    for folder in (project_folder, *folders_upward(".")):
        path = os.path.join(folder, ".env")
        if os.path.isfile(path):
            return short_path(os.path.abspath(path))
    return None


def read_environment(project_folder: str) -> Mapping[str, str]:
    """Every variable. The process's own outrank the file's, and are left as they are."""
    path = find_env_file(project_folder)
    if path is None:
        return os.environ
    from dotenv.main import DotEnv

    # Unlike `dotenv_values`, this lets the process's variables win inside `${NAME}` too.
    stated = DotEnv(None, StringIO(read_text(path)), override=False).dict()
    return {name: value for name, value in stated.items() if value is not None} | os.environ


def dbt_variable(name: str, environment: Mapping[str, str] = os.environ) -> str | None:
    """One of dbt's environment settings, under its newer or its older prefix."""
    return environment.get(f"DBT_ENGINE_{name}") or environment.get(f"DBT_{name}")
