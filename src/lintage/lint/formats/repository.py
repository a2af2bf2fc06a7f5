"""Paths as a code host knows them: from the root of the repository."""

import os
from functools import cache

from lintage.files import folders_upward
from lintage.model import Project


class RepositoryPaths:
    """Turns paths from the project's folder into paths from the repository's root."""

    def __init__(self, project: Project) -> None:
        self._folder = os.path.realpath(project.folder) if project.folder else None
        # It ends with a separator, so that a folder with a longer name does not match it.
        self._root = os.path.join(_repository_root(self._folder), "") if self._folder else ""
        self._real_folder = cache(os.path.realpath)
        self.of = cache(self._of)

    def _of(self, file: str) -> str | None:
        """The file's path from the root, or None if it lies outside the repository."""
        file = file.replace("\\", "/")
        if not self._folder:
            return file
        # Hosts show nothing on a symbolic link, so name what it leads to.
        stated = os.path.join(self._folder, file)
        folder, name = os.path.split(stated)
        real = os.path.join(self._real_folder(folder), name)
        if os.path.islink(real):
            real = os.path.realpath(real)
        for candidate in (real, stated):
            path = os.path.normpath(candidate)
            if path.startswith(self._root):
                return path.removeprefix(self._root).replace(os.sep, "/")
        return None


def _repository_root(folder: str) -> str:
    """The nearest folder that has `.git`, as a folder or a file."""
    ancestors = list(folders_upward(folder))
    for ancestor in ancestors:
        if os.path.exists(os.path.join(ancestor, ".git")):
            return ancestor
    # Without one, rely on a CI job starting at the root of its checkout.
    return os.getcwd() if os.getcwd() in ancestors else folder
