"""YAML entries of things that do not exist. They leave no trace in the manifest."""

import os
from collections.abc import Iterator

from msgspec import Struct

from lintage.model import Project
from lintage.platforms.dbt.folder import DbtFolder
from lintage.platforms.yaml_entries import dbt_entries, line_of

_SECTIONS = ("models", "seeds", "snapshots")


class StrayEntry(Struct):
    file: str
    line: int
    name: str


def stray_entries(project: Project) -> Iterator[StrayEntry]:
    if not (project.folder and project.origin.platform.has_files):
        return
    folder = DbtFolder(project.folder)
    files = sorted(name for name, _ in folder.files())
    # A file that is newer than the manifest, or that .dbtignore hides, still exists.
    known = {os.path.splitext(os.path.basename(it))[0] for it in files if not _is_yaml(it)}
    known |= {it.name for it in project.subjects.values()} | project.origin.disabled_names()
    for file in (it for it in files if _is_yaml(it) and "/" in it and not folder.ignores(it)):
        path = os.path.join(project.folder, file)
        for (section, name), entry in dbt_entries(path).items():
            if section in _SECTIONS and name not in known and "{" not in name:
                yield StrayEntry(file, line_of(entry), name)


def _is_yaml(path: str) -> bool:
    return path.lower().endswith((".yml", ".yaml"))
