"""A dbt project's folder: where its manifest is, and whether that is up to date."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from lintage.errors import LintageError
from lintage.files import folders_upward, normalize_accents, read_text, short_path, unreadable
from lintage.model import Project

PROJECT_FILE = "dbt_project.yml"

IGNORE_FILE = ".dbtignore"

# Each setting, with its default and the older name that dbt still accepts.
_RESOURCE_PATHS = {
    "model-paths": ("models", "source-paths"),
    "seed-paths": ("seeds", "data-paths"),
    "snapshot-paths": ("snapshots", ""),
    "macro-paths": ("macros", ""),
    "test-paths": ("tests", ""),
}
_PATHS = _RESOURCE_PATHS | {"analysis-paths": ("analyses", ""), "docs-paths": ("", "")}
_PARSED_SUFFIXES = (".sql", ".py", ".yml", ".yaml", ".md", ".csv")
_ENV_VAR = r"""\{\{-?\s*env_var\(\s*['"](\w+)['"]\s*(?:,\s*(?:default\s*=\s*)?['"]([^'"]*)['"]\s*)?\)\s*-?\}\}"""  # noqa: E501


def dbt_variable(name: str) -> str | None:
    """One of dbt's environment settings, under its newer or its older prefix."""
    return os.environ.get(f"DBT_ENGINE_{name}") or os.environ.get(f"DBT_{name}")


class DbtFolder:
    """`notes` are of keys that its YAML repeats. dbt takes the last, so they stop nothing."""

    def __init__(self, path: str) -> None:
        self.path = short_path(os.path.abspath(path))
        self.notes: list[str] = []

    @classmethod
    def at_or_above(cls, start: str) -> "DbtFolder | None":
        for folder in folders_upward(start):
            if os.path.isfile(os.path.join(folder, PROJECT_FILE)):
                return cls(folder)
        return None

    @cached_property
    def settings(self) -> dict[str, Any]:
        path = short_path(os.path.join(self.path, PROJECT_FILE))
        if not os.path.isfile(path):
            return {}
        from lintage.files.yaml import load, strip_like_dbt

        document = load(path, strip_like_dbt(read_text(path)), notes=self.notes)
        if not isinstance(document, dict):
            raise LintageError(f"{path}: line 1: expected dbt's settings, such as `name: shop`.")
        return document

    @property
    def name(self) -> str:
        return self.render_path(self.settings.get("name"))

    @property
    def installed(self) -> str:
        """The folder of its packages, from its own."""
        return self.render_path(self.settings.get("packages-install-path") or "dbt_packages")

    def paths(self, setting: str) -> list[str]:
        """The folders that a setting such as `model-paths` names."""
        default, older = _PATHS[setting]
        stated = self.settings.get(setting, self.settings.get(older))
        listed = stated if isinstance(stated, list) else [stated or default]
        return [posixpath.normpath(self.render_path(it)) for it in listed if it]

    def ignores(self, name: str) -> bool:
        """Whether .dbtignore hides the file from dbt. The last pattern that matches decides."""
        name = normalize_accents(name)
        return next((hides for it, hides in reversed(self._ignored) if it.match(name)), False)

    @cached_property
    def _ignored(self) -> list[tuple[re.Pattern[str], bool]]:
        if not os.path.isfile(path := os.path.join(self.path, IGNORE_FILE)):
            return []
        from lintage.files.globs import path_pattern

        lines = (line.strip() for line in read_text(path).splitlines())
        patterns = (line for line in lines if line.strip("!/") and line[0] != "#")
        return [(path_pattern(it.removeprefix("!")), it[0] != "!") for it in patterns]

    def manifest_path(self, target_path: str | None = None) -> str:
        target = (
            target_path
            or dbt_variable("TARGET_PATH")
            or os.environ.get("DBT_TARGET_DIR")  # dbt-score's name for it.
            or self.render_path(self.settings.get("target-path") or "target")
        )
        return short_path(os.path.abspath(os.path.join(self.path, target, "manifest.json")))

    def touched_since(self, project: Project) -> list[str]:
        """The files that are newer than the project's manifest, or in it and gone."""
        written, times = os.stat(project.path).st_mtime, dict(self.files())
        resources = [
            it for it in (*project.datasets, *project.exposures) if it.package_name == project.name
        ]
        own = {it.original_file_path for it in resources}
        own.update(it.yaml_path for it in resources if it.yaml_path)
        gone = [
            it for it in own if it not in times and not os.path.exists(os.path.join(self.path, it))
        ]
        if gone and times:
            present = set(map(normalize_accents, times))
            gone = [it for it in gone if normalize_accents(it) not in present]
        return [*(name for name, time in times.items() if time > written), *(gone if times else ())]

    def files(self) -> Iterator[tuple[str, float]]:
        """What dbt parses, each with the time of its last change."""
        stated = dict.fromkeys(path for key in _RESOURCE_PATHS for path in self.paths(key))
        pending = [path for path in stated if os.path.isdir(os.path.join(self.path, path))]
        if pending and self.settings:
            yield PROJECT_FILE, os.stat(os.path.join(self.path, PROJECT_FILE)).st_mtime
        while pending:
            folder = pending.pop()
            try:
                for entry in os.scandir(os.path.join(self.path, folder)):
                    if entry.name.startswith("."):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(f"{folder}/{entry.name}")
                    elif entry.name.lower().endswith(_PARSED_SUFFIXES) and entry.is_file():
                        yield f"{folder}/{entry.name}", entry.stat().st_mtime
            except (FileNotFoundError, PermissionError):
                continue  # dbt passes over such a folder too.
            except OSError as error:
                raise unreadable(error.filename, error) from error

    @staticmethod
    def render_path(path: object) -> str:
        text = str(path).replace("\\", "/").replace("\0", "\ufffd")  # No system takes a NUL.
        if "{{" not in text:
            return text
        return re.sub(_ENV_VAR, lambda call: os.environ.get(call[1], call[2] or call[0]), text)
