"""Which datasets' code is no longer what the manifest holds.

Texts are compared, not times: a fix makes the YAML newer, and a checkout makes everything so.
"""

import os
import posixpath
import re

from lintage.errors import LintageError
from lintage.files import read_text
from lintage.files.yaml_nodes import text_of, value_at
from lintage.model import Dataset, Macro, Model, Project, Seed, Snapshot, Subject
from lintage.model.graph import reachable
from lintage.model.jinja import tags
from lintage.platforms.dbt.fixes.schema_files import SchemaFiles
from lintage.platforms.dbt.folder import PROJECT_FILE


def find_outdated(project: Project, files: SchemaFiles) -> set[Subject]:
    """The datasets whose code has changed, and all that is downstream, whose columns may follow."""
    subjects = [
        subject for subject in project.subjects.values() if subject.package_name == project.name
    ]
    macros = [subject for subject in subjects if isinstance(subject, Macro)]
    changed_calls = _changed_macros(macros, files)
    if files.modified.get(PROJECT_FILE, 0) > os.stat(project.path).st_mtime:
        changed_calls.add("var")  # Any var may have a new value.
    if changed_calls:
        changed_calls = _with_callers(changed_calls, macros)

    changed: list[Subject] = [
        subject
        for subject in subjects
        if isinstance(subject, Model | Snapshot | Seed)
        and (_code_differs(subject, files) or _calls_any(subject, changed_calls))
    ]
    return reachable(
        changed, lambda subject: subject.children if isinstance(subject, Dataset) else ()
    )


def _changed_macros(macros: list[Macro], files: SchemaFiles) -> set[str]:
    """The names by which templates call the macros whose code is no longer in their file."""
    paths = {macro.original_file_path for macro in macros}
    texts = {path: _current_text(files, path) for path in paths}
    return {
        _called_as(macro.name)
        for macro in macros
        if _normalize_code(macro.macro_sql) not in texts[macro.original_file_path]
    }


def _with_callers(names: set[str], macros: list[Macro]) -> set[str]:
    """These names, and those of the macros that call them, directly or not."""
    callers: dict[str, list[str]] = {}
    for macro in macros:
        for word in _jinja_words(macro.macro_sql):
            callers.setdefault(word, []).append(_called_as(macro.name))
    return reachable(names, lambda name: callers.get(name, ()))


def _calls_any(dataset: Dataset, names: set[str]) -> bool:
    if not names:
        return False
    return not names.isdisjoint(_jinja_words(getattr(dataset, "raw_code", None) or ""))


def _code_differs(dataset: Model | Snapshot | Seed, files: SchemaFiles) -> bool:
    path = posixpath.normpath(dataset.original_file_path)
    if path not in files.modified:
        return True
    if isinstance(dataset, Seed):
        return False  # Its columns are read from the file itself.
    code = _normalize_code(dataset.raw_code or "")
    if isinstance(dataset, Model):
        return code != _current_text(files, path)
    if path.endswith(".sql"):
        # The manifest holds what is between `{% snapshot name %}` and the closing tag.
        block = rf"snapshot\s+{re.escape(dataset.name)}\s*-?%\}}\s*{re.escape(code)}\s*\{{%"
        return not re.search(block, _current_text(files, path))
    # For a snapshot that is defined in YAML, dbt writes the code from its `relation`.
    _, entry = files.entries.get(("snapshots", dataset.name), (None, None))
    return text_of(value_at(entry, "relation")).strip() not in code


def _current_text(files: SchemaFiles, path: str) -> str:
    """A file's normalized text. Empty if it is not the project's, or cannot be read."""
    if posixpath.normpath(path) not in files.modified:
        return ""
    try:
        return _normalize_code(read_text(files.full_path(path)))
    except LintageError:
        return ""


def _normalize_code(code: str) -> str:
    return code.removeprefix("\ufeff").replace("\r\n", "\n").strip()


def _called_as(name: str) -> str:
    """A macro's name without its adapter prefix: `postgres__cents` is reached through `cents`."""
    return name.rpartition("__")[2]


def _jinja_words(code: str) -> set[str]:
    """The words in the code's Jinja tags, without prefixes as in `_called_as`."""
    return {word.rpartition("__")[2] for tag in tags(code) for word in re.findall(r"\w+", tag)}
