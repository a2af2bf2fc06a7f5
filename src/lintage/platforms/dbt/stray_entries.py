"""YAML entries of things that do not exist. They leave no trace in the manifest."""

import os
from collections.abc import Iterator

from lintage.model.origin import StrayEntry
from lintage.platforms.dbt.folder import DATASET_SECTIONS, PROJECT_FILE, DbtFolder
from lintage.platforms.yaml_entries import dbt_entries, line_of


def stray_entries(path: str, names: set[str]) -> Iterator[StrayEntry]:
    """The entries, in the project at `path`, that match neither one of `names` nor a file."""
    folder = DbtFolder(path)
    files = sorted(name for name, _ in folder.files())
    known = names | folder.file_stems()
    for file in files:
        if not _is_yaml(file) or file == PROJECT_FILE or folder.ignores(file):
            continue
        for (section, name), entry in dbt_entries(os.path.join(path, file)).items():
            if section in DATASET_SECTIONS and name not in known and "{" not in name:
                yield StrayEntry(file, line_of(entry), name)


def _is_yaml(path: str) -> bool:
    return path.lower().endswith((".yml", ".yaml"))
