"""Working out what a PATH is, and handing it to its reader."""

import os
from collections.abc import Collection
from typing import Protocol

from lintage.errors import LintageError
from lintage.model import Project
from lintage.readers.dbt.folder import dbt_variable
from lintage.readers.dbt.input import DbtInput


class Input(Protocol):
    """An input that has been found and not yet read."""

    @property
    def folder(self) -> str | None:
        """The project's own folder, where its settings and rules may be."""

    def read(self, packages: Collection[str], short_lived: bool) -> Project: ...


def locate(
    path: str | None, *, target_path: str | None = None, run_dbt_parse: bool = False
) -> Input:
    stated = path if path is not None else dbt_variable("PROJECT_DIR")
    if stated is not None and not os.path.exists(stated):
        raise LintageError(f"{stated}: no such file or folder.")
    if found := DbtInput.find(stated, target_path, run_dbt_parse):
        return found
    raise LintageError(
        f"no project in {stated or 'this folder or above it'}: expected a dbt_project.yml or a "
        "manifest.json. Give the project's path."
    )
