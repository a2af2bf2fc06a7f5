"""The file and line at which something about a subject is edited."""

import os
from functools import cache, cached_property, lru_cache

from lintage.errors import LintageError
from lintage.files import line_number, read_text
from lintage.model import Dataset, Project, Subject, Test, normalize_name

# A path from the project's folder, and a line from 1. Either may be unknown.
Place = tuple[str | None, int | None]

_YAML = (".yml", ".yaml")
# Subjects that share a file are mostly asked for together, so few need to be kept.
_TEXTS_KEPT = 16
# Longer text may be folded over several lines.
_WORDS_SOUGHT = 30


class Places:
    """Each file is read when a line in it is first asked for."""

    def __init__(self, project: Project, settings_file: str | None) -> None:
        self._project = project
        self._settings_file = settings_file
        self._text = lru_cache(_TEXTS_KEPT)(self._read)
        self._code = lru_cache(1)(self._read_code)
        self._lines = cache(self._read_lines)
        self._entry_path = cache(lambda it: self._path(it, it.yaml_path or it.original_file_path))

    def of_project(self, words: str | None) -> Place:
        """The settings, at the line that holds `words`; or else the input itself."""
        project = self._project
        if not self._settings_file:
            return self._project_file, 1 if project.folder else None
        path = os.path.relpath(self._settings_file, project.folder or ".").replace(os.sep, "/")
        text = read_text(self._settings_file)
        return path, line_number(text, max(text.find(words or ""), 0))

    def paths(self, subject: Subject) -> tuple[str | None, str | None]:
        """Those of its entry and of its code."""
        code = self._path(subject, subject.original_file_path)
        return self._path(subject, yaml) if (yaml := subject.yaml_path) else code, code

    def of_entry(self, subject: Subject, part: str | None = None) -> Place:
        """Its YAML entry, or the column or argument there. With no entry, its own file."""
        if isinstance(subject, Test) and subject.type != "singular":
            for dataset in subject.parents:
                if isinstance(dataset, Dataset) and subject in dataset.all_tests:
                    return self.of_entry(dataset, subject.column_name)
        path = self._entry_path(subject)
        if not (path and self._project.folder):
            return path, None
        if not path.lower().endswith(_YAML):
            return self.of_code(subject) if self._has_code(subject) else (path, None)
        line, parts = self._lines(path).get(subject, (None, {}))
        return path, parts.get(normalize_name(part), line) if part else line

    def of_words(self, subject: Subject, part: str | None, words: str) -> Place:
        """Where this is said: in its entry, above that, in its code, or for its folder."""
        entry = self.of_entry(subject, part)
        for path, line in (entry, (entry[0], 1), self.of_code(subject), (self._project_file, 1)):
            lines = (self._text(path) or "").split("\n") if path and line else []
            for at in range((line or 1) - 1, len(lines)):
                if words[:_WORDS_SOUGHT] in lines[at]:
                    return path, at + 1
        return entry

    def of_code(self, subject: Subject, line: int | None = None, name: str | None = None) -> Place:
        """`line` counts from the start of the subject's code. Without it, `name` is looked for."""
        path, first, code = self._code(subject)
        if not self._has_code(subject):
            return self.of_entry(subject, name)
        if first is None:
            return path, None
        if line is None and name:
            line = _line_of_word(name.lower(), code.lower())
        return path, first + (line or 1) - 1

    @staticmethod
    def _has_code(subject: Subject) -> bool:
        return not subject.original_file_path.lower().endswith(_YAML)

    def _read_code(self, subject: Subject) -> tuple[str | None, int | None, str]:
        """Its file, the line on which its code starts, and the text from there."""
        path = self._path(subject, subject.original_file_path)
        readable = path and self._project.folder and self._has_code(subject)
        if not readable or (text := self._text(path or "")) is None:
            return path, None, ""
        # dbt strips a model's code, and a file may hold several macros or snapshots.
        code = _unix(getattr(subject, "raw_code", None) or getattr(subject, "macro_sql", ""))
        code = code.removeprefix("\ufeff").lstrip()
        start = 0 if text.startswith(code) else max(text.find(code), 0)
        return path, line_number(text, start), text[start:]

    @property
    def _project_file(self) -> str:
        return os.path.basename(self._project.path)

    def _path(self, subject: Subject, path: str) -> str | None:
        """One of the subject's own paths, as it is from the project's folder."""
        return path or None

    def _yaml_text(self, path: str) -> str:
        return self._read(path) or ""

    def _read(self, path: str) -> str | None:
        try:
            return _unix(read_text(os.path.join(self._project.folder or "", path)))
        except LintageError:
            return None

    def _read_lines(self, path: str) -> dict[Subject, tuple[int, dict[str, int]]]:
        """Only numbers are kept: a file's nodes take a hundred times its size."""
        from lintage.files.yaml import outline
        from lintage.platforms.yaml_entries import (
            columns_in,
            entries_in,
            entry_key,
            line_of,
            version_in,
        )

        try:
            entries = entries_in(outline(path, self._yaml_text(path)))
        except LintageError:
            return {}
        return {
            subject: (
                line_of(version_in(entry, subject) or entry),
                {name: line_of(node) for name, node in columns_in(entry, subject).items()},
            )
            for subject in self._by_yaml_file.get(path, ())
            if (entry := entries.get(entry_key(subject)))
        }

    @cached_property
    def _by_yaml_file(self) -> dict[str | None, list[Subject]]:
        files: dict[str | None, list[Subject]] = {}
        for subject in self._project.subjects.values():
            if not isinstance(subject, Test) or subject.type == "singular":
                files.setdefault(self._entry_path(subject), []).append(subject)
        return files


def _unix(text: str) -> str:
    # Looking for one character is many times faster than for two.
    return text.replace("\r\n", "\n") if "\r" in text else text


def _line_of_word(word: str, text: str) -> int:
    """Without a pattern: compiling one for each name would take longer than all the searching."""
    at = -1
    while (at := text.find(word, at + 1)) >= 0:
        beside = text[max(at - 1, 0) : at] + text[at + len(word) : at + len(word) + 1]
        if not any(it.isalnum() or it == "_" for it in beside):
            return line_number(text, at)
    return 1
