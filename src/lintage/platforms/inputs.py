"""Working out what a PATH is, and handing it to its platform's reader."""

import os

from lintage.errors import LintageError
from lintage.files import folders_upward, short_path
from lintage.platforms.dbt.environment import dbt_variable
from lintage.platforms.dbt.folder import PROJECT_FILE
from lintage.platforms.dbt.reader import DbtReader
from lintage.platforms.declared.reader import DeclaredReader
from lintage.platforms.elevata.reader import ElevataReader
from lintage.platforms.reader import Reader, ReadOptions

# Each is asked in turn. dbt takes whatever the others leave, so that it can say what is wrong.
_OTHER_READERS: tuple[type[Reader], ...] = (DeclaredReader, ElevataReader)


def locate(path: str | None, options: ReadOptions) -> Reader:
    """The reader of a path or URL; with none, of the project around the working directory."""
    stated = path if path is not None else dbt_variable("PROJECT_DIR")
    if stated is not None and "://" not in stated and not os.path.exists(stated):
        raise LintageError(f"{stated}: no such file or folder.")

    is_folder = stated is None or os.path.isdir(stated)
    file = _nearest_marker(stated) if is_folder else stated
    if file and os.path.basename(file) != PROJECT_FILE:
        for reader in _OTHER_READERS:
            if found := reader.find(file, options):
                if options.run_dbt_parse:
                    raise LintageError("--run-dbt-parse needs a dbt project.")
                return found
    if found := DbtReader.find(stated, options):
        return found
    raise _no_project(stated)


def datasets_file_type() -> type:
    """The struct that a datasets file is read into, for its JSON Schema."""
    from lintage.platforms.declared.schema import DatasetsFile

    return DatasetsFile


def _nearest_marker(folder: str | None) -> str | None:
    """The file that marks this folder as a project. With no folder, the nearest one upward."""
    markers = [*DbtReader.markers, *(name for other in _OTHER_READERS for name in other.markers)]
    candidates = [folder] if folder else folders_upward(".")
    for candidate in candidates:
        for name in markers:
            path = os.path.join(candidate, name)
            if os.path.isfile(path):
                return short_path(path)
    return None


def _no_project(folder: str | None) -> LintageError:
    from glob import escape, glob

    start = escape(folder or ".")
    below = [*glob(f"{start}/*/{PROJECT_FILE}"), *glob(f"{start}/*/*/{PROJECT_FILE}")]
    hint = f", such as {os.path.normpath(os.path.dirname(min(below)))}" if below else ""
    return LintageError(
        f"no project in {folder or 'this folder or above it'}: expected a {PROJECT_FILE}, a "
        f"manifest.json or a {DeclaredReader.markers[0]}. "
        f"Give the path of a project or of its file{hint}."
    )
