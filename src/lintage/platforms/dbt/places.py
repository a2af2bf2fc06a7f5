"""Where things are written in a dbt project, whose packages have folders of their own."""

import posixpath
from functools import cached_property

from lintage.model import Subject
from lintage.platforms.dbt.folder import PROJECT_FILE, DbtFolder
from lintage.platforms.places import Places


class DbtPlaces(Places):
    _project_file = PROJECT_FILE

    def _path(self, subject: Subject, path: str) -> str | None:
        root = self._project.name
        if not path:
            return None
        if subject.package_name == root:
            return path
        # The root project may describe a package's model in YAML of its own.
        if path == subject.yaml_path and (subject.patch_path or "").startswith(f"{root}://"):
            return path
        return f"{self._packages_folder}/{subject.package_name}/{path}"

    def _yaml_text(self, path: str) -> str:
        from lintage.files.yaml import strip_like_dbt

        return strip_like_dbt(super()._yaml_text(path))

    @cached_property
    def _packages_folder(self) -> str:
        folder = self._project.folder
        return posixpath.normpath(DbtFolder(folder).installed) if folder else "dbt_packages"
