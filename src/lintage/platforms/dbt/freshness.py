"""Whether a manifest holds what a file says now. A checkout or a copy makes times unreliable."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from hashlib import sha256
from typing import Any

import msgspec
from msgspec import Struct

from lintage.errors import LintageError
from lintage.files import read_bytes
from lintage.model import Dataset, Project, normalize_name
from lintage.platforms.dbt.artifact import Artifact
from lintage.platforms.dbt.parsed_files import ChangedFile, file_key, parsed_among

_BLOCK = rb"\{%-?\s*(macro|snapshot|test|materialization)\s"
_JINJA_COMMENT = rb"(?s)\{#.*?(?:#\}|\Z)"
_CHANGED = "has changed since the manifest was written"
_GONE = "has been removed, but is still in the manifest"
_NO_CODE = "--placeholder--"  # What dbt 2 may write for a model's code.


class _Checksum(Struct):
    checksum: str | None = None


class _Entry(Struct):
    package_name: str = ""
    original_file_path: str | None = None
    patch_path: str | None = None
    checksum: _Checksum | None = None
    raw_code: str | None = None
    raw_sql: str | None = None
    macro_sql: str | None = None

    @property
    def code(self) -> bytes:
        code = self.raw_code or self.raw_sql or self.macro_sql or ""
        return b"" if code == _NO_CODE else _tidy(code.encode())


class _Manifest(Struct):
    nodes: dict[str, _Entry] | None = None
    sources: dict[str, _Entry] | None = None
    macros: dict[str, _Entry] | None = None
    exposures: dict[str, _Entry] | None = None
    docs: dict[str, _Entry] | None = None
    disabled: dict[str, list[_Entry]] | None = None


class _StateCheck(Struct):
    project_hashes: dict[str, _Checksum] = {}


class _ParseState(Struct):
    """dbt Core's record of its last parse. Unlike the manifest, it has checksums of YAML."""

    files: dict[str, _Entry] = {}
    state_check: _StateCheck = msgspec.field(default_factory=_StateCheck)


class Stale(Struct):
    """It is not `certain` where the only evidence is that the file is newer."""

    file: ChangedFile
    cause: str
    certain: bool = True


def note_staleness(project: Project, folder: str, touched: list[str]) -> None:
    paths = {os.path.realpath(os.path.join(folder, it)) for it in touched if "\0" not in it}
    files = sorted(parsed_among(paths, project.name, folder), key=lambda it: it.path)
    for stale in stale_files(project, files):
        if stale.certain or not project.outdated:
            project.outdated = (
                f"The manifest is older than the project's files: {stale.file.name} {stale.cause}. "
                "Run `dbt parse`, or add --run-dbt-parse."
            )
        if stale.certain:
            project.certainly_outdated = True
            break
    project.notes += filter(None, [project.outdated])


def stale_files(project: Project, files: Iterable[ChangedFile]) -> Iterator[Stale]:
    return filter(None, map(_Parse(project).fault, files))


class _Parse:
    """What dbt had read when it wrote a manifest."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._path = project.path
        self._written = os.stat(project.path).st_mtime

    def fault(self, file: ChangedFile) -> Stale | None:
        absent, changed = Stale(file, "is not in the manifest"), Stale(file, _CHANGED)
        if not os.path.isfile(file.path):
            return Stale(file, _GONE) if file.key in self._entries else None
        data = read_bytes(file.path)
        entries = self._entries.get(file.key, []) if file.kind in ("node", "blocks") else []
        if file.kind == "node" and not entries:
            return absent if data.strip() else None
        if file.kind == "blocks" and not entries:
            return absent if _count_blocks(data) else None
        if entries and _holds(entries, data, file):
            return None
        if file.kind == "node" and all(it.code and it.checksum for it in entries):
            return changed
        newer = os.stat(file.path).st_mtime > self._written
        recorded = self._checksums.get(file.key) if newer else None
        if recorded:
            return None if recorded in _digests(data) else changed
        if file.kind == "yaml" and self._says_more(file, newer):
            return changed
        return Stale(file, _CHANGED, certain=False) if newer else None

    def _says_more(self, file: ChangedFile, newer: bool) -> bool:
        """Whether the YAML holds a source's table, an entry or a column that the manifest lacks."""
        from lintage.platforms.yaml_entries import columns_in, dbt_entries, entry_key

        entries = dbt_entries(file.path)
        for key in entries if newer else ():
            section, name = key
            if (known := self._by_entry.get(key)) is None:
                is_table = section == "sources" and "." in name and "{" not in name
                if is_table and name not in self._project.origin.disabled_names():
                    return True
            elif not known.has_yaml_entry:
                return True
        for dataset in self._described.get(file.key, ()):
            # A version may leave out some of its model's columns.
            if (entry := entries.get(entry_key(dataset))) and not dataset.get("version"):
                listed = {name for name in columns_in(entry, dataset) if "{" not in name}
                if listed - {normalize_name(column.name) for column in dataset.columns}:
                    return True
        return False

    @cached_property
    def _by_entry(self) -> dict[tuple[str, str], Dataset]:
        from lintage.platforms.yaml_entries import entry_key

        return {entry_key(it): it for it in self._project.datasets}

    @cached_property
    def _described(self) -> dict[tuple[str, str], list[Dataset]]:
        by_file: dict[tuple[str, str], list[Dataset]] = {}
        for it in self._project.datasets:
            key = file_key(it.package_name, it.patch_path or it.original_file_path)
            by_file.setdefault(key, []).append(it)
        return by_file

    @cached_property
    def _entries(self) -> dict[tuple[str, str], list[_Entry]]:
        manifest = Artifact(self._path, "manifest").decode(_Manifest)
        by_file: dict[tuple[str, str], list[_Entry]] = {}
        for section in msgspec.structs.astuple(manifest):
            for value in (section or {}).values():
                for entry in value if isinstance(value, list) else [value]:
                    for name in filter(None, (entry.original_file_path, entry.patch_path)):
                        by_file.setdefault(file_key(entry.package_name, name), []).append(entry)
        return by_file

    @cached_property
    def _checksums(self) -> dict[tuple[str, str], Any]:
        path = os.path.join(os.path.dirname(self._path), "partial_parse.msgpack")
        try:
            if os.stat(path).st_mtime > self._written:
                return {}  # It is of a later parse, which wrote no manifest.
            state = msgspec.msgpack.decode(read_bytes(path), type=_ParseState)
        except (OSError, LintageError, msgspec.DecodeError, UnicodeError, RecursionError):
            return {}
        projects = state.state_check.project_hashes
        return {
            file_key("", name): it.checksum and it.checksum.checksum
            for name, it in state.files.items()
        } | {file_key(name, "dbt_project.yml"): it.checksum for name, it in projects.items()}


def _holds(entries: list[_Entry], data: bytes, file: ChangedFile) -> bool:
    digests, text = _digests(data), _tidy(data)
    if any(it.checksum and it.checksum.checksum in digests for it in entries):
        return True
    if file.kind == "node":
        return any(it.code == text for it in entries)
    return len(entries) == _count_blocks(data) and all(
        it.code and it.code in text for it in entries
    )


def _count_blocks(data: bytes) -> int:
    return len(re.findall(_BLOCK, re.sub(_JINJA_COMMENT, b"", data)))


def _digests(data: bytes) -> set[str]:
    """dbt's versions differ in whether they strip a file before they hash it."""
    return {sha256(it).hexdigest() for it in (data, data.strip(), _tidy(data))}


def _tidy(data: bytes) -> bytes:
    return data.decode(errors="replace").replace("\r\n", "\n").strip().encode()
