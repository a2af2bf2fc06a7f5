"""A dbt project as an input: a folder, a manifest, or both."""

import os
from collections.abc import Collection

from msgspec import Struct

from lintage.errors import LintageError
from lintage.model import Project
from lintage.platforms.dbt.folder import PROJECT_FILE, DbtFolder
from lintage.platforms.dbt.manifest import read_manifest


class DbtInput(Struct):
    manifest_path: str
    dbt_folder: DbtFolder | None
    run_dbt_parse: bool = False

    @classmethod
    def find(
        cls, path: str | None, target_path: str | None, run_dbt_parse: bool
    ) -> "DbtInput | None":
        if path is not None and os.path.basename(path) == PROJECT_FILE:
            path = os.path.dirname(path) or "."
        if path is not None and not os.path.isdir(path):
            if run_dbt_parse:
                raise LintageError("--run-dbt-parse needs a project's folder, not a manifest.")
            return cls(path, DbtFolder.at_or_above(os.path.dirname(path)))
        start = path or "."
        above = DbtFolder.at_or_above(start)
        here = DbtFolder(start)
        if above and above.path == here.path:
            return cls(here.manifest_path(target_path), here, run_dbt_parse)
        # A CI job may have the artifacts and none of the project's files.
        beside = [] if target_path else [os.path.join(start, "manifest.json")]
        for manifest in (here.manifest_path(target_path), *beside):
            if os.path.isfile(manifest) and not run_dbt_parse:
                return cls(os.path.normpath(manifest), above)
        if above and path is None:
            return cls(above.manifest_path(target_path), above, run_dbt_parse)
        return None

    @property
    def folder(self) -> str | None:
        return self.dbt_folder.path if self.dbt_folder else None

    def read(self, packages: Collection[str], short_lived: bool) -> Project:
        folder, path = self.dbt_folder, self.manifest_path
        if folder and self.run_dbt_parse:
            from lintage.platforms.dbt.parse import run_dbt_parse

            run_dbt_parse(folder, path)
        if not os.path.exists(path):
            raise LintageError(f"{path}: no manifest. Run `dbt parse`, or add --run-dbt-parse.")
        project = read_manifest(path, packages, mapped=short_lived)
        if folder and folder.name == project.name:
            project.notes += folder.notes
            project.folder = folder.path
            if touched := folder.touched_since(project):
                _note_staleness(project, os.path.realpath(folder.path), touched)
        elif folder and "{{" not in folder.name and path == folder.manifest_path():
            project.notes.append(
                f"{path} is of the project '{project.name}', which is not the `name` in "
                f"{PROJECT_FILE}, so the files are not used. Run `dbt parse`."
            )
        return project

    def files(self) -> list[str]:
        folder = self.dbt_folder
        written = [os.path.join(folder.path, name) for name, _ in folder.files()] if folder else []
        catalog = os.path.join(os.path.dirname(self.manifest_path), "catalog.json")
        # A manifest that each reading writes anew is no reason to read again.
        return [*written, catalog, *([] if self.run_dbt_parse else [self.manifest_path])]


def _note_staleness(project: Project, folder: str, touched: list[str]) -> None:
    from lintage.platforms.dbt.freshness import stale_files
    from lintage.platforms.dbt.parsed_files import parsed_among

    paths = {os.path.realpath(os.path.join(folder, it)) for it in touched if "\0" not in it}
    files = sorted(parsed_among(paths, project.name, folder), key=lambda it: it.path)
    for stale in stale_files(project, files):
        if stale.certain or not project.outdated:
            project.outdated = (
                f"The manifest is older than the project's files: {stale.file.name} {stale.cause}. "
                "Run `dbt parse`, or add --run-dbt-parse."
            )
        if stale.certain:
            project.certainly_outdated = True
            break
    project.notes += filter(None, [project.outdated])
