"""A dbt project as an input: a folder, a manifest, or both."""

import os
from typing import TYPE_CHECKING, Self

from lintage.errors import LintageError
from lintage.model import Project
from lintage.platforms.dbt.artifact import Artifact
from lintage.platforms.dbt.folder import PROJECT_FILE, DbtFolder
from lintage.platforms.dbt.manifest import main_packages, read_manifest
from lintage.platforms.reader import Edits, Progress, Reader, ReadOptions
from lintage.settings.definition import Settings

if TYPE_CHECKING:
    from lintage.history.records import Build
    from lintage.platforms.connection import Connection
    from lintage.platforms.dbt.parsing.project import ParsedFiles
    from lintage.platforms.fix_report import FixReport, FixRequest
    from lintage.platforms.places import Places


class DbtReader(Reader):
    markers = (PROJECT_FILE, "target/manifest.json")

    def __init__(
        self, manifest: str, dbt_folder: DbtFolder | None, options: ReadOptions, *, named: bool
    ) -> None:
        """`manifest` is where that is or would be, and `named` whether the user pointed to it."""
        self._manifest = manifest
        self._dbt_folder = dbt_folder
        self._options = options
        self._wants_manifest = named or options.run_dbt_parse or options.target_path is not None
        self._parsed = False
        self._files: ParsedFiles | None = None
        self.folder = dbt_folder.path if dbt_folder else None

    @classmethod
    def find(cls, path: str | None, options: ReadOptions) -> Self | None:
        """The reader of a folder or a manifest. With no path, look here and then further up."""
        if path is not None and os.path.basename(path) == PROJECT_FILE:
            path = os.path.dirname(path) or "."
        if path is not None and not os.path.isdir(path):
            if options.run_dbt_parse:
                raise LintageError("--run-dbt-parse needs a project's folder, not a manifest.")
            return cls(path, DbtFolder.at_or_above(os.path.dirname(path)), options, named=True)

        start = path or "."
        target_path = options.target_path
        here = DbtFolder(start)
        nearest = DbtFolder.at_or_above(start)
        if nearest and nearest.path == here.path:
            return cls(here.manifest_path(target_path), here, options, named=False)
        # A CI job may have the artifacts and none of the project's files.
        manifests = [here.manifest_path(target_path)]
        if not target_path:
            manifests.append(os.path.join(start, "manifest.json"))
        for manifest in manifests:
            if os.path.isfile(manifest) and not options.run_dbt_parse:
                return cls(os.path.normpath(manifest), nearest, options, named=True)
        if nearest and path is None:
            return cls(nearest.manifest_path(target_path), nearest, options, named=False)
        return None

    def read(self, settings: Settings) -> Project:
        folder = self._dbt_folder
        path = self._manifest
        if files := self._parsed_files(settings):
            project = files.project(settings.packages)
        else:
            mapped = self._options.short_lived
            project = read_manifest(self._ready_manifest(), settings.packages, mapped=mapped)
        if folder and folder.name == project.name:
            project.notes += folder.notes
            project.folder = folder.path
        elif folder and "{{" not in folder.name and path == folder.manifest_path():
            project.notes.append(
                f"{path} is of the project '{project.name}', which is not the `name` in "
                f"{PROJECT_FILE}, so the files are not used. Run `dbt parse`."
            )
        return project

    def watched_files(self) -> list[str]:
        files = [self._beside_manifest("catalog.json")]
        if folder := self._dbt_folder:
            files += [os.path.join(folder.path, name) for name, _ in folder.files()]
        # A manifest that each reading writes anew is no reason to read again.
        if not self._options.run_dbt_parse:
            files.append(self._manifest)
        return files

    def main_packages(self) -> list[str]:
        files = self._parsed_files(Settings())
        return main_packages(
            files.artifact if files else Artifact(self._ready_manifest(), "manifest")
        )

    def places(self, project: Project, settings_file: str | None) -> "Places":
        from lintage.platforms.dbt.places import DbtPlaces

        return DbtPlaces(project, settings_file)

    def trace(self, project: Project, progress: Progress | None) -> None:
        from lintage.platforms.dbt.lineage import Tracing, trace_project

        trace_project(project, Tracing.cached_beside(project, progress))

    def trace_pair(
        self, head: Project, base_reader: Reader, base: Project, progress: Progress | None
    ) -> None:
        from lintage.platforms.dbt.comparable import trace_alike

        if isinstance(base_reader, DbtReader):
            trace_alike(base, head, progress)
        else:
            super().trace_pair(head, base_reader, base, progress)

    def edits_since(self, project: Project, ref: str) -> Edits:
        from lintage.files.git import WorkingTree
        from lintage.platforms.dbt.changed import edits_in

        if not project.folder:
            return super().edits_since(project, ref)
        return edits_in(project, WorkingTree(os.path.join(project.folder, PROJECT_FILE), ref))

    def fix(self, project: Project, request: "FixRequest") -> "FixReport":
        from lintage.platforms.dbt.fixing import fix_files

        return fix_files(project, request)

    def builds(self, project: Project) -> "list[Build]":
        from lintage.platforms.dbt.run_results import read_builds

        path = self._beside_manifest("run_results.json")
        return read_builds(path, project) if os.path.isfile(path) else []

    def connection(self, project: Project) -> "Connection | None":
        from lintage.platforms.dbt.profiles import from_profile

        if not (project.folder and self._dbt_folder):
            return None
        return from_profile(self._dbt_folder, self._options)

    def _parsed_files(self, settings: Settings) -> "ParsedFiles | None":
        """The project's own files, unless it is its manifest that is to be read."""
        folder = self._dbt_folder
        if not folder or self._wants_manifest:
            return None
        has_manifest = os.path.exists(self._manifest)
        if has_manifest and settings.preset == "dbt-score":
            return None
        from lintage.platforms.dbt.invocation import invocation_of
        from lintage.platforms.dbt.parsing.listing import has_resource_folders
        from lintage.platforms.dbt.parsing.project import ParsedFiles

        # A CI job may have the artifacts and dbt_project.yml, and nothing else.
        if has_manifest and not has_resource_folders(folder):
            return None
        if not self._files:
            invocation = invocation_of(folder, self._options, settings)
            self._files = ParsedFiles(
                folder, invocation, folder.path, os.path.dirname(self._manifest)
            )
        return self._files

    def _ready_manifest(self) -> str:
        """The manifest's path, once dbt has written it, if that was asked for."""
        if self._dbt_folder and self._options.run_dbt_parse and not self._parsed:
            from lintage.platforms.dbt.parse import run_dbt_parse

            run_dbt_parse(self._dbt_folder, self._manifest, self._options)
            self._parsed = True
        if not os.path.exists(self._manifest):
            raise LintageError(
                f"{self._manifest}: no manifest. Run `dbt parse`, or add --run-dbt-parse."
            )
        return self._manifest

    def _beside_manifest(self, name: str) -> str:
        return os.path.join(os.path.dirname(self._manifest), name)
