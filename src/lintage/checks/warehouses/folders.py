"""Finding the Parquet and CSV files that stand for tables."""

import glob
import os
from contextlib import suppress
from pathlib import Path

from lintage.checks.warehouses.datafiles import SUFFIXES
from lintage.checks.warehouses.tables import Relation


def matching_files(location: str) -> list[str]:
    if os.path.isfile(location):
        return [location]
    # glob hides errors, so let scandir raise them: files in a forbidden folder are not gone.
    with suppress(FileNotFoundError, NotADirectoryError):
        os.scandir(os.path.dirname(location.partition("*")[0]) or ".").close()
    return glob.glob(location, recursive=True)


class Folder:
    """The data files of a folder and of its subfolders, which are schemas; or one such file."""

    def __init__(self, path: Path) -> None:
        # By schema and name, in lower case. The schema is "" for a file in the folder itself.
        self.files: dict[tuple[str, str], Path] = {}
        if path.is_dir():
            found = [("", file) for file in path.iterdir()]
            found += [(file.parent.name, file) for file in path.glob("*/*")]
        else:
            found = [("", path)]
        for suffix in SUFFIXES:
            for schema, file in found:
                name = file.name.lower()
                if name.endswith(suffix):
                    self.files.setdefault((schema.lower(), name.removesuffix(suffix)), file)

    def locate(self, relation: Relation) -> str | None:
        schema, name = (relation.schema or "").lower(), relation.name.lower()
        file = self.files.get((schema, name)) or self.files.get(("", name))
        return glob.escape(str(file)) if file else None
