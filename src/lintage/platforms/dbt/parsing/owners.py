"""Finding the subject that a problem belongs to, by the line that it is on."""

import posixpath
import sys
from functools import cache

from yaml import Node

from lintage.errors import LintageError
from lintage.files import line_number, read_text
from lintage.model import Project, Subject, Test
from lintage.platforms.dbt.folder import PROJECT_FILE
from lintage.platforms.dbt.parsing.listing import File
from lintage.platforms.dbt.parsing.troubles import Trouble
from lintage.platforms.yaml_entries import dbt_entries, entry_key

_EVERY_LINE = range(1, sys.maxsize)


class Owners:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._spans = cache(self._read_spans)

    def of(self, trouble: Trouble) -> str | None:
        mistake, file = trouble.mistake, trouble.file
        if mistake.subject_id in self._project.subjects:
            return mistake.subject_id
        if posixpath.basename(mistake.file) == PROJECT_FILE:
            return None
        # That of a test which is switched off for its mistake is its dataset's.
        spans = self._spans(file)
        owners = [subject for subject, lines in spans.items() if mistake.line in lines]
        if len({owner.name for owner in owners}) == 1:
            return owners[-1].unique_id
        return mistake.subject_id

    def _read_spans(self, file: File) -> dict[Subject, range]:
        """The lines of the file that each subject takes up."""
        subjects = [
            subject for subject in self._project.subjects.values() if _is_written_in(subject, file)
        ]
        if file.kind == "properties":
            return _entry_spans(file, subjects)
        if file.kind == "macro":
            return _macro_spans(file, subjects)
        return dict.fromkeys(subjects, _EVERY_LINE)


def _is_written_in(subject: Subject, file: File) -> bool:
    if isinstance(subject, Test) and subject.type != "singular":
        return False
    is_defined_there = (subject.package_name, subject.original_file_path) == (
        file.package,
        file.path,
    )
    return is_defined_there or subject.patch_path == f"{file.package}://{file.path}"


def _entry_spans(file: File, subjects: list[Subject]) -> dict[Subject, range]:
    try:
        entries = dbt_entries(file.location)
    except LintageError:
        return {}
    spans = {}
    for subject in subjects:
        if node := entries.get(entry_key(subject)):
            spans[subject] = range(node.start_mark.line + 1, _last_line(node) + 1)
    return spans


def _last_line(node: Node) -> int:
    """The line on which its last value starts. A node's own end lies in whatever follows it."""
    line = node.start_mark.line
    # An alias leads back up the file, and may lead round in a circle.
    while isinstance(node.value, list) and node.value:
        last = node.value[-1]
        inner = last[1] if isinstance(last, tuple) else last
        if inner is node or inner.start_mark.index < node.start_mark.index:
            break
        node = inner
        line = node.start_mark.line
    return int(line) + 1


def _macro_spans(file: File, macros: list[Subject]) -> dict[Subject, range]:
    if not macros:
        return {}
    text = read_text(file.location)
    spans = {}
    for macro in macros:
        code = macro.get("macro_sql").strip()
        start = text.find(code)
        spans[macro] = range(line_number(text, start), line_number(text, start + len(code)) + 1)
    return spans
