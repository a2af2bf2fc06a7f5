"""Which files dbt parses, and as what."""

import os
from collections.abc import Collection, Iterator
from typing import Literal

from msgspec import Struct

from lintage.files import normalize_accents
from lintage.platforms.dbt.folder import PROJECT_FILE, DbtFolder

# A `node` file is one model, seed or singular test. A `blocks` file holds macros or snapshots.
Kind = Literal["node", "blocks", "yaml", "docs", "project"]

_PROPERTIES: dict[str, Kind] = {".yml": "yaml", ".yaml": "yaml", ".md": "docs"}
# What the files in each setting's folders are.
_KINDS_BY_SETTING: dict[str, dict[str, Kind]] = {
    "model-paths": {".sql": "node", ".py": "node", **_PROPERTIES},
    "seed-paths": {".csv": "node", **_PROPERTIES},
    "snapshot-paths": {".sql": "blocks", **_PROPERTIES},
    "macro-paths": {".sql": "blocks", **_PROPERTIES},
    "test-paths": {".sql": "node", **_PROPERTIES},
    "analysis-paths": _PROPERTIES,
    "docs-paths": {".md": "docs"},
}
# Hidden files, and editors' temporary ones.
_SKIPPED_PREFIXES = (".", "#", "~")


class ChangedFile(Struct, frozen=True):
    """A file that dbt parses, and that may have changed."""

    path: str
    package: str
    # Its path within its package.
    name: str
    kind: Kind
    is_test: bool = False

    @property
    def key(self) -> tuple[str, str]:
        return file_key(self.package, self.name)


def file_key(package: str, name: str) -> tuple[str, str]:
    """A file's package and path, in one spelling. `name` may be a patch_path: PACKAGE://PATH."""
    stated_package, _, name = name.rpartition("://")
    name = os.path.normpath(name.replace("\\", "/"))
    return stated_package or package, normalize_accents(name)


def parsed_among(paths: Collection[str], package: str, folder: str) -> Iterator[ChangedFile]:
    """The files among `paths` that dbt parses for the package in `folder`. All paths are real."""
    project_file = os.path.join(folder, PROJECT_FILE)
    if project_file in paths:
        yield ChangedFile(project_file, package, PROJECT_FILE, "project")
    dbt_folder = DbtFolder(folder)
    for setting, kinds in _KINDS_BY_SETTING.items():
        for subfolder in dbt_folder.paths(setting):
            prefix = os.path.realpath(os.path.join(folder, subfolder)) + os.sep
            for path in paths:
                if not path.startswith(prefix):
                    continue
                kind = kinds.get(os.path.splitext(path)[1].lower())
                if not kind or os.path.basename(path).startswith(_SKIPPED_PREFIXES):
                    continue
                relative_path = path.removeprefix(prefix).replace(os.sep, "/")
                is_test = setting == "test-paths" and kind == "node"
                if is_test and relative_path.startswith("fixtures/"):
                    continue
                if is_test and relative_path.startswith("generic/"):
                    kind = "blocks"
                name = f"{subfolder}/{relative_path}"
                if not dbt_folder.ignores(name):
                    yield ChangedFile(path, package, name, kind, is_test)
