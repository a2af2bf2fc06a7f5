"""The changed files of each package that dbt parses."""

import os

from lintage.files.git import WorkingTree
from lintage.model import Project
from lintage.platforms.dbt.folder import DbtFolder
from lintage.platforms.dbt.parsed_files import ChangedFile, parsed_among
from lintage.platforms.yaml_changes import dbt_document

DEPENDENCY_FILES = ("packages.yml", "dependencies.yml", "package-lock.yml")


def package_folders(project: Project, notes: list[str]) -> dict[str, str]:
    """Where each judged package's files are. A local one is edited where it lies."""
    root = DbtFolder(project.folder or ".")
    folders = {name: os.path.join(root.installed, name) for name in project.packages}
    for name in DEPENDENCY_FILES if len(folders) > 1 else ():
        listed = dbt_document(os.path.join(root.path, name), notes).get("packages")
        for entry in listed if isinstance(listed, list) else ():
            if isinstance(entry, dict) and entry.get("local"):
                local = root.render_path(entry["local"])
                package = DbtFolder(os.path.join(root.path, local)).name
                if package in folders:
                    folders[package] = local
    folders[project.name] = "."
    return {name: os.path.realpath(os.path.join(root.path, it)) for name, it in folders.items()}


def changed_files(tree: WorkingTree, package: str, folder: str) -> list[ChangedFile]:
    found = {file.path: file for file in parsed_among(tree.changed, package, folder)}
    return sorted(found.values(), key=lambda file: file.path)
