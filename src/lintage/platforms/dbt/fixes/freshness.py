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


def outdated(project: Project, files: SchemaFiles) -> set[Subject]:
    """With all that is downstream of them, whose columns may follow."""
    own = [it for it in project.subjects.values() if it.package_name == project.name]
    macros = [it for it in own if isinstance(it, Macro)]
    texts = {path: _text(files, path) for path in {it.original_file_path for it in macros}}
    names = {
        _called_as(it) for it in macros if _plain(it.macro_sql) not in texts[it.original_file_path]
    }
    if files.modified.get(PROJECT_FILE, 0) > os.stat(project.path).st_mtime:
        names.add("var")
    callers: dict[str, list[str]] = {}
    for macro in macros if names else ():
        for word in _words(macro.macro_sql):
            callers.setdefault(word, []).append(_called_as(macro))
    names = reachable(names, lambda name: callers.get(name, ()))

    changed: list[Subject] = [
        it
        for it in own
        if isinstance(it, Model | Snapshot | Seed)
        and (_differs(it, files) or (names and names & _words(getattr(it, "raw_code", "") or "")))
    ]
    return reachable(changed, lambda it: it.children if isinstance(it, Dataset) else ())


def _differs(dataset: Model | Snapshot | Seed, files: SchemaFiles) -> bool:
    path = posixpath.normpath(dataset.original_file_path)
    if path not in files.modified:
        return True
    if isinstance(dataset, Seed):
        return False  # Its columns are read from the file itself.
    code = _plain(dataset.raw_code or "")
    if isinstance(dataset, Model):
        return code != _text(files, path)
    if path.endswith(".sql"):
        block = rf"snapshot\s+{re.escape(dataset.name)}\s*-?%\}}\s*{re.escape(code)}\s*\{{%"
        return not re.search(block, _text(files, path))
    _, entry = files.entries.get(("snapshots", dataset.name), (None, None))
    return text_of(value_at(entry, "relation")).strip() not in code


def _text(files: SchemaFiles, path: str) -> str:
    try:
        known = posixpath.normpath(path) in files.modified
        return _plain(read_text(files.full(path))) if known else ""
    except LintageError:
        return ""


def _plain(code: str) -> str:
    return code.removeprefix("\ufeff").replace("\r\n", "\n").strip()


def _called_as(macro: Macro) -> str:
    """`postgres__cents` is reached through `cents`."""
    return macro.name.rpartition("__")[2]


def _words(code: str) -> set[str]:
    return {it.rpartition("__")[2] for tag in tags(code) for it in re.findall(r"\w+", tag)}
