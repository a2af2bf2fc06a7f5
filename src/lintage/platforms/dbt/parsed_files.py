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
_FOLDERS: dict[str, dict[str, Kind]] = {
    "model-paths": {".sql": "node", ".py": "node", **_PROPERTIES},
    "seed-paths": {".csv": "node", **_PROPERTIES},
    "snapshot-paths": {".sql": "blocks", **_PROPERTIES},
    "macro-paths": {".sql": "blocks", **_PROPERTIES},
    "test-paths": {".sql": "node", **_PROPERTIES},
    "analysis-paths": _PROPERTIES,
    "docs-paths": {".md": "docs"},
}


class ChangedFile(Struct, frozen=True):
    """`name` is its path in its package."""

    path: str
    package: str
    name: str
    kind: Kind
    is_test: bool = False

    @property
    def key(self) -> tuple[str, str]:
        return file_key(self.package, self.name)


def file_key(package: str, name: str) -> tuple[str, str]:
    """`name` may start with its own package, as a patch_path does."""
    stated, _, name = name.rpartition("://")
    name = os.path.normpath(name.replace("\\", "/"))
    return stated or package, normalize_accents(name)


def parsed_among(paths: Collection[str], package: str, folder: str) -> Iterator[ChangedFile]:
    """`paths` and `folder` are real paths."""
    if (path := os.path.join(folder, PROJECT_FILE)) in paths:
        yield ChangedFile(path, package, PROJECT_FILE, "project")
    dbt_folder = DbtFolder(folder)
    for setting, kinds in _FOLDERS.items():
        for top in dbt_folder.paths(setting):
            start = os.path.realpath(os.path.join(folder, top)) + os.sep
            for path in paths:
                kind = path.startswith(start) and kinds.get(os.path.splitext(path)[1].lower())
                if not kind or os.path.basename(path).startswith((".", "#", "~")):
                    continue
                below = path.removeprefix(start).replace(os.sep, "/")
                is_test = setting == "test-paths" and kind == "node"
                if is_test:
                    if below.startswith("fixtures/"):
                        continue
                    kind = "blocks" if below.startswith("generic/") else kind
                if not dbt_folder.ignores(name := f"{top}/{below}"):
                    yield ChangedFile(path, package, name, kind, is_test)
