"""A datasets file as an input."""

import os
from typing import Self

from lintage.model import Project
from lintage.platforms.reader import Edits, Reader, ReadOptions
from lintage.settings.definition import Settings


class DeclaredReader(Reader):
    markers = ("lintage-datasets.yml", "lintage-datasets.yaml")

    def __init__(self, path: str) -> None:
        self._path = path
        self.folder = os.path.dirname(path) or "."

    @classmethod
    def find(cls, path: str, options: ReadOptions) -> Self | None:
        is_yaml = path.lower().endswith((".yml", ".yaml"))
        return cls(path) if is_yaml and "://" not in path else None

    def read(self, settings: Settings) -> Project:
        from lintage.platforms.declared.file import read_datasets_file

        return read_datasets_file(self._path)

    def watched_files(self) -> list[str]:
        return [self._path]

    def edits_since(self, project: Project, ref: str) -> Edits:
        from lintage.files.git import WorkingTree
        from lintage.platforms.declared.changed import changed_subjects

        path = os.path.realpath(self._path)
        tree = WorkingTree(path, ref)
        return Edits(changed_subjects(project, path, tree), tree.changed)
