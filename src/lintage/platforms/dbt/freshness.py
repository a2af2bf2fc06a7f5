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

_BLOCK_START = rb"\{%-?\s*(macro|snapshot|test|materialization)\s"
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
        return b"" if code == _NO_CODE else _normalize_text(code.encode())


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
    """A file that the manifest does not reflect."""

    file: ChangedFile
    cause: str
    # False where the only evidence is that the file is newer.
    certain: bool = True


def note_staleness(project: Project, folder: str, touched: list[str]) -> None:
    """Mark the project as outdated if one of the `touched` files differs from its manifest."""
    paths = {os.path.realpath(os.path.join(folder, name)) for name in touched if "\0" not in name}
    files = sorted(parsed_among(paths, project.name, folder), key=lambda file: file.path)
    for stale in stale_files(project, files):
        if stale.certain or not project.outdated:
            project.outdated = (
                f"The manifest is older than the project's files: {stale.file.name} {stale.cause}. "
                "Run `dbt parse`, or add --run-dbt-parse."
            )
        if stale.certain:
            project.certainly_outdated = True
            break
    if project.outdated:
        project.notes.append(project.outdated)


def stale_files(project: Project, files: Iterable[ChangedFile]) -> Iterator[Stale]:
    return filter(None, map(_LastParse(project).staleness, files))


class _LastParse:
    """What dbt had read when it wrote a manifest."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._path = project.path
        self._manifest_time = os.stat(project.path).st_mtime

    def staleness(self, file: ChangedFile) -> Stale | None:
        absent = Stale(file, "is not in the manifest")
        changed = Stale(file, _CHANGED)
        if not os.path.isfile(file.path):
            return Stale(file, _GONE) if file.key in self._entries_by_file else None
        data = read_bytes(file.path)
        entries = self._entries_by_file.get(file.key, []) if file.kind in ("node", "blocks") else []
        if file.kind == "node" and not entries:
            return absent if data.strip() else None
        if file.kind == "blocks" and not entries:
            return absent if _count_blocks(data) else None
        if entries and _entries_match_file(entries, data, file):
            return None
        if file.kind == "node" and all(entry.code and entry.checksum for entry in entries):
            return changed
        newer = os.stat(file.path).st_mtime > self._manifest_time
        recorded = self._checksums.get(file.key) if newer else None
        if recorded:
            return None if recorded in _digests(data) else changed
        if file.kind == "yaml" and self._yaml_has_additions(file, newer):
            return changed
        return Stale(file, _CHANGED, certain=False) if newer else None

    def _yaml_has_additions(self, file: ChangedFile, newer: bool) -> bool:
        """Whether the YAML holds a source's table, an entry or a column that the manifest lacks."""
        from lintage.platforms.yaml_entries import columns_in, dbt_entries, entry_key

        entries = dbt_entries(file.path)
        if newer and any(self._is_new_entry(section, name) for section, name in entries):
            return True
        for dataset in self._datasets_by_file.get(file.key, ()):
            # A version may leave out some of its model's columns.
            if (entry := entries.get(entry_key(dataset))) and not dataset.get("version"):
                listed = {name for name in columns_in(entry, dataset) if "{" not in name}
                if listed - {normalize_name(column.name) for column in dataset.columns}:
                    return True
        return False

    def _is_new_entry(self, section: str, name: str) -> bool:
        dataset = self._datasets_by_entry.get((section, name))
        if dataset is not None:
            return not dataset.has_yaml_entry
        is_table = section == "sources" and "." in name and "{" not in name
        return is_table and name not in self._project.origin.disabled_names()

    @cached_property
    def _datasets_by_entry(self) -> dict[tuple[str, str], Dataset]:
        from lintage.platforms.yaml_entries import entry_key

        return {entry_key(dataset): dataset for dataset in self._project.datasets}

    @cached_property
    def _datasets_by_file(self) -> dict[tuple[str, str], list[Dataset]]:
        by_file: dict[tuple[str, str], list[Dataset]] = {}
        for dataset in self._project.datasets:
            key = file_key(dataset.package_name, dataset.patch_path or dataset.original_file_path)
            by_file.setdefault(key, []).append(dataset)
        return by_file

    @cached_property
    def _entries_by_file(self) -> dict[tuple[str, str], list[_Entry]]:
        manifest = Artifact(self._path, "manifest").decode(_Manifest)
        by_file: dict[tuple[str, str], list[_Entry]] = {}
        for section in msgspec.structs.astuple(manifest):
            for value in (section or {}).values():
                entries = value if isinstance(value, list) else [value]  # `disabled` has lists.
                for entry in entries:
                    for name in filter(None, (entry.original_file_path, entry.patch_path)):
                        by_file.setdefault(file_key(entry.package_name, name), []).append(entry)
        return by_file

    @cached_property
    def _checksums(self) -> dict[tuple[str, str], Any]:
        path = os.path.join(os.path.dirname(self._path), "partial_parse.msgpack")
        try:
            if os.stat(path).st_mtime > self._manifest_time:
                return {}  # It is of a later parse, which wrote no manifest.
            state = msgspec.msgpack.decode(read_bytes(path), type=_ParseState)
        except (OSError, LintageError, msgspec.DecodeError, UnicodeError, RecursionError):
            return {}
        checksums = {
            file_key("", name): entry.checksum.checksum if entry.checksum else None
            for name, entry in state.files.items()
        }
        for package, project_hash in state.state_check.project_hashes.items():
            checksums[file_key(package, "dbt_project.yml")] = project_hash.checksum
        return checksums


def _entries_match_file(entries: list[_Entry], data: bytes, file: ChangedFile) -> bool:
    digests = _digests(data)
    if any(entry.checksum and entry.checksum.checksum in digests for entry in entries):
        return True
    text = _normalize_text(data)
    if file.kind == "node":
        return any(entry.code == text for entry in entries)
    if len(entries) != _count_blocks(data):
        return False
    return all(entry.code and entry.code in text for entry in entries)


def _count_blocks(data: bytes) -> int:
    return len(re.findall(_BLOCK_START, re.sub(_JINJA_COMMENT, b"", data)))


def _digests(data: bytes) -> set[str]:
    """The checksums that dbt may give a file. Its versions differ in whether they strip it."""
    return {sha256(form).hexdigest() for form in (data, data.strip(), _normalize_text(data))}


def _normalize_text(data: bytes) -> bytes:
    return data.decode(errors="replace").replace("\r\n", "\n").strip().encode()
