"""The changed files of each package that dbt parses."""

import os
from collections.abc import Iterator

from lintage.files.git import WorkingTree
from lintage.model import Project
from lintage.platforms.dbt.folder import DbtFolder
from lintage.platforms.dbt.parsed_files import ChangedFile, parsed_among
from lintage.platforms.yaml_changes import dbt_document

DEPENDENCY_FILES = ("packages.yml", "dependencies.yml", "package-lock.yml")


def package_folders(project: Project, notes: list[str]) -> dict[str, str]:
    """The real path of each judged package's folder."""
    root = DbtFolder(project.folder or ".")
    folders = {name: os.path.join(root.installed, name) for name in project.packages}
    if len(folders) > 1:
        # A local package is edited in its own folder, not where dbt installs it.
        for local_path in _local_package_paths(root, notes):
            package = DbtFolder(os.path.join(root.path, local_path)).name
            if package in folders:
                folders[package] = local_path
    folders[project.name] = "."
    return {name: os.path.realpath(os.path.join(root.path, path)) for name, path in folders.items()}


def _local_package_paths(root: DbtFolder, notes: list[str]) -> Iterator[str]:
    for name in DEPENDENCY_FILES:
        packages = dbt_document(os.path.join(root.path, name), notes).get("packages")
        if isinstance(packages, list):
            for entry in packages:
                if isinstance(entry, dict) and entry.get("local"):
                    yield root.render_path(entry["local"])


def changed_files(tree: WorkingTree, package: str, folder: str) -> list[ChangedFile]:
    found = {file.path: file for file in parsed_among(tree.changed, package, folder)}
    return sorted(found.values(), key=lambda file: file.path)
