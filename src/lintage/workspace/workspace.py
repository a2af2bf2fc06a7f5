"""What every command starts from: an input, and the settings that govern it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypedDict, Unpack

from msgspec import Struct
from msgspec.structs import replace

import lintage.lint.dbt_score as compat
from lintage.model import Project
from lintage.platforms.inputs import Input, locate
from lintage.settings.definition import Settings, texts
from lintage.settings.discovery import SettingsFile
from lintage.settings.loading import LoadedSettings, load_settings
from lintage.settings.owners import assign_owners
from lintage.settings.tables import under_key

StrPath = str | os.PathLike[str]

TOOLS = ("lintage", compat.TOOL)


class InputOptions(TypedDict, total=False):
    """How to find and read a project.

    `settings` takes the place of any settings file. `short_lived` promises that the input will not
    be rewritten while the project is in use, which lets it be mapped instead of copied.
    `state` is an earlier input, for `state:` selectors.
    """

    config: StrPath | None
    settings: Settings | None
    packages: Iterable[str]
    target_path: str | None
    run_dbt_parse: bool
    short_lived: bool
    state: StrPath | None


class Workspace(Struct):
    settings: Settings
    file: SettingsFile | None = None
    input: Input | None = None
    short_lived: bool = False
    state: StrPath | None = None
    # What the settings extend, the farthest first.
    policies: list[SettingsFile] = []

    @classmethod
    def open(cls, path: StrPath | None, **options: Unpack[InputOptions]) -> "Workspace":
        for name in options.keys() - InputOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument '{name}'")
        found = locate(
            None if path is None else os.fspath(path),
            target_path=options.get("target_path"),
            run_dbt_parse=options.get("run_dbt_parse", False),
        )
        workspace = cls.for_settings(found, options.get("config"), options.get("settings"))
        workspace.short_lived = options.get("short_lived", False)
        workspace.state = options.get("state")
        workspace.override(packages=texts(options.get("packages", ())))
        return workspace

    @classmethod
    def for_settings(
        cls, found: Input | None, config: StrPath | None, settings: Settings | None = None
    ) -> "Workspace":
        loaded = load_settings(found.folder if found else None, config, settings)
        return cls(loaded.settings, loaded.file, found, policies=loaded.policies)

    @property
    def folders(self) -> list[str]:
        """Where the team's own rules may be."""
        beside_settings = self.file and os.path.dirname(os.path.abspath(self.file.path))
        candidates = [".", beside_settings, self.input and self.input.folder]
        candidates += [os.path.dirname(os.path.abspath(it.path)) for it in self.policies]
        return [folder for folder in candidates if isinstance(folder, str)]

    def watched_files(self) -> list[str]:
        """What a reading depends on, including settings and rules that do not exist yet."""
        from glob import escape, glob

        tops = {"lintage_rules", compat.RULES_MODULE, *self.settings.rule_namespaces}
        patterns = ["lintage.toml", "pyproject.toml"]
        patterns += [
            escape(top.partition(".")[0]) + end for top in tops for end in (".py", "/**/*.py")
        ]
        found = {
            path
            for at in self.folders
            for it in patterns
            for path in glob(f"{escape(at)}/{it}", recursive=True)
        }
        own = [file.path for file in (self.file, *self.policies) if file]
        return [*(self.input.files() if self.input else []), *own, *sorted(found)]

    def override(self, **options: Any) -> None:
        """Apply a caller's options. Lists add to the settings' own; None changes nothing."""
        changes = {
            name: getattr(self.settings, name) + value if isinstance(value, tuple) else value
            for name, value in options.items()
            if value is not None
        }
        self.settings = self.settings.replace(**changes)

    def read(self, *, owners_only: bool = False) -> Project:
        """With `owners_only`, loads, layers and roles are left unread, for rules that need none."""
        assert self.input
        project = self.input.read(self.settings.packages, self.short_lived)
        project.settings_file = self.file.path if self.file else None
        if owners_only:
            assign_owners(project, self.settings.owner_keys)
            return project
        from lintage.settings.conventions import apply_conventions

        if project.read_loading:
            project.read_loading(project)
        with self.blaming_settings():
            apply_conventions(project, self.settings)
        if self.state is not None:
            from lintage.diff.state import states

            project.states = states(self.read_earlier(self.state), project)
        return project

    def read_earlier(self, path: StrPath) -> Project:
        """Another state of the same project, under these settings."""
        found = locate(os.fspath(path))
        project = replace(self, input=found, state=None).read()
        # A manifest that was set aside inside this project is not of the files that are there now.
        if self.input and project.folder == self.input.folder:
            project.folder = None
        return project

    @contextmanager
    def blaming_settings(self) -> Iterator[None]:
        with LoadedSettings(self.settings, self.file, self.policies).locating_errors(), under_key():
            yield


@contextmanager
def collector_paused() -> Iterator[None]:
    """A run makes millions of objects and frees almost none, so collecting only wastes time."""
    import gc

    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def load_project(path: StrPath | None = None, **options: Unpack[InputOptions]) -> Project:
    """Read a project, with the conventions in its settings applied."""
    with collector_paused():
        return Workspace.open(path, **options).read()
