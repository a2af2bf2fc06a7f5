"""Paths as a code host knows them: from the root of the repository."""

import os
from functools import cache

from lintage.files import folders_upward
from lintage.model import Project


class RepositoryPaths:
    def __init__(self, project: Project) -> None:
        self._folder = project.folder and os.path.realpath(project.folder)
        self._root = os.path.join(_root(self._folder), "") if self._folder else ""
        self._real_folder = cache(os.path.realpath)
        self.of = cache(self._of)

    def _of(self, file: str) -> str | None:
        """`file` starts from the project's folder. None where it lies outside the repository."""
        file = file.replace("\\", "/")
        if not self._folder:
            return file
        # Hosts show nothing on a symbolic link, so name what it leads to.
        stated = os.path.join(self._folder, file)
        folder, name = os.path.split(stated)
        real = os.path.join(self._real_folder(folder), name)
        for path in (os.path.realpath(real) if os.path.islink(real) else real, stated):
            if (path := os.path.normpath(path)).startswith(self._root):
                return path.removeprefix(self._root).replace(os.sep, "/")
        return None


def _root(folder: str) -> str:
    """Where `.git` is, as a folder or a file. Without one, a job starts at the checkout's root."""
    above = list(folders_upward(folder))
    roots = (it for it in above if os.path.exists(os.path.join(it, ".git")))
    return next(roots, os.getcwd() if os.getcwd() in above else folder)
